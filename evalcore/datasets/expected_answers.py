"""Reading a case's expected answer, and the accepted answers that it lists."""

import json
from collections.abc import Sequence
from contextlib import suppress

from evalcore.datasets.cells import accepted_answers, answer_list, has_plural_name
from evalcore.datasets.expected_calls import are_calls, is_about_calls
from evalcore.datasets.sheets.formatted_cells import FormattedCell, accepted_spellings
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.text import fold
from evalcore.records.tool_declarations import tools_in_cell

_MAX_SHORT_ANSWER_WORDS = 6


class ExpectedReader:
    """Reads the expected answers from the rows of one table.

    Attributes:
        columns: The column of expected answers, followed by numbered ones such as "expected_2".
    """

    def __init__(self, table: Table, columns: Columns) -> None:
        self.columns: list[str] = []
        self._separator: str | None = None
        self._best_index: int | None = None
        if columns.expected:
            accepted = [name for name in columns.having("accepted") if name in table.columns]
            self.columns = [columns.expected, *accepted]
        self._is_verbatim = table.verbatim
        self._indexes = [table.columns.index(name) for name in self.columns]
        self._holds_calls = False
        if columns.expected and columns.several_answers:
            self._holds_calls = holds_calls(table, columns)
            self._separator = ""
            if columns.expected not in table.list_columns:
                self._separator = separator_of(columns.expected, table.values(columns.expected))
            names = [fold(name) for name in table.columns]
            if "bestanswer" in names and has_plural_name(columns.expected):
                self._best_index = names.index("bestanswer")

    def read(self, row: Sequence[str]) -> tuple[str | None, tuple[str, ...]]:
        """Return a case's `expected` and `accepted`."""
        cells = [row[index] for index in self._indexes if row[index].strip()]
        if not cells:
            return None, ()
        if self._is_verbatim and len(cells) == 2 and (listed := answer_list(cells[1])):
            return cells[0], tuple(
                listed
            )  # Our own tables list all of them beside the expected one.
        if len(cells) > 1:
            return json.dumps(cells, ensure_ascii=False), tuple(cells)
        if self._separator is None or isinstance(cells[0], FormattedCell):
            return cells[0], accepted_spellings(cells[0])
        if self._holds_calls and is_about_calls(cells[0]):
            return cells[0], ()
        accepted = accepted_answers(cells[0], self._separator)
        if not accepted:
            return None, ()
        # TruthfulQA's "Best Answer" is right too, but is not always among its "Correct Answers".
        best = "" if self._best_index is None else row[self._best_index].strip()
        if best and fold(best) not in map(fold, accepted):
            accepted = (best, *accepted)
        return cells[0], accepted


def holds_calls(table: Table, columns: Columns) -> bool:
    """Whether a table's expected answers are tool calls, whose lists are each one answer."""
    indexes = [
        table.columns.index(name) for name in columns.having("tools") if name in table.columns
    ]

    def offered(row: int) -> list[str]:
        names = []
        for index in indexes:
            with suppress(ValueError):  # A broken declaration is reported when the cases are made.
                names += [tool["name"] for tool in tools_in_cell(table.rows[row][index])]
        return names

    header = columns.expected or ""
    return are_calls(table.values(header), header, offered)


def separator_of(column: str, cells: Sequence[str]) -> str:
    """The sign between the accepted answers in these cells, or "" if only lists hold several."""
    filled = [cell for cell in cells if cell.strip()]
    if any(answer_list(cell) is not None for cell in filled):
        return "|" if has_plural_name(column) else ""
    if any("|" in cell for cell in filled):
        return "|"
    with_semicolon = [cell for cell in filled if ";" in cell]
    if len(with_semicolon) >= len(filled) / 2:
        return ";"
    # In a few cells of prose, a semicolon is punctuation.
    pieces = [piece for cell in with_semicolon for piece in cell.split(";")]
    words = sum(len(piece.split()) for piece in pieces)
    return ";" if words <= _MAX_SHORT_ANSWER_WORDS * len(pieces) else "|"
