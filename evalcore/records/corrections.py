"""Applying people's corrections to a result, without losing what its scorers gave."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from evalcore.records.results import Correction, Result, Score, status_and_score
from evalcore.records.rubrics import weighted_score
from evalcore.records.scoring import Scoring
from evalcore.records.yes_no import opposite


def standing(corrections: Iterable[Correction]) -> dict[str, Correction]:
    """The latest correction of each score, by the score's name, unless it has been withdrawn."""
    latest = {correction.scorer: correction for correction in corrections}
    return {name: correction for name, correction in latest.items() if correction.score is not None}


def with_criteria(scores: Mapping[str, Score]) -> dict[str, Score]:
    """The scores, each followed by its criteria as scores of their own, named "rubric.NAME"."""
    named = {}
    for name, score in scores.items():
        named[name] = score
        for part in score.criteria:
            named[f"{name}.{part.name}"] = Score(
                part.score / 10, part.passed, part.reasoning, source=score.source
            )
    return named


def original_grades(result: Result) -> dict[str, Score]:
    """Every score and criterion of a result as its scorer gave it. These can be corrected."""
    return with_criteria(result.scores | result.original_scores)


def in_effect(result: Result) -> list[tuple[Correction, Score]]:
    """Each correction that stands on a result, with the grade that it replaces."""
    if not result.corrections:
        return []
    originals = original_grades(result)
    return [
        (correction, originals[name])
        for name, correction in standing(result.corrections).items()
        if name in originals
    ]


def corrected(result: Result, corrections: Sequence[Correction], scoring: Scoring) -> Result:
    """The result with exactly these corrections, oldest first, and the status that follows."""
    scores = result.scores | result.original_scores
    originals: dict[str, Score] = {}
    by_name = standing(corrections)
    for name, original in list(scores.items()):
        score = _with_corrected_criteria(name, original, by_name, scoring)
        if correction := by_name.get(name):
            score = replace(
                score,
                score=correction.score,
                passed=correction.passed,
                reason=correction.reason,
                critical_failure=score.critical_failure and not correction.passed,
                failure_kind=None if correction.passed else score.failure_kind,
                undecided=False,
                source="person",
            )
        if score is not original:
            scores[name], originals[name] = score, original
    status, mean = status_and_score(result.answer, scores, scoring.threshold)
    return replace(
        result,
        scores=scores,
        status=status,
        score=mean,
        original_scores=originals,
        corrections=tuple(corrections),
    )


def _with_corrected_criteria(
    name: str, original: Score, by_name: Mapping[str, Correction], scoring: Scoring
) -> Score:
    """Put corrections in place of a judge's criteria, and weigh the overall score again."""
    criteria = []
    rubric = None
    for part in original.criteria:
        correction = by_name.get(f"{name}.{part.name}")
        if correction is None or correction.score is None:
            criteria.append(part)
            continue
        rubric = scoring.case_rubrics.get(correction.case_rubric, scoring.rubric)
        points, passed = round(correction.score * 10, 12), bool(correction.passed)
        criterion = replace(part, score=points, passed=passed, reasoning=correction.reason)
        if part.answer and passed != part.passed:
            criterion = replace(criterion, answer=opposite(part.answer))
        criteria.append(criterion)
    if rubric is None:
        return original
    if len(rubric.criteria) != len(criteria):  # Only a report that was edited by hand can do this.
        return original
    overall = weighted_score(rubric, tuple(criteria), "This follows from the corrected criteria.")
    return replace(
        original,
        score=overall.score,
        passed=overall.passed,
        reason=overall.reason,
        critical_failure=overall.critical_failure,
        criteria=overall.criteria,
        source="person",
    )
