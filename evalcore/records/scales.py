"""The scales on which a file's own scores and people's grades are written."""

from typing import Literal

from evalcore.records.base import Record


class Scale(Record):
    """How to read the cells of one score.

    Attributes:
        low: The lowest possible value, which the data need not reach.
        high: The highest possible value.
        passing: The worst value that still passes.
        lower_is_better: Whether `low` is the best value.
        unit: Whether the cells are numbers, percentages, or verdicts such as "pass" and "fail".
    """

    low: float
    high: float
    passing: float
    lower_is_better: bool = False
    unit: Literal["number", "percent", "verdict"] = "number"


class ScaleChoice(Record):
    """What a user or a tool's format says about a scale. What is None is proposed."""

    low: float | None = None
    high: float | None = None
    passing: float | None = None
    lower_is_better: bool | None = None
