"""A chart of the HTML report, as positions on one axis."""

from typing import NamedTuple

from evalcore.records.base import Interval
from evalcore.reports.notation import Notation


class Mark(NamedTuple):
    """An estimate and its interval, each placed as a percentage of the chart's width."""

    label: str
    text: str
    centre: float
    low: float
    high: float
    colour: str | None
    """The colour of a model. It is None for a gap that is not clear."""


class Chart(NamedTuple):
    """Intervals on one axis."""

    title: str
    ends: tuple[str, str]
    """The labels of the axis's left and right ends."""
    zero: float | None
    """Where to draw the line of no difference, if there is one."""
    marks: list[Mark]


def value_mark(label: str, value: float, ci: Interval, write: Notation, colour: str) -> Mark:
    """Place a value on an axis that goes from the lowest possible value to the highest."""

    def across(fraction: float) -> float:
        return round(100 * (1 - fraction if write.lower_is_better else fraction), 2)

    return Mark(
        label=label,
        text=write.value(value),
        centre=across(value),
        low=across(ci[0]),
        high=across(ci[1]),
        colour=colour,
    )


def values_chart(title: str, marks: list[Mark], write: Notation) -> Chart:
    """Make a chart of marks that `value_mark` has placed."""
    ends = ("0%", "100%")
    if write.scale and not write.is_percentage:
        ends = (f"{write.scale.low:g}", f"{write.scale.high:g}")
    return Chart(title=title, ends=ends, zero=None, marks=marks)
