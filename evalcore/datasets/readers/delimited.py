"""CSV, TSV and other text whose cells are split by a separator."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain

from evalcore.datasets.header_names import is_known
from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.separators import SEPARATOR_NAMES, find_separator, first_rows
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.sheets.header_rows import first_full_row
from evalcore.datasets.sheets.rows import from_rows
from evalcore.datasets.table import MAX_CELL_CHARS, RawRow, Table, cell_too_long, count_filled
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, file_ending

_TABLE_ENDINGS = ("csv", "tsv", "tab")
_HEAD_CHARS = 200_000
_MAX_LINE_CHARS = 20_000_000
_BLOCK_CHARS = 60_000


def _read(file: Upload, options: ReadOptions) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    if options.as_texts:
        return read_text_file(file, options.encoding, _parse_any_rows)
    return read_text_file(file, options.encoding, partial(_parse, header_row=options.header_row))


def _parse_any_rows(name: str, stream: io.TextIOWrapper) -> Table:
    """Read rows of cells if the file's name and its quotes allow that, and otherwise whole lines.

    If no separator splits every row alike, each row is one cell.
    """
    if file_ending(name) in _TABLE_ENDINGS:
        for separator in SEPARATOR_NAMES:
            with suppress(EvalcoreError):
                rows = _rows(name, stream, separator)
                widths = {len(row.cells) for row in rows if count_filled(row.cells)}
                if len(widths) == 1 and widths != {1}:
                    return from_rows(name, _rows(name, stream, separator), header_row=0)
        with suppress(EvalcoreError):
            return from_rows(name, _unsplit_rows(name, stream), header_row=0)
    return from_rows(name, _whole_lines(name, stream), header_row=0)


def _parse(name: str, stream: io.TextIOWrapper, *, header_row: int | None) -> Table:
    """Read with the separator that the file declares, or else the one that fits it best."""
    head = _head(stream, first_line=header_row or 1)
    declaration = re.match(r'"?sep=(.)"?[\r\n]', head, re.IGNORECASE)
    if declaration:
        separator: str | None = declaration[1]
        head = head[declaration.end() :]
    else:
        separator = find_separator(head, is_plain_text=file_ending(name) not in _TABLE_ENDINGS)
    if separator is None:
        return _parse_list(name, stream, head, header_row)
    sample = first_rows(head, separator)
    header = sample[first_full_row(sample)].cells if sample else []
    quotes_are_text = separator == "\t" and _quotes_are_text(name, stream, len(header))
    rows = _rows(
        name, stream, separator, padded=_is_padded(header), quotes_are_text=quotes_are_text
    )
    if declaration:
        next(rows)
    table = _table(name, rows, header_row)
    table.notes.insert(0, f"Text separated by {SEPARATOR_NAMES.get(separator, repr(separator))}.")
    return table


def _table(name: str, rows: Iterator[RawRow], header_row: int | None) -> Table:
    """Make the table, and note the rows that a spreadsheet would number differently."""
    sheet_rows = {}

    def noted_rows() -> Iterator[RawRow]:
        for number, row in enumerate(rows, 1):
            if row.line != number:
                sheet_rows[row.line] = number
            yield row

    table = from_rows(name, noted_rows(), header_row=header_row)
    table.sheet_rows = sheet_rows
    return table


def _head(stream: io.TextIOWrapper, *, first_line: int) -> str:
    """The start of the text, from a line on. In a file with fewer lines it starts at the first."""
    stream.seek(0)
    for _ in range(first_line - 1):
        if not stream.readline(_MAX_LINE_CHARS):
            break
    head = stream.read(_HEAD_CHARS).removeprefix("\ufeff")
    if not head.strip() and first_line > 1:
        return _head(stream, first_line=1)
    return head


def _parse_list(name: str, stream: io.TextIOWrapper, head: str, header_row: int | None) -> Table:
    """Read a single column. In plain text with no header, a quote is a part of its line."""
    first_line = head.lstrip().partition("\n")[0]
    if file_ending(name) in _TABLE_ENDINGS or is_known(first_line.strip('"\r')):
        rows = _unsplit_rows(name, stream)
    else:
        rows = _whole_lines(name, stream)
    table = _table(name, rows, header_row)
    table.notes.insert(0, "A list of texts, in one column.")
    return table


def _whole_lines(name: str, stream: io.TextIOWrapper) -> Iterator[RawRow]:
    for number, line in enumerate(_lines(name, stream), 1):
        yield RawRow(number, [line.rstrip("\r\n")])


def _unsplit_rows(name: str, stream: io.TextIOWrapper) -> Iterator[RawRow]:
    """Yield each row of a CSV file as one cell, whether or not its commas are within quotes."""
    for row in _rows(name, stream, ","):
        yield RawRow(row.line, [",".join(row.cells)])


def _is_padded(header: list[str]) -> bool:
    """Whether a space follows each separator, as in "id, input, expected"."""
    return count_filled(header) > 1 and all(cell.startswith(" ") for cell in header[1:] if cell)


def _lines(name: str, stream: io.TextIOWrapper) -> Iterator[str]:
    return chain.from_iterable(_blocks_of_lines(name, stream))


def _blocks_of_lines(name: str, stream: io.TextIOWrapper) -> Iterator[list[str]]:
    """The lines, many at a time, since answers with line breaks make millions of them."""
    stream.seek(0)
    number = 0
    while block := stream.read(_BLOCK_CHARS) + stream.readline(_MAX_LINE_CHARS + 1):
        lines = io.StringIO(block, newline="").readlines()
        if not number:
            lines[0] = lines[0].removeprefix("\ufeff")
        number += len(lines)
        if len(lines[-1]) > _MAX_LINE_CHARS:
            raise EvalcoreError(
                f"{name}, line {number}: it is longer than the limit of {_MAX_LINE_CHARS:,} "
                f"characters a line, or {MAX_CELL_CHARS:,} a cell."
            )
        yield lines


def _quotes_are_text(name: str, stream: io.TextIOWrapper, width: int) -> bool:
    """Whether a TSV file was written with no quoting, as many programs write it.

    It was if each line is a whole row, and some line has a quote that cannot be read as quoting.
    """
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
    name: str,
    stream: io.TextIOWrapper,
    separator: str,
    *,
    padded: bool = False,
    quotes_are_text: bool = False,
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


DELIMITED = Reader(endings=(*_TABLE_ENDINGS, "txt"), read=_read)
