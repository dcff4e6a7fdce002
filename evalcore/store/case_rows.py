"""A case as rows of the tables `cases` and `recorded`."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic_core import from_json, to_json

from evalcore.records.datasets import Case, Recorded, Sample, outputs_and_samples
from evalcore.records.text import digest
from evalcore.records.whole_question import PartColumns
from evalcore.store.result_rows import json_or_null
from evalcore.store.sql import Row

CASE_COLUMNS = (
    "dataset_id, position, case_id, case_key, input_key, input_chars, input, expected, metadata, "
    "extras, chars"
)
RECORDED_COLUMNS = "dataset_id, position, model, repeat, output, error, columns, figures"
READ_CASE_COLUMNS = "position, case_id, input, expected, metadata, extras"
READ_RECORDED_COLUMNS = "position, model, output, error, columns, figures"
_FIGURES = Sample._fields[3:]
"""The fields of a sample that are stored together, as one JSON object."""
_NO_FIGURES = Sample(None)[3:]


class StoredCases(NamedTuple):
    """Cases as they were read. They are quick to pickle, so that another process can build them.

    Attributes:
        rows: For each case, its `READ_CASE_COLUMNS`, and the `READ_RECORDED_COLUMNS` of its samples.
        parts: The columns that hold the parts of the dataset's questions.
    """

    rows: list[tuple[Row, list[Row]]]
    parts: PartColumns

    @property
    def positions(self) -> list[int]:
        """The position of each case."""
        return [row[0] for row, _ in self.rows]

    def cases(self) -> list[Case]:
        """Build the cases."""
        return [_case(row, sample_rows, self.parts) for row, sample_rows in self.rows]


def _case(row: Row, sample_rows: list[Row], parts: PartColumns) -> Case:
    position, case_id, text, expected, metadata, extras = row
    accepted, messages, checks, *shares_input = from_json(extras)
    recorded: Recorded = {}
    for _, model, output, error, columns, figures in sample_rows:
        recorded.setdefault(model, []).append(_sample(output, error, columns, figures))
    outputs, samples = outputs_and_samples(recorded)
    return Case(
        id=case_id,
        input=text,
        expected=expected,
        metadata=from_json(metadata),
        outputs=outputs,
        accepted=tuple(accepted),
        messages=tuple(messages),
        checks=tuple(checks),
        position=position,
        samples=samples,
        parts=parts,
        shares_input=any(shares_input),
    )


def _sample(
    output: str | None, error: str | None, columns: str | None, figures: str | None
) -> Sample:
    own_columns = tuple(from_json(columns).items()) if columns else ()
    if not figures:
        return Sample(output, error, own_columns)
    fields = from_json(figures)
    for name in ("scores", "grades"):
        if name in fields:
            fields[name] = tuple(map(tuple, fields[name]))
    return Sample(output, error, own_columns, **fields)


def case_row(dataset_id: int, case: Case, chars: int) -> Row:
    """The `CASE_COLUMNS` of a case, which holds so many characters."""
    identity = case.identity
    return (
        dataset_id,
        case.position,
        case.id,
        case.key,
        digest(identity),
        len(identity),
        case.input,
        case.expected,
        to_json(case.metadata).decode(),
        to_json([case.accepted, case.messages, case.checks, case.shares_input]).decode(),
        chars,
    )


def recorded_rows(dataset_id: int, cases: Sequence[Case]) -> list[Row]:
    """The `RECORDED_COLUMNS` of each sample of some cases."""
    rows: list[Row] = []
    for case in cases:
        for model in case.outputs | case.samples:
            for repeat, sample in enumerate(case.recorded(model)):
                place = (dataset_id, case.position, model, repeat)
                columns = json_or_null(dict(sample.columns)) if sample.columns else None
                rows.append((*place, sample.output, sample.error, columns, _figures(sample)))
    return rows


def _figures(sample: Sample) -> str | None:
    if sample[3:] == _NO_FIGURES:
        return None
    figures = zip(_FIGURES, sample[3:], _NO_FIGURES, strict=True)
    return json_or_null({name: value for name, value, default in figures if value != default})


def stored_chars(case: Case) -> int:
    """About how many characters a case holds, with its recorded outputs."""
    texts = (case.input, case.expected or "", *case.outputs.values(), *case.metadata.values())
    chars = sum(map(len, texts))
    for samples in case.samples.values():
        for sample in samples:
            chars += len(sample.output or "") + sum(len(text) for _, text in sample.columns)
    return chars
