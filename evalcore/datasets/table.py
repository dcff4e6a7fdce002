"""A table of text, how its header is found among a file's rows, and the limits on its size."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from evalcore.datasets.header_names import is_known
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import MAX_FILE_BYTES, file_stem
from evalcore.records.text import clip, count, find_name, listing

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARS = 2_000_000
SAMPLE_ROWS = 60
"""How many of a file's first rows are searched for its header."""
SKIPPED_LINES = "Skipped "
"""How the note about lines above the header starts."""
_WIDEST_SHEET = 16_384


class RawRow(NamedTuple):
    """A row as it is in the file, before it is known to be a title, the header or a case."""

    line: int
    cells: list[str]


class _Null(str):
    __slots__ = ()


NULL = _Null()
"""The cell of a record that has a null there, or lacks the key. It reads as an empty text."""


@dataclass
class Table:
    """A file's cells as text, in named columns that have no meaning yet.

    Attributes:
        name: The file's name, for messages.
        columns: The names in the header.
        rows: The cells of each row, one for each column.
        lines: Each row's line number in the file, if the rows came from one.
        notes: Sentences that say how the file was read.
        warnings: Sentences about what may have been read wrongly.
        sheets: A workbook's sheets, starting with the one that was read.
        list_columns: The columns in which the file itself held lists.
        object_columns: The same for objects.
        header_row: The line or sheet row that was read as the header, or 0 if there was none. It is
            None for a format whose records name their own fields, such as JSON.
        known: The roles that the file's format settles. A user's choices are laid over them.
        tool: The tool whose export the file is, if it was recognised as one.
        spread_columns: The cells of each column of objects that dotted columns have replaced.
    """

    name: str
    columns: list[str]
    rows: list[list[str]]
    lines: Sequence[int] = ()
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    list_columns: frozenset[str] = frozenset()
    object_columns: frozenset[str] = frozenset()
    header_row: int | None = None
    known: Columns = field(default_factory=Columns)
    tool: str = ""
    spread_columns: dict[str, list[str]] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        """The file's name without its endings: "gpt-4" for "gpt-4.jsonl.gz"."""
        return file_stem(self.name)

    def line(self, index: int) -> int:
        """The number under which the user would look up the row at this index."""
        return self.lines[index] if self.lines else index + 1

    def find(self, column: str) -> str:
        """Find a column's exact name, ignoring letter case and punctuation.

        Raises:
            EvalcoreError: The table has no such column.
        """
        exact_name = find_name(column.strip(), self.columns)
        if exact_name is None:
            raise EvalcoreError(
                f"{self.name} has no column “{column}”. Its columns are {listing(self.columns)}."
            )
        return exact_name

    def values(self, column: str, limit: int | None = None) -> list[str]:
        """The cells of a column: all of them, or the first `limit`.

        Raises:
            EvalcoreError: The table has no such column.
        """
        index = self.columns.index(self.find(column))
        return [row[index] for row in islice(self.rows, limit)]


def count_filled(cells: Sequence[str]) -> int:
    """Count the cells that hold more than space."""
    return sum(1 for cell in cells if cell and not cell.isspace())


def header_index(sample: Sequence[RawRow]) -> int:
    """Find the header among a file's first non-empty rows.

    Titles above the header are narrower than the data. So the header is the first row that is as
    wide as the data, or that holds usual header names.
    """
    later_widths = Counter(count_filled(row.cells) for row in sample[len(sample) // 2 :])
    data_width, _ = later_widths.most_common(1)[0]
    for index, row in enumerate(sample):
        if _looks_like_header(row.cells, data_width):
            return index
    return 0


def _looks_like_header(cells: list[str], data_width: int) -> bool:
    width = count_filled(cells)
    if width >= data_width:
        return True
    known_names = sum(map(is_known, cells))
    has_no_repeats = len(set(cells) - {""}) >= width
    if known_names >= 2 and has_no_repeats:
        return True
    # One usual name is enough in a row that is nearly as wide, unless it is like "Model:,gpt".
    nearly_as_wide = width >= 2 and width >= data_width - 1
    return known_names > 0 and nearly_as_wide and not cells[0].rstrip().endswith(":")


def from_rows(
    name: str, rows: Iterable[RawRow], *, ragged: bool = False, header_row: int | None = None
) -> Table:
    """Find the header, leave out empty rows, and hold the rest to the limits.

    A `ragged` source, such as a sheet, may leave out the empty cells at the end of a row.
    """
    if header_row == 0:
        return from_headerless_rows(name, rows)
    filled_rows = _filled_rows(name, (row for row in rows if row.line >= (header_row or 0)))
    sample = list(islice(filled_rows, SAMPLE_ROWS))
    if not sample:
        raise EvalcoreError(f"{name} is empty.")
    title_rows = 0 if header_row else header_index(sample)
    raw_header = sample[title_rows].cells
    header = [cell.strip() for cell in raw_header]
    lines: list[int] = []
    table = Table(name, columns=header, rows=[], lines=lines, header_row=sample[title_rows].line)
    if title_rows:
        title = clip(" ".join(sample[0].cells))
        table.notes.append(
            f"{SKIPPED_LINES}{count(title_rows, 'line')} above the header: “{title}”."
        )
    named_width = max(index for index, cell in enumerate(header) if cell) + 1
    for line, cells in chain(sample[title_rows + 1 :], filled_rows):
        if cells == raw_header and len(header) > 1:
            table.warnings.append(f"Left out line {line}, which repeats the header.")
            continue
        if len(cells) != len(header):
            too_long = count_filled(cells[len(header) :]) > 0
            too_short = len(cells) < named_width and not ragged
            if too_long or too_short:
                raise EvalcoreError(
                    f"{name}, line {line}: the row has {count(len(cells), 'cell')} and the header "
                    f"has {len(header)}. A cell that holds the separator or a line break needs "
                    "double quotes around it."
                )
            cells = (cells + [""] * len(header))[: len(header)]
        check_size(name, line=line, cells=cells, rows_so_far=len(lines))
        table.rows.append(cells)
        lines.append(line)
    return tidy_columns(table)


def from_headerless_rows(name: str, rows: Iterable[RawRow]) -> Table:
    """Make a table in which every row that is not empty is data, and hold it to the limits."""
    lines: list[int] = []
    table = Table(name, columns=[], rows=[], lines=lines, header_row=0)
    for line, cells in _filled_rows(name, rows):
        check_size(name, line=line, cells=cells, rows_so_far=len(lines))
        table.rows.append(cells)
        lines.append(line)
    if not lines:
        raise EvalcoreError(f"{name} is empty.")
    table.columns = [unnamed_column(index) for index in range(max(map(len, table.rows)))]
    check_size(name, line=1, cells=table.columns, rows_so_far=len(lines) - 1)
    for row in table.rows:
        row.extend([""] * (len(table.columns) - len(row)))
    return table


def unnamed_column(index: int) -> str:
    """What a column without a name is called."""
    return f"column {index + 1}"


def _filled_rows(name: str, rows: Iterable[RawRow]) -> Iterator[RawRow]:
    for row in rows:
        # A spreadsheet may pad a row with empty cells up to its own width, and no further.
        if len(row.cells) > _WIDEST_SHEET:
            check_size(name, line=row.line, cells=row.cells, rows_so_far=0)
        if any(map(str.strip, row.cells)):
            yield row


def check_size(name: str, *, line: int, cells: Sequence[str], rows_so_far: int) -> None:
    """Refuse a row that takes the table past a limit."""
    if rows_so_far >= MAX_ROWS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_ROWS:,} rows.")
    if len(cells) > MAX_COLUMNS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows_so_far * len(cells) > MAX_CELLS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_CELLS:,} cells.")
    if max(map(len, cells), default=0) > MAX_CELL_CHARS:
        raise cell_too_long(name, line)


def check_unpacked_size(name: str, unpacked_bytes: int) -> None:
    """Refuse a compressed file whose content is larger than any file may be."""
    if unpacked_bytes > MAX_FILE_BYTES:
        raise EvalcoreError(
            f"{name} unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB."
        )


def cell_too_long(name: str, line: int) -> EvalcoreError:
    """Make the error for a cell that is over the limit."""
    return EvalcoreError(
        f"{name}, line {line}: a cell is longer than the limit of {MAX_CELL_CHARS:,} characters. "
        "If it should be shorter, look for a quote that is never closed."
    )


def tidy_columns(table: Table) -> Table:
    """Drop the columns with neither name nor content, and refuse two columns of one name."""
    if not table.rows:
        raise EvalcoreError(f"{table.name} has a header ({listing(table.columns)}) but no rows.")
    kept_indexes = [
        index
        for index, name in enumerate(table.columns)
        if name or any(row[index].strip() for row in table.rows)
    ]
    if len(kept_indexes) < len(table.columns):
        for row in table.rows:
            row[:] = [row[index] for index in kept_indexes]
    table.columns = [table.columns[index] or unnamed_column(index) for index in kept_indexes]
    repeated = [name for name, times in Counter(table.columns).items() if times > 1]
    if repeated:
        raise EvalcoreError(f"{table.name} has two columns named {listing(repeated)}. Rename one.")
    return table
