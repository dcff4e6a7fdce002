"""Working on batches in this process, and on every core once the work is long enough to gain."""

import asyncio
import logging
import math
import os
import pickle
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from evalcore.executors.base import Argument, Executor, SharedFunction, Value, unpacked
from evalcore.executors.tasks import preload, run_task, timed
from evalcore.records.errors import EvalcoreError, WorkersError

CORES_VARIABLE = "EVALCORE_CORES"
_SECONDS_FOR_A_PROCESS = 1.0
"""A process takes over half a second to start, so each must have at least this much to do."""
_MOST_SECONDS_ALONE = 5.0
"""A suite of many small datasets never expects much at once. It gets a pool after this long."""

_log = logging.getLogger(__name__)


def usable_cores() -> int:
    """The cores that this process may use, within any limit of its container or of the user."""
    import loky

    cores = int(loky.cpu_count())
    return min(cores, _chosen_cores() or cores)


def _chosen_cores() -> int | None:
    chosen = os.environ.get(CORES_VARIABLE, "").strip()
    if chosen and not (chosen.isdecimal() and int(chosen) > 0):
        raise EvalcoreError(f"{CORES_VARIABLE} must be a whole number from 1, and not “{chosen}”.")
    return int(chosen) if chosen else None


class LocalCores(Executor):
    """This machine. Until its pool is ready, and if the pool fails, this process does the work.

    The pool is loky's. The standard library's would run the user's script again in each process.
    """

    batch_seconds = 0.15
    runs_user_code = False

    def __init__(self) -> None:
        _chosen_cores()  # A wrong value is refused before the job, and not in the middle of it.
        self._pool: Any = None
        self._cleanup = ExitStack()
        self._has_decided = False
        self._seconds_alone = 0.0

    async def call(
        self, function: SharedFunction[Argument, Value], argument: Argument
    ) -> tuple[Value, float]:
        if sent := self._send(function, argument):
            with self._outlasting_pool():
                return unpacked(await asyncio.wrap_future(sent))
        return await asyncio.to_thread(self._call_here, function, argument)

    def map(
        self, function: SharedFunction[Argument, Value], arguments: Sequence[Argument]
    ) -> Iterator[Value]:
        """Yield the function's value for each argument in order, working only a little ahead."""
        ahead: deque[Future[bytes] | None] = deque()
        for index, argument in enumerate(arguments):
            for later in arguments[index + len(ahead) : index + 1 + 2 * self.workers]:
                ahead.append(self._send(function, later))
            outcome = None
            if sent := ahead.popleft():
                # A call that fails in the pool is made again here, where it raises its own error.
                with self._outlasting_pool(), suppress(WorkersError):
                    outcome = unpacked(sent.result())
            value, seconds = outcome or self._call_here(function, argument)
            if index:  # The first call may have had to load libraries.
                self.expect(function, seconds * (len(arguments) - index - 1))
            yield value

    def _send(self, function: SharedFunction[Any, Any], argument: object) -> Future[bytes] | None:
        """Give a call to the pool, if that is ready."""
        sent: Future[bytes] | None = None
        if self._pool and self.workers:
            with self._outlasting_pool():
                task = (function.key, function.pickled, pickle.dumps(argument), None)
                sent = self._pool.submit(run_task, *task)
        return sent

    def _call_here(
        self, function: SharedFunction[Argument, Value], argument: Argument
    ) -> tuple[Value, float]:
        result = timed(function.function, argument)
        self._seconds_alone += result.seconds
        return result.value, result.seconds

    @contextmanager
    def _outlasting_pool(self) -> Iterator[None]:
        try:
            yield
        except BrokenExecutor:
            if self._pool:  # Every call in flight fails, and only the first says so.
                self._go_on_alone("one of its processes was killed")

    def expect(self, function: SharedFunction[Any, Any], seconds: float) -> None:
        wanted = seconds / _SECONDS_FOR_A_PROCESS
        if self._seconds_alone > _MOST_SECONDS_ALONE:
            wanted = math.inf
        if self._has_decided or wanted < 2:
            return
        self._has_decided = True
        processes = int(min(wanted, usable_cores()))
        if processes > 1:
            try:
                self._start_pool(processes, function)
            except (OSError, AssertionError, NotImplementedError) as error:
                # Some sandboxes have no semaphores, and a daemonic process may have no children.
                self._go_on_alone(str(error))

    def _start_pool(self, processes: int, function: SharedFunction[Any, Any]) -> None:
        from multiprocessing import Pipe

        import loky

        from evalcore.executors.pool_process import join_pool

        lifeline, own_end = Pipe(duplex=False)
        self._cleanup.enter_context(lifeline)
        self._cleanup.enter_context(own_end)
        pool = loky.ProcessPoolExecutor(
            processes,
            initializer=join_pool,
            initargs=(lifeline,),
            env={"PYTHONSAFEPATH": "1"},  # A file in the current folder could shadow a module.
        )
        self._cleanup.callback(pool.shutdown, kill_workers=True)
        self._pool = pool

        def start_using(loading: Future[None]) -> None:
            if self._pool and not loading.cancelled() and loading.exception() is None:
                self.workers = processes

        for _ in range(processes):
            pool.submit(preload, function.key, function.pickled).add_done_callback(start_using)
        _log.info("The work goes on in %d processes.", processes)

    def _go_on_alone(self, cause: str) -> None:
        _log.warning("The work goes on in one process, because the pool failed: %s.", cause)
        self._pool, self.workers = None, 0

    def close(self) -> None:
        self._pool, self.workers = None, 0
        self._cleanup.close()
