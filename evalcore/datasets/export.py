"""From cases back to a table, and from a table to a CSV that is safe in a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import BinaryIO

from evalcore.datasets import header_names
from evalcore.datasets.samples import NO_OUTPUT
from evalcore.datasets.table import Table
from evalcore.records.datasets import Case, Columns, Dataset, Sample
from evalcore.records.text import fold

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


class CaseColumns:
    """The columns under which a dataset's cases, without outputs, read back the same."""

    def __init__(self, dataset: Dataset, cases: Iterable[Case], *, standard: bool) -> None:
        """`standard` names need no mapping when read again; otherwise the file's are kept."""
        self._checks, self._several = 0, False
        for case in cases:
            self._checks = max(self._checks, len(case.checks))
            self._several |= bool(case.accepted)
        own = dataset.columns
        self._metadata = dataset.metadata
        self.columns = Columns(
            id=(not standard and own.id) or "id",
            input=(not standard and own.input) or "input",
            expected=own.expected
            and (
                own.expected
                if not standard
                else "accepted_answers"
                if self._several
                else "expected"
            ),
            several_answers=self._several,
            model="",
        )
        roles = [
            name for name in (self.columns.id, self.columns.input, self.columns.expected) if name
        ]
        self.header = [
            *roles,
            *(
                header_names.METADATA_PREFIX + n if _would_mislead(n, roles, standard) else n
                for n in self._metadata
            ),
            *(f"__expected{n + 1}" for n in range(self._checks)),
        ]

    def row(self, case: Case) -> list[str]:
        """The cells of a case."""
        expected = case.expected or ""
        if self._several and not case.accepted and "|" in expected:
            expected = json.dumps([expected], ensure_ascii=False)
        return [
            case.id,
            case.input,
            *([expected] if self.columns.expected else []),
            *(case.metadata[name] for name in self._metadata),
            *case.checks,
            *[""] * (self._checks - len(case.checks)),
        ]


def _would_mislead(name: str, roles: list[str], standard: bool) -> bool:
    guessable = fold(name) in (
        *header_names.EXPECTED,
        *header_names.MODEL,
    ) or header_names.is_output(name)
    return name in roles or (standard and guessable)


def to_table(dataset: Dataset, cases: Sequence[Case], *, standard: bool) -> tuple[Table, Columns]:
    """The dataset as a table, and the mapping under which it reads back the same.

    It is wide, unless that would lose something: a missing output, a repeat, or a model's name.
    """
    layout = CaseColumns(dataset, cases, standard=standard)
    models = dataset.outputs
    whole = all(len(case.outputs) == len(models) and not case.samples for case in cases)
    if whole and not (standard and not all(map(header_names.is_output, models))):
        rows = [[*layout.row(case), *(case.outputs[m] for m in models)] for case in cases]
        table = Table(dataset.name, [*layout.header, *models], rows)
        return table, layout.columns.replace(outputs=models)
    header, rows = [*layout.header, "model", "output"], []
    for case in cases:
        for model in models:
            for sample in case.recorded(model) or [Sample(None, NO_OUTPUT)]:
                error = [] if whole else [sample.error or ""]
                rows.append([*layout.row(case), model, sample.output or "", *error])
    table = Table(dataset.name, header if whole else [*header, header_names.RECORDED_ERROR], rows)
    return table, layout.columns.replace(outputs=("output",), model="model")


def write_csv(
    file: BinaryIO, header: Sequence[str], rows: Callable[[], Iterable[Sequence[str]]]
) -> None:
    """Write UTF-8 with the mark that Excel needs. `rows` is called twice.

    A cell that a spreadsheet would run as a formula gets an apostrophe, and one more column lists
    those cells, so that reading the file back removes these apostrophes and no others.
    """
    risky = any(map(_is_formula, header)) or any(any(map(_is_formula, row)) for row in rows())
    stream = io.TextIOWrapper(file, encoding="utf-8-sig", newline="")
    writer = csv.writer(stream)
    writer.writerow([*_escape(header)[:-1], header_names.ESCAPED] if risky else header)
    writer.writerows(map(_escape, rows()) if risky else rows())
    stream.detach()


def csv_bytes(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bytes:
    """The same, for rows that are already in memory."""
    file = io.BytesIO()
    write_csv(file, header, lambda: rows)
    return file.getvalue()


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)


def _escape(row: Sequence[str]) -> list[str]:
    risky = [at for at, cell in enumerate(row) if _is_formula(cell)]
    cells = ["'" + cell if at in risky else cell for at, cell in enumerate(row)]
    return [*cells, " ".join(f"#{at + 1}" for at in risky)]
