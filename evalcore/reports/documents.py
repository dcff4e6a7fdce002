"""The records of the JSON report. Its published schema is generated from them."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import FailFast, Field

from evalcore.analysis.call_failure_records import CallFailures
from evalcore.analysis.classification import Classes
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.summaries import Summary
from evalcore.analysis.usage import Operation, Usage
from evalcore.records.base import Record
from evalcore.records.calls import Call
from evalcore.records.datasets import Case, Dataset
from evalcore.records.gates import GateOutcome
from evalcore.records.jobs import Job, JobStatus
from evalcore.records.messages import Message
from evalcore.records.results import Answer, Correction, Result, Score, Status
from evalcore.records.runs import RunSpec
from evalcore.records.themes import ThemeSearch
from evalcore.reports.corrections import CorrectionDocument
from evalcore.reports.tag_documents import TagDocument
from evalcore.reports.vote_documents import JudgeDocument, Reviewer, RunsAgreement, VoteDocument

SCHEMA_VERSION: Literal[1] = 1


class CaseDocument(Record):
    """One case of a dataset, as a report holds it."""

    case_id: str
    position: int
    input: str
    expected: str | None
    metadata: dict[str, str]
    accepted: tuple[str, ...]
    messages: tuple[Message, ...]
    checks: tuple[str, ...]
    shares_input: bool = False
    """Whether its context or system text tells it apart from another case, and so is in its key."""

    def case(self) -> Case:
        """Rebuild the case, without its recorded outputs."""
        fields = {name: getattr(self, name) for name in _CASE_FIELDS}
        return Case(id=self.case_id, **fields)


_CASE_FIELDS = [name for name in CaseDocument.model_fields if name != "case_id"]
"""The fields that have the same name in a `Case` and in a `CaseDocument`."""


class InFile(Record):
    """What a dataset's file says of one recorded answer, in the file's own words.

    Attributes:
        scores: The cell of each score.
        grades: The cell of each grade by a person.
        side: The answer's place among those of its case, from 0. In a choice, the first is A.
    """

    scores: dict[str, str]
    grades: dict[str, str]
    side: int


class ResultDocument(CaseDocument):
    """The result of one repeat of one case, together with that case."""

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
    """The answer's own columns."""
    original_scores: dict[str, Score] = Field(default_factory=dict)
    """For each score that a person corrected, what its scorer gave."""
    corrections: tuple[Correction, ...] = ()
    in_file: InFile | None = None
    """What the dataset's file said of a recorded answer, if it had scores, grades or choices."""

    def result(self, case_key: str) -> Result:
        """Rebuild the result. The key depends on the dataset's roles, and so is given."""
        answer_fields = {name: getattr(self, name) for name in Answer.__dataclass_fields__}
        # The document lists the flags of the answer and of its scores together.
        score_flags = {flag for score in self.scores.values() for flag in score.flags}
        answer_fields["flags"] = tuple(flag for flag in self.flags if flag not in score_flags)
        return Result(
            position=self.position,
            repeat=self.repeat,
            case_key=case_key,
            answer=Answer(**answer_fields),
            scores=self.scores,
            status=self.status,
            score=self.score,
            trace_id=self.trace_id,
            original_scores=self.original_scores,
            corrections=self.corrections,
        )


_RESULT_FIELDS = "repeat status score scores flags trace_id original_scores corrections".split()
"""The fields that have the same name in a `Result` and in a `ResultDocument`."""
_CASE_KEYS = ("case_id", *_CASE_FIELDS)
_RESULT_KEYS = (*_CASE_KEYS, *Answer.__dataclass_fields__, *_RESULT_FIELDS)
_values_of_case = attrgetter("id", *_CASE_FIELDS)
_values_of_answer = attrgetter(*Answer.__dataclass_fields__)
_values_of_result = attrgetter(*_RESULT_FIELDS)


def case_fields(case: Case) -> dict[str, Any]:
    """Return the fields of a `CaseDocument`. Validating them would double the time to write."""
    return dict(zip(_CASE_KEYS, _values_of_case(case), strict=True))


def in_file_fields(case: Case, model: str, repeat: int) -> dict[str, Any] | None:
    """Return the fields of an `InFile`, from a case with its recorded outputs."""
    samples = case.recorded(model)
    if repeat >= len(samples):
        return None
    side = list(case.outputs | case.samples).index(model)
    sample = samples[repeat]
    return {"scores": dict(sample.scores), "grades": dict(sample.grades), "side": side}


def result_fields(case: Case, result: Result) -> dict[str, Any]:
    """Return the fields of a `ResultDocument`, without validating them."""
    values = _values_of_case(case) + _values_of_answer(result.answer) + _values_of_result(result)
    return dict(zip(_RESULT_KEYS, values, strict=True))


class RunListing(Record):
    """A run with its figures, and without its results. `Report.runs` holds these.

    Attributes:
        id: The run's id in its workspace.
        model: The model's name.
        status: How far the run has come, or how it ended.
        reason: Why it ended before its last case, if it did.
        replayed: Whether all its answers are those of an earlier run.
        created_at: When it started.
        tags: The user's tags.
        notes: The user's notes.
        dataset: The version of the dataset that it ran on.
        summary: Its counts and rates.
    """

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
    """A run with all the settings that defined it, and the calls that it made."""

    uid: str
    settings: RunSpec
    budget_used: tuple[float, float] | tuple[float, float, float]
    """The dollars, the output tokens and any calls to endpoints that its budget had paid for."""
    lost_usd: dict[str, float]
    classes: dict[str, Classes]
    call_failures: CallFailures | None = None
    calls: Annotated[tuple[Call, ...], FailFast()]


class RunDocument(RunHead):
    """A run with its results, in the order of the dataset."""

    results: Annotated[tuple[ResultDocument, ...], FailFast()]
    failures: Annotated[tuple[str, ...], FailFast()]
    """The ids of the cases with a failed result."""
    cases_without_result: Annotated[tuple[CaseDocument, ...], FailFast()]


class ReportHead(Record):
    """The part of a report that comes before its runs."""

    schema_version: Literal[1]
    title: str
    evalcore_version: str
    created_at: datetime
    comparison: Comparison | None
    gate: GateOutcome | None
    usage: Usage
    metrics: dict[str, Operation]


class JobDocument(Record):
    """A job that is no run, with the calls that it made."""

    job: Job
    calls: Annotated[tuple[Call, ...], FailFast()]


class GradedAnswer(Record):
    """A recorded answer, with the cell of each of its file's scores and of each person's grade."""

    model: str
    output: str
    scores: dict[str, str]
    grades: dict[str, str]


class GradedCase(CaseDocument):
    """A case with those of its recorded answers that the report's runs also have."""

    answers: tuple[GradedAnswer, ...]


class GradedVersion(Record):
    """A version of a dataset whose grades or choices bear on the runs, cut down to their answers."""

    dataset: Dataset
    cases: Annotated[tuple[GradedCase, ...], FailFast()]


class ReportDocument(ReportHead):
    """An Evalcore report. Rates are fractions, a difference is B − A, and the unknown is null."""

    runs: Annotated[tuple[RunDocument, ...], FailFast()]
    explanation: Explanation | None = None
    """Why two runs differ. The report that a run itself ends with leaves it out."""
    pairwise_jobs: Annotated[tuple[JobDocument, ...], FailFast()] = ()
    """The pairwise judging between these runs. Its calls count in `usage` and `metrics`."""
    votes: Annotated[tuple[VoteDocument, ...], FailFast()] = ()
    """Each rater's standing choices and marks on these runs' answers, in the order of casting."""
    corrections: Annotated[tuple[CorrectionDocument, ...], FailFast()] = ()
    """The corrections that stand in these runs. An import takes them from the runs' results."""
    graded_versions: Annotated[tuple[GradedVersion, ...], FailFast()] = ()
    """Where the votes that are `in_dataset` come from, if the runs' own cases do not hold them."""
    reviewers: Annotated[tuple[Reviewer, ...], FailFast()] = ()
    """The people among the raters."""
    judges: Annotated[tuple[JudgeDocument, ...], FailFast()] = ()
    """The judges among the raters, apart from those whose votes came in a file."""
    agreement: Annotated[tuple[RunsAgreement, ...], FailFast()] = ()
    """The figures of the Trust page, for each run or pair of runs that people have reviewed."""
    tags: Annotated[tuple[TagDocument, ...], FailFast()] = ()
    """The tags and notes on the runs' cases and answers. A run's own tags are in the run."""
    reasons_jobs: Annotated[tuple[JobDocument, ...], FailFast()] = ()
    """The searches for themes in these runs. Their calls count in `usage` and `metrics`."""
    theme_searches: Annotated[tuple[ThemeSearch, ...], FailFast()] = ()
    """The labels from which these runs' reasons and kinds of failure are worked out."""


def json_schema() -> dict[str, Any]:
    """Return the JSON Schema that every JSON report satisfies."""
    schema = ReportDocument.model_json_schema(mode="serialization")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
