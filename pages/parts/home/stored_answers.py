"""Storing dropped answers once, and going on to a review or a judge when they are stored."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, NoReturn

import streamlit as st

from evalcore.records.runs import Run
from evalcore.workspace.runs import Plan
from pages.common import jobs
from pages.common.navigation import go
from pages.common.shell import workspace
from pages.parts.compare import ways
from pages.parts.runs import start

Purpose = Literal[ways.Way, "read"]
_AWAITED = "answers being stored"


class _Awaited(NamedTuple):
    """What the visitor has asked for, and the runs that it needs."""

    purpose: Purpose
    run_ids: list[str]
    dataset_fingerprint: str


def store(plan: Plan, rival: Run | None, purpose: Purpose) -> None:
    """Start storing a plan's answers, unless the same files were dropped before."""
    run_ids = [run.id for run in workspace().runs.made_by(plan)] or list(start.start(plan).run_ids)
    if rival:
        run_ids = sorted([rival.id, *run_ids], key=int)
    st.session_state[_AWAITED] = _Awaited(purpose, run_ids, plan.dataset.fingerprint)
    st.rerun()


def go_on_when_stored(dataset_fingerprint: str) -> bool:
    """Follow the storing of these answers and then leave the page. Return whether it is under way."""
    awaited: _Awaited | None = st.session_state.get(_AWAITED)
    if awaited is None or awaited.dataset_fingerprint != dataset_fingerprint:
        forget()
        return False
    runs = [workspace().runs.get(run_id) for run_id in awaited.run_ids]
    if any(run.live for run in runs):
        st.caption("Storing the answers. The next page opens when that is done.")
        jobs.follow(run.job_id for run in runs if run.live)
        return True
    return _go_on(awaited, runs)


def _go_on(awaited: _Awaited, runs: Sequence[Run]) -> NoReturn:
    forget()
    # The Runs page says why runs were cut short, and offers to resume them.
    was_cut_short = any(run.status not in ("completed", "incomplete") for run in runs)
    if was_cut_short or (awaited.purpose == "read" and len(runs) == 1):
        go("runs", run=",".join(awaited.run_ids))
    if awaited.purpose == "read":
        go("compare", a=runs[0].id, b=runs[1].id)
    ways.take(awaited.purpose, runs)


def forget() -> None:
    """Stop waiting, so that a later drop of the same files does not lead on by itself."""
    st.session_state.pop(_AWAITED, None)
