"""Following runs while their process works."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.models import Model
from evalcore.records.runs import Run
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.costs import budget_text
from pages.common import show
from pages.common.shell import explained, watch, workspace


def follow(run_ids: Sequence[str]) -> None:
    """Progress and spending, until the runs end; then the whole page is shown afresh."""
    watch(lambda: _progress(run_ids))


def _progress(run_ids: Sequence[str]) -> bool:
    runs = [workspace().runs.get(run_id) for run_id in run_ids]
    with st.container(border=True):
        for run in runs:
            done, errors = run.totals.results, run.totals.errors + run.totals.unscored
            text = f"{run.model}: {done:,} of {run.planned:,}"
            text += f", {count(errors, 'result')} with an error or no score" * bool(errors)
            st.progress(min(1.0, done / run.planned), markdown_text(text))
        with st.container(horizontal=True, vertical_alignment="center"):
            spent = budget_text(*workspace().analysis.budget(runs))
            show.note(f"Budget: {spent}. You can close this tab: the run goes on.")
            if st.button("Cancel", icon=":material/stop:", key=f"cancel {run_ids}"):
                for run in runs:
                    workspace().runs.cancel(run.id)
                st.toast("Stopping. What has been answered is kept.")
    return any(run.live for run in runs)


def offer_resume(runs: Sequence[Run], notes: Sequence[str] = ()) -> None:
    """Say, after any `notes`, why runs are unfinished, and offer to finish them."""
    unfinished = [run for run in runs if not run.live and run.status != "completed"]
    messages = [*notes, *dict.fromkeys(run.reason for run in unfinished if run.reason)]
    lacking = sum(run.planned - run.totals.results + run.totals.incomplete for run in unfinished)
    if lacking > sum(run.undecided for run in unfinished):
        messages.append(f"Missing, errored or unscored: {count(lacking, 'result')}.")
    show.warn(messages)
    left = [run for run in unfinished if run.can_resume and _resumes_from_a_page(run)]
    if not left:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        stopped = any(run.status == "stopped" for run in left)
        changes = _new_limits(left) if stopped else {}
        resume = st.button("Resume", icon=":material/resume:", type="primary")
        if not stopped and any(_paid_models(run) or run.spec.scoring.judge for run in left):
            with st.popover("With new limits", type="tertiary"):
                changes = _new_limits(left)
    if resume:
        with explained():
            workspace().runs.start(workspace().runs.reopen([run.id for run in left], changes))
            st.rerun()


def _resumes_from_a_page(run: Run) -> bool:
    """False if all that could be tried again is a user's function."""
    return bool(run.spec.model.connection or run.spec.scoring.judge or run.reason)


def _paid_models(run: Run) -> list[Model]:
    return [model for model in (run.spec.model, run.spec.scoring.judge) if model and model.paid]


def _new_limits(runs: Sequence[Run]) -> dict[str, object]:
    """A field for each limit that may have stopped these runs. An empty one changes nothing."""
    limits: dict[str, object] = {}
    paid = [model for run in runs for model in _paid_models(run)]
    rest = "What the budget has left"
    if any(model.price for model in paid):
        limits["budget_usd"] = st.number_input(
            "Dollars to spend from here on", 0.0, value=None, placeholder=rest, width=250
        )
    if paid and any(run.spec.calls.budget_tokens is not None for run in runs):
        limits["budget_tokens"] = st.number_input(
            "Output tokens from here on", 0, value=None, placeholder=rest, width=250
        )
    if any(run.spec.scoring.judge for run in runs):
        limits["judge_max_tokens"] = st.number_input(
            "The judge's token cap", 1, value=None, placeholder="As before", width=200
        )
    return {name: limit for name, limit in limits.items() if limit is not None}
