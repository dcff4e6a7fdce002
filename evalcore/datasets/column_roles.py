"""Guessing what each column is for."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.datasets import header_names
from evalcore.datasets.nested import add_path_columns
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.doubts import Doubt
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import fold, listing

_SAMPLE_ROWS = 200


class _FreeColumns:
    """The columns of a table that have no role yet."""

    def __init__(self, table: Table) -> None:
        self._table = table
        reserved_prefixes = ("__", header_names.RESULT_PREFIX)
        self.names = [name for name in table.columns if not name.startswith(reserved_prefixes)]

    def take(self, column: str | None) -> str | None:
        """Give a column a role, and return its exact name. None and "" are returned unchanged."""
        if not column:
            return column
        exact_name = self._table.find(column)
        if exact_name in self.names:
            self.names.remove(exact_name)
        return exact_name

    def take_usual(self, usual_names: Sequence[str]) -> str:
        """Take the column that has the best of these names. Return "" if none has any."""
        return self.take(header_names.first_match(self.names, usual_names)) or ""


@dataclass(frozen=True)
class Guess:
    """The likeliest roles of a table's columns, and what must be asked before they are used."""

    columns: Columns
    doubts: tuple[Doubt, ...] = ()


def guess_roles(table: Table, chosen: Columns, *, needs_input: bool = True) -> Guess:
    """Fill in the roles that neither the user nor the file's format has settled."""
    return Guess(guess_columns(table, table.known.updated(chosen)))


def guess_columns(table: Table, chosen: Columns) -> Columns:
    """Fill in the roles that the user did not choose. In the result, an empty name means none."""
    add_path_columns(table, chosen.named_columns)
    free = _FreeColumns(table)
    input_column = free.take(chosen.input)
    expected = free.take(chosen.expected)
    id_column = free.take(chosen.id)
    model = free.take(chosen.model)
    outputs = [free.take(name) or "" for name in chosen.outputs or ()]
    for name in chosen.roles:
        free.take(name)

    if input_column is None:
        input_column = free.take_usual(header_names.INPUT)
    if id_column is None:
        id_column = free.take_usual(header_names.ID)
    numbered_expected = [name for name in free.names if header_names.is_numbered_expected(name)]
    if expected is None:
        expected = _take_expected(free, numbered_expected)
    if not input_column:
        input_column = free.take(_only_candidate_for_input(table, free.names)) or ""
    if chosen.outputs is None:
        outputs = [name for name in free.names if header_names.is_output(name)]
    if model is None:
        model = _take_model(table, free, id_column or input_column) if len(outputs) == 1 else ""
    if chosen.outputs is None and not outputs:
        candidates = [name for name in free.names if name not in numbered_expected]
        outputs = _columns_like_answers(table, candidates, expected)
    if model and id_column and chosen.id is None and _numbers_rows(table, id_column, input_column):
        id_column = ""
    several_answers = chosen.several_answers
    if several_answers is None:
        has_plural_name = fold(expected) in header_names.SEVERAL_EXPECTED
        several_answers = has_plural_name or expected in table.list_columns

    if model and len(outputs) != 1:
        raise EvalcoreError(f"With models named in “{model}”, choose exactly one output column.")
    if input_column == expected or input_column in outputs:
        raise EvalcoreError(f"The column “{input_column}” cannot be both the input and an answer.")
    return chosen.replace(
        input=input_column,
        expected=expected,
        id=id_column,
        outputs=tuple(dict.fromkeys(outputs)),
        model=model,
        several_answers=several_answers,
    )


def _take_expected(free: _FreeColumns, numbered: list[str]) -> str:
    """Take the expected answer. "expected_1" beats every usual name but the two plainest."""
    if numbered and not header_names.first_match(free.names, ["expected", "reference"]):
        return free.take(numbered[0]) or ""
    return free.take_usual(header_names.EXPECTED)


def _only_candidate_for_input(table: Table, free: list[str]) -> str:
    candidates = [name for name in free if not header_names.is_output(name)]
    if len(candidates) != 1:
        raise EvalcoreError(
            f"{table.name} has no column with a usual name for the input, such as “input”, "
            f"“prompt” or “question”. Choose one of {listing(table.columns)} ({Hint.INPUT})."
        )
    return candidates[0]


def _take_model(table: Table, free: _FreeColumns, case_column: str) -> str:
    """Find the column that names each row's model in the long layout. Return "" if none does.

    A vaguer name, such as "system", counts only if some case appears under several of its values.
    """
    if column := free.take_usual(header_names.CLEAR_MODEL):
        return column
    vague_column = header_names.first_match(free.names, header_names.MODEL)
    if vague_column is None:
        return ""
    cases = table.values(case_column)
    pairs = set(zip(cases, table.values(vague_column), strict=True))
    return vague_column if len(pairs) > len(set(cases)) else ""


def _numbers_rows(table: Table, id_column: str, input_column: str) -> bool:
    """Whether an id is that of a row and not of a case: it never repeats, while the inputs do."""
    distinct_ids = len(set(table.values(id_column)))
    distinct_inputs = len(set(table.values(input_column)))
    return distinct_ids == len(table.rows) and len(table.rows) >= 2 * distinct_inputs


def _columns_like_answers(table: Table, candidates: list[str], expected: str) -> list[str]:
    """Find, by their content, the output columns that are named after their models.

    Such a column holds varied prose, or often equals the expected answer. One alone is not taken.
    """
    expected_cells = _sample_cells(table, expected) if expected else []
    outputs = []
    for column in candidates:
        if fold(column) in header_names.NEVER_OUTPUT:
            continue
        cells = _sample_cells(table, column)
        if _is_varied_prose(cells) or _often_equal(cells, expected_cells):
            outputs.append(column)
    return outputs if len(outputs) > 1 else []


def _sample_cells(table: Table, column: str) -> list[str]:
    return [cell.strip().casefold() for cell in table.values(column, _SAMPLE_ROWS)]


def _is_varied_prose(cells: list[str]) -> bool:
    is_varied = len(set(cells)) > len(cells) * 0.6
    phrases = [cell for cell in cells if " " in cell and len(cell) > 15]
    return is_varied and len(phrases) > len(cells) / 2


def _often_equal(cells: list[str], expected_cells: list[str]) -> bool:
    pairs = zip(cells, expected_cells, strict=False)
    matches = sum(1 for cell, expected in pairs if cell and cell == expected)
    return matches > len(cells) / 10


def doubts(table: Table, chosen: Columns, guessed: Columns) -> list[str]:
    """Write a warning for each guess that had a likely rival."""
    used = {guessed.input, guessed.expected, *(chosen.outputs or ())}
    unused = [name for name in table.columns if name not in used and not name.startswith("__")]
    warnings = []

    input_rivals = [name for name in unused if fold(name) in header_names.CLEAR_INPUT]
    if chosen.input is None and guessed.input and input_rivals:
        warnings.append(
            f"Took “{guessed.input}” as the input, and not {listing(input_rivals)}. To change "
            f"that, choose the column ({Hint.INPUT}), or name both in the prompt ({Hint.PROMPT})."
        )

    expected_rivals = [name for name in unused if fold(name) in header_names.RIVAL_EXPECTED]
    if chosen.expected is None and guessed.expected and expected_rivals:
        warnings.append(
            f"Took “{guessed.expected}” as the expected answer, and not "
            f"{listing(expected_rivals)}. To change that, choose the column ({Hint.EXPECTED})."
        )
    return warnings
