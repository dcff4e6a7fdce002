"""What the Trust page opens on, when the address does not say."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.runs import Run
from pages.common import address, pickers
from pages.common.shell import workspace


def choose_tab(runs: Sequence[Run]) -> str:
    """Return the tab that has an answer. If it is that of two runs, put those in the address."""
    linked = st.query_params
    if len(runs) == 1:
        return "run"
    if not runs or "tab" in linked or "a" in linked or "b" in linked:
        return "reviews"
    if "run" in linked:
        return "run"

    analysis, reviews = workspace().analysis, workspace().reviews
    by_id = {run.id: run for run in runs}
    a, b = (by_id[run_id] for run_id in pickers.default_pair(runs))
    to_check = reviews.runs_to_check(runs)
    # The newest run goes first if it can be checked, as after grading it again by a taught rubric.
    newest_is_apart = to_check[:1] == runs[:1] and runs[0].id not in (a.id, b.id)
    if not newest_is_apart and _has_answer(a, b):
        return "reviews"
    if to_check:
        return "run"
    chosen_between = pickers.comparable_pair(reviews.runs_with_choices(runs))
    if chosen_between and _has_answer(*chosen_between):
        address.pin(a=chosen_between[0].id, b=chosen_between[1].id)
        return "reviews"
    return "reviews" if analysis.can_compare(a, b) else "run"


def _has_answer(a: Run, b: Run) -> bool:
    if not workspace().analysis.share_cases(a, b):
        return False
    trust = workspace().reviews.trust(a, b)
    return bool(trust.checks or trust.people)
