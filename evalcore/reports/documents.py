"""The JSON report. Its published schema is generated from these models."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from evalcore.analysis.classification import Classes
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.summaries import Summary
from evalcore.analysis.usage import Operation, Usage
from evalcore.records.base import Record
from evalcore.records.calls import Amount, Call
from evalcore.records.datasets import Case, Dataset, Message
from evalcore.records.gates import GateOutcome
from evalcore.records.jobs import JobStatus
from evalcore.records.results import Answer, Result, Score, Status
from evalcore.records.runs import RunSpec

SCHEMA_VERSION: Literal[1] = 1


class CaseDocument(Record):
    """One case."""

    case_id: str
    position: int
    input: str
    expected: str | None
    metadata: dict[str, str]
    accepted: tuple[str, ...]
    messages: tuple[Message, ...]
    checks: tuple[str, ...]

    def case(self) -> Case:
        """The case again, without recorded outputs."""
        shared = {
            name: getattr(self, name) for name in CaseDocument.model_fields if name != "case_id"
        }
        return Case(id=self.case_id, **shared)


class ResultDocument(CaseDocument):
    """One repeat of one case."""

    repeat: int
    output: str | None
    status: Status
    score: float | None
    scores: dict[str, Score]
    error: str | None
    reasoning: str
    flags: tuple[str, ...]
    latency_ms: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    cached: bool
    trace_id: str
    columns: dict[str, str] = Field(default_factory=dict)

    def result(self) -> Result:
        """The result again."""
        answer = {name: getattr(self, name) for name in Answer.__dataclass_fields__}
        of_scores = {flag for score in self.scores.values() for flag in score.flags}
        answer["flags"] = tuple(flag for flag in self.flags if flag not in of_scores)
        place = (self.position, self.repeat, self.case().key)
        return Result(*place, Answer(**answer), self.scores, self.status, self.score, self.trace_id)


def case_fields(case: Case) -> dict[str, Any]:
    """The fields of a `CaseDocument`. Writing skips validation, which would double its time."""
    return {
        "case_id": case.id,
        **{n: getattr(case, n) for n in CaseDocument.model_fields if n != "case_id"},
    }


def result_fields(case: Case, result: Result) -> dict[str, Any]:
    """The fields of a `ResultDocument`."""
    return {
        **case_fields(case),
        **{name: getattr(result.answer, name) for name in Answer.__dataclass_fields__},
        **{
            name: getattr(result, name)
            for name in ("repeat", "status", "score", "scores", "flags", "trace_id")
        },
    }


class RunListing(Record):
    """A run without its results."""

    id: str
    model: str
    status: JobStatus
    reason: str
    replayed: bool
    created_at: datetime
    tags: tuple[str, ...]
    notes: str
    dataset: Dataset
    summary: Summary


class RunHead(RunListing):
    """A run with all that defined it."""

    uid: str
    settings: RunSpec
    budget_used: Amount
    lost_usd: dict[str, float]
    classes: dict[str, Classes]
    calls: tuple[Call, ...]


class RunDocument(RunHead):
    """A run with its results, in the order of the dataset."""

    results: tuple[ResultDocument, ...]
    failures: tuple[str, ...]
    """The ids of the cases with a failed result."""
    cases_without_result: tuple[CaseDocument, ...]


class ReportHead(Record):
    """A report without its runs."""

    schema_version: Literal[1]
    title: str
    evalcore_version: str
    created_at: datetime
    comparison: Comparison | None
    gate: GateOutcome | None
    usage: Usage
    metrics: dict[str, Operation]


class ReportDocument(ReportHead):
    """An Evalcore report. Rates are fractions, a difference is B − A, and the unknown is null."""

    runs: tuple[RunDocument, ...]


def json_schema() -> dict[str, Any]:
    """The schema of every JSON report."""
    schema = ReportDocument.model_json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
