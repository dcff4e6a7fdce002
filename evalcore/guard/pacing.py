"""How fast one server is called."""

import asyncio
import time
from collections import deque


class AdaptiveLimiter:
    """Concurrency that halves when the server throttles, and grows back with each success."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._width = float(most)
        self._in_flight = 0
        self._halved_at = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def __aenter__(self) -> None:
        while self._in_flight >= int(self._width):
            turn = asyncio.get_running_loop().create_future()
            self._waiting.append(turn)
            await turn
        self._in_flight += 1

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        room = int(self._width) - self._in_flight
        while room > 0 and self._waiting:
            turn = self._waiting.popleft()
            if not turn.done():
                turn.set_result(None)
                room -= 1

    def succeeded(self) -> None:
        """Widen by about two for each full round of calls."""
        self._width = min(self._most, self._width + min(1, 2 / self._width))

    def throttled(self, sent_at: float) -> None:
        """Halve, once for all the calls that were sent before the last halving."""
        if sent_at >= self._halved_at:
            self._width = max(1.0, min(self._width, self._in_flight) / 2)
            self._halved_at = time.monotonic()


class RateLimiter:
    """Spreads requests or tokens evenly over the minute."""

    def __init__(self, limit: int) -> None:
        self._seconds_each = 60 / limit
        self._free_at = 0.0
        self._turn = asyncio.Lock()

    async def take(self, amount: float) -> None:
        """Wait for a turn, and book `amount`."""
        async with self._turn:
            while (wait := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, 0.25))
            self._free_at = time.monotonic() + amount * self._seconds_each

    def correct(self, extra: float) -> None:
        """Book what a call turned out to use beyond its booking, or give back the rest."""
        self._free_at += extra * self._seconds_each
