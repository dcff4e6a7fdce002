"""Datasets and their cases."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pydantic import Field
from typing_extensions import TypedDict  # pydantic cannot use the standard one before Python 3.12

from evalcore.records.base import Record
from evalcore.records.text import digest, find_name


class Message(TypedDict):
    """One turn of a conversation."""

    role: str
    content: str


class Sample(NamedTuple):
    """One recorded attempt at a case: its output, or else the error that took its place."""

    output: str | None
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Case:
    """One row of a dataset."""

    id: str
    input: str
    expected: str | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    outputs: dict[str, str] = field(default_factory=dict)
    accepted: tuple[str, ...] = ()
    """The answers that `expected` lists, when it lists several."""
    messages: tuple[Message, ...] = ()
    """The turns that `input` holds, when it is a conversation."""
    checks: tuple[str, ...] = ()
    """Checks on this case alone, as written in promptfoo's `__expected` columns."""
    position: int = 0
    samples: dict[str, tuple[Sample, ...]] = field(default_factory=dict)
    """Every attempt of the models that have an error or several. `outputs` has their first output."""

    def recorded(self, model: str) -> tuple[Sample, ...]:
        """All that is recorded of a model for this case."""
        if model in self.samples:
            return self.samples[model]
        return (Sample(self.outputs[model]),) if model in self.outputs else ()

    @property
    def key(self) -> str:
        """What two results must share to be paired."""
        return digest(self.id, self.input, self.expected)

    @property
    def answers(self) -> tuple[str, ...]:
        """Every answer that counts as right."""
        return self.accepted or (() if self.expected is None else (self.expected,))

    @property
    def readable_input(self) -> str:
        """The input as a person or a judge reads it."""
        return "\n\n".join(f"{m['role']}: {m['content']}" for m in self.messages) or self.input

    @property
    def written_input(self) -> str:
        """The input without the roles that we add to a conversation, which a scan would flag."""
        return "\n\n".join(m["content"] for m in self.messages) or self.input

    def column(self, name: str) -> str:
        """The text in one of the other columns; empty when there is no such column."""
        cells = self.outputs | self.metadata
        found = find_name(name, cells)
        return "" if found is None else cells[found]


Recorded = dict[str, list[Sample]]
"""The attempts of each model at one case."""


def outputs_and_samples(
    recorded: Recorded,
) -> tuple[dict[str, str], dict[str, tuple[Sample, ...]]]:
    """A case's `outputs` and `samples`."""
    outputs, samples = {}, {}
    for model, attempts in recorded.items():
        for attempt in attempts:
            if attempt.output is not None:
                outputs[model] = attempt.output
                break
        if len(attempts) > 1 or (attempts and model not in outputs):
            samples[model] = tuple(attempts)
    return outputs, samples


class Columns(Record):
    """What each column of a file is for. What is None is guessed; an empty name means none."""

    input: str | None = None
    expected: str | None = None
    id: str | None = None
    outputs: tuple[str, ...] | None = None
    model: str | None = None
    """In the long layout, the column that names the model of each row."""
    several_answers: bool | None = None
    """Whether an expected cell lists several accepted answers."""


class Dataset(Record):
    """One immutable version of a dataset, without its cases."""

    id: int = 0
    name: str
    version: int = 1
    created_at: datetime
    size: int
    columns: Columns
    metadata: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    """The models whose outputs are recorded in it."""
    repeats: dict[str, int] = Field(default_factory=dict)
    """For each model with several samples of a case, the most that any case has."""
    groups: tuple[str, ...] = ()
    """The metadata columns with few enough values to slice by."""
    has_checks: bool = False
    reading: tuple[str, ...] = ()
    """How the file was read."""
    warnings: tuple[str, ...] = ()
    """What is suspect in it."""
    fingerprint: str
    """Of everything in it."""
    cases_fingerprint: str
    """Of the questions alone: it stays the same when only recorded outputs change."""

    @property
    def ref(self) -> str:
        """The name by which commands find this very version."""
        return f"{self.name}@{self.version}"

    @property
    def column_names(self) -> list[str]:
        """The names that a prompt or a criterion can use."""
        roles = {"input": self.columns.input, "expected": self.columns.expected}
        own = [name for role, column in roles.items() if column for name in (role, column)]
        ids = ["id", self.columns.id or "id"]
        return list(dict.fromkeys([*own, *ids, *self.metadata, *self.outputs]))

    @property
    def editable_columns(self) -> list[str]:
        """The columns under the names that the file gave them."""
        own = (self.columns.id, self.columns.input, self.columns.expected)
        return list(dict.fromkeys([*filter(None, own), *self.metadata, *self.outputs]))

    def cell(self, case: Case, name: str) -> str:
        """The text of `case` under one of `column_names`."""
        if name in case.metadata or name in case.outputs:
            return case.column(name)
        for own, text in ((self.columns.input, case.input), (self.columns.id, case.id)):
            if name == own:
                return text
        if name in (self.columns.expected, "expected"):
            return case.expected or ""
        return {"input": case.input, "id": case.id}.get(name, "")
