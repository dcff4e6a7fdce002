"""What the Compare page shows for two runs that have no scores in common."""

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from pages.common import hints, show
from pages.common.navigation import link
from pages.common.shell import show_error
from pages.parts.runs import run_actions


def explain(error: EvalcoreError, a: Run, b: Run) -> None:
    """Say why two runs cannot be compared, and offer to score them alike if that would help."""
    hints.offer(Hint.RESCORE)
    if has_scores(a) and has_scores(b):
        show_error(error)
    else:
        show.verdict(str(error))  # Storing answers without scores is a choice, and not an error.
    if Hint.RESCORE in str(error):
        with st.container(horizontal=True, vertical_alignment="center"):
            run_actions.score_again_button([a, b])
            link("runs", "Read the answers", run=f"{a.id},{b.id}")
            link("review", "Review which is better yourself", a=a.id, b=b.id)
