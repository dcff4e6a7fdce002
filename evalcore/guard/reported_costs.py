"""Keeping a budget for an endpoint, whose calls have no cap from which to work out a worst case."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from evalcore.records.calls import Amount

_LEAST = Amount(usd=1e-6, tokens=1)
"""Something is always reserved, so that no call is made once a budget is used up."""


class ReportedCosts:
    """Takes an endpoint's dearest call so far for the worst case of its next.

    Until one call has been answered, the calls go one at a time.
    """

    def __init__(self) -> None:
        self.dearest = _LEAST
        self._has_answered = False
        self._first_call = asyncio.Lock()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Surrounds one attempt at a call."""
        if not self._has_answered:
            async with self._first_call:
                if not self._has_answered:
                    yield
                    return
        yield

    def note(self, charged: Amount) -> None:
        """Record what an answered call was charged."""
        self._has_answered = True
        self.dearest = Amount(*map(max, self.dearest, charged))
