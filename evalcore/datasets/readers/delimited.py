"""CSV, TSV and other text whose cells are split by a separator."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from evalcore.datasets.header_names import ESCAPED, is_known
from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.table import (
    MAX_CELL_CHARS,
    SAMPLE_ROWS,
    RawRow,
    Table,
    cell_too_long,
    count_filled,
    from_headerless_rows,
    from_rows,
    header_index,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_HEAD_CHARS = 200_000
_MAX_LINE_CHARS = 20_000_000


class _SeparatorFit(NamedTuple):
    """How well a separator fits a file. Fits are compared field by field, and the greater wins."""

    known_headers: int
    has_several_columns: bool
    share_of_even_rows: float
    columns: int


def _read(file: Upload, options: ReadOptions) -> Table:
    if options.header_row == 0:
        return read_text_file(file, options.encoding, _parse_headerless)
    return read_text_file(file, options.encoding, partial(_parse, header_row=options.header_row))


def _parse_headerless(name: str, stream: io.TextIOWrapper) -> Table:
    """Read rows of cells if the file's name and its quotes allow that, and otherwise whole lines.

    If no separator splits every row alike, each row is one cell.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))

    def rows_by(separator: str) -> Iterator[RawRow]:
        stream.seek(0)
        return _rows(name, stream, separator, padded=False, quotes_are_text=False)

    if name.lower().endswith((".csv", ".tsv", ".tab")):
        for separator in _SEPARATOR_NAMES:
            with suppress(EvalcoreError):
                widths = {len(cells) for _, cells in rows_by(separator) if count_filled(cells)}
                if len(widths) == 1 and widths != {1}:
                    return from_headerless_rows(name, rows_by(separator))
        with suppress(EvalcoreError):
            joined = (RawRow(line, [",".join(cells)]) for line, cells in rows_by(","))
            return from_headerless_rows(name, joined)
    stream.seek(0)
    lines = enumerate(_lines(name, stream), 1)
    return from_headerless_rows(name, (RawRow(n, [line.rstrip("\r\n")]) for n, line in lines))


def _parse(name: str, stream: io.TextIOWrapper, *, header_row: int | None) -> Table:
    """Read with the separator that the file declares, or else the one that fits it best."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    head = stream.read(_HEAD_CHARS).removeprefix("\ufeff")
    if declaration := re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE):
        separator = declaration[1]
        rows_to_skip = 1
    else:
        separator = max(_SEPARATOR_NAMES, key=lambda candidate: _fit(head, candidate))
        rows_to_skip = 0
    sample = _first_rows(head, separator)[rows_to_skip:]
    header = sample[header_index(sample)].cells if sample else []
    quotes_are_text = separator == "\t" and _quotes_are_text(name, stream, len(header))
    stream.seek(0)
    rows = _rows(
        name, stream, separator, padded=_is_padded(header), quotes_are_text=quotes_are_text
    )
    table = from_rows(name, islice(rows, rows_to_skip, None), header_row=header_row)
    table.notes.insert(0, f"Text separated by {_SEPARATOR_NAMES.get(separator, repr(separator))}.")
    _remove_apostrophes(table)
    return table


def _is_padded(header: list[str]) -> bool:
    """Whether a space follows each separator, as in "id, input, expected"."""
    return count_filled(header) > 1 and all(cell.startswith(" ") for cell in header[1:] if cell)


def _lines(name: str, stream: io.TextIOWrapper) -> Iterator[str]:
    number = 0
    while line := stream.readline(_MAX_LINE_CHARS + 1):
        number += 1
        if len(line) > _MAX_LINE_CHARS:
            raise EvalcoreError(
                f"{name}, line {number}: it is longer than the limit of {_MAX_LINE_CHARS:,} "
                f"characters a line, or {MAX_CELL_CHARS:,} a cell."
            )
        yield line.removeprefix("\ufeff") if number == 1 else line


def _quotes_are_text(name: str, stream: io.TextIOWrapper, width: int) -> bool:
    """Whether a TSV file was written with no quoting, as many programs write it.

    It was if each line is a whole row, and some line has a quote that cannot be read as quoting.
    """
    stream.seek(0)
    has_stray_quote = False
    for line in _lines(name, stream):
        if line.strip() and line.count("\t") != width - 1:
            return False
        if not has_stray_quote and '"' in line:
            try:
                next(csv.reader([line], delimiter="\t", strict=True))
            except csv.Error:
                has_stray_quote = True
    return has_stray_quote and width > 1


def _rows(
    name: str, stream: io.TextIOWrapper, separator: str, *, padded: bool, quotes_are_text: bool
) -> Iterator[RawRow]:
    reader = csv.reader(
        _lines(name, stream),
        delimiter=separator,
        strict=True,
        skipinitialspace=padded,
        quoting=csv.QUOTE_NONE if quotes_are_text else csv.QUOTE_MINIMAL,
    )
    first_line = 1
    try:
        for cells in reader:
            yield RawRow(first_line, cells)
            first_line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise cell_too_long(name, first_line) from None
        raise EvalcoreError(
            f"{name}, line {first_line}: a cell opens a double quote that is not closed at the "
            'cell\'s end. Inside a quoted cell, write a quote twice ("").'
        ) from None


def _first_rows(head: str, separator: str) -> list[RawRow]:
    """The first rows that are not empty, as far as they can be read with this separator."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows = []
    with suppress(csv.Error):
        for cells in reader:
            if count_filled(cells):
                rows.append(RawRow(reader.line_num, cells))
            if len(rows) == SAMPLE_ROWS:
                break
    return rows


def _fit(head: str, separator: str) -> _SeparatorFit:
    sample = _first_rows(head, separator)
    if not sample:  # The text holds nothing but this separator.
        return _SeparatorFit(
            known_headers=0, has_several_columns=True, share_of_even_rows=0, columns=0
        )
    header = sample[header_index(sample)].cells
    even_rows = sum(len(row.cells) == len(header) for row in sample)
    return _SeparatorFit(
        known_headers=sum(map(is_known, header)),
        has_several_columns=len(header) > 1,
        share_of_even_rows=even_rows / len(sample),
        columns=len(header),
    )


def _remove_apostrophes(table: Table) -> None:
    """Undo what our own export did to keep cells from being formulas."""
    if table.columns[-1] != ESCAPED:
        return
    table.columns.pop()
    table.columns = [re.sub(r"^'(?=[=+\-@])", "", name) for name in table.columns]
    for row in table.rows:
        escaped_cells = row.pop().split()
        if not escaped_cells:
            continue
        for index, cell in enumerate(row):
            if f"#{index + 1}" in escaped_cells:
                row[index] = cell.removeprefix("'")


DELIMITED = Reader(endings=("csv", "tsv", "tab", "txt"), read=_read)
