"""Keeping a budget for an endpoint, whose calls have no cap from which to work out a worst case."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalcore.providers.base import Failure, ProviderError
from evalcore.records.calls import Amount, Reply

_LEAST = Amount(usd=1e-6, tokens=1)
"""Something is always reserved, so that no call is made once a budget is used up."""
_MOST_WITHOUT_COST = 3
"""After so many replies without a cost, and none with one, the endpoint is taken to report none."""


class ReportedCosts:
    """Takes an endpoint's dearest call so far for the worst case of its next.

    Until one call has reported its cost, the calls go one at a time.
    """

    def __init__(self) -> None:
        self.dearest = _LEAST
        self._knows_cost = False
        self._replies = 0
        self._first_call = asyncio.Lock()

    @asynccontextmanager
    async def turn(self, label: str) -> AsyncIterator[None]:
        """Surrounds one attempt at a call. It refuses the call if no budget could count it."""
        if not self._knows_cost:
            async with self._first_call:
                if not self._knows_cost:
                    self._require_hope_of_cost(label)
                    yield
                    return
        yield

    def note(self, reply: Reply, charged: Amount) -> None:
        """Record what an answered call was charged."""
        self._replies += 1
        self._knows_cost = self._knows_cost or reply.cost_usd is not None
        self.dearest = Amount(*map(max, self.dearest, charged))

    def _require_hope_of_cost(self, label: str) -> None:
        if self._replies >= _MOST_WITHOUT_COST:
            raise ProviderError(
                f"The replies of {label} have nothing at the path of their cost or their tokens, so "
                "the budget cannot be kept. Correct that path, or leave it out, and run it anew.",
                Failure.FATAL,
            )
