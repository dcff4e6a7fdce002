"""The queue of the answers that no rule could score. It is no random sample of a run."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.cases import CasePair
from evalcore.analysis.review_tasks import ReviewQueue, ReviewTask
from evalcore.records.runs import Run
from evalcore.records.votes import Vote, person_key
from evalcore.store import Store
from evalcore.store.undecided import Undecided, undecided_results


class UndecidedAnswers:
    """The undecided answers of some runs. The same words in answer to one case count once."""

    def __init__(self, store: Store, runs: Sequence[Run]) -> None:
        self._store = store
        self.runs = runs
        self._copies: dict[tuple[str, str, str], list[Undecided]] = {}
        for each in undecided_results(store.database, runs):
            key = (each.case_id, each.input_key, each.output_key)
            self._copies.setdefault(key, []).append(each)

    def copies(self, mark: Vote) -> list[Undecided]:
        """Return every result that gave the answer which a mark is about."""
        return self._copies.get((mark.case_id, mark.input_key, mark.a_key), [])

    def queue(self, rater: str, wanted: Vote | None = None) -> ReviewQueue:
        """Return the progress of all reviewers, with the `wanted` answer next if it still waits."""
        waiting = [copies for copies in self._copies.values() if _first_waiting(copies)]
        first = _first_waiting(self.copies(wanted)) if wanted else None
        if first is None and waiting:
            first = _first_waiting(waiting[0])
        total = len(self._copies)
        return ReviewQueue(total - len(waiting), total, self.task(first, rater) if first else None)

    def last_decided_by(self, rater: str) -> list[Undecided]:
        """Return the results that a reviewer decided with their last mark."""
        own = [
            each
            for copies in self._copies.values()
            for each in copies
            if each.decided_by is not None and person_key(each.decided_by) == person_key(rater)
        ]
        latest = max((each.decided_at or "" for each in own), default=None)
        return [each for each in own if each.decided_at == latest]

    def task(self, undecided: Undecided, rater: str) -> ReviewTask:
        """Return the task that shows one of the answers."""
        run = self.runs[undecided.run_index]
        with self._store.database.read():
            ((case, results),) = self._store.results.with_cases(run, [undecided.position])
        (result,) = [each for each in results if each.repeat == undecided.repeat]
        blank = Vote(
            rater=rater,
            choice="tie",
            input_key=undecided.input_key,
            a_key=undecided.output_key,
            b_key="",
            model_a=run.model,
            model_b="",
            case_id=case.id,
        )
        task = ReviewTask.of(run, CasePair(case, [result], [result]), [result.answer], blank)
        doubts = [score.reason for score in result.scores.values() if score.undecided]
        return replace(task, doubts=tuple(dict.fromkeys(doubts)))


def _first_waiting(copies: Sequence[Undecided]) -> Undecided | None:
    return next((each for each in copies if each.decided_by is None), None)
