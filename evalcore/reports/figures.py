"""Numbers written as text for a table, which keep their values so that Excel can have those."""

from collections.abc import Sequence

from evalcore.records import text
from evalcore.records.base import Interval
from evalcore.reports import sheets


class Figure(str):
    """A cell's text, with the numbers that it stands for.

    Attributes:
        numbers: One number, an interval's two ends, or a number and then its interval's ends. One
            that is unknown is None.
        number_format: The format in which Excel shows each of them.
    """

    __slots__ = ("number_format", "numbers")
    numbers: tuple[float | None, ...]
    number_format: str

    def __new__(
        cls, written: str, numbers: Sequence[float | None] = (), number_format: str = "General"
    ) -> "Figure":
        figure = super().__new__(cls, written)
        figure.numbers = tuple(numbers)
        figure.number_format = number_format
        return figure

    def followed_by(self, words: str) -> "Figure":
        """Add words such as " out of 10". Excel shows them through the number's format."""
        if not words:
            return self
        literal = '"' + words.replace('"', "'") + '"'
        number_format = ";".join(part + literal for part in self.number_format.split(";"))
        return Figure(self + words, self.numbers, number_format)


def with_interval(value: Figure, interval: Figure) -> Figure:
    """Write a figure with its interval in brackets."""
    return Figure(f"{value} ({interval})", value.numbers + interval.numbers, value.number_format)


def number(value: float | None, form: str = ",") -> Figure:
    """Write a number that may be unknown. `form` is a format specification."""
    if value is None:
        return Figure(text.UNKNOWN, [None])
    written = format(value, form)
    decimals = len(written.partition(".")[2])
    return Figure(written, [value], sheets.decimal_format(decimals))


def number_range(interval: Interval | None, form: str) -> Figure:
    """Write an interval of plain numbers."""
    if interval is None:
        return Figure(text.UNKNOWN, [None, None])
    low, high = (number(end, form) for end in interval)
    return Figure(f"{low} to {high}", interval, low.number_format)


def percent(rate: float | None) -> Figure:
    """Write a fraction as a percentage."""
    return Figure(text.percent(rate), [rate], sheets.PERCENT)


def percent_range(interval: Interval | None) -> Figure:
    """Write an interval of rates."""
    return Figure(text.percent_range(interval), interval or [None, None], sheets.PERCENT)


def dollars(usd: float | None) -> Figure:
    """Write an amount of money. Like any other figure, one that is not known is a dash."""
    return Figure(text.UNKNOWN if usd is None else text.dollars(usd), [usd], sheets.DOLLARS)


def duration(ms: float | None) -> Figure:
    """Write a duration. Its number is always in milliseconds."""
    return Figure(text.duration(ms), [ms], sheets.MILLISECONDS)
