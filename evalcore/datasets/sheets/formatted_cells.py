"""Cells that a spreadsheet shows otherwise than it holds them, such as 0.33 for a third.

A table has what the sheet shows. The value behind it matters once the columns have their roles.
"""

import re
from dataclasses import replace

from evalcore.datasets.table import Table
from evalcore.records.columns import MEASURE_ROLES, Columns


class FormattedCell(str):
    """The text that a sheet shows for a number or a date.

    Attributes:
        value: The number unrounded and without its format, or the date in a spelling that cannot
            be read in two ways.
    """

    value: str


def formatted_cell(shown: str, value: str) -> str:
    """Make a cell that reads as `shown`, and remembers a value that is written differently."""
    if shown == value:
        return value
    cell = FormattedCell(shown)
    cell.value = value
    return cell


def accepted_spellings(cell: str) -> tuple[str, ...]:
    """The answers that a formatted expected cell accepts: what it shows, and what it holds.

    Leading zeros make a number a code, such as the postcode 01001, which has only one spelling.
    """
    if not isinstance(cell, FormattedCell) or re.fullmatch(r"0\d[\d -]*", cell):
        return ()
    return (str(cell), cell.value)


def with_exact_figures(table: Table, columns: Columns) -> Table:
    """Use the unrounded values of scores and measurements, and of ids whose format hides digits.

    A mean of scores then equals the sheet's own, and ids that show as 1.23E+11 stay distinct.
    """
    if not table.sheets:
        return table
    figures = columns.having("score", "grade", *MEASURE_ROLES)
    figure_indexes = [index for index, name in enumerate(table.columns) if name in figures]
    rows = [list(row) for row in table.rows]
    for row in rows:
        for index in figure_indexes:
            cell = row[index]
            # A format can also turn 1 and 0 into words, which then say more than the numbers do.
            if isinstance(cell, FormattedCell) and not cell.isalpha():
                row[index] = cell.value
    if columns.id:
        index = table.columns.index(columns.id)
        for row in rows:
            cell = row[index]
            if isinstance(cell, FormattedCell) and _digits(cell.value) not in _digits(cell):
                row[index] = cell.value
    return replace(table, rows=rows)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
