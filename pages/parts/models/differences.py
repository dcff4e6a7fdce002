"""Showing what differs between two models' prompts and settings."""

import streamlit as st

from evalcore.analysis.model_differences import model_differences
from evalcore.records.models import Settings
from evalcore.reports.tables import TextTable
from pages.common import show


def show_differences(before: Settings, after: Settings, before_name: str, after_name: str) -> None:
    """Show each changed text word by word, and then a table of the other changed settings.

    Args:
        before: A `SavedModel`, a run's `Model` or plain `Settings`.
        after: What to compare it with, of any of those kinds.
        before_name: What to call the first, such as "terse@1".
        after_name: What to call the second.
    """
    differences = model_differences(before, after)
    if differences.is_empty:
        st.caption("The model, the prompts and the settings are the same.")
        return
    if differences.texts:
        show.card("wording_changes", differences.texts, before_name, after_name)
    rows = [
        [setting.title, _value_text(setting.before), _value_text(setting.after)]
        for setting in differences.settings
    ]
    header = ["Setting", before_name, after_name]
    show.table(TextTable("Changed settings", header, rows), titled=False)


def _value_text(value: object) -> str:
    return "not set" if value is None else str(value)
