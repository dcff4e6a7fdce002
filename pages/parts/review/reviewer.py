"""The name under which a visitor who is not signed in reviews.

It is never in the address, because whoever opened a copied link would vote as someone else. The
browser remembers it, and a new session only proposes it.
"""

from urllib.parse import quote, unquote

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import markdown_text
from evalcore.workspace.review_sessions import reviewer_name
from pages.common import address
from pages.common.draft_form import DraftForm
from pages.common.shell import explained
from pages.parts.review import browser

_NAME = "reviewer"
_PROPOSED = "proposed reviewer"
_COOKIE = "evalcore_reviewer"
_MAX_CHARS = 100


def ask_name() -> str:
    """Return the reviewer's name. If it is not known yet, ask for it and end the page."""
    if not st.session_state.get(_PROPOSED):
        remembered = unquote(st.context.cookies.get(_COOKIE, ""))
        linked = st.query_params.get("reviewer", "")
        st.session_state[_PROPOSED] = _usable(remembered) or _usable(linked)
    if "reviewer" in st.query_params:
        address.update(reviewer=None)
    name: str = st.session_state.get(_NAME, "")
    if not name:
        _draw_form(st.session_state[_PROPOSED])
        st.stop()
    return name


def _draw_form(proposed: str) -> None:
    with st.container(border=True, width=480):
        st.markdown("**Who is reviewing?** Each vote is stored at once under that name.")
        if proposed:
            st.button(
                markdown_text(f"Continue as {proposed}"),
                type="primary",
                shortcut="Enter",
                on_click=_set_name,
                args=(proposed,),
            )
        typed = st.text_input(
            "Your name",
            key="other-name" if proposed else "first-name",
            placeholder="Type it, and press Enter",
            max_chars=_MAX_CHARS,
        )
        if typed.strip():
            with explained():
                _set_name(reviewer_name(typed))
                st.rerun()


def show_name(name: str) -> None:
    """Draw the button that names the reviewer, and that asks for another name when pressed."""
    label = markdown_text(f"Reviewing as {name}")
    st.button(label, icon=":material/edit:", on_click=lambda: st.session_state.pop(_NAME, None))
    keep_in_browser()


def known_name() -> str:
    """Return the name that the visitor has signed in under or has given, or else an empty text."""
    return str(st.session_state.get("signed_in_as") or st.session_state.get(_NAME, ""))


def name_field() -> str:
    """In a form on another page, draw a field that proposes the name, and return what it holds."""
    if signed_in_as := st.session_state.get("signed_in_as"):
        return str(signed_in_as)
    proposed = known_name() or _usable(unquote(st.context.cookies.get(_COOKIE, "")))
    key = "name of the reviewer"
    DraftForm(key, {key: proposed})
    return st.text_input("Your name", key=key, max_chars=_MAX_CHARS, width=240)


def keep_in_browser() -> None:
    """Have the browser remember the name that the visitor has given, for the next session."""
    if name := st.session_state.get(_NAME):
        browser.set_cookie(_COOKIE, quote(name, safe=""))


def remember(name: str) -> None:
    """Keep the name from `name_field` for the next form, and for Blind review."""
    if not st.session_state.get("signed_in_as"):
        _set_name(reviewer_name(name))


def _usable(name: str) -> str:
    try:
        return reviewer_name(name[:_MAX_CHARS])
    except EvalcoreError:
        return ""


def _set_name(name: str) -> None:
    st.session_state[_NAME] = st.session_state[_PROPOSED] = name
