"""Starting work once, however often its button is clicked."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import streamlit as st

from evalcore.records.jobs import Job
from pages.common.shell import workspace

_DOUBLE_CLICK_SECONDS = 2.0


@dataclass
class _LastStart:
    """What a session started last. Each click runs the page in a new thread, hence the lock."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    request: object = None
    jobs: Sequence[Job] = ()
    started_at: float = 0.0

    def is_current(self) -> bool:
        """Return whether it has only just been started, or is still at work."""
        if time.monotonic() - self.started_at < _DOUBLE_CLICK_SECONDS:
            return True
        ids = {job.id for job in self.jobs}
        return any(job.id in ids for job in workspace().jobs.live())


def prepare_session() -> None:
    """Make the session's record before any click, so that two clicks cannot each make their own."""
    st.session_state.setdefault("last start", _LastStart())


def start_once(request: object, start: Callable[[], Sequence[Job]]) -> Sequence[Job]:
    """Call `start` and return its jobs, unless this session has just made an equal `request`.

    The second click of a double click so gets the jobs of the first. `start` must not draw or use
    the session's state: that is where Streamlit abandons a page for the next click.
    """
    last: _LastStart = st.session_state["last start"]
    with last.lock:
        if last.request != request or not last.is_current():
            last.jobs = start()
            last.request = request
            last.started_at = time.monotonic()
        return last.jobs


def one_click_at_a_time() -> AbstractContextManager[object]:
    """Return a lock for work that is done while the page waits, and that reuses its own results.

    The second click of a double click then waits for the first, and does not repeat its work.
    """
    last: _LastStart = st.session_state["last start"]
    return last.lock


def start_stored(*jobs: Job) -> Sequence[Job]:
    """Hand stored jobs to a process of their own, and return them."""
    workspace().jobs.start(*jobs)
    return jobs
