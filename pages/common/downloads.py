"""The buttons that download files. Nothing is built until its button is pressed.

Streamlit's own button will not do. It builds its file from what the page held before the click, so
it misses text that was just typed, and it hides the cause of a failure. So `button` is an ordinary
button: the page runs again, builds the file, and then has the browser save it.
"""

import logging
import mimetypes
import re
import uuid
from collections.abc import Callable
from typing import Literal

import streamlit as st

from evalcore.records.errors import EvalcoreError
from evalcore.reports.export import Export
from evalcore.reports.formats import FORMATS
from evalcore.reports.report import Report
from evalcore.reports.writers.report_format import ReportFormat
from pages.common.shell import show_error

_ICON = ":material/download:"
_MAX_STEM_CHARS = 80
_BOARD_LABELS = {
    "html": "Web page",
    "xlsx": "Excel",
    "csv": "CSV",
    "markdown": "Markdown",
    "json": "JSON",
}
_PRESS_HIDDEN_BUTTON = """
<style>
  div:has(> .st-key-KEY), .st-key-KEY { display: none; }
</style>
<script>
  (function press(triesLeft) {
    // A menu that is opened again runs this again, and must not save the file twice.
    if (window["KEY"]) return;
    // The container may still hold the last download's button, so this goes by the button's key.
    const button = document.querySelector(".st-key-KEY-file button");
    if (button) {
      window["KEY"] = true;
      button.click();
    } else if (triesLeft) {
      setTimeout(press, 50, triesLeft - 1);
    }
  })(1200);
</script>
"""


def file_name(title: str, suffix: str) -> str:
    """Turn a title into a file name that every system takes."""
    stem = re.sub(r"[^\w.-]+", "-", title).strip("-.")[:_MAX_STEM_CHARS]
    return (stem or "evalcore") + suffix


def button(
    label: str,
    make: Callable[[], bytes | str],
    name: str,
    *,
    mime: str | None = None,
    key: str | None = None,
    help: str | None = None,
    icon: str = _ICON,
    disabled: bool = False,
    width: Literal["content", "stretch"] = "content",
) -> None:
    """Draw a button that saves what `make` returns as the file `name`, or says why it cannot."""
    if st.button(label, key=key, help=help, icon=icon, disabled=disabled, width=width):
        deliver(make, name, mime)


def report_buttons(make_report: Callable[[str], Report], title: str) -> None:
    """Draw a button for JSON, and a menu of the other formats. `make_report` takes the title."""
    chosen = None
    if st.button("Download JSON", key="download json", icon=_ICON):
        chosen = FORMATS["json"]
    with st.popover("Send a report", icon=":material/share:"):
        title = st.text_input("Title", title, key=f"title {title}").strip() or title
        for name, report_format in FORMATS.items():
            if name == "json":
                continue
            if st.button(report_format.title, key=f"download {name}", icon=_ICON, width="stretch"):
                chosen = report_format
    # This is outside the menu, which the visitor may close while a large report is being built.
    if chosen:
        deliver_report(lambda: make_report(title), title, chosen)


def board_buttons(make_report: Callable[[], Export], title: str) -> None:
    """Draw a row of buttons, which save a leaderboard or a suite's table in each format."""
    chosen = None
    with st.container(horizontal=True):
        for name, label in _BOARD_LABELS.items():
            if st.button(label, key=f"download board {name}", icon=_ICON):
                chosen = FORMATS[name]
    if chosen:
        deliver_report(make_report, title, chosen)


def deliver_report(make_report: Callable[[], Export], title: str, chosen: ReportFormat) -> None:
    """Have the browser save a report in one format, as a file that is named after its title."""
    name = file_name(title, chosen.suffix)
    deliver(lambda: make_report().to_bytes(chosen.name), name, chosen.mime)


def deliver(make: Callable[[], bytes | str], name: str, mime: str | None) -> None:
    """Build the file and have the browser save it, or else show why it could not be built."""
    try:
        with st.spinner("Preparing the file…"):
            data = make()
    except Exception as error:
        _explain_failure(name, error)
        return
    mime = mime or mimetypes.guess_type(name)[0]
    key = f"saving-{uuid.uuid4().hex}"
    with st.container(key=key):
        st.html(_PRESS_HIDDEN_BUTTON.replace("KEY", key), unsafe_allow_javascript=True)
        st.download_button("Save", data, name, mime, key=f"{key}-file", on_click="ignore")


@st.dialog("The download failed")
def _explain_failure(name: str, error: Exception) -> None:
    if isinstance(error, EvalcoreError):
        cause = str(error)
    elif isinstance(error, OSError):
        cause = f"{error.strerror or error}."
    elif isinstance(error, MemoryError):
        cause = "There is not enough memory to build it."
    else:
        logging.getLogger("evalcore").error("A download failed", exc_info=error)
        cause = f"Evalcore ran into an unexpected {type(error).__name__}. The terminal has more."
    show_error(EvalcoreError(f"{name} could not be made. {cause}"))
