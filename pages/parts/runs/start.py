"""Starting planned runs."""

import streamlit as st

from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace.runs import Plan
from pages.common import show
from pages.common.shell import go, workspace


def start(plan: Plan) -> None:
    """Hand a plan to a process, and follow it."""
    job = workspace().runs.create(plan)
    workspace().jobs.start(job)
    for view in ("tab", "show", "run tab", "run cases"):  # New runs open on their verdict.
        st.session_state.pop(view, None)
    if len(job.run_ids) == 2:
        go("compare", a=job.run_ids[0], b=job.run_ids[1])
    go("runs", run=",".join(job.run_ids))


def confirm_start(plan: Plan, label: str) -> None:
    """The estimate, and the button that spends it."""
    show.warn(plan.notes)
    show.say(estimate_text(workspace().runs.estimate(plan)))
    if st.button(label, type="primary", key="confirm start"):
        start(plan)
