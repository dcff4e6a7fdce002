"""Turning cases back into a table, and a table into a CSV that is safe in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from evalcore.datasets import header_names
from evalcore.datasets.samples import NO_OUTPUT
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case, Dataset, Sample
from evalcore.records.text import fold

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


class CaseColumns:
    """The columns under which a dataset's cases, without their outputs, read back the same.

    Attributes:
        header: The names of the columns.
        columns: The roles under which to read them back.
    """

    def __init__(self, dataset: Dataset, cases: Iterable[Case], *, standard: bool) -> None:
        """With `standard`, use names whose roles are guessed right. Without, keep the file's."""
        self._metadata = dataset.metadata
        self._most_checks = 0
        self._several_answers = False
        for case in cases:
            self._most_checks = max(self._most_checks, len(case.checks))
            if case.accepted:
                self._several_answers = True
        self.columns = self._roles(dataset.columns, standard=standard)

        role_names = [
            name for name in (self.columns.id, self.columns.input, self.columns.expected) if name
        ]
        self.header = list(role_names)
        for name in self._metadata:
            if name in role_names or (standard and _suggests_a_role(name)):
                self.header.append(header_names.METADATA_PREFIX + name)
            else:
                self.header.append(name)
        self.header.extend(f"__expected{index + 1}" for index in range(self._most_checks))

    def _roles(self, original: Columns, *, standard: bool) -> Columns:
        expected = original.expected
        if standard:
            id_column, input_column = "id", "input"
            if expected:
                expected = "accepted_answers" if self._several_answers else "expected"
        else:
            id_column, input_column = original.id or "id", original.input or "input"
        return Columns(
            id=id_column,
            input=input_column,
            expected=expected,
            several_answers=self._several_answers,
            model="",
        )

    def row(self, case: Case) -> list[str]:
        """The cells of a case, in the order of `header`."""
        cells = [case.id, case.input]
        if self.columns.expected:
            expected = case.expected or ""
            if self._several_answers and not case.accepted and "|" in expected:
                # As a list of one, it is not split at the bar when it is read back.
                expected = json.dumps([expected], ensure_ascii=False)
            cells.append(expected)
        cells.extend(case.metadata[name] for name in self._metadata)
        cells.extend(case.checks)
        cells.extend([""] * (self._most_checks - len(case.checks)))
        return cells


def _suggests_a_role(name: str) -> bool:
    """Whether a metadata column of this name could be read back as something else."""
    return (
        fold(name) in header_names.EXPECTED
        or fold(name) in header_names.MODEL
        or header_names.is_output(name)
    )


def to_table(dataset: Dataset, cases: Sequence[Case], *, standard: bool) -> tuple[Table, Columns]:
    """Make a table of a dataset, and give the roles under which it reads back the same.

    The table is wide, unless that would lose a missing output, a repeat, an answer's own columns or
    a model's name. `standard` is as for `CaseColumns`.
    """
    layout = CaseColumns(dataset, cases, standard=standard)
    models = dataset.outputs
    one_output_each = all(len(case.outputs) == len(models) and not case.samples for case in cases)
    models_read_back = not standard or all(map(header_names.is_output, models))
    rows = []
    if one_output_each and models_read_back:
        for case in cases:
            rows.append(layout.row(case) + [case.outputs[model] for model in models])
        header = layout.header + list(models)
        return Table(dataset.name, header, rows), layout.columns.replace(outputs=models)

    header = [*layout.header, "model", "output", *dataset.answer_columns]
    if not one_output_each:
        header.append(header_names.RECORDED_ERROR)
    for case in cases:
        for model in models:
            for sample in case.recorded(model) or [Sample(None, NO_OUTPUT)]:
                row = layout.row(case)
                own_columns = dict(sample.columns)
                row += [model, sample.output or ""]
                row += [own_columns.get(name, "") for name in dataset.answer_columns]
                if not one_output_each:
                    row.append(sample.error or "")
                rows.append(row)
    columns = layout.columns.replace(outputs=("output",), model="model")
    return Table(dataset.name, header, rows), columns


def write_csv(
    file: BinaryIO, header: Sequence[str], rows: Callable[[], Iterable[Sequence[str]]]
) -> None:
    """Write UTF-8 with the byte order mark that Excel needs. `rows` is called twice.

    A cell that a spreadsheet would run as a formula gets an apostrophe, and one more column lists
    those cells, so that reading the file back removes these apostrophes and no others.
    """
    needs_escaping = _has_formula(header) or any(_has_formula(row) for row in rows())
    stream = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(stream)
    if needs_escaping:
        escaped_header = _escape_formulas(header)
        escaped_header[-1] = header_names.ESCAPED
        writer.writerow(escaped_header)
        writer.writerows(map(_escape_formulas, rows()))
    else:
        writer.writerow(header)
        writer.writerows(rows())
    stream.detach()


def csv_bytes(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """Return what `write_csv` writes, for rows that are already in memory."""
    file = io.BytesIO()
    write_csv(file, header, lambda: rows)
    return file.getvalue()


def is_formula(cell: str) -> bool:
    """Whether a spreadsheet would run a cell as a formula."""
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _has_formula(row: Sequence[str]) -> bool:
    return any(map(is_formula, row))


def _escape_formulas(row: Sequence[str]) -> list[str]:
    """Put an apostrophe before each formula, and add a cell that lists them, as in "#2 #5"."""
    cells = list(row)
    escaped = []
    for index, cell in enumerate(row):
        if is_formula(cell):
            cells[index] = "'" + cell
            escaped.append(f"#{index + 1}")
    cells.append(" ".join(escaped))
    return cells
