"""Turning graded answers into the rows that are stored. It is pure, so any process can do it."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.jobs.planning.stored_verdicts import verdicts_on
from evalcore.jobs.runs.answers import existing_answer, is_in_dataset, recorded_scores
from evalcore.jobs.runs.batches import Batch, MissingResult
from evalcore.jobs.runs.corrections import follow, may_apply
from evalcore.records.results import Answer, Result, Score, Status, status_and_score
from evalcore.records.runs import Run
from evalcore.scorers.batch import AnsweredCase, score_batch, scores_so_far
from evalcore.scorers.file_scores import scores_from_file
from evalcore.scorers.protocol import Scorer
from evalcore.scorers.retrieval import retrieval_scores
from evalcore.store.corrections import LatestCorrections
from evalcore.store.result_rows import ResultRows

_random = random.Random()


@dataclass
class NewResults:
    """Results on their way into the store, with what they mean for their job."""

    rows: ResultRows = field(default_factory=ResultRows)
    leaves_work: bool = False
    """Whether resuming could add to any of them."""
    statuses: list[tuple[str, int, Status]] = field(default_factory=list)
    """The run, the position and the status of each, if the job may stop early."""

    def add(
        self,
        missing: MissingResult,
        answer: Answer,
        scores: dict[str, Score],
        corrections: LatestCorrections,
    ) -> None:
        """Add the result of an answer with its scorers' scores."""
        run, case, earlier = missing.run, missing.case, missing.earlier
        scoring = run.spec.scoring
        if scoring.file_scores and answer.output is not None:
            scores = scores | _file_scores(missing, answer)
        status, score = status_and_score(answer, scores, scoring.threshold)
        result = Result(
            position=case.position,
            repeat=missing.repeat,
            case_key=case.key,
            answer=answer,
            scores=scores,
            status=status,
            score=score,
            trace_id=earlier.trace_id if earlier else f"{_random.getrandbits(128):032x}",
            original_scores=earlier.original_scores if earlier else {},
            corrections=earlier.corrections if earlier else (),
        )
        if may_apply(corrections, run, result):
            result = follow(corrections.by_subject, run, case, result)
        if not result.complete and (answer.output is None or not scoring.is_empty):
            self.leaves_work = True
        if run.spec.stop_early_seed:
            self.statuses.append((run.id, case.position, result.status))
        self.rows.add(run, result, in_dataset=is_in_dataset(run, case, missing.repeat, answer))


@dataclass
class BatchScorer:
    """Makes all the results of a batch, for runs that have their answers and need no judge."""

    runs: Sequence[Run]
    scorers: Mapping[str, Mapping[str, Scorer]]
    """The scorers of each run, by its id."""
    corrections: LatestCorrections

    def __call__(self, batch: Batch) -> NewResults:
        results = NewResults()
        for missing in batch.missing(self.runs):
            answer = missing.answer or existing_answer(missing.run, missing.case, missing.repeat)
            assert answer, "A run that calls nothing has all its answers."
            (scores,) = score_batch(self.scorers[missing.run.id], [answered_case(missing, answer)])
            results.add(missing, answer, scores_so_far(scores), self.corrections)
        return results


def answered_case(missing: MissingResult, answer: Answer) -> AnsweredCase:
    """An answer as scorers take it, with the scores that need not be worked out again."""
    known = missing.earlier.scores if missing.earlier else {}
    if missing.judged and not known:
        known = verdicts_on(answer, missing.judged)
    return AnsweredCase(missing.case, answer, known, missing.run.spec.model.tools)


def _file_scores(missing: MissingResult, answer: Answer) -> dict[str, Score]:
    """The file's scores of an answer. One that a person has corrected stays as it is."""
    run, earlier = missing.run, missing.earlier
    scores = scores_from_file(run.spec.scoring, recorded_scores(run, missing.case, missing.repeat))
    scores |= retrieval_scores(run, missing.case, answer)
    if earlier:
        for name in scores.keys() & earlier.original_scores.keys():
            scores[name] = earlier.scores[name]
    return scores
