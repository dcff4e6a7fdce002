"""Offering to finish runs that have ended with work left."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.run_names import reasons_of
from evalcore.records.runs import Run
from evalcore.records.text import count
from pages.common import show
from pages.common.limits import ResumeForm
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored


def offer_resume(runs: Sequence[Run], notes: Sequence[str] = ()) -> None:
    """Say, after any `notes`, why runs are unfinished, and offer to finish them."""
    unfinished = [run for run in runs if not run.live and run.status != "completed"]
    messages = [*notes, *_reasons(runs, unfinished)]
    resumable = [run for run in unfinished if run.can_resume and _resumes_from_a_page(run)]
    if not resumable:
        show.warn(messages)
        return
    run_ids = [run.id for run in resumable]
    form = ResumeForm(
        key=f"runs {run_ids}",
        models=[model for run in resumable for model in run.spec.called_models],
        is_stopped=any(run.status == "stopped" for run in resumable),
        has_token_budget=any(run.spec.calls.budget_tokens is not None for run in resumable),
        has_judge=any(run.spec.scoring.judge for run in resumable),
        notes=lambda: workspace().runs.resume_notes(run_ids, {}),
    )
    form.offer_fields()
    show.warn(messages)
    limits = form.draw()
    if limits is not None:
        with explained():
            request = ([run.revision for run in resumable], limits)
            start_once(request, lambda: start_stored(*workspace().runs.reopen(run_ids, limits)))
            st.rerun()


def _reasons(runs: Sequence[Run], unfinished: Sequence[Run]) -> list[str]:
    reasons = reasons_of([run for run in runs if not run.live])
    lacking = sum(run.planned - run.totals.results + run.totals.incomplete for run in unfinished)
    # The answers that no rule can tell have a message of their own.
    if lacking > sum(run.undecided for run in unfinished):
        reasons.append(f"Missing, errored or unscored: {count(lacking, 'result')}.")
    return reasons


def _resumes_from_a_page(run: Run) -> bool:
    """Return False if all that could be tried again is a user's function."""
    return bool(run.spec.model.connection or run.spec.scoring.judge or run.reason)
