"""Starting planned runs."""

from typing import Any

import streamlit as st

from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.runs import Run
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace.runs import Plan
from pages.common import show
from pages.common.navigation import go
from pages.common.shell import workspace
from pages.common.starting import start_once, start_stored


def start_runs(plan: Plan, rival: Run | None = None) -> None:
    """Hand a plan to a process, and go to the page that follows its runs.

    A `rival` is an earlier run with which the plan's only run is to be compared.
    """
    # Two plans of the same runs differ in their account, and in the seed of an early stop.
    differing: dict[str, Any] = {"calls": {"account"}, "stop_early_seed": True}
    specs = [spec.model_dump(exclude=differing) for spec in plan.specs]
    request = (plan.dataset.fingerprint, specs)
    (job,) = start_once(request, lambda: start_stored(workspace().runs.create(plan)))
    if rival:
        go("compare", a=rival.id, b=job.run_ids[0])
    # Answers without scores or choices cannot be ranked, and are read two at a time.
    only_to_read = plan.specs[0].scoring.is_empty and not has_choices(plan.dataset)
    if len(job.run_ids) == 2 or (only_to_read and len(job.run_ids) > 2):
        go("compare", a=job.run_ids[0], b=job.run_ids[1])
    go("runs", run=",".join(job.run_ids))


def confirm_start(plan: Plan, label: str) -> None:
    """Show a plan's notes and its cost, and the button that starts it."""
    show.warn(plan.notes)
    show.say(estimate_text(workspace().runs.estimate(plan)))
    if st.button(label, type="primary", key="confirm start"):
        start_runs(plan)
