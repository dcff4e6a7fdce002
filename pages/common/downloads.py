"""The buttons that download reports. Nothing is built until its button is pressed."""

import re
from collections.abc import Callable

import streamlit as st

from evalcore.reports.formats import FORMATS
from evalcore.reports.report import Report


def file_name(title: str, suffix: str) -> str:
    """Turn a title into a file name that every system takes."""
    stem = re.sub(r"[^\w.-]+", "-", title).strip("-.")[:80]
    return (stem or "evalcore") + suffix


def report_buttons(make_report: Callable[[str], Report], title: str) -> None:
    """Draw a button for JSON, and a menu of the other formats. `make_report` takes the title."""
    json_place = st.container(width="content")
    with st.popover("Send a report", icon=":material/share:"):
        title = st.text_input("Title", title, key=f"title {title}") or title
        for name, report_format in FORMATS.items():
            if name != "json":
                _download_button(report_format.title, name, make_report, title)
    with json_place:
        _download_button("Download JSON", "json", make_report, title)


def _download_button(
    label: str, format_name: str, make_report: Callable[[str], Report], title: str
) -> None:
    st.download_button(
        label,
        data=lambda: make_report(title).to_bytes(format_name),
        file_name=file_name(title, FORMATS[format_name].suffix),
        mime=FORMATS[format_name].mime,
        key=f"download {format_name}",
        on_click="ignore",
        icon=":material/download:",
        width="content" if format_name == "json" else "stretch",
    )
