"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import chardet

from evalcore.datasets.header_names import ESCAPED, is_known
from evalcore.datasets.table import (
    MAX_CELL_CHARS,
    SAMPLE_ROWS,
    Row,
    Table,
    cell_too_long,
    filled,
    from_rows,
    header_index,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.hints import Hint
from evalcore.records.text import clip

ENCODINGS = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "cp949",
)
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_CHARS = 200_000
_MAX_LINE_CHARS = 20_000_000


def open_text(file: Upload, encoding: str | None) -> io.TextIOWrapper:
    """The file as a stream of text."""
    name = (
        encoding
        or (
            chardet.detect(file.data, include_encodings=ENCODINGS, max_bytes=len(file.data))[
                "encoding"
            ]
        )
    )
    if name is None:
        raise EvalcoreError(f"{file.name} is not a text file, or it holds NUL characters.")
    try:
        return io.TextIOWrapper(io.BytesIO(file.data), encoding=name, newline="")
    except LookupError:
        raise EvalcoreError(f"“{name}” is not an encoding. Try utf-8 or cp1252.") from None


def encoding_warning(table: Table, encoding: str) -> list[str]:
    """A guess of anything but Unicode is shown with a sample, so that the user can check it."""
    if encoding.lower().startswith(("utf", "ascii")):
        return []
    for row in (table.columns, *table.rows):
        for cell in row:
            if found := re.search(r"[^\x00-\x7f]", cell):
                sample = clip(cell[max(0, found.start() - 30) :])
                return [
                    f"Read as {encoding}, which gives “{sample}”. If that looks wrong, choose "
                    f"another encoding ({Hint.ENCODING})."
                ]
    return []


def read_delimited(name: str, stream: io.TextIOWrapper) -> Table:
    """Read with the separator under which the header makes most sense."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    head = stream.read(_HEAD_CHARS).removeprefix("\ufeff")
    declared = re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE)
    separator = declared[1] if declared else max(SEPARATORS, key=lambda s: _fit(head, s))
    sample = _sample(head, separator)[bool(declared) :]
    header = sample[header_index(sample)][1] if sample else []
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:] if cell)
    literal = separator == "\t" and _quotes_are_text(name, stream, len(header))
    stream.seek(0)
    rows = _rows(name, stream, separator, padded and filled(header) > 1, literal)
    table = from_rows(name, islice(rows, bool(declared), None))
    table.notes.insert(0, f"Text separated by {SEPARATORS.get(separator, repr(separator))}.")
    _remove_apostrophes(table)
    return table


def _lines(name: str, stream: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_LINE_CHARS + 1), ""), 1):
        if len(line) > _MAX_LINE_CHARS:
            raise EvalcoreError(
                f"{name}, line {number}: it is longer than the limit of {_MAX_LINE_CHARS:,} "
                f"characters a line, or {MAX_CELL_CHARS:,} a cell."
            )
        yield line.removeprefix("\ufeff") if number == 1 else line


def _quotes_are_text(name: str, stream: io.TextIOWrapper, width: int) -> bool:
    """Programs write TSV with no quoting: each line is a whole row, and some quote cannot be one."""
    stream.seek(0)
    stray = False
    for line in _lines(name, stream):
        if line.strip() and line.count("\t") != width - 1:
            return False
        if not stray and '"' in line:
            try:
                next(csv.reader([line], delimiter="\t", strict=True))
            except csv.Error:
                stray = True
    return stray and width > 1


def _rows(
    name: str, stream: io.TextIOWrapper, separator: str, padded: bool, literal: bool
) -> Iterator[Row]:
    reader = csv.reader(
        _lines(name, stream),
        delimiter=separator,
        strict=True,
        skipinitialspace=padded,
        quoting=csv.QUOTE_NONE if literal else csv.QUOTE_MINIMAL,
    )
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise cell_too_long(name, start) from None
        raise EvalcoreError(
            f"{name}, line {start}: a cell opens a double quote that is not closed at the cell's "
            'end. Inside a quoted cell, write a quote twice ("").'
        ) from None


def _sample(head: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(((reader.line_num, r) for r in reader if filled(r)), SAMPLE_ROWS))
    return rows


def _fit(head: str, separator: str) -> tuple[int, bool, float, int]:
    """Ranks a separator: usual header names, then several columns, then even rows."""
    sample = _sample(head, separator)
    if not sample:  # Nothing but this separator.
        return 0, True, 0, 0
    header = sample[header_index(sample)][1]
    even = sum(len(cells) == len(header) for _, cells in sample) / len(sample)
    return sum(map(is_known, header)), len(header) > 1, even, len(header)


def _remove_apostrophes(table: Table) -> None:
    """Undo what our own export did to keep cells from being formulas."""
    if table.columns[-1] != ESCAPED:
        return
    table.columns.pop()
    table.columns = [re.sub(r"^'(?=[=+\-@])", "", name) for name in table.columns]
    for row in table.rows:
        escaped = row.pop().split()
        for at, cell in enumerate(row if escaped else ()):
            if f"#{at + 1}" in escaped:
                row[at] = cell.removeprefix("'")
