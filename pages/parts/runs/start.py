"""Starting planned runs."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace.runs import Plan
from pages.common import show
from pages.common.navigation import go
from pages.common.shell import workspace
from pages.common.starting import start_once, start_stored


def start(plan: Plan, create: Callable[[Plan], Job] | None = None) -> Job:
    """Hand a plan to a process, once however often its button is clicked, and return its job.

    `create` stores the plan, if that takes more than it does for any run.
    """
    store = create or workspace().runs.create
    # Two plans of the same runs differ in their account, and in the seed of an early stop.
    differing: dict[str, Any] = {"calls": {"account"}, "stop_early_seed": True}
    specs = [spec.model_dump(exclude=differing) for spec in plan.specs]
    request = (plan.dataset.fingerprint, specs)
    (job,) = start_once(request, lambda: start_stored(store(plan)))
    return job


def start_runs(plan: Plan, rival: Run | None = None) -> None:
    """Start a plan, and go to the page that follows its runs.

    A `rival` is an earlier run with which the plan's only run is to be compared.
    """
    job = start(plan)
    go_to_runs([rival.id, job.run_ids[0]] if rival else job.run_ids)


def go_to_runs(run_ids: Sequence[str]) -> None:
    """Go to the comparison of two runs, or else to the page that shows them all."""
    if len(run_ids) == 2:
        go("compare", a=run_ids[0], b=run_ids[1])
    go("runs", run=",".join(run_ids))


def confirm_start(plan: Plan, label: str) -> None:
    """Show a plan's notes and its cost, and the button that starts it."""
    show.warn(plan.notes)
    show.say(estimate_text(workspace().runs.estimate(plan)))
    if st.button(label, type="primary", key="confirm start"):
        start_runs(plan)
