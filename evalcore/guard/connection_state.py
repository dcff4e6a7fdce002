"""What the guard keeps for each connection: its provider, its pace, and its recent failures."""

import random
import time

from evalcore.guard.pacing import AdaptiveLimiter, RateLimiter
from evalcore.guard.reported_costs import ReportedCosts
from evalcore.providers.base import Failure, Provider, ProviderError
from evalcore.providers.registry import provider_definition
from evalcore.records.calls import CallPolicy, Reply
from evalcore.records.models import Connection

FIRST_BACKOFF = 0.5
"""The seconds to wait before the first retry. The wait doubles with each further attempt."""
_MAX_BACKOFF_SECONDS = 8.0
_MAX_ATTEMPTS = {
    Failure.TRANSIENT: 5,
    Failure.THROTTLED: 10,
    Failure.TIMEOUT: 3,
    Failure.UNREACHABLE: 4,
}
"""A kind of failure that is not listed here is not retried."""
_MAX_PAUSE_SECONDS = 120
"""If a server asks for a longer pause, the work stops instead of waiting."""
_MAX_FAILURES_IN_A_ROW = 100
"""After this many calls in a row have failed for good, the rest are not tried."""
_BYTES_PER_TOKEN = 3
_FIRST_OUTPUT_ESTIMATE = 500.0
"""The output tokens to expect of a call, until replies have shown what is typical."""


class ConnectionState:
    """The state of one connection, which decides when to call, when to retry and when to give up.

    Attributes:
        provider: Sends the connection's requests.
        concurrency_limiter: Limits the connection's calls in flight.
        reported_costs: What the calls have cost so far, if the connection is a paid endpoint's.
        paced: Whether there is a per-minute limit. Without one, `pace` need not be called.
    """

    def __init__(
        self, provider: Provider, connection: Connection | None, policy: CallPolicy
    ) -> None:
        self.provider = provider
        self.reported_costs = ReportedCosts()
        self.concurrency_limiter = AdaptiveLimiter(_max_in_flight(connection, policy))

        requests_per_minute = policy.requests_per_minute
        tokens_per_minute = policy.tokens_per_minute
        if connection:
            requests_per_minute = requests_per_minute or connection.requests_per_minute
            tokens_per_minute = tokens_per_minute or connection.tokens_per_minute
        self._request_limiter = RateLimiter(requests_per_minute) if requests_per_minute else None
        self._token_limiter = RateLimiter(tokens_per_minute) if tokens_per_minute else None
        self.paced = bool(requests_per_minute or tokens_per_minute)

        self._typical_output_tokens = _FIRST_OUTPUT_ESTIMATE
        self._last_reply_at = 0.0
        self._failures_in_a_row = 0

    async def pace(self, size: int) -> float:
        """Wait until the per-minute limits allow a request of `size` bytes.

        Returns:
            The tokens booked for the call. That is an estimate, which `succeeded` corrects.
        """
        booked_tokens = size / _BYTES_PER_TOKEN + self._typical_output_tokens
        if self._token_limiter:
            await self._token_limiter.take(booked_tokens)
        if self._request_limiter:
            await self._request_limiter.take(1)
        return booked_tokens

    def succeeded(self, reply: Reply, booked_tokens: float) -> None:
        """Record a reply, and correct the tokens that `pace` booked for its call."""
        self._last_reply_at = time.monotonic()
        self._failures_in_a_row = 0
        self.concurrency_limiter.succeeded()
        if self._token_limiter and reply.tokens:
            self._token_limiter.correct(reply.tokens.input + reply.tokens.output - booked_tokens)
            # This is a moving average, in which the latest reply has a weight of a quarter.
            self._typical_output_tokens += (reply.tokens.output - self._typical_output_tokens) / 4

    def retry_delay(self, error: ProviderError, attempts: int) -> float | None:
        """The seconds to wait after this many failed attempts, or None to make no further one."""
        if attempts >= _MAX_ATTEMPTS.get(error.failure, 0) or _asks_for_long_pause(error):
            return None
        backoff = min(_MAX_BACKOFF_SECONDS, FIRST_BACKOFF * 2 ** (attempts - 1))
        backoff *= random.uniform(0.5, 1)  # Calls that failed together should not retry together.
        if error.retry_after is None:
            return backoff
        return error.retry_after + backoff / 10

    def gave_up(self, error: ProviderError, first_tried: float) -> str | None:
        """Record a call that failed for good, and that began at the monotonic time `first_tried`.

        Returns:
            The reason to stop all calls, if no other is likely to succeed, or else None.
        """
        self._failures_in_a_row += 1
        if error.failure is Failure.FATAL:
            return str(error)
        if _asks_for_long_pause(error):
            return f"{error} It asks for a pause of {error.retry_after:,.0f} seconds. Resume later."
        no_reply_meanwhile = self._last_reply_at < first_tried
        if error.failure is Failure.UNREACHABLE and no_reply_meanwhile:
            return str(error)
        if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW:
            return f"{_MAX_FAILURES_IN_A_ROW} calls in a row failed. The last: {error}"
        return None


def _max_in_flight(connection: Connection | None, policy: CallPolicy) -> int:
    """The calls to send at once. Time in a server's queue would be measured as the model's latency."""
    if connection is None or policy.concurrency_is_chosen:
        return policy.concurrency
    default = provider_definition(connection.kind).default_concurrency(connection)
    return default or policy.concurrency


def _asks_for_long_pause(error: ProviderError) -> bool:
    return error.retry_after is not None and error.retry_after > _MAX_PAUSE_SECONDS
