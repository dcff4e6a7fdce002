"""A table of text, and how its header is found among a file's rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from evalcore.datasets.header_names import is_known
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip, count, find_name, listing

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARS = 2_000_000
SAMPLE_ROWS = 60
_SHEET_COLUMNS = 16_384

Row = tuple[int, list[str]]
"""A row's line number in the file, and its cells."""


class _Null(str):
    __slots__ = ()


NULL = _Null()
"""The cell of a record that has a null there, or lacks the key. It reads as an empty text."""


@dataclass
class Table:
    """Named columns of text."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    lines: Sequence[int] = ()
    """Where each row is in the file."""
    notes: list[str] = field(default_factory=list)
    """How the file was read."""
    warnings: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    list_columns: frozenset[str] = frozenset()
    """Columns in which the file itself held lists."""

    def line(self, index: int) -> int:
        """The place of a row, as the user would look it up."""
        return self.lines[index] if self.lines else index + 1

    def find(self, column: str) -> str:
        """The column of that name, in any letter case."""
        found = find_name(column.strip(), self.columns)
        if found is None:
            raise EvalcoreError(
                f"{self.name} has no column “{column}”. Its columns are {listing(self.columns)}."
            )
        return found

    def values(self, column: str, limit: int | None = None) -> list[str]:
        """The cells of a column."""
        at = self.columns.index(self.find(column))
        return [row[at] for row in islice(self.rows, limit)]


def filled(cells: Sequence[str]) -> int:
    """How many cells hold something."""
    return sum(1 for cell in cells if cell and not cell.isspace())


def header_index(sample: Sequence[Row]) -> int:
    """Which of the first non-empty rows is the header. Titles above it are narrower than data."""
    usual = Counter(filled(cells) for _, cells in sample[len(sample) // 2 :]).most_common(1)[0][0]
    for index, (_, cells) in enumerate(sample):
        known, width = sum(map(is_known, cells)), filled(cells)
        if (known >= 2 and width > known - 1 and len({*cells} - {""}) >= width) or width >= usual:
            return index
        if known and width >= 2 and width >= usual - 1 and not cells[0].rstrip().endswith(":"):
            return index
    return 0


def from_rows(name: str, rows: Iterable[Row], *, ragged: bool = False) -> Table:
    """Find the header, leave out empty rows, and hold the rest to the limits.

    A `ragged` source, such as a sheet, may leave out the empty cells at the end of a row.
    """
    stream = _filled_rows(name, rows)
    sample = list(islice(stream, SAMPLE_ROWS))
    if not sample:
        raise EvalcoreError(f"{name} is empty.")
    at = header_index(sample)
    header = [cell.strip() for cell in sample[at][1]]
    lines: list[int] = []
    table = Table(name, header, [], lines)
    if at:
        title = clip(" ".join(sample[0][1]))
        table.notes.append(f"Skipped {count(at, 'line')} above the header: “{title}”.")
    named = max(index for index, cell in enumerate(header) if cell) + 1
    for line, cells in chain(sample[at + 1 :], stream):
        if cells == sample[at][1] and len(header) > 1:
            table.warnings.append(f"Left out line {line}, which repeats the header.")
            continue
        if len(cells) != len(header):
            if filled(cells[len(header) :]) or (len(cells) < named and not ragged):
                raise EvalcoreError(
                    f"{name}, line {line}: the row has {count(len(cells), 'cell')} and the header "
                    f"has {len(header)}. A cell that holds the separator or a line break needs "
                    "double quotes around it."
                )
            cells = (cells + [""] * len(header))[: len(header)]
        check_size(name, line, cells, len(lines))
        table.rows.append(cells)
        lines.append(line)
    return tidy(table)


def _filled_rows(name: str, rows: Iterable[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if len(cells) > _SHEET_COLUMNS:
            check_size(name, line, cells, 0)
        if any(map(str.strip, cells)):
            yield line, cells


def check_size(name: str, line: int, cells: Sequence[str], rows_so_far: int) -> None:
    """Refuse a row that takes the table past a limit."""
    if rows_so_far >= MAX_ROWS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_ROWS:,} rows.")
    if len(cells) > MAX_COLUMNS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_COLUMNS:,} columns.")
    if rows_so_far * len(cells) > MAX_CELLS:
        raise EvalcoreError(f"{name} has more than the limit of {MAX_CELLS:,} cells.")
    if max(map(len, cells), default=0) > MAX_CELL_CHARS:
        raise cell_too_long(name, line)


def cell_too_long(name: str, line: int) -> EvalcoreError:
    """The refusal of an oversized cell."""
    return EvalcoreError(
        f"{name}, line {line}: a cell is longer than the limit of {MAX_CELL_CHARS:,} characters. "
        "If it should be shorter, look for a quote that is never closed."
    )


def tidy(table: Table) -> Table:
    """Drop columns with neither name nor content, and refuse two columns of one name."""
    if not table.rows:
        raise EvalcoreError(f"{table.name} has a header ({listing(table.columns)}) but no rows.")
    keep = [
        at
        for at, name in enumerate(table.columns)
        if name or any(r[at].strip() for r in table.rows)
    ]
    if len(keep) < len(table.columns):
        for row in table.rows:
            row[:] = [row[at] for at in keep]
    table.columns = [table.columns[at] or f"column {at + 1}" for at in keep]
    twice = [name for name, n in Counter(table.columns).items() if n > 1]
    if twice:
        raise EvalcoreError(f"{table.name} has two columns named {listing(twice)}. Rename one.")
    return table
