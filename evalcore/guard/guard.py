"""The guard of one job, through which all its calls go."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from typing import NamedTuple, Self

from evalcore.guard.budget import Budget
from evalcore.guard.charges import charge_for, request_size, worst_case
from evalcore.guard.connection_state import ConnectionState
from evalcore.guard.errors import CallFailed, ModelUnavailable, Stopped
from evalcore.guard.pacing import AdaptiveLimiter
from evalcore.providers.base import Failure, Provider, ProviderError
from evalcore.providers.functions import FunctionProvider
from evalcore.providers.registry import open_provider
from evalcore.records.calls import Amount, CallPolicy, Limit, Reply, Request, Tokens
from evalcore.records.errors import StorageError
from evalcore.records.models import Connection, Model
from evalcore.records.options import Function
from evalcore.store import Store
from evalcore.store.cache import ReplyCache
from evalcore.store.ledger import Ledger

_PUBLISH_SECONDS = 0.2
"""How often other processes get to see the spending."""
_SAVE_SECONDS = 0.02
"""The shortest pause between two writes of replies. A killed process loses no more than that."""


class Charge(NamedTuple):
    """What one attempt was charged, and whether that rests on usage that the provider reported."""

    amount: Amount
    is_confirmed: bool
    tokens: Tokens | None = None


def _charge_by_usage(model: Model, reply: Reply, worst: Amount) -> Charge:
    amount = charge_for(model, reply, worst)
    usage = reply.cost_usd if model.endpoint else reply.tokens
    return Charge(amount, is_confirmed=usage is not None, tokens=reply.tokens)


class Guard:
    """Makes calls within a budget, at the pace that each server allows, with retries.

    Once it is `stopped`, it lets the calls in flight finish, and makes no more.

    Attributes:
        stopped: Why it makes no more calls, or None while it does.
        calls_in_flight: How many calls have been sent, and have not come back.
        before_call: Is called just before any call is sent, and may `stop` the guard.
        outlasts_failing_models: Whether it goes on calling other models after `ModelUnavailable`.
        open_function: Makes the provider of a user's function, given the calls in flight.
    """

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
        self.calls_in_flight = 0
        self.before_call: Callable[[], None] = lambda: None
        self.outlasts_failing_models = False
        self.open_function: Callable[[Function, int], Provider] = FunctionProvider
        self._home = store.home
        self._functions = functions
        self._cache = cache
        self._reuse_before = None if policy.no_cache else time.time()
        self._slots = AdaptiveLimiter(policy.concurrency)
        self._connections: dict[str, ConnectionState] = {}
        self._unsaved: list[tuple[str, str, Reply]] = []
        self._has_unsaved = asyncio.Event()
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
            ledger = stack.enter_context(store.ledger())
            cache.prune()
            guard = cls(store, policy, monthly, functions or {}, cache, ledger)
            stack.callback(store.locks.discard, guard.budget.holder)
            stack.enter_context(store.locks.hold(guard.budget.holder))
            stack.callback(guard.save)
            stack.push_async_callback(guard._close_connections)
            stack.callback(asyncio.create_task(guard._keep_saving_replies()).cancel)
            stack.callback(asyncio.create_task(guard._keep_publishing()).cancel)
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
        local server may by now have other weights behind the same name. So is an endpoint, because
        finding out whether the service has changed is the very reason to ask it.
        """
        is_reusable = model.paid and model.endpoint is None
        return self._cache.get(key, slot, self._reuse_before if is_reusable else None)

    def remember(self, key: str, slot: str, reply: Reply) -> None:
        """Cache a reply, as soon as the event loop gets to it."""
        self._unsaved.append((key, slot, reply))
        self._has_unsaved.set()

    def save(self) -> None:
        """Write the new replies and the spending."""
        try:
            self._save_replies()
        finally:
            self.budget.publish()

    async def call(self, model: Model, request: Request, charges: list[Charge]) -> Reply:
        """Call with retries. What each attempt is charged is appended to `charges`."""
        state = self._state_of(model.connection, model.label)
        first_tried = time.monotonic()
        while True:
            try:
                return await self._attempt(state, model, request, charges)
            except ProviderError as error:
                if model.paid and error.may_be_billed and not error.billed:
                    self._billed_failure = str(error)
                delay = state.retry_delay(error, len(charges))
                if delay is None:
                    if reason := state.gave_up(error, first_tried):
                        if not self.outlasts_failing_models:
                            self.stop(reason)
                        raise ModelUnavailable(reason, str(error)) from None
                    raise CallFailed(str(error)) from None
            async with self.unless_stopped():
                await asyncio.sleep(delay)

    async def _attempt(
        self, state: ConnectionState, model: Model, request: Request, charges: list[Charge]
    ) -> Reply:
        size = request_size(request)
        costs = state.reported_costs if model.endpoint and model.paid else None
        turn = costs.turn(model.label) if costs else nullcontext()
        async with turn, state.concurrency_limiter, self._slots:
            self._check()
            booked = 0.0
            if state.paced:
                async with self.unless_stopped():
                    booked = await state.pace(size)
                self._check()
            worst = Amount()
            if model.paid:
                worst = costs.dearest if costs else worst_case(model, size)
            if model.endpoint:
                worst = worst._replace(calls=1)
            is_budgeted = model.paid or model.endpoint is not None
            if is_budgeted:
                await self._reserve(worst)
            charge, sent_at = Charge(worst, is_confirmed=False), time.monotonic()
            self.calls_in_flight += 1
            try:
                async with asyncio.timeout(self.policy.timeout):
                    reply = await state.provider.send(model, request)
                charge = _charge_by_usage(model, reply, worst)
                state.succeeded(reply, booked)
                if costs:
                    costs.note(reply, charge.amount)
                return reply
            except TimeoutError:
                message = f"{model.label} gave no answer in {self.policy.timeout:g} seconds."
                raise ProviderError(message, Failure.TIMEOUT, may_be_billed=True) from None
            except ProviderError as error:
                if error.billed:
                    charge = _charge_by_usage(model, error.billed, worst)
                elif not error.may_be_billed:
                    charge = Charge(Amount(), is_confirmed=True)
                if error.failure is Failure.THROTTLED:
                    state.concurrency_limiter.throttled(sent_at)
                raise
            finally:
                self.calls_in_flight -= 1
                charges.append(charge)
                if is_budgeted:  # A call counts as one however it ended.
                    self.budget.settle(worst, charge.amount._replace(calls=worst.calls))

    async def _reserve(self, worst: Amount) -> None:
        try:
            await self.budget.reserve(worst, self._check)
        except (Stopped, StorageError) as error:
            reason = str(error)
            if self._billed_failure:
                reason += " Failed attempts were charged their worst case."
                reason += f" The last: {self._billed_failure}"
            self.stop(reason)
            raise Stopped(self.stopped) from None

    def _check(self) -> None:
        self.before_call()
        if self.stopped is not None:
            raise Stopped(self.stopped)

    @asynccontextmanager
    async def unless_stopped(self) -> AsyncIterator[None]:
        """Surrounds a wait that `stop` ends at once, by raising `Stopped`."""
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

    def _state_of(self, connection: Connection | None, function: str) -> ConnectionState:
        """The state of a connection, or without one, of the user's function of that name."""
        name = f"{connection.name} {connection.base_url}" if connection else function
        if name not in self._connections:
            provider: Provider
            if connection:
                provider = open_provider(connection, self._home)
            else:
                provider = self.open_function(self._functions[function], self.policy.concurrency)
            self._connections[name] = ConnectionState(provider, connection, self.policy)
        return self._connections[name]

    def _save_replies(self) -> None:
        replies, self._unsaved = self._unsaved, []
        self._has_unsaved.clear()
        if replies:
            self._cache.put(replies)

    async def _keep_saving_replies(self) -> None:
        try:
            while True:
                await self._has_unsaved.wait()
                self._save_replies()
                await asyncio.sleep(_SAVE_SECONDS)
        except StorageError as error:
            self.stop(str(error))

    async def _keep_publishing(self) -> None:
        try:
            while True:
                await asyncio.sleep(_PUBLISH_SECONDS)
                self._cache.end_reading()
                self.budget.publish()
        except StorageError as error:
            self.stop(str(error))

    async def _close_connections(self) -> None:
        for state in self._connections.values():
            await state.provider.close()
