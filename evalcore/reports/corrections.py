"""The corrections that stand in a run, as reports list them."""

from collections.abc import Iterator
from datetime import datetime

from evalcore.records.base import Record
from evalcore.records.corrections import in_effect
from evalcore.records.runs import Run
from evalcore.store import Store


class CorrectionDocument(Record):
    """A correction that stands. Scores are from 0 to 1, of which 1 is the best."""

    run: str
    """The id of the run."""
    case_id: str
    repeat: int
    scorer: str
    """The name of the score. A criterion is named "rubric.NAME"."""
    original: float | None
    """What the scorer gave. It is null if it could not tell, so that a person decided."""
    original_passed: bool | None
    score: float | None
    passed: bool | None
    reason: str
    author: str
    created_at: datetime
    followed: bool
    """Whether it was made on the same answer in another place, and followed that answer here."""


def corrections_of(store: Store, run: Run) -> Iterator[CorrectionDocument]:
    """Yield a run's corrections, in the order of its cases."""
    for case, results in store.results.with_cases(run, store.corrections.positions(run)):
        for result in results:
            for correction, original in in_effect(result):
                yield CorrectionDocument(
                    run=run.id,
                    case_id=case.id,
                    repeat=result.repeat,
                    scorer=correction.scorer,
                    original=original.score,
                    original_passed=original.passed,
                    score=correction.score,
                    passed=correction.passed,
                    reason=correction.reason,
                    author=correction.author,
                    created_at=correction.created_at,
                    followed=correction.followed,
                )
