"""Offering to finish runs that have ended with work left."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.runs import Run
from evalcore.records.text import count
from pages.common import jobs, show
from pages.common.shell import explained, workspace


def offer_resume(runs: Sequence[Run], notes: Sequence[str] = ()) -> None:
    """Say, after any `notes`, why runs are unfinished, and offer to finish them."""
    unfinished = [run for run in runs if not run.live and run.status != "completed"]
    messages = [*notes, *dict.fromkeys(run.reason for run in unfinished if run.reason)]
    lacking = sum(run.planned - run.totals.results + run.totals.incomplete for run in unfinished)
    if lacking > sum(run.undecided for run in unfinished):
        messages.append(f"Missing, errored or unscored: {count(lacking, 'result')}.")
    show.warn(messages)
    resumable = [run for run in unfinished if run.can_resume and _resumes_from_a_page(run)]
    if not resumable:
        return
    run_ids = [run.id for run in resumable]
    limits = jobs.resume_button(
        f"runs {run_ids}",
        [model for run in resumable for model in run.spec.called_models],
        is_stopped=any(run.status == "stopped" for run in resumable),
        counts_tokens=any(run.spec.calls.budget_tokens is not None for run in resumable),
        has_judge=any(run.spec.scoring.judge for run in resumable),
    )
    if limits is not None:
        with explained():
            workspace().jobs.start(*workspace().runs.reopen(run_ids, limits))
            st.rerun()


def _resumes_from_a_page(run: Run) -> bool:
    """False if all that could be tried again is a user's function."""
    return bool(run.spec.model.connection or run.spec.scoring.judge or run.reason)
