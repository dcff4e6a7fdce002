"""A result as rows of the tables `results`, `answers` and `original_scores`, and of corrections."""

from collections.abc import Iterator
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from pydantic_core import from_json, to_json, to_jsonable_python

from evalcore.records.claims import Claim
from evalcore.records.corrections import corrected, in_effect, original_grades, with_criteria
from evalcore.records.results import TOOL_CALL, Correction, CriterionScore, Result, Score
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.store.sql import Connection, Row, insert

_PLACE = "run_id, position, repeat"
ANSWER_COLUMNS = (
    "in_dataset, output, columns, error, reasoning, flags, input_tokens, output_tokens, trace_id"
)
SCORE_COLUMNS = (
    "name, criterion, source, score, passed, sampled, expected_label, given_label, reason, details"
)
CORRECTION_COLUMNS = (
    "name, score, passed, reason, author, created_at, subject, followed, case_rubric"
)
_SUMMARY_COLUMNS = (
    f"{_PLACE}, case_key, status, score, complete, critical, flagged, cached, latency_ms, "
    "cost_usd, output_key, output_chars, undecided, tool_call, corrected, chars"
)
_COLUMNS = {
    "results": _SUMMARY_COLUMNS,
    "answers": f"{_PLACE}, {ANSWER_COLUMNS}",
    "original_scores": f"{_PLACE}, ordinal, {SCORE_COLUMNS}",
    "corrections": f"{_PLACE}, ordinal, output_key, {CORRECTION_COLUMNS}",
    "corrected_scores": f"{_PLACE}, name, score, passed, decided",
    "uncorrected_results": _SUMMARY_COLUMNS,
}
RESULT_TABLES = tuple(_COLUMNS)
SUMMARY_TABLES = ("results", "corrections", "corrected_scores", "uncorrected_results")
"""The tables that `ResultRows.add_summary` fills. A correction changes no others."""
_DETAILS = (
    "extracted",
    "critical_failure",
    "judge_prompt",
    "judge_reply",
    "flags",
    "undecided",
    "beside",
    "failure_kind",
)
"""The fields of a score that have no column. Those that are set are stored together, as JSON."""
_get_details = attrgetter(*_DETAILS)
_OUTPUT_KEY = _SUMMARY_COLUMNS.split(", ").index("output_key")


class StoredPlace(NamedTuple):
    """Where a result is stored, and the hash of its answer."""

    results_id: int
    position: int
    repeat: int
    output_key: str | None


class ResultRows:
    """Collects the rows of many results, to insert them with one statement for each table."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Row]] = {table: [] for table in _COLUMNS}
        self.chars = 0
        """About how many characters the rows hold."""

    def __len__(self) -> int:
        return len(self._rows["results"])

    def places(self) -> Iterator[StoredPlace]:
        """The place of each result."""
        for row in self._rows["results"]:
            yield StoredPlace(row[0], row[1], row[2], row[_OUTPUT_KEY])

    def extend(self, other: "ResultRows") -> None:
        """Add all the rows of another collection."""
        for table, rows in other._rows.items():
            self._rows[table] += rows
        self.chars += other.chars

    def add(self, run: Run, result: Result, *, in_dataset: bool = False) -> None:
        """Add a result. `in_dataset` says that the dataset holds its output and its columns."""
        place = _place(run, result)
        self.add_summary(run, result)
        self._rows["answers"].append(place + _answer_row(result, in_dataset))
        self.chars += result_chars(result, with_output=not in_dataset)
        for ordinal, row in enumerate(_score_rows(result)):
            self._rows["original_scores"].append((*place, ordinal, *row))

    def add_summary(self, run: Run, result: Result) -> None:
        """Add only a result's corrections, and the rows that follow from them and its scores."""
        place = _place(run, result)
        self._rows["results"].append(place + _summary_row(run, result))
        for ordinal, fix in enumerate(result.corrections):
            created_at = to_jsonable_python(fix.created_at)
            said = (fix.scorer, fix.score, fix.passed, fix.reason, fix.author, created_at)
            scope = (fix.subject, fix.followed, fix.case_rubric)
            self._rows["corrections"].append(
                (*place, ordinal, output_key(run, result), *said, *scope)
            )
        if not result.corrections or not in_effect(result):
            return
        uncorrected = corrected(result, (), run.spec.scoring)
        self._rows["uncorrected_results"].append(place + _summary_row(run, uncorrected))
        originals = original_grades(result)
        for name, score in with_criteria(result.scores).items():
            original = originals.get(name, score)
            if (score.score, score.passed) != (original.score, original.passed):
                row = (name, score.score, score.passed, original.score is None)
                self._rows["corrected_scores"].append(place + row)

    def insert(self, db: Connection) -> None:
        """Insert all that was added."""
        for table, columns in _COLUMNS.items():
            insert(db, table, columns, self._rows[table])


def json_or_null(value: object) -> str | None:
    """A dict or a list as JSON, or None if it is empty."""
    return to_json(value).decode() if value else None


def result_chars(result: Result, *, with_output: bool = True) -> int:
    """About how many characters a result holds."""
    answer = result.answer
    chars = len(answer.reasoning or "")
    if with_output:
        chars += len(answer.output or "")
    for text in answer.columns.values():
        chars += len(text)
    for score in result.scores.values():
        chars += len(score.reason) + len(score.judge_prompt or "") + len(score.judge_reply or "")
    return chars


def output_key(run: Run, result: Result) -> str | None:
    """A hash of an answer's text, or None if there is no answer or its text is not known."""
    output = result.answer.output
    return digest(output) if output is not None and run.has_text else None


def correction_from_row(row: Row) -> Correction:
    """A correction, from its `CORRECTION_COLUMNS`."""
    scorer, score, passed, reason, author, created_at, subject, followed, case_rubric = row
    return Correction(
        scorer=scorer,
        score=score,
        passed=passed,
        reason=reason,
        author=author,
        created_at=datetime.fromisoformat(created_at),
        subject=subject,
        followed=followed,
        case_rubric=case_rubric,
    )


def _place(run: Run, result: Result) -> Row:
    return int(run.results_id), result.position, result.repeat


def _summary_row(run: Run, result: Result) -> Row:
    answer = result.answer
    key = output_key(run, result)
    is_critical = is_undecided = False
    for score in result.scores.values():
        is_critical = is_critical or (score.critical_failure and not score.sampled)
        is_undecided = is_undecided or score.undecided
    # In a run that has no scores, an answer is all that a result needs.
    complete = result.complete or (answer.output is not None and run.spec.scoring.is_empty)
    return (
        result.case_key,
        result.status,
        result.score,
        complete,
        is_critical,
        bool(run.suspect_flags(result)),
        answer.cached,
        answer.latency_ms,
        answer.cost_usd,
        key,
        len(answer.output or "") if key else None,
        is_undecided,
        TOOL_CALL in answer.flags,
        len(in_effect(result)) if result.corrections else 0,
        result_chars(result),
    )


def _answer_row(result: Result, in_dataset: bool) -> Row:
    answer = result.answer
    output = columns = None
    if not in_dataset:
        output, columns = answer.output, json_or_null(answer.columns)
    return (
        in_dataset,
        output,
        columns,
        answer.error,
        answer.reasoning,
        json_or_null(answer.flags),
        answer.input_tokens,
        answer.output_tokens,
        result.trace_id,
    )


def _score_rows(result: Result) -> list[Row]:
    """The `SCORE_COLUMNS` of each score as its scorer gave it, each followed by its criteria."""
    rows: list[Row] = []
    for name, standing in result.scores.items():
        score = result.original_scores.get(name, standing)
        expected_label, given_label = score.labels or (None, None)
        details = {
            field: value
            for field, value in zip(_DETAILS, _get_details(score), strict=True)
            if value or value == ""
        }
        grade = (score.source, score.score, score.passed, score.sampled)
        rows.append(
            (name, None, *grade, expected_label, given_label, score.reason, json_or_null(details))
        )
        for part in score.criteria:
            grade = (score.source, part.score / 10, part.passed, score.sampled)
            findings = {"answer": part.answer, "claims": part.claims}
            its_details = json_or_null({field: value for field, value in findings.items() if value})
            rows.append(
                (f"{name}.{part.name}", part.name, *grade, None, None, part.reasoning, its_details)
            )
    return rows


def scores_from_rows(rows: list[Row]) -> dict[str, Score]:
    """The scores of one result, from its rows of `SCORE_COLUMNS` in the order they were written."""
    scores: dict[str, Score] = {}
    criteria: list[CriterionScore] = []
    for row in reversed(rows):  # Backwards, a score's criteria come before it.
        name, criterion, source, value, passed, sampled, expected, given, reason, details = row
        fields = from_json(details) if details else {}
        if criterion is not None:
            points = round(value * 10, 12)
            fields["claims"] = tuple(Claim(**claim) for claim in fields.get("claims", ()))
            criteria.insert(0, CriterionScore(criterion, points, passed, reason, **fields))
            continue
        if "flags" in fields:
            fields["flags"] = tuple(fields["flags"])
        scores[name] = Score(
            value,
            passed,
            reason,
            sampled=sampled,
            criteria=tuple(criteria),
            labels=None if expected is None else (expected, given),
            source=source,
            **fields,
        )
        criteria = []
    return dict(reversed(scores.items())) if len(scores) > 1 else scores
