"""Leaving out the rows of totals that close a spreadsheet."""

import re
from dataclasses import replace

from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.text import fold

_TOTAL_LABELS = ("total", "totals", "sum", "grandtotal", "summe", "gesamt")


def without_totals(table: Table, columns: Columns) -> Table:
    """Leave out a spreadsheet's closing row of totals."""
    input_index = table.columns.index(columns.input) if columns.input else 0
    if len(table.rows) < 2 or not _is_row_of_totals(table.rows[-1], input_index):
        return table
    warning = f"Left out line {table.line(len(table.rows) - 1)}, a row of totals."
    return replace(table, rows=table.rows[:-1], warnings=[*table.warnings, warning])


def _is_row_of_totals(row: list[str], input_index: int) -> bool:
    """Whether a row is a word such as "Total" with only figures after it, and has no other input."""
    label = next(cell for cell in row if cell.strip())
    if fold(label) not in _TOTAL_LABELS:
        return False
    if row[input_index].strip() and row[input_index] != label:
        return False
    later_cells = [cell for cell in row[row.index(label) + 1 :] if re.search(r"\w", cell)]
    return all(re.search(r"\d", cell) for cell in later_cells)
