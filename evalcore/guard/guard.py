"""The guard of one command."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Self

from evalcore.guard.budget import Budget
from evalcore.guard.charges import charge_for, request_size, worst_case
from evalcore.guard.connection_state import ConnectionState
from evalcore.guard.errors import CallFailed, Stopped
from evalcore.guard.pacing import AdaptiveLimiter
from evalcore.providers.base import Failure, Provider, ProviderError
from evalcore.providers.functions import FunctionProvider
from evalcore.providers.registry import open_provider
from evalcore.records.calls import Amount, CallPolicy, Limit, Reply, Request
from evalcore.records.errors import StorageError
from evalcore.records.models import Connection, Model
from evalcore.records.options import Function
from evalcore.store import Store
from evalcore.store.cache import ReplyCache
from evalcore.store.ledger import Ledger

SAVE_SECONDS = 0.2


class Guard:
    """Once `stopped`, it lets the calls in flight finish, and makes no more."""

    def __init__(
        self,
        store: Store,
        policy: CallPolicy,
        monthly: Limit,
        functions: Mapping[str, Function],
        cache: ReplyCache,
        ledger: Ledger,
    ) -> None:
        self.policy = policy
        self.budget = Budget(ledger, store.locks, policy, monthly)
        self.stopped: str | None = None
        self._home, self._functions, self._cache = store.home, functions, cache
        self._reuse_before = None if policy.no_cache else time.time()
        self._slots = AdaptiveLimiter(policy.concurrency)
        self._lanes: dict[str, ConnectionState] = {}
        self._unsaved: list[tuple[str, str, Reply]] = []
        self._waiting: set[asyncio.Timeout] = set()
        self._billed_failure = ""

    @classmethod
    @asynccontextmanager
    async def open(
        cls,
        store: Store,
        policy: CallPolicy,
        monthly: Limit,
        functions: Mapping[str, Function] | None = None,
    ) -> AsyncIterator[Self]:
        """A guard that saves its replies and its spending as it goes, and when it closes."""
        async with AsyncExitStack() as stack:
            cache = stack.enter_context(ReplyCache(store.home))
            ledger = stack.enter_context(Ledger(store.home))
            cache.prune()
            guard = cls(store, policy, monthly, functions or {}, cache, ledger)
            stack.callback(store.locks.discard, guard.budget.holder)
            stack.enter_context(store.locks.hold(guard.budget.holder))
            stack.callback(guard.save)
            stack.push_async_callback(guard._close_lanes)
            stack.callback(asyncio.create_task(guard._keep_saving()).cancel)
            yield guard

    def stop(self, reason: str) -> None:
        """Make no more calls, and wake those that wait for a turn or a retry."""
        if self.stopped is None:
            self.stopped = reason
            for waiting in self._waiting:
                if not waiting.expired():
                    waiting.reschedule(0)

    def recall(self, model: Model, key: str, slot: str) -> Reply | None:
        """A reply that need not be asked for again.

        Another run's reply is reused only to save money. A free model is asked again, because a
        local server may by now have other weights behind the same name.
        """
        return self._cache.get(key, slot, self._reuse_before if model.paid else None)

    def remember(self, key: str, slot: str, reply: Reply) -> None:
        """Cache a reply at the next save."""
        self._unsaved.append((key, slot, reply))

    def save(self) -> None:
        """Write the new replies and the spending."""
        replies, self._unsaved = self._unsaved, []
        try:
            if replies:
                self._cache.put(replies)
        finally:
            self.budget.publish()

    async def list_models(self, connection: Connection) -> list[str]:
        """The models that a connection offers. Listing costs nothing."""
        try:
            async with asyncio.timeout(30):
                return await self._lane(connection, "").provider.list_models()
        except (ProviderError, TimeoutError) as error:
            raise CallFailed(str(error) or f"{connection.name} did not answer in time.") from None

    async def call(self, model: Model, request: Request, bill: list[Amount]) -> Reply:
        """Call with retries. What each attempt is charged goes on the `bill`."""
        lane, first_tried = self._lane(model.connection, model.label), time.monotonic()
        while True:
            try:
                return await self._attempt(lane, model, request, bill)
            except ProviderError as error:
                if model.paid and error.may_be_billed:
                    self._billed_failure = str(error)
                delay = lane.retry_delay(error, len(bill))
                if delay is None:
                    if reason := lane.gave_up(error, first_tried):
                        self.stop(reason)
                        raise Stopped(reason) from None
                    raise CallFailed(str(error)) from None
            async with self._unless_stopped():
                await asyncio.sleep(delay)

    async def _attempt(
        self, lane: ConnectionState, model: Model, request: Request, bill: list[Amount]
    ) -> Reply:
        size = request_size(request)
        worst = worst_case(model, size) if model.paid else Amount()
        async with lane.window, self._slots:
            self._check()
            booked = 0.0
            if lane.paced:
                async with self._unless_stopped():
                    booked = await lane.pace(size)
            if model.paid:
                await self._reserve(worst)
            charge, sent_at = worst, time.monotonic()
            try:
                async with asyncio.timeout(self.policy.timeout):
                    reply = await lane.provider.send(model, request)
                charge = charge_for(model, reply, worst)
                lane.succeeded(reply, booked)
                return reply
            except TimeoutError:
                message = f"{model.label} gave no answer in {self.policy.timeout:g} seconds."
                raise ProviderError(message, Failure.TIMEOUT, may_be_billed=True) from None
            except ProviderError as error:
                charge = worst if error.may_be_billed else Amount()
                if error.failure is Failure.THROTTLED:
                    lane.window.throttled(sent_at)
                raise
            finally:
                bill.append(charge)
                if model.paid:
                    self.budget.settle(worst, charge)

    async def _reserve(self, worst: Amount) -> None:
        try:
            await self.budget.reserve(worst, self._check)
        except (Stopped, StorageError) as error:
            failed = (
                f" Failed attempts were charged their worst case. The last: {self._billed_failure}"
            )
            self.stop(str(error) + failed * bool(self._billed_failure))
            raise Stopped(self.stopped) from None

    def _check(self) -> None:
        if self.stopped is not None:
            raise Stopped(self.stopped)

    @asynccontextmanager
    async def _unless_stopped(self) -> AsyncIterator[None]:
        self._check()
        try:
            async with asyncio.timeout(None) as waiting:
                self._waiting.add(waiting)
                try:
                    yield
                finally:
                    self._waiting.discard(waiting)
        except TimeoutError:
            raise Stopped(self.stopped) from None

    def _lane(self, connection: Connection | None, function: str) -> ConnectionState:
        name = f"{connection.name} {connection.base_url}" if connection else function
        if name not in self._lanes:
            provider: Provider = (
                open_provider(connection, self._home)
                if connection
                else FunctionProvider(self._functions[function], self.policy.concurrency)
            )
            self._lanes[name] = ConnectionState(provider, connection, self.policy)
        return self._lanes[name]

    async def _keep_saving(self) -> None:
        try:
            while True:
                await asyncio.sleep(SAVE_SECONDS)
                self.save()
        except StorageError as error:
            self.stop(str(error))

    async def _close_lanes(self) -> None:
        for lane in self._lanes.values():
            await lane.provider.close()
