"""Showing what differs between two models' prompts and settings."""

import streamlit as st

from evalcore.analysis.model_differences import changed_parts, model_differences
from evalcore.records.models import Settings
from evalcore.records.runs import Run
from evalcore.records.text import with_and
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


def show_between_runs(a: Run, b: Run, name_a: str, name_b: str) -> None:
    """Offer what differs between two runs' models. A file does not say how its answers were asked."""
    model_a, model_b = a.spec.model, b.spec.model
    with st.container():  # With it, what follows keeps its place whether or not this is shown.
        if "recorded" in (model_a.source, model_b.source):
            return
        parts = changed_parts(model_a, model_b)
        if not parts or parts == ("model",):  # The verdict already names both models.
            return
        with st.expander(f"What differs: {with_and(parts)}", type="compact"):
            show_differences(model_a, model_b, name_a, name_b)


def _value_text(value: object) -> str:
    return "not set" if value is None else str(value)
