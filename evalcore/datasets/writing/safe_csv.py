"""CSV files that a spreadsheet opens without running or changing their cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from evalcore.datasets.header_names import ESCAPED
from evalcore.datasets.table import Table

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_RETYPED = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d+ ?[-/] ?\d+(?:[-/]\d+)?|\d+:\d+(?::\d+)?")
"""What a spreadsheet saves as something else: "007" as 7, and "4/5" as a day in April or May."""
CellTest = Callable[[str], bool]


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run a cell as a formula."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def is_altered_by_spreadsheets(cell: str) -> bool:
    """Whether a spreadsheet would run a cell, or save it as another number, a date or a time."""
    return is_formula(cell) or bool(_RETYPED.fullmatch(cell))


def write_csv(
    file: BinaryIO,
    header: Sequence[str],
    rows: Callable[[], Iterable[Sequence[str]]],
    needs_escaping: CellTest = is_formula,
) -> None:
    """Write UTF-8 with the byte order mark that Excel needs. `rows` is called twice.

    A cell that `needs_escaping` gets an apostrophe, and one more column lists those cells, so that
    reading the file back removes these apostrophes and no others.
    """
    stream = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(stream)
    if any(map(is_formula, header)) or any(any(map(needs_escaping, row)) for row in rows()):
        escaped_header = _escaped(header, is_formula)
        escaped_header[-1] = ESCAPED
        writer.writerow(escaped_header)
        writer.writerows(_escaped(row, needs_escaping) for row in rows())
    else:
        writer.writerow(header)
        writer.writerows(rows())
    stream.detach()


def csv_bytes(
    header: Sequence[str], rows: Sequence[Sequence[str]], needs_escaping: CellTest = is_formula
) -> bytes:
    """Return what `write_csv` writes, for rows that are already in memory."""
    file = io.BytesIO()
    write_csv(file, header, lambda: rows, needs_escaping)
    return file.getvalue()


def _escaped(row: Sequence[str], needs_escaping: CellTest) -> list[str]:
    """Put an apostrophe before some cells, and add a cell that lists them, as in "#2 #5"."""
    cells = list(row)
    escaped = []
    for index, cell in enumerate(row):
        if needs_escaping(cell):
            cells[index] = "'" + cell
            escaped.append(f"#{index + 1}")
    cells.append(" ".join(escaped))
    return cells


def remove_apostrophes(table: Table) -> None:
    """Undo the escaping of `write_csv`, in whichever format a spreadsheet has saved the file."""
    if ESCAPED not in table.columns:
        return
    list_index = table.columns.index(ESCAPED)
    table.columns = [
        re.sub(r"^'(?=[=+\-@])", "", name) for name in table.columns if name != ESCAPED
    ]
    for row in table.rows:
        escaped_cells = row.pop(list_index).split()
        if not escaped_cells:
            continue
        for index, cell in enumerate(row):
            if f"#{index + 1}" in escaped_cells:
                row[index] = cell.removeprefix("'")
