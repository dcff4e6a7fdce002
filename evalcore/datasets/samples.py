"""Reading each recorded answer together with the columns that describe it."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.nesting.envelopes import answer_texts
from evalcore.datasets.nesting.paths import decode_cell
from evalcore.datasets.nesting.provider_replies import open_envelope
from evalcore.datasets.nesting.reply_endings import ended_normally, lists_no_call, recorded_error
from evalcore.datasets.recorded_calls import (
    as_only_calls,
    cells_of_samples,
    names_calls,
    with_recorded_calls,
)
from evalcore.datasets.table import Table
from evalcore.records.columns import ANSWER_ROLES, Columns, Role
from evalcore.records.datasets import Case, Sample, outputs_and_samples
from evalcore.records.tool_calls import NO_CALL

NO_OUTPUT = "No output is recorded for this case."
SIDES = ("Model A", "Model B")
NO_TEXT = "(only scores are recorded)"
"""What our own tables have for an answer without text, in a column where others have one."""
NO_ERROR = frozenset(["", *"0 0.0 false none null nan no n/a na - ok [] {} success".split()])
"""What scripts write in an error column when nothing went wrong."""
_NO_WORDS_AND_NO_CALL = "The reply has no words, and its list of calls is empty."
"""A sample's error until it is known whether its dataset expects calls. See `with_no_call_answers`."""
_EXPORTED_STATUS = header_names.RESULT_PREFIX + "status"
_MEASURES: dict[Role, tuple[str, float]] = {
    "seconds": ("latency_ms", 1000),
    "milliseconds": ("latency_ms", 1),
    "cost": ("cost_usd", 1),
    "input tokens": ("input_tokens", 1),
    "output tokens": ("output_tokens", 1),
}
"""For each role, the field of a sample that it fills, and the factor to that field's unit."""
_AMOUNT = re.compile(
    r"\$?\s*(\d[\d.,]{0,30}(?:e[-+]?\d\d?)?|\.\d{1,30})\s*(ms|s|secs?|seconds?|usd|\$)?",
    re.IGNORECASE,
)
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")


def answers_in_a_row(columns: Columns) -> list[str]:
    """What `ColumnRole.of` calls each answer in a row: its output column, or else its model.

    A row that has scores, and neither an output nor a model in its headers, has the one answer "".
    One that has only a choice has the two `SIDES`.
    """
    answers = list(columns.outputs or ())
    answers += [given.of for given in columns.roles.values() if given.of]
    if not answers and columns.having("score", "grade"):
        return [""]
    if not answers and columns.having("choice"):
        return list(SIDES)
    return list(dict.fromkeys(answers))


def describes_answers(columns: Columns, column: str) -> bool:
    """Whether a column goes with the recorded answers, and so is not kept with the cases."""
    given = columns.role_of(column)
    if given.role == "choice":
        return False
    return bool(given.of) or given.role in (
        "output",
        "model",
        "variant",
        "tool calls",
        *ANSWER_ROLES,
    )


def read_samples(table: Table, columns: Columns, answer: str) -> list[list[Sample]]:
    """For each row, the samples of one of `answers_in_a_row`. There is more than one in a list."""
    has_text = answer in (columns.outputs or ())
    texts: list[list[str | None]]
    if has_text and table.verbatim:
        texts = [[cell or ""] for cell in table.values(answer)]
    elif has_text and names_calls(answer):
        texts = [_answers_in_calls_column(cell) for cell in table.values(answer)]
    elif has_text:
        texts = _texts_with_calls(table, columns, answer)
    else:
        texts = [[""]] * len(table.rows)
    details = _Details(table, columns, answer)
    errors = _errors(table, columns, answer)
    exported_status = _cells(table, _EXPORTED_STATUS)

    samples = []
    for index, row in enumerate(table.rows):
        of_row = []
        for repeat, text in enumerate(texts[index]):
            error = errors[index]
            if not error and (text is None or exported_status[index] == "error"):
                error = recorded_error(row[table.columns.index(answer)]) if has_text else None
                error = error or NO_OUTPUT
            fields = details.fields(row, repeat, len(texts[index]))
            sample = Sample(None if error else text, error, has_text=has_text, **fields)
            lacks_words = has_text and not errors[index] and not (text or "").strip()
            if lacks_words and _lists_no_call(table, columns, answer, row, repeat):
                sample = sample._replace(output=text, error=_NO_WORDS_AND_NO_CALL)
            if table.verbatim and text == NO_TEXT:
                sample = sample._replace(output=None if error else "", has_text=False)
            of_row.append(sample)
        samples.append(of_row)
    return samples


def with_no_call_answers(case: Case, *, expects_calls: bool) -> Case:
    """Decide what a sample is that has no words and an empty list of calls.

    Where calls are expected, it is the answer "no call". Elsewhere its text is empty or missing.
    """

    def decided(sample: Sample) -> Sample:
        if sample.error != _NO_WORDS_AND_NO_CALL:
            return sample
        if expects_calls:
            return sample._replace(output=NO_CALL, error=None)
        return sample._replace(error=NO_OUTPUT if sample.output is None else None)

    errors = (sample.error for samples in case.samples.values() for sample in samples)
    if not case.samples or _NO_WORDS_AND_NO_CALL not in errors:
        return case
    outputs, samples = outputs_and_samples(
        {model: list(map(decided, case.recorded(model))) for model in case.outputs | case.samples}
    )
    return replace(case, outputs=outputs, samples=samples)


def _lists_no_call(
    table: Table, columns: Columns, answer: str, row: Sequence[str], repeat: int
) -> bool:
    """Whether a sample has an empty list of calls, in its message or in a column beside it."""
    if table.verbatim or not ended_normally(row[table.columns.index(answer)]):
        return False
    for column in (answer, *_calls_columns(columns, answer)):
        cells = cells_of_samples(row[table.columns.index(column)])
        if lists_no_call(cells[repeat] if repeat < len(cells) else cells[0]):
            return True
    return False


class _Details:
    """A reader of the scores, grades, measures and own columns of one answer in each row."""

    def __init__(self, table: Table, columns: Columns, answer: str) -> None:
        self._columns = [
            (table.columns.index(column), given.role, given.name or column)
            for column, given in columns.roles.items()
            if describes_answers(columns, column)
            and given.of in (answer, "")
            and given.role not in ("error", "model", "variant")
        ]

    def fields(self, row: Sequence[str], repeat: int, repeats: int) -> dict[str, Any]:
        """The fields of the sample that is one of `repeats` in its row."""
        fields: dict[str, Any] = {}
        for index, role, name in self._columns:
            if role in _MEASURES:
                fields[_MEASURES[role][0]] = _measure(_item(row[index], repeat, repeats), role)
            elif role in ("score", "grade"):
                if cell := _item(row[index], repeat, repeats).strip():
                    field = "scores" if role == "score" else "grades"
                    fields[field] = (*fields.get(field, ()), (name, str(cell)))
            else:
                fields["columns"] = (*fields.get("columns", ()), (name, row[index] or ""))
        return fields


def list_items(cell: str) -> list[str] | None:
    """The texts in a cell that is a JSON list of plain values, or None for any other cell."""
    if not cell.startswith("["):
        return None
    try:
        items = json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    if any(isinstance(item, list | dict) for item in items):
        return None
    return ["" if item is None else str(item) for item in items]


def _item(cell: str, repeat: int, repeats: int) -> str:
    """A sample's own item, if the cell lists one for each sample, or else the whole cell."""
    items = list_items(cell)
    return items[repeat] if items and len(items) == repeats else cell


def amount(cell: str) -> tuple[float, str] | None:
    """Read a cell such as "1.5", "1,200", "$0.02" or "340 ms" as its number and its unit."""
    match = _AMOUNT.fullmatch(cell.strip())
    if match is None:
        return None
    digits, unit = match[1], (match[2] or "").lower()
    comma = "" if _GROUPED_DIGITS.fullmatch(digits) else "."
    try:
        return float(digits.replace(",", comma)), unit
    except ValueError:
        return None


def _measure(cell: str, role: Role) -> float | int | None:
    """A latency, a cost or a count of tokens. A unit in the cell overrules that of its column."""
    read = amount(cell)
    if read is None:
        return None
    number, unit = read
    if role in ("input tokens", "output tokens"):
        return round(number)
    if role != "cost" and unit:
        role = "milliseconds" if unit == "ms" else "seconds"
    return number * _MEASURES[role][1]


def _errors(table: Table, columns: Columns, answer: str) -> list[str | None]:
    """For each row, the error that took the answer's place, if any."""
    by_answer = {columns.roles[column].of: column for column in reversed(columns.having("error"))}
    column = by_answer.get(answer) or by_answer.get("")
    if column is None:
        return [None] * len(table.rows)
    errors = [None if cell.casefold() in NO_ERROR else cell for cell in _cells(table, column)]
    if answer not in by_answer:
        # One error beside several outputs belongs to those that are empty, if any is.
        outputs = {name: _cells(table, name) for name in columns.outputs or ()}
        for index, text in enumerate(outputs.get(answer, ())):
            if errors[index] and text and not all(cells[index] for cells in outputs.values()):
                errors[index] = None
    return errors


def _texts_with_calls(table: Table, columns: Columns, answer: str) -> list[list[str | None]]:
    """For each row, the answers in an output column, with the calls in any column beside it."""
    texts = answer_texts(table, answer, columns.expected or "")
    for column in _calls_columns(columns, answer):
        texts = list(map(with_recorded_calls, texts, table.values(column)))
    return texts


def _calls_columns(columns: Columns, answer: str) -> list[str]:
    return [name for name in columns.having("tool calls") if columns.roles[name].of in (answer, "")]


def _answers_in_calls_column(cell: str) -> list[str | None]:
    """The answers in a cell of an output column that is named for calls."""
    return open_envelope(decode_cell(cell)) or [as_only_calls(cell)]


def _cells(table: Table, column: str) -> list[str]:
    """The stripped text of a column in each row. It is empty if the table has no such column."""
    if column not in table.columns:
        return [""] * len(table.rows)
    return [cell.strip() for cell in table.values(column)]
