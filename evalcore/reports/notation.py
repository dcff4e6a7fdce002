"""Writing a metric's fractions for a reader: as percentages, or in the units of a file's score."""

from dataclasses import dataclass

from evalcore.analysis.metrics import metric_title
from evalcore.records.base import Interval
from evalcore.records.results import JUDGE
from evalcore.records.scales import Scale
from evalcore.records.scoring import FILE_PREFIX
from evalcore.records.text import UNKNOWN, points, quoted
from evalcore.reports.figures import Figure, percent
from evalcore.reports.sheets import decimal_format

_HALF_UP = 1 + 1e-12
"""A factor that makes 7.975 round to 7.98, as in a spreadsheet, even if the float is just below."""


@dataclass(frozen=True)
class Notation:
    """How the values and gaps of one metric are written. Every method takes fractions.

    Without a scale, a value is a percentage and a gap is in points. With one, both are in the
    file's own units, so that a gain is negative where lower is better.
    """

    scale: Scale | None = None

    @property
    def is_percentage(self) -> bool:
        """Whether values are percentages, as those of passes and fails also are."""
        return self.scale is None or self.scale.unit != "number"

    @property
    def lower_is_better(self) -> bool:
        """Whether the lower of two written values is the better one."""
        return self.scale is not None and self.scale.lower_is_better

    @property
    def points(self) -> str:
        """What follows a gap in a sentence: " points", or nothing."""
        return " points" if self.is_percentage else ""

    @property
    def basis(self) -> str:
        """What follows values in a sentence, such as " out of 10", or nothing."""
        if self.scale and self.scale.unit == "yes/no":
            return (
                " (share of yes, where no is good)" if self.lower_is_better else " (share of yes)"
            )
        text = ""
        if self.scale and not self.is_percentage:
            if self.scale.low in (0, 1) and self.scale.high > 1 and not self.lower_is_better:
                text = f" out of {self.scale.high:g}"
            else:
                text = f" on a scale of {self.scale.low:g} to {self.scale.high:g}"
        return f"{text} (lower is better)" if self.lower_is_better else text

    def title(self, metric: str) -> str:
        """What a verdict calls the metric. A file's passes and fails are not called a score."""
        if self.scale and self.scale.unit == "verdict":
            return f"the file's {quoted(metric.removeprefix(FILE_PREFIX))}"
        if self.scale and self.scale.unit == "yes/no":
            return quoted(metric.removeprefix(f"{JUDGE}."))
        return metric_title(metric)

    def number(self, fraction: float) -> float:
        """A value as the number that is written."""
        if self.scale is None:
            return fraction * 100
        return self.scale.value_of(fraction) * self._factor

    def gap_number(self, difference: float) -> float:
        """A gap as the number that is written."""
        if self.scale is None:
            return difference * 100
        return self.scale.gap_of(difference) * self._factor

    def numbers(self, interval: Interval | None) -> Interval | None:
        """An interval of values as the numbers that are written, the lower one first."""
        if interval is None:
            return None
        low, high = sorted(map(self.number, interval))
        return low, high

    def value(self, fraction: float | None) -> Figure:
        """Write a value, as in "86.3%" or "8.66"."""
        if fraction is None:
            return Figure(UNKNOWN, [None])
        if self.is_percentage:
            return percent(self.number(fraction) / 100)
        return self._decimal(self.number(fraction), sign="")

    def values(self, interval: Interval | None) -> Figure:
        """Write an interval of values, as in "8.41 to 8.88"."""
        return _range([self.value(end) for end in sorted(interval or (), key=self.number)])

    def gap(self, difference: float | None) -> Figure:
        """Write a gap with its sign, as in "+2.5" or "−0.69"."""
        if difference is None:
            return Figure(UNKNOWN, [None])
        if self.is_percentage:
            gap = self.gap_number(difference)
            return Figure(points(gap / 100), [gap], decimal_format(1, signed=True))
        if abs(difference) < 1e-12:
            return self._decimal(0, sign="")
        return self._decimal(self.gap_number(difference), sign="+")

    def gaps(self, interval: Interval | None) -> Figure:
        """Write an interval of gaps, as in "−1.10 to −0.26"."""
        return _range([self.gap(end) for end in sorted(interval or (), key=self.gap_number)])

    def size(self, difference: float) -> str:
        """Write a gap without its sign."""
        return self.gap(difference).lstrip("+−")

    @property
    def _factor(self) -> int:
        """Verdicts and shares go from 0 to 1, and their mean is written as a percentage."""
        return (
            100 if self.scale and (self.scale.has_two_values or self.scale.unit == "share") else 1
        )

    def _decimal(self, number: float, sign: str) -> Figure:
        assert self.scale
        span = self.scale.high - self.scale.low
        if span <= 1:
            decimals = 3
        elif span < 100:
            decimals = 2
        else:
            decimals = 1
        written = f"{number * _HALF_UP:{sign},.{decimals}f}".replace("-", "−")
        return Figure(written, [number], decimal_format(decimals, signed=bool(sign)))


def _range(ends: list[Figure]) -> Figure:
    """Join the two ends of an interval. Without any, the interval is unknown."""
    if not ends:
        return Figure(UNKNOWN, [None, None])
    low, high = ends
    return Figure(f"{low} to {high}", low.numbers + high.numbers, low.number_format)


def scale_text(scale: Scale) -> str:
    """Describe a scale, as in "1 to 10, where 7 or more passes"."""
    if scale.unit == "verdict":
        return "yes or no, where no passes" if scale.lower_is_better else "pass or fail"
    unit = "%" if scale.unit == "percent" else ""
    limits = f"{scale.low:g} to {scale.high:g}{unit}"
    if scale.lower_is_better:
        return f"{limits}, where lower is better and {scale.passing:g}{unit} or less passes"
    return f"{limits}, where {scale.passing:g}{unit} or more passes"


def yes_no_text(scale: Scale, fraction: float) -> str:
    """Write the answer to a yes/no question, or the share of yes if repeats were answered both ways."""
    share = round(scale.value_of(fraction), 9)
    if share in (0, 1):
        return "Yes" if share else "No"
    return f"{share:.0%} yes"
