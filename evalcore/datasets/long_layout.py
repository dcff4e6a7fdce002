"""Gathering the rows of each case in a long table, which has a row for each answer."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from evalcore.datasets.table import Table
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.columns import Columns
from evalcore.records.datasets import Recorded
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.questions import is_context
from evalcore.records.text import listing

_Cells = tuple[str, ...]


class _GatheredCase(NamedTuple):
    """The rows of a long table that belong to one case."""

    first_row: int
    recorded: Recorded
    rows: dict[str, list[int]]
    """For each model, the row that each of its samples came from."""


class CaseGatherer:
    """A reader of a long table that gathers the rows of each case.

    Several rows of one model for the same prompt are its repeats. Rows of one model with the same
    input and different contexts are different cases. Across models they are paired by context, or
    in their order where each model has contexts of its own.
    """

    def __init__(self, table: Table, columns: Columns, *, ignored_columns: set[str]) -> None:
        self.varying_columns: set[str] = set()
        """The columns that differ between models within a case, and so belong to the answers."""
        self._table = table
        self._columns = columns
        self._ignored_columns = ignored_columns
        question = [columns.input, columns.expected, *columns.having("instruction", "option")]
        self._question_columns = [name for name in question if name and name not in ignored_columns]
        self._cases: dict[tuple[_Cells, object], _GatheredCase] = {}

    def gather(self, outputs: list[Recorded]) -> tuple[Table, list[Recorded]]:
        """Given each row's outputs, return a table of each case's first row, and its outputs."""
        table = self._table
        for index, key in enumerate(self._case_keys(outputs)):
            if key not in self._cases:
                self._cases[key] = _GatheredCase(first_row=index, recorded={}, rows={})
            self._add_row(self._cases[key], index, outputs[index])
        cases = self._cases.values()
        first_rows = replace(
            table,
            rows=[table.rows[case.first_row] for case in cases],
            lines=[table.line(case.first_row) for case in cases],
            answer_lines=self._answer_lines(),
            notes=[*table.notes, *self._notes()],
        )
        if self.varying_columns:
            self._give_answers_their_columns()
        return first_rows, [case.recorded for case in cases]

    def _answer_lines(self) -> dict[tuple[int, str], int]:
        """The line of each answer. Among repeats, it is that of the first one that is empty."""
        table = self._table
        lines = {}
        for case in self._cases.values():
            for model, indexes in case.rows.items():
                samples = zip(indexes, case.recorded[model], strict=True)
                empty = [index for index, sample in samples if not (sample.output or "").strip()]
                if indexes:
                    lines[table.line(case.first_row), model] = table.line((empty or indexes)[0])
        return lines

    def _case_keys(self, outputs: list[Recorded]) -> list[tuple[_Cells, object]]:
        """For each row, something that is equal for the rows of one case."""
        columns = self._columns
        if not columns.id and not columns.input:
            raise EvalcoreError(
                f"{self._table.name} names the model of each row, but has no input or id that says "
                f"which rows are the same case. Add such a column, or choose it ({Hint.INPUT})."
            )
        identities = self._cells_of([columns.id] if columns.id else self._question_columns)
        for index, identity in enumerate(identities):
            if not any(identity):
                raise self._error(
                    index, "the row names no case. If cells are merged, fill in every row."
                )
        context_columns = [
            name
            for name in self._table.columns
            if (is_context(name) or columns.role_of(name).role in ("context", "system", "tools"))
            and name not in (*self._ignored_columns, *self._question_columns)
        ]
        if not context_columns:
            return [(identity, 0) for identity in identities]

        contexts = [tuple(map(str.casefold, cells)) for cells in self._cells_of(context_columns)]
        rows = list(zip(identities, contexts, map(tuple, outputs), strict=True))
        contexts_of_model: dict[tuple[_Cells, _Cells], dict[_Cells, int]] = defaultdict(dict)
        models_of_context: dict[tuple[_Cells, _Cells], set[_Cells]] = defaultdict(set)
        for identity, context, model in rows:
            numbers = contexts_of_model[identity, model]
            numbers.setdefault(context, len(numbers))
            models_of_context[identity, context].add(model)
        with_several = {key[0] for key, numbers in contexts_of_model.items() if len(numbers) > 1}
        with_shared = {key[0] for key, models in models_of_context.items() if len(models) > 1}

        keys: list[tuple[_Cells, object]] = []
        for index, (identity, context, model) in enumerate(rows):
            number = contexts_of_model[identity, model][context]
            if columns.id and number > 0:
                raise self._error(
                    index,
                    f"a second output of “{model[0]}” for the id “{identity[0]}”, to another prompt.",
                )
            by_context = identity in with_several and identity in with_shared
            keys.append((identity, context if by_context else number))
        return keys

    def _cells_of(self, columns: list[str]) -> list[_Cells]:
        indexes = [self._table.columns.index(name) for name in columns]
        return [tuple(row[index].strip() for index in indexes) for row in self._table.rows]

    def _add_row(self, case: _GatheredCase, index: int, outputs: Recorded) -> None:
        has_new_model = any(model not in case.recorded for model in outputs)
        for model, samples in outputs.items():
            case.recorded.setdefault(model, []).extend(samples)
            case.rows.setdefault(model, []).extend([index] * len(samples))
            if len(case.recorded[model]) > MAX_REPEATS:
                raise self._error(
                    index,
                    f"“{model}” has more than the limit of {MAX_REPEATS:,} samples of a case.",
                )
        if index == case.first_row:
            return
        table = self._table
        differing = _differing_columns(table.columns, table.rows[case.first_row], table.rows[index])
        differing -= self._ignored_columns
        if changed := differing.intersection(self._question_columns):
            raise self._error(
                index,
                f"“{min(changed)}” differs from line {table.line(case.first_row)}, which has the "
                f"same id. If they are different cases, use no id column ({Hint.NO_ID}).",
            )
        if has_new_model:
            self.varying_columns |= differing

    def _give_answers_their_columns(self) -> None:
        table = self._table
        indexes = {
            name: index for index, name in enumerate(table.columns) if name in self.varying_columns
        }
        for case in self._cases.values():
            for model, samples in case.recorded.items():
                for repeat, row_index in enumerate(case.rows[model]):
                    row = table.rows[row_index]
                    columns = [(name, row[index] or "") for name, index in indexes.items()]
                    sample = samples[repeat]
                    samples[repeat] = sample._replace(columns=(*sample.columns, *columns))

    def _notes(self) -> list[str]:
        notes = []
        if self._columns.model:
            notes.append(f"A row for each case and model, with models in “{self._columns.model}”.")
        for case in self._cases.values():
            if any(len(set(rows)) > 1 for rows in case.rows.values()):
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
