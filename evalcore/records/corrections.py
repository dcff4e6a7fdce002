"""Applying people's corrections to a result, without losing what its scorers gave."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.records.results import Correction, Result, Score, status_and_score


def corrected(result: Result, corrections: Sequence[Correction], threshold: float | None) -> Result:
    """The result with exactly these corrections, oldest first, and the status that follows."""
    scores = result.scores | result.original_scores
    originals: dict[str, Score] = {}
    latest = {correction.scorer: correction for correction in corrections}
    for name, correction in latest.items():
        if name in scores and correction.score is not None:
            originals[name] = scores[name]
            scores[name] = replace(
                scores[name],
                score=correction.score,
                passed=correction.passed,
                reason=correction.reason,
                critical_failure=scores[name].critical_failure and not correction.passed,
                undecided=False,
                source="person",
            )
    status, score = status_and_score(result.answer, scores, threshold)
    return replace(
        result,
        scores=scores,
        status=status,
        score=score,
        original_scores=originals,
        corrections=tuple(corrections),
    )
