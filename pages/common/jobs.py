"""Showing any job: its progress and spending, why it ended early, and Cancel, Resume and Remove."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import streamlit as st

from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.records.jobs import (
    BENCHMARK,
    GATE,
    PAIRWISE,
    PLAYGROUND,
    REASONS,
    RUBRIC_DRAFT,
    RUBRIC_TRIAL,
    RUNS,
    SCAN,
    SUITE,
    TOURNAMENT,
    TUNING,
    Job,
)
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.costs import budget_text
from evalcore.reports.sentences.jobs import run_progress_text
from evalcore.reports.sentences.stopping import stopping_text
from evalcore.reports.tables import when
from pages.common import show
from pages.common.limits import ResumeForm
from pages.common.navigation import link
from pages.common.shell import done, explained, workspace
from pages.common.starting import start_once, start_stored


class _KindWords(NamedTuple):
    """How the pages speak of a kind of job: what it counts, and what removing it does."""

    unit: str
    removal: str


_KIND_WORDS = {
    PAIRWISE: _KindWords("pair", "The votes that the judge has given stay."),
    TOURNAMENT: _KindWords("comparison", "The votes that the judge has given stay."),
    REASONS: _KindWords("case", "Any themes that it has confirmed stay."),
    RUBRIC_TRIAL: _KindWords("verdict", "Its verdicts stay, and are not paid for again."),
    TUNING: _KindWords("verdict", "Its draft is deleted, unless you have saved it as a rubric."),
    SUITE: _KindWords("result", "Its table and its runs stay."),
    GATE: _KindWords("stage", "Its outcome and its runs stay."),
    RUBRIC_DRAFT: _KindWords("draft", "Your rubrics stay as they are."),
    SCAN: _KindWords("text", "Its texts and its findings are deleted."),
    BENCHMARK: _KindWords("item", "Any figures so far stay under “Benchmark results”."),
    PLAYGROUND: _KindWords("step", "Its answers stay."),
    RUNS: _KindWords("result", ""),
}
_OTHER_KIND_WORDS = _KindWords("item", "What it has made stays.")


def show_job(job: Job) -> None:
    """Follow a job while it works. If it has ended unfinished, say why and offer to resume it."""
    if job.live:
        follow([job.id])
    elif job.status != "completed":
        _show_unfinished(job)


def follow(job_ids: Iterable[str], *, linked: bool = False) -> None:
    """Show the progress of live jobs every second, and the whole page afresh when one has ended.

    With `linked`, each job has a link to its own page.
    """
    ids = list(dict.fromkeys(job_ids))
    is_first_drawing = True

    @st.fragment(run_every=1)
    def show_progress() -> None:
        nonlocal is_first_drawing
        with explained():
            jobs = [workspace().jobs.get(job_id) for job_id in ids]
            # Starting the page again while it is first drawn would drop the click that it serves.
            if not is_first_drawing and not all(job.live for job in jobs):
                st.rerun()
            for job in jobs:
                _show_progress(job, linked=linked)
        is_first_drawing = False

    if ids:
        show_progress()


def follow_all(heading: str | None = None) -> None:
    """Follow every job that is at work, under a heading if there are any."""
    live = workspace().jobs.live()
    if live and heading:
        st.subheader(heading, anchor=False)
    follow([job.id for job in live], linked=True)


def has_nothing_left(job: Job) -> bool:
    """Return whether a suite has ended with only such gaps as resuming cannot fill."""
    return job.kind == SUITE and job.status == "incomplete" and not workspace().jobs.can_resume(job)


def list_unfinished() -> None:
    """List the jobs that ended with work left, apart from runs, which have a list of their own."""
    unfinished = [
        job
        for job in workspace().jobs.unfinished()
        if job.kind != RUNS
        and not job.live
        and not job.imported
        and not job.parent_id
        and not has_nothing_left(job)
    ]
    if not unfinished:
        return
    st.subheader("Unfinished work", anchor=False)
    for job in unfinished:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            summary = markdown_text(f"{_ending_text(job)} · started {when(job.created_at)}")
            st.markdown(f"{markdown_text(_title(job))}  \n:gray[{summary}]", width="stretch")
            _link_to(job, "Open to resume")
            _remove_button(job)


def _title(job: Job) -> str:
    if job.kind == GATE:
        return f"The gate “{job.title}”"
    if job.kind == SUITE:
        return f"The suite “{job.title}”"
    return job.title


def _words(job: Job) -> _KindWords:
    return _KIND_WORDS.get(job.kind, _OTHER_KIND_WORDS)


def _amount_done(job: Job) -> str:
    return f"{job.done:,} of {count(job.total, _words(job).unit)}"


def _ending_text(job: Job) -> str:
    if job.status == "incomplete":
        return "Finished, with gaps"
    if not job.total:
        return "Stopped before it began"
    return f"Stopped after {_amount_done(job)}"


def _link_to(job: Job, label: str) -> None:
    """Link to the page that shows a job and what it makes."""
    if job.kind in (RUNS, PAIRWISE) and len(job.run_ids) == 2:
        _link_to_comparison(job, label)
    elif job.kind == REASONS and len(job.run_ids) == 2:
        link("compare", label, a=job.run_ids[0], b=job.run_ids[1], tab="why")
    elif job.kind == REASONS:
        link("runs", label, run=job.run_ids[0], tab="failures")
    elif job.kind == RUNS:
        link("runs", label, run=",".join(job.run_ids))
    elif job.kind == RUBRIC_TRIAL:
        link("rubrics", label, trial=job.id)
    elif job.kind == TUNING:
        link("trust", label, teaching=job.id)
    elif job.kind == TOURNAMENT:
        link("leaderboard", label, run=",".join(job.run_ids), metric="preference")
    elif job.kind == SUITE:
        link("leaderboard", label, suite=job.title, round=job.spec["round_id"])
    elif job.kind == GATE:
        link("gates", label, outcome=job.spec["outcome_id"])
    elif job.kind == RUBRIC_DRAFT:
        link("rubrics", label, drafting=job.id)
    elif job.kind == PLAYGROUND:
        _link_to_playground(job, label)
    elif job.kind == SCAN:
        link("safety", label, scan=job.id)
    elif job.kind == BENCHMARK:
        link("safety", label, job=job.id)


def _link_to_comparison(job: Job, label: str) -> None:
    query = {"a": job.run_ids[0], "b": job.run_ids[1]}
    if job.kind == PAIRWISE:
        query["tab"] = "pairwise"
        if not workspace().analysis.can_compare(*map(workspace().runs.get, job.run_ids)):
            query["metric"] = PREFERENCE_METRIC
    link("compare", label, **query)


def _link_to_playground(job: Job, label: str) -> None:
    for dataset in workspace().datasets.all():
        if dataset.id == job.spec["playground_dataset"]:
            link("run", label, dataset=dataset.ref, tab="playground", trial=job.id)


def _show_progress(job: Job, *, linked: bool) -> None:
    jobs = workspace().jobs
    with st.container(border=True, key=f"job-{job.id}"):
        # A suite may have hundreds of runs, and its table shows how far they are.
        runs = [] if job.kind == SUITE else jobs.live_runs(job)
        if job.kind != RUNS or not runs:
            amount = _amount_done(job) if job.total else "starting"
            _show_bar(job.done, job.total, f"{_title(job)}: {amount}")
        for run in runs:
            _show_bar(run.totals.results, run.planned, run_progress_text(run))
        is_cancelled, awaited = jobs.is_cancelled(job), jobs.calls_awaited(job)
        with st.container(horizontal=True, vertical_alignment="center"):
            if is_cancelled or awaited:
                show.note(stopping_text(awaited))
            else:
                used, limit = jobs.budget(job)
                spent = f"Budget: {budget_text(used, limit)}. " if job.models or any(used) else ""
                show.note(f"{spent}You can close this tab: the work goes on.")
            if linked:
                _link_to(job, "Open")
            st.button(
                "Cancel",
                icon=":material/stop:",
                key=f"cancel job {job.id}",
                disabled=is_cancelled,
                on_click=partial(jobs.cancel, job.id, abandon=False),
            )
        if is_cancelled and awaited:
            _offer_to_abandon(job)


def _offer_to_abandon(job: Job) -> None:
    """Draw the second Cancel. It has a row of its own, where a double click cannot land on it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        show.note(
            "If you do not wait, a call to a paid model is counted at the most that it could "
            "cost, and Resume makes it again."
        )
        st.button(
            "Cancel without waiting",
            icon=":material/cancel:",
            key=f"abandon job {job.id}",
            on_click=partial(workspace().jobs.cancel, job.id, abandon=True),
        )


def _show_bar(finished: int, total: int, text: str) -> None:
    st.progress(min(1.0, finished / max(1, total)), markdown_text(text))


def _show_unfinished(job: Job) -> None:
    jobs = workspace().jobs
    can_resume = jobs.can_resume(job)
    form = ResumeForm(
        key=f"job {job.id}",
        models=job.models,
        is_stopped=job.status == "stopped",
        has_token_budget=job.policy.budget_tokens is not None,
        # A gate's stages set the caps of their own judges.
        has_judge=bool(job.models) and job.kind != GATE,
        notes=partial(jobs.resume_notes, job.id),
    )
    with st.container(border=True, key=f"unfinished-{job.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading = markdown_text(f"{_title(job)}: {_ending_text(job).lower()}")
            st.markdown(f"**{heading}**", width="stretch")
            _remove_button(job)
        if can_resume:
            form.offer_fields()
        show.warn([_reason_text(job, can_resume=can_resume)])
        if not can_resume:
            return
        limits = form.draw()
        if limits is not None:
            with explained():
                request = (job.id, job.updated_at, limits)
                start_once(request, lambda: start_stored(jobs.reopen(job.id, **limits)))
                st.rerun()


def _reason_text(job: Job, *, can_resume: bool) -> str:
    reason = job.reason or "Some of its work failed."
    if can_resume and job.status == "interrupted":
        return f"{reason} Resume does the rest."
    if can_resume and job.status == "incomplete":
        return f"{reason} Resume tries those again."
    return reason


def _remove_button(job: Job) -> None:
    with st.popover("Remove", icon=":material/delete:", type="tertiary", key=f"remove {job.id}"):
        show.say(f"It can then not be resumed. {_words(job).removal}")
        if st.button("Remove for good", key=f"remove job {job.id}"):
            with explained():
                remove(job)


def remove(job: Job) -> None:
    """Delete a job, take it out of the page's address, and show the page afresh."""
    workspace().jobs.delete(job.id)
    for name in ("scan", "job", "teaching"):
        if st.query_params.get(name) == job.id:
            del st.query_params[name]
    done("Removed.")
