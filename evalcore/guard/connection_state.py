"""One connection as the guard sees it: its provider, its pace, and whether it still works."""

import random
import time

from evalcore.guard.pacing import AdaptiveLimiter, RateLimiter
from evalcore.providers.base import Failure, Provider, ProviderError
from evalcore.records.calls import CallPolicy, Reply
from evalcore.records.models import Connection

FIRST_BACKOFF = 0.5
_ATTEMPTS = {
    Failure.TRANSIENT: 5,
    Failure.THROTTLED: 10,
    Failure.TIMEOUT: 3,
    Failure.UNREACHABLE: 4,
}
_LONGEST_WAIT = 120
_HOPELESS = 100
"""After this many calls in a row have failed for good, the rest are not tried."""


class ConnectionState:
    """Decides when to call, when to try again, and when to give up on the server."""

    def __init__(
        self, provider: Provider, connection: Connection | None, policy: CallPolicy
    ) -> None:
        self.provider = provider
        self.window = AdaptiveLimiter(policy.concurrency)
        requests = policy.requests_per_minute or (connection and connection.requests_per_minute)
        tokens = policy.tokens_per_minute or (connection and connection.tokens_per_minute)
        self._requests = RateLimiter(requests) if requests else None
        self._tokens = RateLimiter(tokens) if tokens else None
        self.paced = bool(requests or tokens)
        self._usual_output = 500.0
        self._answered_at = 0.0
        self._failures_in_a_row = 0

    async def pace(self, size: int) -> float:
        """Wait for the per-minute limits, and return the tokens booked for `size` bytes."""
        booked = size / 3 + self._usual_output
        if self._tokens:
            await self._tokens.take(booked)
        if self._requests:
            await self._requests.take(1)
        return booked

    def succeeded(self, reply: Reply, booked: float) -> None:
        """Note an answer."""
        self._answered_at, self._failures_in_a_row = time.monotonic(), 0
        self.window.succeeded()
        if self._tokens and reply.tokens:
            self._tokens.correct(reply.tokens.input + reply.tokens.output - booked)
            self._usual_output += (reply.tokens.output - self._usual_output) / 4

    def retry_delay(self, error: ProviderError, attempts: int) -> float | None:
        """Seconds until the next attempt, or None if there should be none."""
        if attempts >= _ATTEMPTS.get(error.failure, 1) or (error.retry_after or 0) > _LONGEST_WAIT:
            return None
        backoff = min(8.0, FIRST_BACKOFF * 2 ** (attempts - 1)) * random.uniform(0.5, 1)
        return backoff if error.retry_after is None else error.retry_after + backoff / 10

    def gave_up(self, error: ProviderError, first_tried: float) -> str | None:
        """Note a call that failed for good, and say why to stop if no other can succeed."""
        self._failures_in_a_row += 1
        if error.failure is Failure.FATAL:
            return str(error)
        if (error.retry_after or 0) > _LONGEST_WAIT:
            return f"{error} It asks for a pause of {error.retry_after:,.0f} seconds. Resume later."
        if error.failure is Failure.UNREACHABLE and self._answered_at < first_tried:
            return str(error)
        if self._failures_in_a_row >= _HOPELESS:
            return f"{_HOPELESS} calls in a row failed. The last: {error}"
        return None
