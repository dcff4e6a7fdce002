"""The scales on which a file's own scores and people's grades are written."""

from typing import Literal

from pydantic import Field

from evalcore.records.base import Record

_ROUNDING = 1e-9


class Scale(Record):
    """How to read the cells of one score.

    Attributes:
        low: The lowest possible value, which the data need not reach.
        high: The highest possible value.
        passing: The worst value that still passes.
        lower_is_better: Whether `low` is the best value.
        unit: Whether the cells are numbers, percentages, or verdicts such as "pass" and "fail".
            With "yes/no" they are the answers to a rubric's question, and yes is 1. A "share"
            goes from 0 to 1, and is shown as a percentage.
        words: The value of each word that the cells use, such as 3 for "good".
    """

    low: float
    high: float
    passing: float
    lower_is_better: bool = False
    unit: Literal["number", "percent", "share", "verdict", "yes/no"] = "number"
    words: dict[str, float] = Field(default_factory=dict)

    @property
    def has_two_values(self) -> bool:
        """Whether each cell is a pass or a fail, or a yes or a no."""
        return self.unit in ("verdict", "yes/no")

    def fraction(self, value: float) -> float:
        """A value as a fraction from 0 to 1, of which 1 is always the best."""
        share = min(max((value - self.low) / (self.high - self.low), 0.0), 1.0)
        return 1 - share if self.lower_is_better else share

    def value_of(self, fraction: float) -> float:
        """The value that a fraction stands for. It undoes `fraction`."""
        worst = self.high if self.lower_is_better else self.low
        return worst + self.gap_of(fraction)

    def gap_of(self, difference: float) -> float:
        """A difference of two fractions as the difference of their values."""
        gap = difference * (self.high - self.low)
        return -gap if self.lower_is_better else gap

    def passes(self, value: float) -> bool:
        """Whether a value is at least as good as the passing mark."""
        return self.fraction(value) >= self.fraction(self.passing) - _ROUNDING

    def as_choice(self) -> "ScaleChoice":
        """The choice that leads to this very scale."""
        return ScaleChoice(
            low=self.low, high=self.high, passing=self.passing, lower_is_better=self.lower_is_better
        )


class ScaleChoice(Record):
    """What a user or a tool's format says about a scale. What is None is proposed."""

    low: float | None = None
    high: float | None = None
    passing: float | None = None
    lower_is_better: bool | None = None

    def updated(self, later: "ScaleChoice") -> "ScaleChoice":
        """Lay a later choice over this one. A passing mark does not outlive the scale it was for."""
        changes = later.model_dump(exclude_none=True)
        for name in ("low", "high", "lower_is_better"):
            if name in changes and getattr(self, name) not in (None, changes[name]):
                changes.setdefault("passing", None)
        return self.replace(**changes)
