"""What a command expects to spend, and how far it has come."""

from collections.abc import Callable
from typing import NamedTuple

from evalcore.records.base import Record
from evalcore.records.calls import Amount, Limit
from evalcore.records.text import count, dollars

ASSUMED_OUTPUT_TOKENS = 300


def budget_text(used: Amount, limit: Limit) -> str:
    """Used, limit and remaining, in a line."""
    left, parts = limit.left(used), [f"{dollars(used.usd)} used"]
    if limit.usd is not None:
        parts[0] = f"{dollars(used.usd)} of {dollars(limit.usd)} used, {dollars(left.usd)} left"
    if limit.tokens is not None:
        parts.append(
            f"{used.tokens:,.0f} of {limit.tokens:,} output tokens used, {left.tokens:,.0f} left"
        )
    return "; ".join(parts)


class Estimate(Record):
    """The calls and cost of a command, before it starts. Retries are not in it."""

    cases: int
    models: tuple[str, ...]
    calls: int
    judge_calls: int
    cached_calls: int
    cost_usd: float | None
    """If each reply is about 300 tokens long."""
    max_cost_usd: float | None
    """If each reply reaches its cap."""
    max_tokens: int | None
    budget: Limit
    can_start: bool
    """False if the worst case of a single call is more than the budget."""

    @property
    def sentence(self) -> str:
        """In plain words."""
        if not self.calls:
            return "No model is called, so this costs nothing."
        text = count(self.calls, "call")
        text += f", {self.judge_calls:,} of them to the judge" if self.judge_calls else ""
        text += f"; about {self.cached_calls:,} come from the cache" if self.cached_calls else ""
        if self.max_cost_usd == 0:
            return f"{text}. They cost nothing."
        limits = [dollars(self.budget.usd)] if self.budget.usd is not None else []
        limits += (
            [f"{self.budget.tokens:,} output tokens"] if self.budget.tokens is not None else []
        )
        cost = (
            "The price is unknown"
            if self.cost_usd is None
            else f"About {dollars(self.cost_usd)} with replies of up to {ASSUMED_OUTPUT_TOKENS} tokens, "
            f"and at most {dollars(self.max_cost_usd)}"
        )
        cap = f"No reply exceeds {self.max_tokens:,} tokens, and the" if self.max_tokens else "The"
        text = f"{text}. {cost}. {cap} run stops at {' or '.join(limits)}."
        caps = "the token caps, the judge's too" if self.judge_calls else "the token cap"
        small = f" That is less than one call could take: raise the budget, or lower {caps}."
        return text + small * (not self.can_start)


class Progress(NamedTuple):
    """How far long work has come."""

    done: int
    total: int
    used: Amount
    budget: Limit


OnProgress = Callable[[Progress], None]
