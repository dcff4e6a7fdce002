"""Leading the visitor from one page to another. A page is named by its file, without `.py`."""

from typing import NoReturn

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evalcore.records.text import markdown_text


def link(page: str, label: str, **query: str) -> None:
    """Show a link to a page, with `query` in its address."""
    st.page_link(
        f"pages/{page}.py",
        label=markdown_text(label),
        icon=":material/arrow_forward:",
        query_params=query,
    )


def go(page: str, **query: str) -> NoReturn:
    """Open another page.

    A slow browser still asks for the progress of the page that it is leaving, which would pull it
    back or blank the new page. Streamlit ignores such requests once it has forgotten the fragments.
    """
    if context := get_script_run_ctx():
        context.fragment_storage.clear()
    st.switch_page(f"pages/{page}.py", query_params=query)


def stop_with_link(message: str, page: str, label: str) -> NoReturn:
    """End a page that has nothing to show yet, with a link to the way forward."""
    st.info(message, icon=":material/lightbulb:")
    link(page, label)
    st.stop()
