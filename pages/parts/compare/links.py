"""The links from a comparison to the pages that check it or build on it."""

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.datasets.dataset_votes import has_choices, is_checked_by_grades
from evalcore.records.runs import Run
from pages.common import address
from pages.common.navigation import link
from pages.parts.compare import options


def show_next_steps(a: Run, b: Run, comparison: Comparison) -> None:
    """Link to Trust, to a blind review and to a gate, as far as each can be of use."""
    query = options.in_address()
    kinds = {result.kind for result in comparison.raters if result.pairs}
    to_trust = _trust_query(a, b, comparison)
    with st.container(horizontal=True):
        if has_choices(a.dataset) or is_checked_by_grades(a):
            link("trust", "See how far the grading agrees with the file's people", **to_trust)
        elif {"people", "judge"} <= kinds:
            link("trust", "See how far the judge agrees with people", **to_trust)
        if a.has_text and b.has_text:
            link("review", _review_label(comparison), a=a.id, b=b.id, **query)
        if votes := comparison.preference:
            query["metric"] = comparison.metric
            if not votes.assisting_judge:  # A rater who is named counts without a judge's help.
                query["rater"] = votes.rater
        link("gates", "Turn this into a release gate", run=b.id, baseline=a.id, **query)


def _trust_query(a: Run, b: Run, comparison: Comparison) -> dict[str, str]:
    """Return Trust's address for the judge whose votes were chosen, or that has just been taught."""
    query = {"a": a.id, "b": b.id}
    judges = {result.rater for result in comparison.raters if result.kind == "judge"}
    for name in address.current("rater", "taught").values():
        if name in judges:
            return query | {"judge": name}
    return query


def _review_label(comparison: Comparison) -> str:
    if not comparison.preference:
        return "Check the grading with a blind review"
    if comparison.preference.kind == "judge":
        return "Check the judge with a blind review"
    return "Review more pairs"
