"""What a command expects to send and to spend."""

from evalcore.records.base import Record
from evalcore.records.calls import Limit
from evalcore.records.messages import Message
from evalcore.records.tool_calls import Tool

_USUAL_OUTPUT_TOKENS = 300


def assumed_tokens(cap: int | None) -> int:
    """The length that an estimate assumes for a reply, under a token cap."""
    return min(_USUAL_OUTPUT_TOKENS, cap or _USUAL_OUTPUT_TOKENS)


class FirstPrompt(Record):
    """The very messages that some models will be sent for the first case that asks anything."""

    models: tuple[str, ...]
    case_id: str
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()


class CostEstimate(Record):
    """The calls and cost of a command, before it starts. Retries are not in it."""

    cases: int
    models: tuple[str, ...]
    calls: int
    judge_calls: int
    cached_calls: int
    reused_calls: int = 0
    """Those of the `cached_calls` whose replies the playground has kept."""
    cost_usd: float | None
    """The cost if each reply is 300 tokens long, or as long as a lower cap allows."""
    max_cost_usd: float | None
    """The cost if each reply reaches its cap."""
    max_tokens: int | None
    budget: Limit
    month_left: Limit
    calls_at_once: int | None
    """How many worst cases fit in the budgets, where that is fewer than would be in flight."""
    longest_call_fits: bool = True
    """False if only the shorter calls fit in the budgets."""
    endpoint_calls: int = 0
    """Those of the `calls` that go to endpoints. With any, the cost is unknown beforehand."""
    other_cost_usd: float | None = None
    """With endpoints, the likely cost of all the other calls."""
    has_paid_calls: bool = True
    """False if no call counts against a budget in dollars or in tokens."""

    @property
    def can_start(self) -> bool:
        """False if the worst case of a single call is more than a budget has left."""
        if self.endpoint_calls and self.budget.calls == 0:
            return False
        return self.calls_at_once != 0
