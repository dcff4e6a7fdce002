"""Working on batches on a Dask cluster. Dask schedules them, and redoes those of a dead worker."""

import asyncio
import pickle
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any

from evalcore.executors.base import Argument, Executor, SharedFunction, Value, unpacked
from evalcore.executors.tasks import forget, run_task
from evalcore.executors.versions import installed_versions
from evalcore.records.errors import WorkersError

NO_WORKER_SECONDS = 60.0
"""How long a job waits for a worker to come back, once the cluster has none."""
_LOOK_SECONDS = 2.0
_REPLY_SECONDS = 600.0
_LARGE_FUNCTION_BYTES = 200_000


class Cluster(Executor):
    """A Dask cluster whose workers are known to have this Evalcore. `connect` makes one."""

    batch_seconds = 0.5
    runs_user_code = True

    def __init__(self, client: Any, workers: int, cleanup: ExitStack) -> None:
        """`cleanup` closes the client, unless that is the user's own."""
        self._client = client
        self._cleanup = cleanup
        self._keys: set[str] = set()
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
        self._keys.add(function.key)
        given = (function.key, self._sent(function), pickle.dumps(argument), installed_versions())
        task = self._client.submit(run_task, *given, pure=False)
        try:
            await self._end_of(task)
            reply = await asyncio.to_thread(self._reply_of, task)
        finally:
            task.release()  # Dask drops a task that nobody waits for.
        return unpacked(reply)

    async def _end_of(self, task: Any) -> None:
        """Wait for a task, and meanwhile keep an eye on the cluster."""
        loop, ended = asyncio.get_running_loop(), asyncio.Event()

        def tell(_task: object) -> None:
            with suppress(RuntimeError):  # The job may have ended, and its loop with it.
                loop.call_soon_threadsafe(ended.set)

        task.add_done_callback(tell)
        while not ended.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), _LOOK_SECONDS)
            await self._count_workers()

    def _reply_of(self, task: Any) -> bytes:
        try:
            # The reply has to be made again if its worker has just died.
            return bytes(task.result(timeout=_REPLY_SECONDS))
        except (Exception, asyncio.CancelledError) as error:
            if task.cancelled() or self._client.status != "running":
                raise self._lost() from None  # Dask cancels every task when it loses its scheduler.
            cause = f"{type(error).__name__}: {error}"
            raise WorkersError(f"The cluster could not do a batch. {cause}") from None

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
        if self._keys and self._client.status == "running":
            # A worker that is busy or gone must not hold up the end of the job.
            asking = threading.Thread(target=self._have_forgotten, args=[self._keys], daemon=True)
            asking.start()
            asking.join(_LOOK_SECONDS)
        self._keys = set()
        self._cleanup.close()

    def _have_forgotten(self, keys: set[str]) -> None:
        with suppress(Exception, asyncio.CancelledError):  # The workers also forget by themselves.
            self._client.run(forget, keys, on_error="ignore")
