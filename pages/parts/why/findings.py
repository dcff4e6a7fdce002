"""A list of confirmed traits or reasons, each with its figures and a way to its cases."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import streamlit as st

from evalcore.analysis.explanation.records import Explanation, Finding, Trait
from evalcore.reports.tables.explanations import amounts
from pages.common import show
from pages.parts.compare.overview import show_finding


class Bar(NamedTuple):
    """How much of a trait one model's answers have."""

    model: str
    colour: str
    share: float
    """The bar's length, from 0 to 1."""
    text: str


def show_findings(
    findings: Sequence[Finding], explanation: Explanation, colours: Mapping[str, str]
) -> None:
    """Draw a row for each finding. `colours` holds the two models' under "a" and "b"."""
    for finding in findings:
        is_mean = isinstance(finding, Trait) and finding.unit is not None
        longest = max(finding.a, finding.b) if is_mean else 1
        text_a, text_b = amounts(finding)
        bars = [
            Bar(explanation.model_a, colours["a"], finding.a / longest, text_a),
            Bar(explanation.model_b, colours["b"], finding.b / longest, text_b),
        ]
        goes_with = finding.association.goes_with if finding.association else None
        row, action = st.columns([8, 1], vertical_alignment="center")
        with row:
            show.card("finding", finding.text, goes_with, bars)
        action.button(
            "Cases", key=f"cases of {finding.key}", on_click=show_finding, args=(finding.key,)
        )
