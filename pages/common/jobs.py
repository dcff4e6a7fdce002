"""One component that shows any job: its progress, its spending, Cancel and Resume."""

from collections.abc import Iterable, Sequence

import streamlit as st

from evalcore.records.jobs import RUNS, Job
from evalcore.records.models import Model
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.reports.sentences.jobs import job_progress_text, run_progress_text
from pages.common import show
from pages.common.shell import explained, watch, workspace


def show_job(job: Job) -> None:
    """Follow a job while it works. If it has ended unfinished, say why and offer to resume it."""
    if job.live:
        follow([job.id])
    elif job.status != "completed":
        _offer_resume(job)


def follow(job_ids: Iterable[str]) -> None:
    """Show the progress of live jobs every second, and the whole page afresh when one has ended."""
    ids = list(dict.fromkeys(job_ids))

    def draw() -> bool:
        jobs = [workspace().jobs.get(job_id) for job_id in ids]
        for job in jobs:
            _progress(job)
        return all(job.live for job in jobs)

    if ids:
        watch(draw)


def _progress(job: Job) -> None:
    jobs = workspace().jobs
    with st.container(border=True, key=f"job-{job.id}"):
        runs = jobs.live_runs(job)
        if job.kind != RUNS or not runs:
            _bar(job.done, job.total, job_progress_text(job))
        for run in runs:
            _bar(run.totals.results, run.planned, run_progress_text(run))
        with st.container(horizontal=True, vertical_alignment="center"):
            if jobs.is_stopping(job):
                show.note("Stopping. What has been done is kept.")
            else:
                spent = budget_text(*jobs.budget(job))
                show.note(f"Budget: {spent}. You can close this tab: the work goes on.")
            st.button(
                "Cancel",
                icon=":material/stop:",
                key=f"cancel job {job.id}",
                on_click=jobs.cancel,
                args=(job.id,),
            )


def _bar(done: int, total: int, text: str) -> None:
    st.progress(min(1.0, done / max(1, total)), markdown_text(text))


def _offer_resume(job: Job) -> None:
    jobs = workspace().jobs
    with st.container(border=True, key=f"job-{job.id}"):
        show.warn([f"{job_progress_text(job)}. {job.reason}"])
        if not jobs.can_resume(job):
            return
        limits = resume_button(
            f"job {job.id}",
            job.models,
            is_stopped=job.status == "stopped",
            counts_tokens=job.policy.budget_tokens is not None or _has_unpriced(job.models),
            # A gate's stages set the caps of their own judges.
            has_judge=bool(job.models) and job.kind != "gate",
        )
        if limits is not None:
            with explained():
                jobs.start(jobs.reopen(job.id, **limits))
                st.rerun()


def _has_unpriced(models: Sequence[Model]) -> bool:
    return any(model.paid and not model.price for model in models)


def resume_button(
    key: str, models: Sequence[Model], *, is_stopped: bool, counts_tokens: bool, has_judge: bool
) -> dict[str, object] | None:
    """Resume, beside a field for each limit that may be in the way.

    The fields are in view if the work `is_stopped` by a limit or a provider, and otherwise behind a button.

    Returns:
        The new limits if Resume has just been pressed, and otherwise None.
    """
    paid = [model for model in models if model.paid]
    limits: dict[str, object] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if is_stopped:
            limits = _limit_fields(key, paid, counts_tokens, has_judge)
        pressed = st.button("Resume", icon=":material/resume:", type="primary", key=f"resume {key}")
        if not is_stopped and (paid or has_judge):
            with st.popover("With new limits", type="tertiary"):
                limits = _limit_fields(key, paid, counts_tokens, has_judge)
    return limits if pressed else None


def _limit_fields(
    key: str, paid: Sequence[Model], counts_tokens: bool, has_judge: bool
) -> dict[str, object]:
    """The limits that are filled in. An empty field changes nothing."""
    limits: dict[str, object] = {}
    if any(model.price for model in paid):
        limits["budget_usd"] = st.number_input(
            "Dollars to spend from here on",
            min_value=0.0,
            value=None,
            placeholder="What the budget has left",
            width=250,
            key=f"dollars {key}",
        )
    if paid and counts_tokens:
        limits["budget_tokens"] = st.number_input(
            "Output tokens from here on",
            min_value=0,
            value=None,
            placeholder="What the budget has left",
            width=250,
            key=f"tokens {key}",
        )
    if has_judge:
        limits["judge_max_tokens"] = st.number_input(
            "The judge's token cap",
            min_value=1,
            value=None,
            placeholder="As before",
            width=200,
            key=f"judge cap {key}",
        )
    return {name: limit for name, limit in limits.items() if limit is not None}
