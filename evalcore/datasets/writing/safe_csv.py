"""CSV files that a spreadsheet opens without running or changing their cells."""

import io
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from evalcore.datasets.header_names import ESCAPED
from evalcore.datasets.table import Table

_FORMULA = r"(?!-?[0-9]+(?:\.[0-9]+)?\Z)(?:\s*[=+\-@]|[\t\r])"
_RETYPED = r"(?:0\d+|\d{12,}|\d+[eE]\d+|\d+ ?[-/] ?\d+(?:[-/]\d+)?|\d+:\d+(?::\d+)?)\Z"
"""What a spreadsheet saves as something else: "007" as 7, and "4/5" as a day in April or May."""

FORMULAS = re.compile(_FORMULA)
"""Matches the cells that a spreadsheet would run."""
ALTERED_BY_SPREADSHEETS = re.compile(f"{_FORMULA}|{_RETYPED}")
"""Matches those, and the cells that it would save as another number, a date or a time."""

_ROWS_AT_ONCE = 200
_MOST_BYTES_HELD = 32_000_000


class Lot(NamedTuple):
    """Some rows that are ready to be written."""

    lines: list[bytes]
    """Each row as a line without its end."""
    lists: list[str]
    """For each row, the list of its escaped cells, as in "#2 #5"."""


def write_csv(
    file: BinaryIO,
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    to_escape: re.Pattern[str] = FORMULAS,
) -> None:
    """Write UTF-8 with the byte order mark that Excel needs.

    A cell that `to_escape` matches gets an apostrophe, and one more column lists those cells, so
    that reading the file back removes these apostrophes and no others.
    """
    write_lots(file, header, (lot_of(some, to_escape) for some in _some_at_a_time(rows)))


def write_lots(file: BinaryIO, header: Sequence[str], lots: Iterator[Lot]) -> None:
    """Do the same for rows that `lot_of` has prepared.

    Until a cell needs the column of lists, the lines wait in a temporary file.
    """
    (header_line,), (escaped_names,) = lot_of([header])
    with tempfile.SpooledTemporaryFile(_MOST_BYTES_HELD) as waiting:
        waiting_lots = 0
        has_list = bool(escaped_names)
        while not has_list and (lot := next(lots, None)):
            pickle.dump(lot, waiting)
            waiting_lots += 1
            has_list = any(lot.lists)
        file.write("\ufeff".encode())
        _write_lines(file, [header_line], [ESCAPED] if has_list else None)
        waiting.seek(0)
        for lines, lists in chain((pickle.load(waiting) for _ in range(waiting_lots)), lots):
            _write_lines(file, lines, lists if has_list else None)


def csv_bytes(
    header: Sequence[str], rows: Iterable[Sequence[str]], to_escape: re.Pattern[str] = FORMULAS
) -> bytes:
    """Return what `write_csv` writes."""
    file = io.BytesIO()
    write_csv(file, header, rows, to_escape)
    return file.getvalue()


def _some_at_a_time(rows: Iterable[Sequence[str]]) -> Iterator[list[Sequence[str]]]:
    remaining = iter(rows)
    while lot := list(islice(remaining, _ROWS_AT_ONCE)):
        yield lot


def lot_of(rows: Sequence[Sequence[str]], to_escape: re.Pattern[str] = FORMULAS) -> Lot:
    """Escape and quote some rows.

    It works a column at a time, since most columns need neither apostrophes nor quotes. The `csv`
    module writes the same bytes, and takes five times as long on long texts.
    """
    lists = [""] * len(rows)
    columns = []
    for number, cells in enumerate(zip(*rows, strict=True), 1):
        column = list(cells)
        if any(map(to_escape.match, column)):
            for index, cell in enumerate(cells):
                if to_escape.match(cell):
                    column[index] = "'" + cell
                    lists[index] = f"{lists[index]} #{number}".lstrip()
        if _needs_quotes("".join(column)):
            column = [_quoted(cell) if _needs_quotes(cell) else cell for cell in column]
        columns.append(column)
    # A line with only an empty cell would be read as no row at all.
    lines = [(",".join(row) or '""').encode() for row in zip(*columns, strict=True)]
    return Lot(lines, lists)


def _needs_quotes(text: str) -> bool:
    return "," in text or '"' in text or "\n" in text or "\r" in text


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _write_lines(file: BinaryIO, lines: list[bytes], last_cells: list[str] | None) -> None:
    if last_cells is not None:
        lines = [
            b"%b,%b" % (line, cell.encode()) for line, cell in zip(lines, last_cells, strict=True)
        ]
    file.write(b"\r\n".join([*lines, b""]))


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
