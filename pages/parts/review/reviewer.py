"""The name under which a visitor who is not signed in reviews."""

import streamlit as st

from evalcore.records.text import markdown_text


def ask_name() -> str:
    """Draw the field for the reviewer's name, and return the name, which may be empty.

    Once there is a name, a button replaces the field, which would otherwise keep the focus and take
    the voting keys.
    """
    name: str = st.query_params.get("reviewer", st.session_state.get("reviewer", "")).strip()
    if not name:
        st.text_input(
            "Your name",
            key="name",
            on_change=lambda: _set_name(st.session_state["name"]),
            width=220,
        )
        return ""
    st.session_state["reviewer"] = name
    if "reviewer" not in st.query_params:
        st.query_params["reviewer"] = name
    label = markdown_text(f"Reviewing as {name}")
    st.button(label, icon=":material/edit:", on_click=_set_name, args=("",))
    return name


def _set_name(name: str) -> None:
    """Keep the reviewer's name in the session for other pages, and in the URL for a reload."""
    st.session_state["reviewer"] = name.strip()
    st.query_params["reviewer"] = name.strip()
