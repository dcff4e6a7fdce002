"""Storing results in batches, off the event loop."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from evalcore.records.calls import Call
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.store import Store

_BATCH = 4000
_BATCH_CHARS = 8_000_000


class Writer:
    """One thread writes the batches, in order."""

    def __init__(self, store: Store, *, replace: bool) -> None:
        self._store, self._replace = store, replace
        self._thread = ThreadPoolExecutor(1)
        self._results: dict[str, list[Result]] = defaultdict(list)
        self._calls: dict[str, list[Call]] = defaultdict(list)
        self._count = self._chars = 0

    @property
    def is_full(self) -> bool:
        """Whether new work should wait for a `flush`."""
        return self._count >= _BATCH or self._chars >= _BATCH_CHARS

    def add(self, run: Run, result: Result | None, calls: list[Call]) -> None:
        """Queue a result, or calls that led to none."""
        if result:
            self._results[run.id].append(result)
            self._count += 1
            self._chars += len(result.answer.output or "")
        if calls:
            self._calls[run.id] += calls

    async def flush(self) -> None:
        """Write what is queued. Cancelling the wait does not cancel the write."""
        batch, self._results = self._results, defaultdict(list)
        self._count = self._chars = 0
        if batch:
            writing = self._thread.submit(self._store.results.save, batch, replace=self._replace)
            await asyncio.shield(asyncio.wrap_future(writing))

    def close(self) -> None:
        """Write the rest."""
        self._thread.shutdown()
        if self._results:
            self._store.results.save(self._results, replace=self._replace)
        for run_id, calls in self._calls.items():
            self._store.results.add_calls(run_id, calls)
