"""What surrounds every page: the workspace, the month's spending, and errors in plain words."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, Protocol

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.jobs import OnProgress, Progress
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.workspace import Workspace, default_home
from evalcore.workspace.bundle import BUNDLE

ICON = str(BUNDLE / "data" / "icon.svg")
"""A file of our own: a Material icon in the tab would be fetched from Google."""


class _Page(Protocol):
    def run(self) -> None: ...


@st.cache_resource(show_spinner=False, max_entries=4)
def _open(home: Path) -> Workspace:
    return Workspace(home, local_files=False)


def workspace() -> Workspace:
    """The workspace. Nothing that a visitor types is taken for a file or for code."""
    return _open(default_home())


def run(page: _Page) -> None:
    """Show a page."""
    st.logo(str(BUNDLE / "data" / "logo.svg"), size="large", icon_image=ICON)
    with explained():
        spent = budget_text(workspace().models.spent_this_month(), workspace().settings.monthly)
        st.sidebar.caption(markdown_text(f"This month: {spent}"))
        if message := st.session_state.pop("flash", None):
            st.toast(markdown_text(message), icon=":material/check:")
        page.run()


def done(message: str) -> NoReturn:
    """Show the page afresh, saying what was done."""
    st.session_state["flash"] = message
    st.rerun()


@contextmanager
def explained() -> Iterator[None]:
    """Show bad input as a message in place, and go on with the page."""
    try:
        yield
    except EvalcoreError as error:
        show_error(error)


def show_error(error: Exception) -> bool:
    """Never a traceback: that goes to the terminal."""
    if isinstance(error, EvalcoreError):
        st.error(markdown_text(str(error)), icon=":material/error:")
    else:
        logging.getLogger("evalcore").error("A page failed", exc_info=error)
        st.error(
            "This page ran into a fault. Your data is unchanged; the terminal has the details."
        )
    return True


def empty(message: str, page: str, label: str) -> NoReturn:
    """End a page that has nothing to show yet, with the way forward."""
    st.info(message, icon=":material/lightbulb:")
    link(page, label)
    st.stop()


def link(page: str, label: str, **query: str) -> None:
    """The next step."""
    st.page_link(
        f"pages/{page}.py",
        label=markdown_text(label),
        icon=":material/arrow_forward:",
        query_params=query,
    )


def go(page: str, **query: str) -> NoReturn:
    """Open another page.

    A slow browser still sends the ticks of `watch`, which would pull it back or blank the new page.
    Streamlit ignores the ticks of fragments that it has forgotten.
    """
    if context := get_script_run_ctx():
        context.fragment_storage.clear()
    st.switch_page(f"pages/{page}.py", query_params=query)


def watch(draw: Callable[[], bool]) -> None:
    """Draw work in progress every second, and the whole page afresh once `draw` says it has ended.

    Never on the first drawing: starting the page again then would drop the click that it is serving.
    """
    drawn = False

    @st.fragment(run_every=1)
    def tick() -> None:
        nonlocal drawn
        with explained():
            if not draw() and drawn:
                st.rerun()
        drawn = True

    tick()


def as_upload(file: st.typing.UploadedFile) -> Upload:
    """An uploaded file as the workspace takes it."""
    return Upload(file.name, file.getvalue())


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar for work that runs while the page waits."""
    bar = st.progress(0.0, "Starting…")

    def show(now: Progress) -> None:
        text = f"{now.done:,} of {now.total:,} · {budget_text(now.used, now.budget)}"
        bar.progress(min(1.0, now.done / max(1, now.total)), markdown_text(text))

    try:
        yield show
    finally:
        bar.empty()
