"""Limits on how many calls a server gets at once, and how many requests or tokens a minute."""

import asyncio
import time
from collections import deque

_RECHECK_SECONDS = 0.25
"""A waiting call looks at the clock this often, because a correction can shorten its wait."""


class AdaptiveLimiter:
    """A limit on the calls in flight that halves when the server throttles, and then grows back.

    A call holds its place with `async with limiter:`.
    """

    def __init__(self, max_in_flight: int) -> None:
        self._max_in_flight = max_in_flight
        self._limit = float(max_in_flight)  # It is a float because it grows by fractions.
        self._in_flight = 0
        self._halved_at = 0.0
        self._waiters: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        while self._in_flight >= int(self._limit):
            waiter = asyncio.get_running_loop().create_future()
            self._waiters.append(waiter)
            await waiter
        self._in_flight += 1

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        free_places = int(self._limit) - self._in_flight
        while free_places > 0 and self._waiters:
            waiter = self._waiters.popleft()
            if not waiter.done():  # A waiter that is already done was cancelled.
                waiter.set_result(None)
                free_places -= 1

    def succeeded(self) -> None:
        """Raise the limit a little: by about two for each full round of successful calls."""
        increase = min(1, 2 / self._limit)
        self._limit = min(self._max_in_flight, self._limit + increase)

    def throttled(self, sent_at: float) -> None:
        """Halve the limit, because a call that was sent at this monotonic time was throttled.

        A call that was sent before the last halving is ignored. Otherwise one burst of refusals
        would halve the limit once for each call in it.
        """
        if sent_at >= self._halved_at:
            self._limit = max(1.0, min(self._limit, self._in_flight) / 2)
            self._halved_at = time.monotonic()


class RateLimiter:
    """A limit on requests or tokens per minute, which spreads them evenly over the minute."""

    def __init__(self, units_per_minute: int) -> None:
        self._seconds_per_unit = 60 / units_per_minute
        self._next_free_at = 0.0
        self._lock = asyncio.Lock()

    async def take(self, units: float) -> None:
        """Wait until the time for all earlier bookings has passed, and then book `units`."""
        async with self._lock:
            while (seconds_left := self._next_free_at - time.monotonic()) > 0:
                await asyncio.sleep(min(seconds_left, _RECHECK_SECONDS))
            self._next_free_at = time.monotonic() + units * self._seconds_per_unit

    def correct(self, extra_units: float) -> None:
        """Book what a call used beyond its booking. A negative number gives units back."""
        self._next_free_at += extra_units * self._seconds_per_unit
