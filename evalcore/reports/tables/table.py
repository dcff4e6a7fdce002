"""A titled table of text, and the figures in its cells."""

from datetime import datetime
from typing import NamedTuple

from evalcore.records.text import UNKNOWN


class TextTable(NamedTuple):
    """A titled table."""

    title: str
    header: list[str]
    rows: list[list[str]]
    whole: bool = False
    """Whether its cells are sentences that a terminal must not shorten."""


def turned(grid: TextTable) -> TextTable:
    """Rows as columns, for a wide table on a narrow page."""
    header, *rows = map(list, zip(grid.header, *grid.rows, strict=True))
    return TextTable(grid.title, header, rows)


def number(value: float | None, form: str = ",") -> str:
    """A number that may be unknown."""
    return UNKNOWN if value is None else format(value, form)


def when(moment: datetime) -> str:
    """A time on this machine's clock."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
