"""A hard budget: each call's worst case is reserved before it is sent, and settled after."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import suppress

from evalcore.guard.errors import Stopped
from evalcore.records.calls import Amount, CallPolicy, Limit
from evalcore.records.hints import Hint
from evalcore.records.text import count, dollars
from evalcore.store.ledger import Lease, Ledger
from evalcore.store.locks import Locks

_NOTHING = Amount()


class Budget:
    """The budget of one job. It reserves in memory, within a lease from the shared ledger."""

    def __init__(self, ledger: Ledger, locks: Locks, policy: CallPolicy, monthly: Limit) -> None:
        self.holder = f"lease-{uuid.uuid4().hex}"
        self._ledger = ledger
        self._locks = locks
        self._account = policy.account
        self._limits = (policy.budget, monthly)
        self._held = self._spent = self._in_flight = _NOTHING
        self._calls = 0
        self._turn = asyncio.Lock()
        self._settled = asyncio.Event()

    @property
    def used(self) -> Amount:
        """What the account had spent at the last `sync`, without this job's calls in flight."""
        return self._ledger.used(self._account).plus(self._held, -1)

    async def reserve(self, worst: Amount, check: Callable[[], None]) -> None:
        """Wait until `worst` fits, calling `check` meanwhile.

        It gives up only when no call in flight, here or in a live process, could free enough.
        """
        async with self._turn:
            check()
            while not self._spent.plus(self._in_flight).plus(worst).within(self._held):
                lease = self.sync(worst)
                if lease.granted:
                    break
                if not self._calls and not any(map(self._locks.is_held, lease.rivals)):
                    if self.sync(worst).granted:  # A rival may have ended just now.
                        break
                    raise Stopped(self._stop_reason(lease, worst))
                self._settled.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._settled.wait(), 0.1)
                check()
            self._in_flight = self._in_flight.plus(worst)
            self._calls += 1

    def settle(self, reserved: Amount, actual: Amount) -> None:
        """Replace a reservation by what the call cost."""
        self._calls -= 1
        self._in_flight = self._in_flight.plus(reserved, -1) if self._calls else _NOTHING
        self._spent = self._spent.plus(actual)
        self._settled.set()

    def sync(self, wanted: Amount = _NOTHING) -> Lease:
        """Book what was spent, and fit the lease to what is in flight."""
        lease = self._ledger.lease(
            self.holder,
            self._account,
            spent=self._spent,
            in_flight=self._in_flight,
            wanted=wanted,
            limits=self._limits,
        )
        self._held, self._spent = lease.held, _NOTHING
        return lease

    def publish(self) -> None:
        """Let other processes see the spending, if there has been any."""
        if self._held != _NOTHING or self._spent != _NOTHING:
            self.sync()

    def _stop_reason(self, lease: Lease, worst: Amount) -> str:
        budget, monthly_budget = self._limits
        if lease.monthly:
            limit, account = monthly_budget, None
        else:
            limit, account = budget, self._account
        used = self._ledger.used(account)
        lost = used.plus(self._ledger.used(account, leases=False), -1)
        if worst.calls > limit.left(used).calls:
            return (
                f"Stopped at the limit of {count(limit.calls or 0, 'call')} to endpoints, in which "
                f"retries count. Resume with a new limit ({Hint.BUDGET_CALLS})."
            )
        in_dollars = worst.usd > limit.left(used).usd

        def show(amount: Amount) -> str:
            return dollars(amount.usd) if in_dollars else f"{amount.tokens:,.0f} output tokens"

        spent = f"{show(used)} used"
        if lost.tokens > 0:
            spent += f" ({show(lost)} of it reserved for calls that a killed process had in flight)"
        if lease.monthly:
            whose, advice = "this month's budget", "Raise it on the Models page, then resume"
        else:
            hint = Hint.BUDGET_USD if in_dollars else Hint.BUDGET_TOKENS
            whose, advice = "the budget", f"Resume with a new budget ({hint})"
        if not worst.calls:  # An endpoint is sent no token cap.
            advice += ", or run with a lower token cap"
        return (
            f"Stopped at {whose} of {show(Amount(limit.usd or 0, limit.tokens or 0))}: {spent}, "
            f"and the next call could take {show(worst)}. {advice}."
        )
