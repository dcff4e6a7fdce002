"""Tables of typed values, for CSV and Excel, in which a number is a number and a date a date."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

Cell = str | float | datetime | None
"""None is a missing value, which is written as a blank."""

# These are Excel's formats for numbers.
PERCENT = "0.0%"
PERCENT_CHANGE = "+0.0%;-0.0%;0.0%"
DECIMAL = "#,##0.00#"
DECIMAL_CHANGE = "+#,##0.00#;-#,##0.00#;0.00"
WHOLE = "#,##0"
DOLLARS = '"$"#,##0.00##'
MILLISECONDS = '#,##0" ms"'
DATE = "yyyy-mm-dd hh:mm"


class Column(NamedTuple):
    """A column's name, and the format in which Excel shows its numbers or dates."""

    name: str
    number_format: str = ""


class Sheet(NamedTuple):
    """A table with a cell for each of its columns in each row."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    @property
    def header(self) -> list[str]:
        """The names of the columns."""
        return [column.name for column in self.columns]


def sheet_of(title: str, rows: Sequence[Mapping[Column, Cell]]) -> Sheet:
    """Make a sheet of rows that name their columns. A row is blank in the columns that it lacks."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    return Sheet(title, columns, [[row.get(column) for column in columns] for row in rows])


def decimal_format(decimals: int, *, signed: bool = False) -> str:
    """Return Excel's format for a number with so many decimals."""
    digits = f"{WHOLE}.{'0' * decimals}" if decimals else WHOLE
    return f"+{digits};-{digits};{digits}" if signed else digits


def in_utc(moment: datetime) -> datetime:
    """Return a time as UTC without a time zone, for which a spreadsheet has no place."""
    return moment.astimezone(UTC).replace(tzinfo=None, microsecond=0)


def csv_cells(row: Sequence[Cell]) -> list[str]:
    """Write a row for a CSV file."""
    return [
        cell if isinstance(cell, str) else "" if cell is None else _figure_text(cell)
        for cell in row
    ]


def _figure_text(cell: float | datetime) -> str:
    text = str(cell)
    if "e" in text and isinstance(cell, float):
        # "-1e-05" would be escaped as a formula, and so be read as text.
        return format(Decimal(text), "f")
    return text
