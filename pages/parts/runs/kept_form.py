"""Keeping the choices of the New run form, as a draft, when its page is reloaded."""

import streamlit as st

from pages.common import drafts

KEY = "new run"
"""The key of every control on the form holds these words."""
_IS_RESTORED = "run form is restored"


def restore() -> None:
    """In a new session, fill the form with the choices that the address names."""
    if _IS_RESTORED in st.session_state:
        return
    st.session_state[_IS_RESTORED] = True
    if drafts.are_lost():
        st.info("The earlier choices on this form are no longer kept, so it starts afresh.")
    st.session_state.update(drafts.get(KEY) or {})


def keep() -> None:
    """Keep the form's present choices."""
    drafts.keep(
        KEY, {key: value for key, value in st.session_state.to_dict().items() if KEY in key}
    )
