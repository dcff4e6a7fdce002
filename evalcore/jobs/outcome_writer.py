"""Saving a job's outcomes, calls and progress in batches, off the event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from evalcore.jobs.kind import JobKind, Task
from evalcore.records.jobs import JobCall

_BATCH_OUTCOMES = 20_000
_BATCH_CHARS = 8_000_000


class OutcomeWriter:
    """Queues what finished tasks leave. One thread writes the batches, in order."""

    def __init__(self, kind: JobKind[Any, Any]) -> None:
        self._kind = kind
        self._thread = ThreadPoolExecutor(1)
        self._outcomes: list[Any] = []
        self._calls: list[JobCall] = []
        self._count = self._chars = 0
        self.done = kind.already_done
        """How many outcomes there are, saved or queued."""
        self.saved = kind.already_done

    @property
    def is_full(self) -> bool:
        """Whether new work should wait for a `flush`."""
        return self._count >= _BATCH_OUTCOMES or self._chars >= _BATCH_CHARS

    def add(self, task: Task[Any]) -> None:
        """Queue a task's outcomes and calls."""
        self._outcomes += task.outcomes
        self._calls += task.calls
        self._chars += sum(map(self._kind.size_of, task.outcomes))
        count = sum(map(self._kind.count_of, task.outcomes))
        self._count += count
        self.done += count

    async def flush(self) -> None:
        """Write what is queued. Cancelling the wait does not cancel the write."""
        if self._outcomes or self._calls:
            writing = self._thread.submit(self._write, *self._take())
            await asyncio.shield(asyncio.wrap_future(writing))

    def close(self) -> None:
        """Wait for the write in progress, and write the rest."""
        self._thread.shutdown()
        if self._outcomes or self._calls:
            self._write(*self._take())

    def _take(self) -> tuple[list[Any], list[JobCall], int]:
        batch = self._outcomes, self._calls, self._count
        self._outcomes, self._calls = [], []
        self._count = self._chars = 0
        return batch

    def _write(self, outcomes: list[Any], calls: list[JobCall], count: int) -> None:
        store, job = self._kind.store, self._kind.job
        with store.database.write():
            if outcomes:
                self._kind.save(outcomes)
            store.calls.add(job, calls)
            store.jobs.update(job.id, done=self.saved + count)
        self.saved += count
