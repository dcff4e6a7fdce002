"""The form in which the rubric judge replies, and the reading of its reply."""

import json
import re
from typing import Any

from evalcore.guard.verdicts import (
    Unreadable,
    closed_object,
    final_verdict,
    reasoning_of,
)
from evalcore.records.results import CriterionScore
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.records.text import fold
from evalcore.records.yes_no import read_yes_no
from evalcore.scorers.judges import claims
from evalcore.scorers.judges.claim_replies import read_findings
from evalcore.scorers.judges.guidance import (
    example_texts,
)

_SCORE_AS_TEXT = re.compile(r"\s*(\d{1,3}(?:[.,]\d{1,20})?)\s*(?:/\s*10\s*)?")
"""A score that a judge has written as a string, such as "8", "8,5" or "8/10"."""


def entry_form(criterion: Criterion) -> str:
    """One criterion's part of the reply, as the instructions show it."""
    """One criterion's part of the JSON that the prompt asks for."""
    key = json.dumps(criterion.name, ensure_ascii=False)
    if criterion.is_yes_no:
        return key + ': {"explanation": "…", "answer": "yes" | "no"}'
    return key + ': {"explanation": "…", "score": N}'


def _entry_schema(criterion: Criterion) -> dict[str, Any]:
    if criterion.is_yes_no:
        answer = {"type": "string", "enum": ["yes", "no"]}
        return closed_object(explanation={"type": "string"}, answer=answer)
    return closed_object(explanation={"type": "string"}, score={"type": "number"})


def reply_schema(rubric: Rubric) -> dict[str, Any]:
    """The JSON Schema of the whole reply."""
    properties = dict(claims.REPLY_PROPERTIES) if rubric.checks_claims else {}
    if criteria := {each.name: _entry_schema(each) for each in rubric.scored_criteria}:
        properties["scores"] = closed_object(**criteria)
    return closed_object(**properties, explanation={"type": "string"})


def read_scores(
    reply: str, rubric: Rubric, output: str = "", context: str = ""
) -> tuple[tuple[CriterionScore, ...], str]:
    """Every criterion's score in a judge's reply, and the overall reasoning.

    Text around the verdict is tolerated. A verdict that is quoted from `output`, from its
    `context` or from one of the rubric's examples does not count.

    Raises:
        Unreadable: If any criterion lacks a score from 0 to 10, or its yes or no, or its claims.
    """
    reviewed = [output, context, *example_texts(rubric)]
    scores = {}
    reasoning = ""
    if rubric.checks_claims:
        findings = read_findings(reply, reviewed)
        reasoning = findings.explanation
        for criterion in rubric.criteria:
            if criterion.checks_claims:
                scores[criterion.name] = claims.claims_score(criterion, findings, output, context)
    if rubric.scored_criteria:
        verdict = final_verdict(reply, "scores", reviewed)
        reasoning, entries = reasoning_of(verdict), verdict["scores"]
        if not isinstance(entries, dict):
            raise Unreadable("“scores” is not one object of criteria")
        for criterion in rubric.scored_criteria:
            scores[criterion.name] = _read_criterion(criterion, entries, rubric.passing_score)
    return tuple(scores[criterion.name] for criterion in rubric.criteria), reasoning


def _read_criterion(
    criterion: Criterion, entries: dict[str, Any], passing_score: float
) -> CriterionScore:
    entry = entries.get(fold(criterion.name))
    if not isinstance(entry, dict):
        entry = {"score": entry}  # Some judges give the bare number, with no reasoning.
    if criterion.is_yes_no:
        return _read_answer(criterion, entry)
    value = entry.get("score")
    if isinstance(value, str) and (number := _SCORE_AS_TEXT.fullmatch(value)):
        value = float(number[1].replace(",", "."))
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Unreadable(f"it has no single score for “{criterion.name}”")
    if not 0 <= value <= 10:
        raise Unreadable(f"its score of {value!s:.12} for “{criterion.name}” is not from 0 to 10")
    return CriterionScore(
        name=criterion.name,
        score=float(value),
        passed=value >= passing_score,
        reasoning=reasoning_of(entry),
    )


def _read_answer(criterion: Criterion, entry: dict[str, Any]) -> CriterionScore:
    """The score of a yes/no question. It passes by its answer, whatever the passing score is."""
    answer = read_yes_no(entry.get("answer", entry.get("score")))
    if answer is None or read_yes_no(entry.get("score")) not in (None, answer):
        raise Unreadable(f"it has no plain yes or no for “{criterion.name}”")
    passed = answer == criterion.answer_of(passed=True)
    return CriterionScore(
        name=criterion.name,
        score=10.0 if passed else 0.0,
        passed=passed,
        reasoning=reasoning_of(entry),
        answer=answer,
    )
