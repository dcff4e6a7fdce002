"""All of a run's scorers together, and the status that follows from their scores."""

import asyncio
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from evalcore.guard import Caller
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.options import Function
from evalcore.records.results import CHECKS, JUDGE, TOOL_CALL, Answer, Score, Status
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Scoring
from evalcore.records.text import fold
from evalcore.scorers.checks.scorer import judged_checks, run_checks
from evalcore.scorers.functions import score_with
from evalcore.scorers.judges.rubric import RubricJudge, SharedVerdicts
from evalcore.scorers.registry import from_spec
from evalcore.scorers.rules.base import ONLY_TOOL_CALLS, Cases, Scorer

PENDING = "The run stopped before this was graded."
_OFF = ("off", "no", "none", "false", "0", "skip", "n")


def rubric_named_by(case: Case) -> str | None:
    """The name in a case's `rubric` column; empty for the run's own; None if its judge is off."""
    cells = {fold(name): text.strip() for name, text in case.metadata.items()}
    switches = (cells.get(name, "").lower() for name in ("rubric", "judge", "usejudge"))
    return None if any(switch in _OFF for switch in switches) else cells.get("rubric", "")


def outcome(scores: Mapping[str, Score], threshold: float | None) -> tuple[Status, float | None]:
    """A result's status and score. What nobody graded is neither a pass nor a zero."""
    deciding = [score for score in scores.values() if not score.sampled]
    values = [score.score for score in deciding if score.score is not None]
    mean = sum(values) / len(values) if values and len(values) == len(deciding) else None
    if any(score.critical_failure for score in deciding):
        return "failed", mean
    if mean is None:
        return "unscored", None
    passed = all(s.passed for s in deciding) if threshold is None else mean >= threshold - 1e-9
    return "passed" if passed else "failed", mean


class Grader:
    """Grades answers to the cases of one dataset. `sample` holds the positions that are judged."""

    def __init__(
        self,
        scoring: Scoring,
        dataset: Dataset,
        cases: Cases,
        functions: Mapping[str, Function],
        sample: Collection[int] | None = None,
    ) -> None:
        self.scoring, self._dataset, self._functions = scoring, dataset, functions
        self._sample = sample
        self._verdicts = SharedVerdicts()
        self._rules = prepared_rules(scoring, dataset, cases)
        self._judges = {
            name: self._judge(rubric)
            for name, rubric in {"": scoring.rubric, **scoring.case_rubrics}.items()
            if rubric
        }
        self._has_chooser = any(
            fold(c) in ("rubric", "judge", "usejudge") for c in dataset.metadata
        )

    async def grade(
        self, caller: Caller, case: Case, task: str, answer: Answer, scores: dict[str, Score]
    ) -> None:
        """Fill in what `scores` lacks. If it is stopped, the rest is there as unscored."""
        judge = self._judge_for(case)
        apart = self._sample is not None and bool(self.scoring.scorers)
        names = [spec.name for spec in self.scoring.scorers]
        if judge and not self.scoring.judge_unscored:
            names.append(JUDGE)
        missing = [name for name in names if name not in scores or scores[name].score is None]
        for name in missing:
            scores[name] = Score(None, None, PENDING, sampled=apart and name == JUDGE)
        for name in missing:
            score = await self._score(name, caller, case, task, answer)
            if score is None:
                del scores[name]
            elif apart and name == JUDGE:
                scores[name] = replace(score, sampled=True)
            else:
                scores[name] = score

    def judge_requests(
        self, case: Case, task: str, output: str | None, filler: str
    ) -> list[Request]:
        """The calls that grading an answer would make. `filler` stands for one that is not known."""
        judge = self._judge_for(case)
        if self.scoring.judge_unscored and output is not None:
            scores = (rule.score(case, Answer(output)) for rule in self._rules.values())
            if not any(score and score.undecided for score in scores):
                judge = None
        judges = [judge, *map(self._judge, judged_checks(case) if self.scoring.judge else ())]
        text = filler if output is None else output
        return [judge.request(case, task, text) for judge in judges if judge]

    async def _score(
        self, name: str, caller: Caller, case: Case, task: str, answer: Answer
    ) -> Score | None:
        output = answer.output or ""
        if name in self._rules:
            return await self._apply_rule(self._rules[name], caller, case, task, answer)
        if name in self._functions:
            return await score_with(self._functions[name], case, output)
        if TOOL_CALL in answer.flags and (name == JUDGE or case.checks):
            return ONLY_TOOL_CALLS
        if name == CHECKS:
            ask = partial(self._judge_check, caller, case, task, output)
            return await run_checks(case, answer, ask if self.scoring.judge else None)
        judge = self._judge_for(case)
        return await judge.score(caller, case, task, output) if judge else None

    async def _apply_rule(
        self, rule: Scorer, caller: Caller, case: Case, task: str, answer: Answer
    ) -> Score | None:
        if rule.can_be_slow and (answer.latency_ms is not None or self.scoring.judge):
            # Waiting on the event loop would add to the latency of every call in flight.
            score = await asyncio.to_thread(rule.score, case, answer)
        else:
            score = rule.score(case, answer)
        judge = self._judge_for(case) if self.scoring.judge_unscored else None
        if judge and score and score.undecided:
            return _as_pass_or_fail(await judge.score(caller, case, task, answer.output or ""))
        return score

    def _judge(self, rubric: Rubric) -> RubricJudge:
        assert self.scoring.judge
        return RubricJudge(
            self.scoring.judge,
            rubric,
            self._dataset.column_names,
            self._dataset.cell,
            self._verdicts,
        )

    def _judge_for(self, case: Case) -> RubricJudge | None:
        if not self._judges or (self._sample is not None and case.position not in self._sample):
            return None
        name = rubric_named_by(case) if self._has_chooser else ""
        return None if name is None else self._judges[name]

    async def _judge_check(
        self, caller: Caller, case: Case, task: str, output: str, rubric: Rubric
    ) -> Score:
        return await self._judge(rubric).score(caller, case, task, output)


def prepared_rules(scoring: Scoring, dataset: Dataset, cases: Cases) -> dict[str, Scorer]:
    """The built-in scorers of a run, by name and ready for its dataset."""
    return {spec.name: from_spec(spec).prepared(dataset, cases) for spec in scoring.rules}


def _as_pass_or_fail(verdict: Score) -> Score:
    """The judge's verdict in place of a rule's, on the rule's own scale of 0 or 1."""
    if verdict.passed is None:
        return replace(verdict, undecided=True)
    reason = f"The rule could not tell, so the judge decided: {verdict.reason}"
    return replace(verdict, score=float(verdict.passed), reason=reason, criteria=())
