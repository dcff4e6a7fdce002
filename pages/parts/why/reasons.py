"""The reasons that a model has confirmed for two runs, and the way to ask one."""

from collections.abc import Mapping

import streamlit as st

from evalcore.analysis.explanation.records import Explanation
from evalcore.records.runs import Run
from pages.common import themes
from pages.common.show import note
from pages.parts.why.findings import show_findings


def show(
    a: Run, b: Run, explanation: Explanation, colours: Mapping[str, str], cluster_by: str | None
) -> None:
    """Show the confirmed themes, each with a way to its cases, and then the job or the form."""
    if not explanation.pairs:
        return
    st.subheader("Reasons that a model found", anchor=False)
    with st.container():  # With it, the form keeps its place when the result comes.
        show_findings(explanation.reasons, explanation, colours)
        for text in explanation.reason_notes:
            note(text)
        if not explanation.reason_notes:
            st.markdown(
                "A model can find what counting cannot, such as “gives a working example”. It "
                "proposes themes from some of the answers, and checks them on others without "
                "knowing whose they are."
            )
    has_result = bool(explanation.reason_notes)
    themes.show_work([a, b], "Find the reasons", has_result=has_result, cluster_by=cluster_by)
