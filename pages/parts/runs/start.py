"""Starting planned runs."""

import streamlit as st

from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace.runs import Plan
from pages.common import show
from pages.common.shell import go, workspace


def start(plan: Plan) -> None:
    """Hand a plan to a process, and follow it."""
    runs = workspace().runs.create(plan)
    workspace().runs.start(runs)
    for view in ("tab", "show", "run tab", "run cases"):  # New runs open on their verdict.
        st.session_state.pop(view, None)
    if len(runs) == 2:
        go("compare", a=runs[0].id, b=runs[1].id)
    go("runs", run=",".join(run.id for run in runs))


def confirm_start(plan: Plan, label: str) -> None:
    """The estimate, and the button that spends it."""
    show.warn(plan.notes)
    show.say(estimate_text(workspace().runs.estimate(plan)))
    if st.button(label, type="primary", key="confirm start"):
        start(plan)
