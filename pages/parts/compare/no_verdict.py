"""What the Compare page shows for two runs that have no scores in common."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.metrics import has_scores
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from pages.common import answer_cards, hints, show
from pages.common.navigation import link
from pages.common.shell import show_error
from pages.parts.compare import case_browser
from pages.parts.runs import run_actions


def explain(error: EvalcoreError, a: Run, b: Run, names: Sequence[answer_cards.Name]) -> None:
    """Say why two runs cannot be compared, and offer to score them alike if that would help."""
    hints.offer(Hint.RESCORE)
    if Hint.RESCORE in str(error) and not has_scores(a) and not has_scores(b):
        _show_unscored(a, b, names)
        return
    if has_scores(a) and has_scores(b):
        show_error(error)
    else:
        show.verdict(str(error))  # Storing answers without scores is a choice, and not an error.
    if Hint.RESCORE in str(error):
        with st.container(horizontal=True, vertical_alignment="center"):
            run_actions.score_again_button([a, b])
            link("runs", "Read the answers", run=f"{a.id},{b.id}")
            link("review", "Review which is better yourself", a=a.id, b=b.id)


def _show_unscored(a: Run, b: Run, names: Sequence[answer_cards.Name]) -> None:
    """Show the answers of two runs side by side, with the ways to a verdict on them."""
    show.verdict(
        "These answers have no scores, so there is no verdict yet. Read them below, review them "
        "yourself, or have a scorer or a judge grade them."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        run_actions.score_again_button([a, b])
        link("review", "Review which is better yourself", a=a.id, b=b.id)
    if case_id := st.query_params.get("case"):
        case_browser.one_case(a, b, case_id, names)
    else:
        case_browser.browse_unscored(a, b, names)
