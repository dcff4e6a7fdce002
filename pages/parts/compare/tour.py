"""The guide that leads through the open-ended demo: Why, a review, the cases and the report."""

from typing import Literal

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.records.runs import Run
from evalcore.reports.formats import FORMATS
from evalcore.workspace.reports import default_title
from pages.common import address, downloads
from pages.common.shell import workspace
from pages.parts.compare import preference, ways

Step = Literal["why", "review", "cases", "report"]

_LABELS: dict[Step, str] = {
    "why": "1\\. See how they differ",
    "review": "2\\. Review them blind",
    "cases": "3\\. Read the cases",
    "report": "4\\. Download the report",
}
_INTRODUCTION = (
    "**In this demo,** a small model answered 100 customers of an invented shop twice: with and "
    "without the shop's policy in its prompt. Nobody has judged the answers, so the verdict will be "
    "yours."
)
_ADVICE: dict[Step, str] = {
    "why": "Begin with how the answers differ.",
    "review": "See below how they differ, and then pick the better ones until you can stop.",
    "cases": "**That is your verdict.** Next, read the cases behind it.",
    "report": "Click a row to read both answers. Last, take the report, which opens anywhere. To "
    "try again, Home has a second, smaller model's answers.",
}
_REVIEW_IS_UNDER_WAY = "**Your votes have not settled it yet.** Go on with the review."


def show_guide(a: Run, b: Run, comparison: Comparison | None) -> None:
    """Say where the visitor is in the demo, and draw its four steps with the next one marked."""
    step = _next_step(comparison)
    if comparison is None:
        sentence = f"{_INTRODUCTION} {_ADVICE[step]}"
    else:
        sentence = _REVIEW_IS_UNDER_WAY if step == "review" else _ADVICE[step]
    with st.container(border=True):
        st.markdown(sentence)
        with st.container(horizontal=True):
            pressed = [
                each
                for each, label in _LABELS.items()
                if st.button(label, type="primary" if each == step else "secondary")
            ]
    for each in pressed:
        _take(each, a, b, comparison)


def _next_step(comparison: Comparison | None) -> Step:
    tab = st.query_params.get("tab")
    if comparison is None:
        return "review" if tab == "why" else "why"
    if comparison.preference and preference.needs_more_votes(comparison.preference):
        return "review"
    return "report" if tab == "cases" else "cases"


def _take(step: Step, a: Run, b: Run, comparison: Comparison | None) -> None:
    if step == "review":
        ways.take("review", [a, b])
    if step == "report":
        title = default_title([a, b])
        report = workspace().reports.of_runs([a.id, b.id], title, comparison)
        downloads.deliver_report(lambda: report, title, FORMATS["html"])
        return
    address.update(tab=step)
    st.rerun()
