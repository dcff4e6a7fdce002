"""Reading records in a tool's format as a table with a row for each answer, and known roles."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import fmean
from typing import Any

from evalcore.datasets.structured import from_records
from evalcore.datasets.table import NULL, Table
from evalcore.datasets.tools.format import (
    FILE,
    UNIT_SCALE,
    Record,
    ToolFormat,
    as_number,
    as_object,
    read,
)
from evalcore.records.columns import ID_ROLES, ROLES, ColumnRole, Columns, Role
from evalcore.records.errors import EvalcoreError
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import valid_unicode

RecordSource = Callable[[], Iterable[tuple[int, object]]]
"""A function that reads a file's numbered records afresh each time that it is called."""

_POSITION, _VARIANT, _ANSWER = "__position", "__variant", "__answer"
"""Columns that exist only while the file is being read."""
_SINGLE_ROLES: tuple[Role, ...] = ("id", "input", "expected", "model", "output")
_LONGEST_VARIANT = 40
_ROUNDING = 1e-6


def read_tool(name: str, tool: ToolFormat, source: RecordSource, file: Record) -> Table:
    """Make the table of a tool's file.

    Args:
        name: The file's name.
        tool: Its format.
        source: Its records.
        file: What the paths find under `FILE`.
    """
    return _ToolReader(name, tool, source, file).table()


class _ToolReader:
    """A reader that applies a format's paths to each record, and then settles the roles."""

    def __init__(self, name: str, tool: ToolFormat, source: RecordSource, file: Record) -> None:
        self._name = name
        self._tool = tool
        self._source = source
        self._file = file
        self._columns = {role: _column_name(role, tool) for role in tool.fields}
        self._reserved = {column.casefold() for column in self._columns.values()}
        self._scores: dict[str, None] = {}
        self._scales: dict[str, ScaleChoice] = {}
        self._positions: set[int] = set()

    def table(self) -> Table:
        """Read the whole file."""
        table = from_records(self._name, self._rows())
        if self._tool.merge_on:
            self._merge_rows(table, _take_column(table, _ANSWER))
        self._positions = set(map(int, _take_column(table, _POSITION)))
        variants = _take_column(table, _VARIANT)
        if self._tool.mean_score:
            self._add_mean_score(table)
        self._drop_empty_columns(table)
        self._name_models(table, variants)
        table.known = self._known(table)
        table.tool = self._tool.tool
        table.source_records = self._kept_records
        table.notes.append(f"Read as {self._tool.name}. {self._tool.note}".strip())
        return table

    def _records(self) -> Iterator[tuple[int, Record]]:
        for line, record in self._source():
            if not isinstance(record, dict):
                raise EvalcoreError(
                    f"{self._name}, line {line}: each case must be an object with keys."
                )
            record[FILE] = self._file
            for answer in self._tool.split(record) if self._tool.split else [record]:
                yield line, answer

    def _kept_records(self) -> Iterator[Record]:
        for position, (_, record) in enumerate(self._records()):
            if position in self._positions:
                yield record

    def _rows(self) -> Iterator[tuple[int, Record]]:
        for position, (line, record) in enumerate(self._records()):
            row = {
                self._columns[role]: read(path, record) for role, path in self._tool.fields.items()
            }
            has_failed = "error" in self._columns and bool(row[self._columns["error"]])
            for column, score in self._scores_of(record).items():
                row[column] = None if has_failed else score
            taken = {column.casefold() for column in row}
            for source in self._tool.metadata:
                for key, value in as_object(read(source, record)).items():
                    if key.casefold() not in taken:
                        taken.add(key.casefold())
                        row[key] = value
            row[_VARIANT] = read(self._tool.variant, record) if self._tool.variant else None
            row[_POSITION] = position
            if self._tool.merge_on:
                row[_ANSWER] = read(self._tool.merge_on, record) or f"row {position}"
            yield line, row

    def _scores_of(self, record: Record) -> Record:
        scores: Record = {}
        for source in self._tool.scores:
            for name, value in as_object(read(source, record)).items():
                column = self._score_column(name)
                while column.casefold() in map(str.casefold, scores):
                    column += " (named)"
                scores[column] = None if isinstance(value, dict | list) else value
        self._scores.update(dict.fromkeys(scores))
        if self._tool.scales:
            for name, choice in read(self._tool.scales, record).items():
                column = self._score_column(name)
                self._scales[column] = choice.updated(self._scales.get(column, ScaleChoice()))
        return scores

    def _score_column(self, name: str) -> str:
        name = valid_unicode(name).strip()
        return f"{name} score".strip() if name.casefold() in {*self._reserved, ""} else name

    def _merge_rows(self, table: Table, answers: list[str]) -> None:
        """Make one row of the rows of each answer. Of two scores of one name, the later counts."""
        are_scores = [column in self._scores for column in table.columns]
        first_rows: dict[str, list[str]] = {}
        lines = []
        for line, row, answer in zip(table.lines, table.rows, answers, strict=True):
            first = first_rows.setdefault(answer, row)
            if first is row:
                lines.append(line)
            for index, cell in enumerate(row):
                if first[index] is NULL or (cell and are_scores[index]):
                    first[index] = cell
        table.rows, table.lines = list(first_rows.values()), lines

    def _add_mean_score(self, table: Table) -> None:
        parts = [index for index, column in enumerate(table.columns) if column in self._scores]
        for row in table.rows:
            numbers = [as_number(row[index]) for index in parts]
            found = [number for number in numbers if number is not None]
            row.append(f"{fmean(found):g}" if found else NULL)
        table.columns.append(self._tool.mean_score)
        self._scores = {self._tool.mean_score: None, **self._scores}
        if len(parts) == 1:
            _take_column(table, table.columns[parts[0]])

    def _drop_empty_columns(self, table: Table) -> None:
        """Drop what this file does not have. A file in which every call failed keeps its outputs."""
        for column in list(table.columns):
            index = table.columns.index(column)
            is_empty = not any(row[index].strip() for row in table.rows)
            if is_empty and (column != self._columns.get("output") or not self._has_errors(table)):
                _take_column(table, column)

    def _has_errors(self, table: Table) -> bool:
        column = self._columns.get("error", "")
        return column in table.columns and any(table.values(column))

    def _name_models(self, table: Table, variants: list[str]) -> None:
        """Give every row a model, and tell apart the variants of one model."""
        column = self._columns.get("model")
        if column not in table.columns:
            self._name_model_after_file(table)
            return
        models = table.values(column)
        # The record of a failed call often does not say which model was called.
        usual, _ = Counter(filter(None, models)).most_common(1)[0]
        by_model: dict[str, dict[str, None]] = defaultdict(dict)
        for model, variant in zip(models, variants, strict=True):
            by_model[model or usual][variant] = None
        names = {model: _variant_names(model, sorted(found)) for model, found in by_model.items()}
        index = table.columns.index(column)
        for row, variant in zip(table.rows, variants, strict=True):
            row[index] = names[row[index] or usual][variant]

    def _name_model_after_file(self, table: Table) -> None:
        """Rows that share an id are repeats only beside a model's name, so give them one."""
        has_answers = self._columns.get("output") in table.columns
        if (
            not has_answers
            or self._columns.get("id") not in table.columns
            or "model" in table.columns
        ):
            return
        if len(set(table.values(self._columns["id"]))) < len(table.rows):
            self._columns["model"] = "model"
            table.columns.append("model")
            for row in table.rows:
                row.append(table.stem)

    def _known(self, table: Table) -> Columns:
        found = {role: name for role, name in self._columns.items() if name in table.columns}
        if "id" in found and "input" in found and _names_several_inputs(table, found):
            del found["id"]
        scores = [column for column in self._scores if column in table.columns]
        roles = {column: ColumnRole(role="score") for column in scores}
        for role, column in found.items():
            if role not in _SINGLE_ROLES:
                roles[column] = ColumnRole(role=role)
        guessed = {*self._tool.guessed, "tools"} - set(found)

        def single(role: Role) -> str | None:
            return None if role in guessed else found.get(role, "")

        output = single("output")
        return Columns(
            id=single("id"),
            input=single("input"),
            expected=single("expected"),
            model=single("model"),
            outputs=None if output is None else tuple(filter(None, [output])),
            roles=roles,
            complete=tuple(
                role for role in ROLES if role not in (*guessed, *_SINGLE_ROLES, *ID_ROLES, "other")
            ),
            scales={name: scale for name in scores if (scale := self._scale(table, name))},
        )

    def _scale(self, table: Table, score: str) -> ScaleChoice | None:
        choice = self._scales.get(score)
        numbers = [as_number(cell) for cell in set(table.values(score)) if cell]
        if choice and choice.high is not None:
            return choice
        if all(number is not None and 0 <= number <= 1 + _ROUNDING for number in numbers):
            return UNIT_SCALE.updated(choice or ScaleChoice())
        return choice


def _column_name(role: Role, tool: ToolFormat) -> str:
    """A column keeps the name of its key, unless it comes from further inside the record."""
    source: Any = tool.fields[role]
    if isinstance(source, str) and re.fullmatch(r"[a-z]\w*", source):
        return source
    return {"option": "options", "milliseconds": "latency_ms"}.get(role, role)


def _take_column(table: Table, column: str) -> list[str]:
    index = table.columns.index(column)
    del table.columns[index]
    return [row.pop(index) for row in table.rows]


def _variant_names(model: str, variants: list[str]) -> dict[str, str]:
    """Name each variant of a model. A variant is a label, after anything that orders it and a tab."""
    if len(variants) == 1:
        return {variants[0]: model}
    labels = [variant.split("\t", 1)[-1] for variant in variants]
    are_names = all(0 < len(label) <= _LONGEST_VARIANT and "\n" not in label for label in labels)
    if len(set(labels)) < len(labels):
        labels = [str(number) for number in range(1, len(labels) + 1)]
    elif "\t" in variants[0] and not (are_names and "{{" not in "".join(labels)):
        labels = [f"prompt {number}" for number in range(1, len(labels) + 1)]
    return {variant: f"{model} ({label})" for variant, label in zip(variants, labels, strict=True)}


def _names_several_inputs(table: Table, columns: dict[Role, str]) -> bool:
    """Whether some id is given to different inputs, and so cannot be the id of a case."""
    ids = table.values(columns["id"])
    return len(set(zip(ids, table.values(columns["input"]), strict=True))) > len(set(ids))
