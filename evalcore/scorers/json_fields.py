"""Which fields of a case's expected JSON object an answer has right, as its scorer sees them."""

from typing import NamedTuple

from evalcore.records.datasets import Case
from evalcore.records.results import TOOL_CALL, Result
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.thinking import without_thinking
from evalcore.scorers.answers.kinds import expected_passage
from evalcore.scorers.parsing.json_values import FieldPath, leaf_fields, parse_json, right_fields
from evalcore.scorers.rules.answer import RightAnswer
from evalcore.scorers.rules.extraction import extractor
from evalcore.scorers.rules.structured import JsonMatch


class FieldMarks(NamedTuple):
    """The marks of one answer."""

    is_right: dict[FieldPath, bool]
    holds_json: bool


class FieldMarker:
    """Marks the answers of one run.

    It follows the run's scorer that compares JSON. If the run has none, it marks as `json_match` does.
    """

    def __init__(self, scoring: Scoring) -> None:
        kinds = (JsonMatch.kind, RightAnswer.kind)
        specs = [spec for kind in kinds for spec in scoring.rules if spec.kind == kind]
        self._spec = specs[0] if specs else ScorerSpec(name="", kind=JsonMatch.kind)
        method = self._spec.options.get("extract")
        self._extract = extractor(method) if method else None

    def expected_objects(self, case: Case) -> list[dict[str, object]]:
        """Return the JSON objects that a case accepts as its answer."""
        texts = list(case.answers)
        if self._spec.kind == RightAnswer.kind:
            texts = [expected_passage(text).written for text in texts]
        elif self._spec.name:
            texts = [case.expected or ""]
        objects = []
        for text in texts:
            try:
                value = parse_json(text)
            except ValueError:
                continue
            if isinstance(value, dict) and value:
                objects.append(value)
        return objects

    def mark(self, objects: list[dict[str, object]], result: Result) -> FieldMarks | None:
        """Mark an answer against the object that it comes closest to. None if there is no answer."""
        text = result.answer.words
        if result.answer.output is None or TOOL_CALL in result.answer.flags or not objects:
            return None
        if self._extract:
            text = self._extract(text) or ""
        text = without_thinking(text)
        marks = max((_marks(wanted, text) for wanted in objects), key=_share_right)
        score = result.scores.get(self._spec.name)
        if score and score.passed:
            # This also covers a score that a person has corrected to a pass.
            return FieldMarks(dict.fromkeys(marks.is_right, True), holds_json=True)
        return marks


def _marks(wanted: dict[str, object], text: str) -> FieldMarks:
    try:
        return FieldMarks(right_fields(wanted, text), holds_json=True)
    except ValueError:
        return FieldMarks({path: False for path, _ in leaf_fields(wanted)}, holds_json=False)


def _share_right(marks: FieldMarks) -> float:
    return sum(marks.is_right.values()) / len(marks.is_right)
