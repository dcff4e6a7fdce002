"""Working on batches on a Dask cluster. Dask schedules them, and redoes those of a dead worker."""

import asyncio
import pickle
import time
from contextlib import ExitStack
from typing import Any

from evalcore.executors.base import Argument, Executor, SharedFunction, Value, unpacked
from evalcore.executors.tasks import run_task
from evalcore.executors.versions import installed_versions
from evalcore.records.errors import WorkersError

NO_WORKER_SECONDS = 60.0
"""How long a job waits for a worker to come back, once the cluster has none."""
_LOOK_SECONDS = 2.0
_LARGE_FUNCTION_BYTES = 200_000


class Cluster(Executor):
    """A Dask cluster whose workers are known to have this Evalcore. `connect` makes one."""

    batch_seconds = 0.5
    runs_user_code = True

    def __init__(self, client: Any, workers: int, cleanup: ExitStack) -> None:
        """`cleanup` closes the client, unless that is the user's own."""
        self._client = client
        self._cleanup = cleanup
        self._executor = client.get_executor(pure=False)
        self._address = client.scheduler.address
        self._large_functions: dict[str, object] = {}
        self._looked_at = self._had_workers_at = time.monotonic()
        self.workers = workers

    async def call(
        self, function: SharedFunction[Argument, Value], argument: Argument
    ) -> tuple[Value, float]:
        await self._count_workers()
        if self._client.status != "running":
            raise self._lost()
        task = (function.key, self._sent(function), pickle.dumps(argument), installed_versions())
        reply = asyncio.wrap_future(self._executor.submit(run_task, *task))
        try:
            while not reply.done():
                await asyncio.wait([reply], timeout=_LOOK_SECONDS)
                if not reply.done():
                    await self._count_workers()
        finally:
            reply.cancel()
        if reply.cancelled():  # Dask cancels every task when it loses its scheduler.
            raise self._lost()
        if error := reply.exception():
            raise WorkersError(f"The cluster could not do a batch. {type(error).__name__}: {error}")
        return unpacked(reply.result())

    def _sent(self, function: SharedFunction[Any, Any]) -> object:
        """A small function goes with each task. A large one is sent once, and passed among workers."""
        if len(function.pickled) < _LARGE_FUNCTION_BYTES:
            return function.pickled
        if function.key not in self._large_functions:
            # Unlike scattered data, a task's result is made again if its workers die.
            sent = self._client.submit(bytes, function.pickled, pure=False)
            self._large_functions[function.key] = sent
        return self._large_functions[function.key]

    async def _count_workers(self) -> None:
        """Follow the cluster as it grows and shrinks, and give up when it stays empty."""
        if time.monotonic() - self._looked_at >= _LOOK_SECONDS:
            self._looked_at = time.monotonic()
            try:
                threads = await asyncio.to_thread(self._client.nthreads)
            except (OSError, AttributeError, RuntimeError):  # A closed client has no scheduler.
                raise self._lost() from None
            self.workers = sum(threads.values())
            if self.workers:
                self._had_workers_at = time.monotonic()
        if not self.workers and time.monotonic() - self._had_workers_at > NO_WORKER_SECONDS:
            raise WorkersError(f"The cluster at {self._address} has no workers left.")

    def _lost(self) -> WorkersError:
        return WorkersError(f"The connection to the cluster at {self._address} was lost.")

    def expect(self, function: SharedFunction[Any, Any], seconds: float) -> None:
        """Do nothing, because the cluster's size is its owner's choice."""

    def close(self) -> None:
        self._large_functions.clear()
        if self._client.status == "running":
            self._executor.shutdown(wait=False)
        self._cleanup.close()
