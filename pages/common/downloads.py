"""Downloads. Nothing is built until its button is pressed."""

import re
from collections.abc import Callable

import streamlit as st

from evalcore.reports.formats import FORMATS
from evalcore.reports.report import Report


def file_name(title: str, suffix: str) -> str:
    """A name that every system takes."""
    return (re.sub(r"[^\w.-]+", "-", title).strip("-.")[:80] or "evalcore") + suffix


def report_buttons(make: Callable[[str], Report], title: str) -> None:
    """JSON at one click, and the other formats behind a second. `make` takes the title."""
    place = st.container(width="content")
    with st.popover("Send a report", icon=":material/share:"):
        title = st.text_input("Title", title, key=f"title {title}") or title
        for name, format_ in FORMATS.items():
            if name != "json":
                _button(format_.title, name, make, title)
    with place:
        _button("Download JSON", "json", make, title)


def _button(label: str, name: str, make: Callable[[str], Report], title: str) -> None:
    st.download_button(
        label,
        lambda: make(title).to_bytes(name),
        file_name(title, FORMATS[name].suffix),
        FORMATS[name].mime,
        key=f"download {name}",
        on_click="ignore",
        icon=":material/download:",
        width="content" if name == "json" else "stretch",
    )
