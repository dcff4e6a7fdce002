"""Bringing recorded outputs into one form, whether a file has a row for each case or each output.

A wide file has a row for each case and a column for each model. A long file has a row for each
output, and a column that names its model.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.datasets.samples import SampleReader
from evalcore.datasets.table import Table
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.columns import Columns
from evalcore.records.datasets import Recorded
from evalcore.records.errors import EvalcoreError
from evalcore.records.questions import is_context
from evalcore.records.text import listing

Outputs = list[Recorded]
"""For each row, the samples of each model that has any."""


def split_outputs(table: Table, columns: Columns) -> tuple[Table, Outputs]:
    """Split a table into one with a row for each case and no outputs, and each row's outputs."""
    output_columns = columns.outputs or ()
    dropped = {*output_columns, columns.model or ""} - {columns.expected}
    is_our_export = {RESULT_PREFIX + "status", RESULT_PREFIX + "trace_id"} <= set(table.columns)
    if is_our_export:
        dropped.update(name for name in table.columns if name.startswith(RESULT_PREFIX))
    reader = SampleReader(
        table, output_columns, taken=(columns.input, columns.expected, columns.id)
    )
    if reader.error_columns:
        dropped.update(reader.error_columns)
        note = f"A filled {listing(reader.error_columns)} makes an output an error."
        table = replace(table, notes=[*table.notes, note])
    if columns.model:
        gatherer = _CaseGatherer(table, columns, reader, ignored_columns=dropped)
        table, outputs = gatherer.gather()
        dropped = dropped | gatherer.varying_columns
    else:
        outputs = []
        for row in table.rows:
            outputs.append({name: [reader.read(row, name)] for name in output_columns})
    kept_indexes = [index for index, name in enumerate(table.columns) if name not in dropped]
    kept_columns = [table.columns[index] for index in kept_indexes]
    rows = [[row[index] for index in kept_indexes] for row in table.rows]
    return replace(table, columns=kept_columns, rows=rows), outputs


class _GatheredCase(NamedTuple):
    """The rows of a long table that belong to one case."""

    first_row: int
    recorded: Recorded
    rows: dict[str, list[int]]
    """For each model, the row that each of its samples came from."""


class _CaseGatherer:
    """A reader of a long table that gathers the rows of each case.

    Several rows of one model for the same prompt are its repeats. Rows of one model with the same
    input and different contexts are different cases, which are paired across models in their order.
    """

    def __init__(
        self, table: Table, columns: Columns, reader: SampleReader, *, ignored_columns: set[str]
    ) -> None:
        self.varying_columns: set[str] = set()
        """The columns that differ between models within a case, and so belong to the answers."""
        self._table = table
        self._columns = columns
        self._reader = reader
        self._ignored_columns = ignored_columns
        self._output_column = columns.outputs[0] if columns.outputs else ""
        self._model_index = table.columns.index(columns.model or "")
        self._content_columns = [name for name in (columns.input, columns.expected) if name]
        identity_columns = [columns.id] if columns.id else self._content_columns
        self._identity_indexes = [table.columns.index(name) for name in identity_columns]
        self._context_indexes = [
            index
            for index, name in enumerate(table.columns)
            if is_context(name) and name not in ignored_columns
        ]
        self._model_spellings: dict[str, str] = {}
        self._context_numbers: dict[tuple[str, ...], dict[tuple[str, ...], int]] = defaultdict(dict)
        """For each case's identity and model, the contexts seen so far, numbered from 0."""
        self._cases: dict[tuple[object, ...], _GatheredCase] = {}

    def gather(self) -> tuple[Table, Outputs]:
        """Return a table of each case's first row, and each case's outputs."""
        table = self._table
        for index, row in enumerate(table.rows):
            self._add_row(index, row)
        cases = self._cases.values()
        first_rows = replace(
            table,
            rows=[table.rows[case.first_row] for case in cases],
            lines=[table.line(case.first_row) for case in cases],
            notes=[*table.notes, *self._notes()],
        )
        if self.varying_columns:
            self._give_answers_their_columns()
        return first_rows, [case.recorded for case in cases]

    def _give_answers_their_columns(self) -> None:
        table = self._table
        indexes = {
            name: index for index, name in enumerate(table.columns) if name in self.varying_columns
        }
        for case in self._cases.values():
            for model, samples in case.recorded.items():
                for repeat, row_index in enumerate(case.rows[model]):
                    row = table.rows[row_index]
                    columns = tuple((name, row[index] or "") for name, index in indexes.items())
                    samples[repeat] = samples[repeat]._replace(columns=columns)

    def _add_row(self, index: int, row: list[str]) -> None:
        spelling = row[self._model_index].strip()
        model = self._model_spellings.setdefault(spelling.casefold(), spelling)
        if not model:
            raise self._error(index, f"“{self._columns.model}” names no model.")
        case = self._case_of(index, row, model)
        samples = case.recorded.setdefault(model, [])
        samples.append(self._reader.read(row, self._output_column))
        case.rows.setdefault(model, []).append(index)
        if len(samples) > MAX_REPEATS:
            raise self._error(
                index, f"“{model}” has more than the limit of {MAX_REPEATS:,} samples of a case."
            )
        differing = _differing_columns(self._table.columns, self._table.rows[case.first_row], row)
        differing -= self._ignored_columns
        if changed := differing.intersection(self._content_columns):
            first_line = self._table.line(case.first_row)
            raise self._error(
                index, f"“{min(changed)}” differs from line {first_line}, which has the same id."
            )
        if len(samples) == 1:
            self.varying_columns |= differing

    def _case_of(self, index: int, row: list[str], model: str) -> _GatheredCase:
        """Find the case that a row belongs to, or start a new one."""
        identity = tuple(row[column].strip() for column in self._identity_indexes)
        if not any(identity):
            raise self._error(
                index, "the row names no case. If cells are merged, fill in every row."
            )
        context = tuple(row[column].strip().casefold() for column in self._context_indexes)
        numbers = self._context_numbers[(*identity, model)]
        context_number = numbers.setdefault(context, len(numbers))
        if self._columns.id and context_number > 0:
            raise self._error(
                index,
                f"a second output of “{model}” for the id “{identity[0]}”, to another prompt.",
            )
        key = (*identity, context_number)
        if key not in self._cases:
            self._cases[key] = _GatheredCase(first_row=index, recorded={}, rows={})
        return self._cases[key]

    def _notes(self) -> list[str]:
        notes = [f"A row for each case and model, with models in “{self._columns.model}”."]
        for case in self._cases.values():
            if any(len(samples) > 1 for samples in case.recorded.values()):
                notes.append("Several rows of a model for one case are its repeats.")
                break
        if self.varying_columns:
            names = listing(sorted(self.varying_columns))
            notes.append(f"Each answer has its own {names}, which differs by model within a case.")
        return notes

    def _error(self, index: int, problem: str) -> EvalcoreError:
        return EvalcoreError(f"{self._table.name}, line {self._table.line(index)}: {problem}")


def _differing_columns(columns: list[str], row: list[str], other_row: list[str]) -> set[str]:
    """The columns in which two rows differ by more than letter case and outer space."""
    return {
        name
        for name, cell, other_cell in zip(columns, row, other_row, strict=True)
        if cell != other_cell and cell.strip().casefold() != other_cell.strip().casefold()
    }
