"""What surrounds every page: the workspace, the month's spending, and errors in plain words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, Protocol

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.workspace import Workspace, default_home
from evalcore.workspace.bundle import BUNDLE
from pages.common import browser_history, hints

ICON = str(BUNDLE / "data" / "icon.svg")
"""The tab's icon. It is a file of our own, because a Material icon would be fetched from Google."""


class _Page(Protocol):
    @property
    def url_path(self) -> str: ...

    def run(self) -> None: ...


@st.cache_resource(show_spinner=False, max_entries=4)
def _open_workspace(home: Path) -> Workspace:
    return Workspace(home, local_files=False)


def workspace() -> Workspace:
    """Return the workspace. It never takes what a visitor types for a file or for code."""
    return _open_workspace(default_home())


def show_page(page: _Page) -> None:
    """Show a page, with the logo, the month's spending and any message that `done` has left."""
    st.logo(str(BUNDLE / "data" / "logo.svg"), size="large", icon_image=ICON)
    st.html(Path(__file__).with_name("theme.css"))
    hints.begin_page(page.url_path)
    browser_history.merge_entries()
    with explained():
        spent = budget_text(workspace().models.spent_this_month(), workspace().settings.monthly)
        st.sidebar.caption(markdown_text(f"This month: {spent}"))
        for notice in workspace().notices():
            st.sidebar.caption(f":orange[:material/warning:] {markdown_text(notice)}")
        if message := st.session_state.pop("flash", None):
            st.toast(markdown_text(message), icon=":material/check:")
        page.run()


def announce(message: str) -> None:
    """Say what was done, on the next page that is drawn."""
    st.session_state["flash"] = message


def done(message: str) -> NoReturn:
    """Show the page afresh, saying what was done."""
    announce(message)
    st.rerun()


@contextmanager
def explained() -> Iterator[None]:
    """Show bad input as a message in place, and go on with the page."""
    try:
        yield
    except EvalcoreError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    """Show an error without its traceback. Returning True tells Streamlit that it is handled."""
    if isinstance(error, EvalcoreError):
        with hints.with_links(str(error)) as message:
            st.error(markdown_text(message), icon=":material/error:")
    else:
        logging.getLogger("evalcore").error("A page failed", exc_info=error)
        st.error(
            "This page ran into a fault. Your data is unchanged; the terminal has the details."
        )
    return True


def as_upload(file: st.typing.UploadedFile) -> Upload:
    """Convert an uploaded file to what the workspace takes."""
    return Upload(file.name, file.getvalue())
