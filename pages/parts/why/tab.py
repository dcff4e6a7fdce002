"""The Why tab: three sentences for a manager, and then the findings that they come from."""

from collections.abc import Mapping

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.records.runs import Run
from evalcore.reports.sentences.explanations import identified_text
from pages.common import show
from pages.common.shell import explained, workspace
from pages.parts.why import findings, reasons, topics


@explained()
def show_tab(
    a: Run,
    b: Run,
    comparison: Comparison | None,
    cluster_by: str | None,
    colours: Mapping[str, str],
) -> None:
    """Explain a comparison, or two runs that have none yet."""
    with st.spinner("Reading the answers, and checking what turns up on other cases…"):
        explanation = workspace().explanations.of(a, b, comparison, cluster_by)
    show.card("summary", zip(("Who wins", "Where", "Why"), explanation.summary, strict=True))
    _traits(explanation, colours)
    topics.show_topics(explanation, comparison, colours)
    for note in explanation.notes:
        if note not in explanation.reason_notes:
            show.note(note)
    reasons.show(a, b, explanation, colours, cluster_by)


def _traits(explanation: Explanation, colours: Mapping[str, str]) -> None:
    if not explanation.traits:
        return
    st.subheader("How the answers differ", anchor=False)
    if identified := identified_text(explanation):
        show.note(identified)
    findings.show_findings(explanation.traits, explanation, colours)
