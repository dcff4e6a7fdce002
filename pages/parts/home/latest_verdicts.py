"""The Home page's list of the latest verdicts, each as a link to the page that has it."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import streamlit as st

from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.jobs import GATE, RUNS, SUITE, Job
from evalcore.records.runs import Run
from evalcore.records.text import count, quoted
from evalcore.reports.sentences.suites import headlines
from evalcore.reports.tables import when
from pages.common import hints, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.compare import overview
from pages.parts.suites import boards, from_runs

_SHOWN = 3
_RIVALS_TRIED = 6
_NO_VOTES = "There is no verdict yet. Review the answers yourself, or ask a judge."


class _Verdict(NamedTuple):
    """What was compared, what came of it, and the page that has the details."""

    title: str
    text: str
    page: str
    query: dict[str, str]


def show_latest() -> None:
    """List what the latest finished work has found. With no run, show nothing."""
    runs = workspace().runs.all()
    if not runs:
        return
    with st.spinner("Working out the latest verdicts…"):
        latest = list(islice(_verdicts(runs), _SHOWN))
    if latest:
        st.subheader("Latest verdicts", anchor=False)
    for job, verdict in latest:
        with st.container(border=True, gap="xxsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                link(verdict.page, verdict.title, **verdict.query)
                st.caption(when(job.created_at), text_alignment="right")
            show.say(verdict.text)
    with st.container(horizontal=True):
        link("runs", f"All {count(len(runs), 'run')}" if len(runs) > 1 else "All runs")
        link("run", "Start a new run")
        if not workspace().suites.titles() and (proposal := from_runs.propose(runs)):
            link("leaderboard", f"Make a suite of {proposal.size}", view="suites", edit="new")


def _verdicts(runs: Sequence[Run]) -> Iterator[tuple[Job, _Verdict]]:
    """Yield each finished job's verdict, newest first. A suite, a gate and a run come up once.

    Runs that a live job reads are left out, since a judge's first votes would mislead.
    """
    jobs = workspace().jobs.all()
    busy = {run_id for job in jobs if job.live for run_id in job.run_ids}
    ended = [run for run in runs if run.id not in busy and not run.live]
    unlisted = {run.id: run for run in ended if "gate" not in run.tags}
    seen_titles = set()
    for job in jobs:
        if job.live or job.parent_id:
            continue
        verdict = None
        if job.kind == RUNS:
            verdict = _of_job_with_runs(job, unlisted)
        elif job.kind in (SUITE, GATE) and (job.kind, job.title) not in seen_titles:
            seen_titles.add((job.kind, job.title))
            verdict = _of_suite(job) if job.kind == SUITE else _of_gate(job)
        if verdict:
            yield job, verdict


def _of_job_with_runs(job: Job, unlisted: dict[str, Run]) -> _Verdict | None:
    """Return the verdict on a job's runs, and take those that it is about out of `unlisted`."""
    runs = [unlisted.pop(run_id) for run_id in job.run_ids if run_id in unlisted]
    if not runs:
        return None
    if len(runs) == 1 and (rival := _rival(runs[0], list(unlisted.values()))):
        runs.insert(0, unlisted.pop(rival.id))
    ids = ",".join(run.id for run in runs)
    dataset = quoted(runs[-1].dataset.name)
    if len(runs) == 1:
        title = f"{runs[0].model} on {dataset}, run {ids}"
        return _Verdict(title, workspace().reports.run_verdict(runs[0]), "runs", {"run": ids})
    text = _compared_or_ranked(runs)
    if len(runs) > 2:
        return _Verdict(f"{len(runs):,} models on {dataset}", text, "leaderboard", {"run": ids})
    a, b = runs
    title = f"{a.model} against {b.model}, on {dataset}"
    return _Verdict(title, text, "compare", {"a": a.id, "b": b.id})


def _rival(run: Run, others: Sequence[Run]) -> Run | None:
    """Find the latest earlier run on the same questions that a lone run can be compared with."""
    earlier = [
        other
        for other in others
        if int(other.id) < int(run.id)
        and (
            other.dataset.name == run.dataset.name
            or other.dataset.cases_fingerprint == run.dataset.cases_fingerprint
        )
    ]
    can_compare = workspace().analysis.can_compare
    return next((other for other in earlier[:_RIVALS_TRIED] if can_compare(other, run)), None)


def _compared_or_ranked(runs: Sequence[Run]) -> str:
    try:
        if len(runs) == 2:
            return overview.comparison(runs[0], runs[1]).verdict
        revisions = [(run.revision, run.model) for run in runs]
        return _cached_ranking(runs, (revisions, workspace().reviews.revision()))
    except NoVotesError:
        return _NO_VOTES
    except EvalcoreError as error:
        return f"There is no verdict. {hints.reworded(str(error))}"


@st.cache_data(max_entries=16, show_spinner=False)
def _cached_ranking(_runs: Sequence[Run], cache_key: object) -> str:
    return workspace().analysis.leaderboard(_runs).verdict


def _of_suite(job: Job) -> _Verdict:
    suites = workspace().suites
    latest = suites.round_of(job)
    saved = suites.all().get(latest.title)
    margin = saved.margin if saved else latest.margin
    board = boards.of_ended_round(latest, suites.rounds(latest.title), margin)
    text = " ".join(dict.fromkeys(answer for _, answer in headlines(board)[:2]))
    query = {"suite": latest.title, "round": latest.id}
    return _Verdict(f"The suite {quoted(latest.title)}", text, "leaderboard", query)


def _of_gate(job: Job) -> _Verdict:
    outcome = workspace().gates.outcome_of(job)
    title = f"The gate {quoted(outcome.title)}"
    return _Verdict(title, outcome.verdict, "gates", {"outcome": outcome.id})
