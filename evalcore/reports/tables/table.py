"""A titled table of text, and helpers that write its cells."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from evalcore.records.text import UNKNOWN, clip

_CELL_CHARS = 160
_SENTENCE_CELL_CHARS = 2000


class TextTable(NamedTuple):
    """A table with a title, whose cells are ready to be shown."""

    title: str
    header: list[str]
    rows: list[list[str]]
    whole: bool = False
    """Whether its cells are sentences that must be read whole, and so are hardly shortened."""
    stacked: bool = False
    """Whether each cell has a figure on its first line, and what qualifies it on further lines."""
    caption: str = ""
    """What its marks mean, which a report says under it."""

    def clipped(self, row: Sequence[str]) -> list[str]:
        """Shorten a row's cells to one line each, for formats that cannot scroll."""
        limit = _SENTENCE_CELL_CHARS if self.whole else _CELL_CHARS
        return [clip(cell, limit) for cell in row]


def turned(table: TextTable) -> TextTable:
    """Exchange rows and columns, so that a wide table fits a narrow page."""
    columns = [list(column) for column in zip(table.header, *table.rows, strict=True)]
    return TextTable(table.title, columns[0], columns[1:])


def with_column(table: TextTable, name: str, cells: Sequence[str], *, after: str) -> TextTable:
    """Return a table with one more column, which follows the column named `after`."""
    place = table.header.index(after) + 1
    header, *rows = (
        [*row[:place], cell, *row[place:]]
        for row, cell in zip([table.header, *table.rows], [name, *cells], strict=True)
    )
    return table._replace(header=header, rows=rows)


def without_columns(table: TextTable, names: Collection[str]) -> TextTable:
    """Return a table without the columns that have these names."""
    return _only_columns(table, [at for at, name in enumerate(table.header) if name not in names])


def without_empty_columns(table: TextTable) -> TextTable:
    """Return a table without the columns in which nothing is known. The first always stays."""
    filled = [
        at
        for at in range(len(table.header))
        if at == 0 or any(row[at] not in ("", UNKNOWN) for row in table.rows)
    ]
    return _only_columns(table, filled) if table.rows else table


def _only_columns(table: TextTable, places: Sequence[int]) -> TextTable:
    header, *rows = ([row[at] for at in places] for row in [table.header, *table.rows])
    return table._replace(header=header, rows=rows)


def when(moment: datetime) -> str:
    """Write a time in this machine's time zone."""
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
