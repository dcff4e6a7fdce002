"""Writing preferences as the win rates of one model, so that a whole page speaks of the same one."""

from dataclasses import dataclass
from typing import Self

from evalcore.analysis.comparison_records import Comparison, Gap
from evalcore.analysis.rater_values import win_rate
from evalcore.records.base import Interval


@dataclass(frozen=True)
class WinRates:
    """The model whose win rates are shown, and its rival. The methods take B's figures."""

    model: str
    rival: str
    is_b: bool

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        """Follow the verdict, which states A's win rate if A is preferred, and otherwise B's."""
        a, b = comparison.a.model, comparison.b.model
        if comparison.preference and comparison.winner == "a":
            return cls(model=a, rival=b, is_b=False)
        return cls(model=b, rival=a, is_b=True)

    def rate(self, rate_of_b: float | None) -> float | None:
        """Convert B's win rate to the model's."""
        if rate_of_b is None or self.is_b:
            return rate_of_b
        return 1 - rate_of_b

    def interval(self, interval_of_b: Interval | None) -> Interval | None:
        """Convert the interval of B's win rate to the model's."""
        if interval_of_b is None or self.is_b:
            return interval_of_b
        return 1 - interval_of_b[1], 1 - interval_of_b[0]

    def of_gap(self, gap: Gap | Comparison) -> tuple[float, Interval | None]:
        """Convert B's share of wins less A's to the model's win rate, with its interval."""
        assert gap.difference is not None
        rate = win_rate(gap.difference if self.is_b else -gap.difference)
        if gap.ci is None:
            return rate, None
        return rate, self.interval((win_rate(gap.ci[0]), win_rate(gap.ci[1])))
