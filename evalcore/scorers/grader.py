"""All of a run's scorers together, with the judge that finishes their pending scores."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from evalcore.guard import Caller, Stopped
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import StorageError, WorkersError
from evalcore.records.options import Function
from evalcore.records.results import CHECKS, JUDGE, PYTHON, Answer, Score
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Scoring
from evalcore.records.whole_question import Question
from evalcore.scorers.batch import (
    SCORER_FAULTS,
    AnsweredCase,
    crash_score,
    score_batch,
    scores_so_far,
)
from evalcore.scorers.checks.scorer import ChecksScorer, judged_checks
from evalcore.scorers.functions import FunctionScorer
from evalcore.scorers.judges.rubric import RubricJudge, SharedVerdicts
from evalcore.scorers.judges.scorers import RubricScorer, RuleThenJudge
from evalcore.scorers.protocol import Cases, Pending, Scorer
from evalcore.scorers.registry import prepared_rules

_JUDGES_KEPT = 64
"""A judge is built once for a rubric. Each case can bring its own, so only the latest are kept."""


class Grader:
    """Grades answers to the cases of one dataset."""

    def __init__(
        self,
        scoring: Scoring,
        dataset: Dataset,
        cases: Cases,
        functions: Mapping[str, Function],
        sample: Collection[int] | None = None,
    ) -> None:
        """`sample` holds the positions of the cases to judge, or is None for all of them."""
        self._scoring = scoring
        self._dataset = dataset
        self._verdicts = SharedVerdicts()
        self._judge = lru_cache(_JUDGES_KEPT)(self._new_judge)
        self._rules = prepared_rules(scoring, dataset, cases)
        self._rubrics = RubricScorer(scoring, dataset, sample)
        self._scorers = self._build_scorers(functions)
        self._can_be_slow = any(rule.can_be_slow for rule in self._rules.values())

    def _build_scorers(self, functions: Mapping[str, Function]) -> dict[str, Scorer]:
        scorers: dict[str, Scorer] = {}
        for spec in self._scoring.scorers:
            if spec.kind == PYTHON:
                scorers[spec.name] = FunctionScorer(functions[spec.name])
            elif spec.kind == CHECKS:
                scorers[spec.name] = ChecksScorer(has_judge=self._scoring.judge is not None)
            elif self._scoring.judge_unscored:
                scorers[spec.name] = RuleThenJudge(self._rules[spec.name], self._rubrics)
            else:
                scorers[spec.name] = self._rules[spec.name]
        if self._scoring.rubric and not self._scoring.judge_unscored:
            scorers[JUDGE] = self._rubrics
        return scorers

    @property
    def portable_scorers(self) -> dict[str, Scorer]:
        """The scorers for `score_batch` in another process, where only a judge is left pending."""
        return {
            name: replace(scorer, waits=True) if isinstance(scorer, FunctionScorer) else scorer
            for name, scorer in self._scorers.items()
        }

    def grade_by_rules(self, batch: Sequence[AnsweredCase]) -> list[dict[str, Score]]:
        """The scores of many answers at once, for a scoring that needs no judge and no function."""
        return [scores_so_far(scores) for scores in score_batch(self._scorers, batch)]

    async def grade(
        self, caller: Caller, answered: AnsweredCase, task: Question, scores: dict[str, Score]
    ) -> None:
        """Grade one answer to `task`, writing each score into `scores` as soon as it is known.

        If the job stops midway, `scores` holds what was paid for, and the rest as unscored.
        """
        if self._can_be_slow and (answered.answer.latency_ms is not None or self._scoring.judge):
            # Waiting on the event loop would add to the latency of every call in flight.
            (first_pass,) = await asyncio.to_thread(score_batch, self._scorers, [answered])
        else:
            (first_pass,) = score_batch(self._scorers, [answered])
        await self.finish(caller, answered, task, first_pass, scores)

    async def finish(
        self,
        caller: Caller,
        answered: AnsweredCase,
        task: Question,
        first_pass: Mapping[str, Score | Pending],
        scores: dict[str, Score],
    ) -> None:
        """Do what is left of `grade` once `score_batch` has given the `first_pass`."""
        scores.update(scores_so_far(first_pass))

        async def judge(rubric: Rubric) -> Score:
            case = answered.case.with_columns(answered.answer.columns)
            output = answered.answer.output or ""
            return await self._judge(rubric).score(caller, case, task, output)

        for name, pending in first_pass.items():
            if isinstance(pending, Pending):
                try:
                    scores[name] = await pending.finish(judge)
                except (Stopped, StorageError, WorkersError):
                    raise
                except SCORER_FAULTS as error:
                    scores[name] = replace(pending.meanwhile, reason=crash_score(error).reason)

    def judge_requests(
        self, case: Case, task: Question, output: str | None, filler: str
    ) -> list[Request]:
        """The calls that grading an answer would make, for an estimate of their cost.

        For an `output` that is not known yet, `filler` stands in, and the judge is assumed to be
        needed.
        """
        if self._scoring.judge is None:
            return []
        rubrics = judged_checks(case)
        rubric = self._rubrics.rubric_for(case)
        if rubric and (output is None or self._needs_judge(case, output)):
            rubrics.insert(0, rubric)
        text = filler if output is None else output
        return [self._judge(rubric).request(case, task, text) for rubric in rubrics]

    def _needs_judge(self, case: Case, output: str) -> bool:
        if not self._scoring.judge_unscored:
            return True
        (scores,) = score_batch(self._rules, [AnsweredCase(case, Answer(output))])
        return any(score.undecided for score in scores_so_far(scores).values())

    def _new_judge(self, rubric: Rubric) -> RubricJudge:
        assert self._scoring.judge
        columns, cell = self._dataset.column_names, self._dataset.cell
        return RubricJudge(self._scoring.judge, rubric, columns, cell, self._verdicts)
