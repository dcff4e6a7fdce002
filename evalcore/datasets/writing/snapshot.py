"""A file that holds a dataset exactly as it is stored, so that reading it involves no guess.

It is JSON Lines. The first line names the dataset and its columns, and each other line is a case.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, TypeVar

from pydantic import Field, ValidationError

from evalcore.datasets.builder import Draft, describe
from evalcore.datasets.table import check_size
from evalcore.records.base import Record, explain
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case, Dataset, Sample
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.json_size import require_few_values
from evalcore.records.messages import Message
from evalcore.records.text import quoted

SIGNATURES = (b'{"evalcore_dataset"', b'\xef\xbb\xbf{"evalcore_dataset"')
"""The bytes with which such a file starts, without a byte order mark and with one."""
RecordT = TypeVar("RecordT", bound=Record)


class _Head(Record):
    evalcore_dataset: Literal[1]
    name: str
    columns: Columns
    outputs: tuple[str, ...]
    tool: str = ""


class _CaseLine(Record):
    """The fields of a `Case`, apart from its position and the roles of its columns."""

    id: str
    input: str
    expected: str | None = None
    accepted: tuple[str, ...] = ()
    messages: tuple[Message, ...] = ()
    checks: tuple[str, ...] = ()
    metadata: dict[str, str] = Field(default_factory=dict)
    outputs: dict[str, str] = Field(default_factory=dict)
    samples: dict[str, tuple[Sample, ...]] = Field(default_factory=dict)
    shares_input: bool = False


def is_snapshot(file: Upload) -> bool:
    """Whether a file is in this format."""
    return file.data.startswith(SIGNATURES)


def snapshot_bytes(dataset: Dataset, cases: Sequence[Case]) -> bytes:
    """Write a dataset with its recorded outputs."""
    head = _Head(
        evalcore_dataset=1,
        name=dataset.name,
        columns=dataset.columns,
        outputs=dataset.outputs,
        tool=dataset.tool,
    )
    lines = [head.model_dump_json()]
    for case in cases:
        line = _CaseLine(**{name: getattr(case, name) for name in _CaseLine.model_fields})
        lines.append(line.model_dump_json(exclude_defaults=True))
    return "\n".join([*lines, ""]).encode()


def read_snapshot(file: Upload) -> Draft:
    """Read what `snapshot_bytes` wrote. It is checked, because someone may have edited it."""
    lines = _lines(file)
    head = _parse(_Head, file.name, *next(lines))
    cases: dict[str, Case] = {}
    for number, line in lines:
        case = Case(**dict(_parse(_CaseLine, file.name, number, line)), position=len(cases))
        cells = [case.input, case.expected or "", *case.metadata.values(), *case.outputs.values()]
        check_size(file.name, line=number, cells=cells, rows_so_far=len(cases))
        if case.id in cases:
            raise EvalcoreError(f"{file.name}, line {number}: the id {quoted(case.id)} is taken.")
        cases[case.id] = case
    blank_metadata = {name: "" for case in cases.values() for name in case.metadata}
    return describe(
        name=head.name.replace("@", "-"),
        cases=[replace(case, metadata=blank_metadata | case.metadata) for case in cases.values()],
        columns=head.columns,
        notes=["An exact copy of a dataset."],
        warnings=[],
        order=head.outputs,
        tool=head.tool,
    )


def _lines(file: Upload) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(file.data.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if line.strip():
            yield number, line


def _parse(record_type: type[RecordT], name: str, number: int, line: bytes) -> RecordT:
    require_few_values(line.decode(errors="replace"), f"{name}, line {number}: it")
    try:
        return record_type.model_validate_json(line)
    except ValidationError as error:
        raise EvalcoreError(f"{name}, line {number}: {explain(error)}.") from None
