"""What a command expects to spend, and how far it has come."""

from collections.abc import Callable
from typing import NamedTuple

from evalcore.records.base import Record
from evalcore.records.calls import Amount, Limit
from evalcore.records.text import count, dollars

_USUAL_OUTPUT_TOKENS = 300


def assumed_tokens(cap: int | None) -> int:
    """How long an estimate takes a reply to be."""
    return min(_USUAL_OUTPUT_TOKENS, cap or _USUAL_OUTPUT_TOKENS)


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
        cost = (
            "The price is unknown"
            if self.cost_usd is None
            else f"About {dollars(self.cost_usd)} with replies of {assumed_tokens(self.max_tokens)} "
            f"tokens, and up to {dollars(self.max_cost_usd)} before any retries"
        )
        cap = f"No reply exceeds {self.max_tokens:,} tokens, and the" if self.max_tokens else "The"
        return f"{text}. {cost}. {cap} run stops at {self._limits()}.{self._advice()}"

    def _limits(self) -> str:
        """The nearer of the command's and the month's, in each unit."""
        limits = []
        for own, month, show in (
            (self.budget.usd, self.month_left.usd, dollars),
            (self.budget.tokens, self.month_left.tokens, "{:,} output tokens".format),
        ):
            if month is not None and (own is None or month < own):
                limits.append(f"the {show(month)} left of this month's budget")
            elif own is not None:
                limits.append(show(own))
        return " or ".join(limits)

    def _advice(self) -> str:
        caps = "the token caps, the judge's too" if self.judge_calls else "the token cap"
        if self.calls_at_once is None:
            return ""
        if not self.can_start:
            return f" That is less than one call could take: raise the budget, or lower {caps}."
        return (
            f" That covers the worst case of only {count(self.calls_at_once, 'call')} at a time: "
            f"to go faster, raise the budget, or lower {caps}."
        )


class Progress(NamedTuple):
    """How far long work has come."""

    done: int
    total: int
    used: Amount
    budget: Limit


OnProgress = Callable[[Progress], None]
