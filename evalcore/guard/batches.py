"""Guarded calls that belong to no run: a pairwise judge, a rubric's trial, a second opinion."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple, TypeVar

from evalcore.guard.caller import Caller
from evalcore.guard.errors import Stopped
from evalcore.guard.event_loop import run_async
from evalcore.guard.guard import Guard
from evalcore.records.calls import Call, CallPolicy
from evalcore.records.estimates import OnProgress, Progress
from evalcore.records.options import Function
from evalcore.records.text import count, dollars
from evalcore.store import Store

T = TypeVar("T")
_TICK_SECONDS = 0.5


class Batch(NamedTuple):
    """The calls that were made, and why not all were, if so."""

    calls: list[Call]
    stopped: str | None

    @property
    def sentence(self) -> str:
        """What the calls cost."""
        costs = [call.cost_usd for call in self.calls if call.ok or call.cost_usd]
        cost = dollars(None if None in costs else sum(cost or 0 for cost in costs))
        cached = sum(call.cached for call in self.calls)
        return f"{count(len(self.calls), 'call')}, {cached:,} of them from the cache. Cost: {cost}."


def run_batch(
    store: Store,
    policy: CallPolicy,
    items: Iterable[T],
    total: int,
    work: Callable[[Caller, T], Awaitable[None]],
    *,
    functions: Mapping[str, Function] | None = None,
    on_progress: OnProgress | None = None,
) -> Batch:
    """Do `work` on each item, concurrently under one guard, until all are done or it stops."""
    calls: list[Call] = []
    numbered, batch, done = enumerate(items), uuid.uuid4().hex, 0

    async def worker(guard: Guard) -> None:
        nonlocal done
        with suppress(Stopped):
            for number, item in numbered:
                await work(Caller(guard, f"{batch}:{number}", calls), item)
                done += 1

    async def main() -> str | None:
        monthly = store.documents.settings().monthly
        async with Guard.open(store, policy, monthly, functions) as guard:
            workers = asyncio.gather(*(worker(guard) for _ in range(policy.concurrency)))
            try:
                while not workers.done():
                    await asyncio.wait([workers], timeout=_TICK_SECONDS)
                    if on_progress:
                        on_progress(Progress(done, total, guard.budget.used, policy.budget))
            finally:
                workers.cancel()
                with suppress(asyncio.CancelledError):
                    await workers
            return guard.stopped

    return Batch(calls, run_async(main()))
