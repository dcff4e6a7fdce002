"""Working out a round's table no more often than it changes, because a large one takes seconds."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import streamlit as st

from evalcore.analysis.suites.records import SuiteBoard
from evalcore.records.suites import SuiteRound
from pages.common.shell import workspace

_LAST_LOOK = "last look at a running suite"
_PAUSE_PER_SECOND_OF_WORK = 5


class _Look(NamedTuple):
    """A running round's table, the jobs that were then at work, and when it may next be renewed."""

    board: SuiteBoard
    at_work: set[str]
    renewable_at: float


def of_ended_round(shown: SuiteRound, rounds: Sequence[SuiteRound], margin: float) -> SuiteBoard:
    """Return a round's table, from the cache unless its runs, earlier ones or the votes changed."""
    until_then = rounds[rounds.index(shown) :]
    runs = workspace().suites.runs_of(*until_then)
    revisions = [f"{run.revision} {run.status} {run.model} {run.dataset.ref}" for run in runs]
    cache_key = f"{until_then!r} {revisions} {workspace().reviews.revision()}"
    return workspace().suites.with_margin(_cached_board(shown, cache_key), margin)


@st.cache_data(max_entries=16, ttl=3600, show_spinner=False)
def _cached_board(_shown: SuiteRound, cache_key: str) -> SuiteBoard:
    """Streamlit does not hash `_shown`, so `cache_key` stands in for it and for its runs."""
    return workspace().suites.board(_shown)


def of_running_round(shown: SuiteRound) -> SuiteBoard:
    """Return a running round's table, which is renewed when a dataset has been finished.

    The job cannot store its results while the table is worked out, so a pause follows each time.
    """
    parts = {column.job_id for column in shown.columns}
    at_work = {job.id for job in workspace().jobs.unfinished() if job.live and job.id in parts}
    last: _Look | None = st.session_state.get(_LAST_LOOK)
    started = time.monotonic()
    if (
        last
        and last.board.id == shown.id
        and (last.at_work == at_work or started < last.renewable_at)
    ):
        return last.board
    board = workspace().suites.board(shown)
    ended = time.monotonic()
    renewable_at = ended + _PAUSE_PER_SECOND_OF_WORK * (ended - started)
    st.session_state[_LAST_LOOK] = _Look(board, at_work, renewable_at)
    return board
