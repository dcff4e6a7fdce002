"""The rules that limit how long an answer took and what it cost."""

from pydantic import Field, NonNegativeFloat

from evalcore.records.results import Score
from evalcore.records.text import dollars, duration
from evalcore.scorers.rules.base import Attempt, RuleScorer


class Latency(RuleScorer):
    """The answer came within a time limit."""

    kind = "latency"
    title = "Latency limit"
    version = 1
    reads_text = False
    argument = "ms"
    ms: NonNegativeFloat = Field(title="At most (milliseconds)")

    def grade(self, attempt: Attempt) -> Score:
        latency = attempt.answer.latency_ms
        if latency is None:
            return Score.unscored("The answer's latency is unknown.")
        reason = f"Took {duration(latency)}; the limit is {duration(self.ms)}."
        return Score.of(latency <= self.ms, reason)


class Cost(RuleScorer):
    """The answer cost no more than a limit, when it was generated."""

    kind = "cost"
    title = "Cost limit"
    version = 1
    reads_text = False
    argument = "usd"
    usd: NonNegativeFloat = Field(title="At most (dollars)")

    def grade(self, attempt: Attempt) -> Score:
        cost = attempt.answer.cost_usd
        if cost is None or _is_estimate(cost, attempt):
            return Score.unscored("The answer's cost is unknown.")
        return Score.of(cost <= self.usd, f"Cost {dollars(cost)}; the limit is ${self.usd:g}.")


def _is_estimate(cost: float, attempt: Attempt) -> bool:
    """Without a count of the tokens, a cost above zero is only an estimate, unless a file states it."""
    if cost == 0 or attempt.answer.output_tokens is not None:
        return False
    recorded = attempt.case.samples.values()
    return not any(sample.cost_usd == cost for samples in recorded for sample in samples)
