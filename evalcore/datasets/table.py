"""A table of text, and the limits on its size."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from evalcore.datasets.roles import vocabulary
from evalcore.records.columns import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import MAX_FILE_BYTES, file_stem
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, listing, with_and

MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARS = 2_000_000
_MAX_PLACES = 5


_ABOUT_AN_ANSWER = (
    vocabulary.SCORE
    | vocabulary.VAGUE_SCORE
    | vocabulary.REMARK
    | vocabulary.LATENCY
    | vocabulary.COST
    | vocabulary.ERROR
    | {"tokens", "tone", "context"}
)


class RawRow(NamedTuple):
    """A row as it is in the file, before it is known to be a title, the header or a case."""

    line: int
    cells: list[str]
    is_bold: bool = False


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
        sheet_rows: By line, the row in which a spreadsheet shows it, where the two differ. They do
            in a CSV file once a cell has held a line break.
        row_noun: What the numbers in `lines` count, such as "row" or "line".
        answer_lines: Once the rows of a long table are gathered into cases, the line of each
            answer, by its case's line and its model.
        notes: Sentences that say how the file was read.
        warnings: Sentences about what may have been read wrongly.
        sheets: A workbook's sheets, starting with the one that was read.
        list_columns: The columns in which the file itself held lists.
        object_columns: The same for objects.
        header_row: The line or sheet row that was read as the header, or 0 if there was none. It is
            None for a format whose records name their own fields, such as JSON.
        header_is_unclear: Whether the row that was read as the header could as well be a case.
        known: The roles that the file's format settles. A user's choices are laid over them.
        title: The text of the lines above the header.
        tool: The tool whose export the file is, if it was recognised as one.
        verbatim: Whether Evalcore wrote the table, so that each output cell is an answer as it is.
        spread_columns: The cells of each column of objects that dotted columns have replaced.
        source_records: In a tool's file, a function that reads the record behind each row again.
        read_as_written: In a tool's file, a function that reads it like any other file.
    """

    name: str
    columns: list[str]
    rows: list[list[str]]
    lines: Sequence[int] = ()
    sheet_rows: dict[int, int] = field(default_factory=dict)
    row_noun: str = "row"
    answer_lines: dict[tuple[int, str], int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    list_columns: frozenset[str] = frozenset()
    object_columns: frozenset[str] = frozenset()
    header_row: int | None = None
    header_is_unclear: bool = False
    known: Columns = field(default_factory=Columns)
    title: str = ""
    tool: str = ""
    verbatim: bool = False
    spread_columns: dict[str, list[str]] = field(default_factory=dict)
    source_records: Callable[[], Iterable[object]] | None = field(default=None, compare=False)
    read_as_written: Callable[[], "Table"] | None = field(default=None, compare=False)

    @property
    def stem(self) -> str:
        """The file's name without its endings: "gpt-4" for "gpt-4.jsonl.gz"."""
        return file_stem(self.name)

    def as_written(self) -> "Table":
        """The table with the file's own rows and columns, even if it is a tool's."""
        return self.read_as_written() if self.read_as_written else self

    def line(self, index: int) -> int:
        """The number under which the user would look up the row at this index."""
        return self.lines[index] if self.lines else index + 1

    def places(self, indexes: Sequence[int]) -> str:
        """Say where the user finds the rows at these indexes, as in "rows 4, 9 and 12"."""
        return self.places_of_lines([self.line(index) for index in indexes])

    def places_of_lines(self, lines: Sequence[int]) -> str:
        """Say the same of the rows that start on these lines."""
        numbers = [str(self.sheet_rows.get(line, line)) for line in lines[:_MAX_PLACES]]
        if len(lines) == 1:
            return f"{self.row_noun} {numbers[0]}"
        if len(lines) > _MAX_PLACES:
            numbers.append(f"{len(lines) - _MAX_PLACES:,} more")
        return f"{self.row_noun}s {with_and(numbers)}"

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

    def check_header(self, chosen: Columns) -> None:
        """Ask whether an unclear first row is the header, unless the user named a column by it.

        Raises:
            EvalcoreError: Reading on could lose a case, or add one.
        """
        if not self.header_is_unclear:
            return
        if any(find_name(name, self.columns) for name in chosen.named_columns):
            return
        raise EvalcoreError(
            f"Cannot tell whether row {self.header_row} of {self.name} names the columns or is a "
            f"case. It holds {listing(self.columns, 6)}. Choose {self.header_row} as the header "
            f"row, or 0 if there is no header ({Hint.HEADER_ROW})."
        )


def count_filled(cells: Sequence[str]) -> int:
    """Count the cells that hold more than space."""
    return sum(1 for cell in cells if cell and not cell.isspace())


def unnamed_column(index: int) -> str:
    """What a column without a name is called."""
    return f"column {index + 1}"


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


def _with_numbered_copies(columns: list[str]) -> list[str]:
    """Number a header such as "Score" that is repeated beside each model's answers."""
    seen: Counter[str] = Counter()
    numbered = []
    for name in columns:
        seen[name] += 1
        is_copy = seen[name] > 1 and not _ABOUT_AN_ANSWER.isdisjoint(vocabulary.split_words(name))
        numbered.append(f"{name} ({seen[name]})" if is_copy else name)
    return numbered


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
    table.columns = _with_numbered_copies(table.columns)
    repeated = [name for name, times in Counter(table.columns).items() if times > 1]
    if repeated:
        advice = "Rename one."
        if table.header_row:
            advice = f"Rename one, or choose another header than row {table.header_row} ({Hint.HEADER_ROW})."
        raise EvalcoreError(f"{table.name} has two columns named {listing(repeated)}. {advice}")
    return table
