"""What is sent to a model, what comes back, and what it may cost."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from evalcore.records.base import Record
from evalcore.records.messages import Message
from evalcore.records.tool_calls import Tool, ToolCall

DEFAULT_BUDGET_USD = 10.0
DEFAULT_BUDGET_TOKENS = 1_000_000
DEFAULT_BUDGET_CALLS = 10_000
DEFAULT_CONCURRENCY = 16
DEFAULT_TIMEOUT = 600.0
MAX_REPEATS = 1000
_MAX_CONCURRENCY = 2048
CUT_OFF = "cut off"
"""The flag of a reply that reached its token cap."""
REFUSAL = "refusal"
"""The flag of a reply in which the model declined to answer."""


@dataclass(frozen=True, slots=True)
class Request:
    """The messages of one call."""

    messages: tuple[Message, ...]
    schema: dict[str, Any] | None = None
    """The JSON Schema that the reply should follow, where the server can enforce one."""
    repeat: int = 0
    """Tells apart the calls that have the same messages, so that each has its own cached reply."""
    tools: tuple[Tool, ...] = ()
    """The tools that the model may call."""
    values: dict[str, Any] | None = None
    """For an endpoint, the JSON value of each column that its address or its body names."""
    expects_calls: bool = False
    """For an endpoint, whether the case expects calls or no call, so that a reply needs no words."""


class Tokens(NamedTuple):
    """Usage as the provider bills it: input includes its cache, and output its reasoning."""

    input: int
    output: int
    cache_read: int = 0
    cache_write: int = 0


@dataclass(slots=True)
class Reply:
    """A model's answer."""

    text: str
    reasoning: str = ""
    flag: str = ""
    """Empty, "cut off" or "refusal"."""
    tokens: Tokens | None = None
    cost_usd: float | None = None
    """What the call cost when it was made."""
    latency_ms: float = 0.0
    cached: bool = False
    tool_calls: Sequence[ToolCall] = ()
    columns: dict[str, str] = field(default_factory=dict)
    """What an endpoint gave beside its answer, such as the context that it retrieved."""
    has_calls_field: bool = False
    """Whether an endpoint's path for calls found anything, even an empty list."""
    unread_calls_path: str = ""
    """Where an endpoint's reply seems to hold calls, if its path for calls found none."""


class Call(NamedTuple):
    """The account of one call, with its retries."""

    operation: str
    ok: bool
    cached: bool
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    unconfirmed_usd: float = 0.0
    """The part of the cost that is the worst case of attempts whose usage never came back."""


class Amount(NamedTuple):
    """Dollars, output tokens of paid models, and calls to endpoints."""

    usd: float = 0.0
    tokens: float = 0.0
    calls: float = 0.0

    def plus(self, other: "Amount", times: float = 1) -> "Amount":
        """This amount with `times` the other added."""
        return Amount(
            self.usd + other.usd * times,
            self.tokens + other.tokens * times,
            self.calls + other.calls * times,
        )

    def at_most(self, other: "Amount") -> "Amount":
        """The smaller of each part."""
        return Amount(*map(min, self, other))

    def within(self, limit: "Amount") -> bool:
        """Whether every part fits, allowing for rounding."""
        return (
            self.usd <= limit.usd + 1e-12
            and self.tokens <= limit.tokens
            and self.calls <= limit.calls
        )

    def times_within(self, limit: "Amount", most: int) -> int:
        """How many of this amount fit, up to `most`."""
        return sum(Amount().plus(self, n + 1).within(limit) for n in range(most))


class Limit(Record):
    """The most that may be spent. None is no limit."""

    usd: NonNegativeFloat | None = None
    tokens: NonNegativeInt | None = None
    calls: NonNegativeInt | None = Field(None, exclude_if=lambda calls: calls is None)
    """Calls to endpoints. Each retry is a call."""

    def left(self, used: Amount) -> Amount:
        """What remains after `used`."""
        usd = math.inf if self.usd is None else self.usd
        tokens = math.inf if self.tokens is None else self.tokens
        calls = math.inf if self.calls is None else self.calls
        return Amount(
            max(0.0, usd - used.usd), max(0.0, tokens - used.tokens), max(0.0, calls - used.calls)
        )

    def after(self, used: Amount) -> "Limit":
        """What remains after `used`, as a limit of its own."""
        left = self.left(used)
        return Limit(
            usd=None if self.usd is None else left.usd,
            tokens=None if self.tokens is None else int(left.tokens),
            calls=None if self.calls is None else int(left.calls),
        )


class CallOptions(Record):
    """What a user can choose about the calls of one command."""

    concurrency: int | None = Field(default=None, ge=1, le=_MAX_CONCURRENCY)
    timeout: PositiveFloat = DEFAULT_TIMEOUT
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    no_cache: bool = False
    budget_usd: NonNegativeFloat | None = None
    budget_tokens: NonNegativeInt | None = None
    budget_calls: NonNegativeInt | None = None

    @property
    def has_budget(self) -> bool:
        """Whether any budget is set."""
        return (self.budget_usd, self.budget_tokens, self.budget_calls) != (None, None, None)


class CallPolicy(CallOptions):
    """The options with their defaults filled in, and the account that the spending goes to.

    Unless `concurrency_is_chosen`, a provider that serves fewer calls at once is sent fewer.
    """

    concurrency: int = Field(default=DEFAULT_CONCURRENCY, ge=1, le=_MAX_CONCURRENCY)
    concurrency_is_chosen: bool = False
    account: str

    @property
    def budget(self) -> Limit:
        """The command's budget."""
        return Limit(usd=self.budget_usd, tokens=self.budget_tokens, calls=self.budget_calls)
