"""What a command expects to spend, and how far it has come."""

from collections.abc import Callable
from typing import NamedTuple

from evalcore.records.base import Record
from evalcore.records.calls import Amount, Limit

_USUAL_OUTPUT_TOKENS = 300


def assumed_tokens(cap: int | None) -> int:
    """How long an estimate takes a reply to be."""
    return min(_USUAL_OUTPUT_TOKENS, cap or _USUAL_OUTPUT_TOKENS)


class CostEstimate(Record):
    """The calls and cost of a command, before it starts. Retries are not in it."""

    cases: int
    models: tuple[str, ...]
    calls: int
    judge_calls: int
    cached_calls: int
    cost_usd: float | None
    """If each reply is 300 tokens long, or at a lower cap."""
    max_cost_usd: float | None
    """If each reply reaches its cap."""
    max_tokens: int | None
    budget: Limit
    month_left: Limit
    calls_at_once: int | None
    """How many worst cases fit in the budgets, where that is fewer than would be in flight."""

    @property
    def can_start(self) -> bool:
        """False if the worst case of a single call is more than a budget has left."""
        return self.calls_at_once != 0


class Progress(NamedTuple):
    """How far long work has come."""

    done: int
    total: int
    used: Amount
    budget: Limit


OnProgress = Callable[[Progress], None]
