"""All of a run's scorers together, and the status that follows from their scores."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from evalcore.guard import Caller
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.options import Function
from evalcore.records.results import JUDGE, Answer, Score, Status
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Scoring
from evalcore.records.text import fold
from evalcore.scoring.base import Cases
from evalcore.scoring.checks import judged_checks, run_checks
from evalcore.scoring.functions import score_with
from evalcore.scoring.judge import RubricJudge
from evalcore.scoring.registry import from_spec

CHECKS = "checks"
PYTHON = "python"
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
        self._rules = {
            spec.name: from_spec(spec).prepared(dataset, cases)
            for spec in scoring.scorers
            if spec.kind not in (CHECKS, PYTHON)
        }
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
        output, judge = answer.output or "", self._judge_for(case)
        apart = self._sample is not None and bool(self.scoring.scorers)
        names = [spec.name for spec in self.scoring.scorers] + [JUDGE] * (judge is not None)
        missing = [name for name in names if name not in scores or scores[name].score is None]
        for name in missing:
            scores[name] = Score(None, None, PENDING, sampled=apart and name == JUDGE)
        for name in missing:
            if name in self._rules:
                score = self._rules[name].score(case, answer)
            elif name == JUDGE and judge:
                score = await judge.score(caller, case, task, output)
                score = replace(score, sampled=True) if apart else score
            elif name == CHECKS:
                ask = partial(self._judge_check, caller, case, task, output)
                score = await run_checks(case, answer, ask if self.scoring.judge else None)
            else:
                score = await score_with(self._functions[name], case, output)
            if score is None:
                del scores[name]
            else:
                scores[name] = score

    def judge_requests(self, case: Case, task: str, output: str) -> list[Request]:
        """The calls that grading this answer would make."""
        judges = [
            self._judge_for(case),
            *map(self._judge, judged_checks(case) if self.scoring.judge else ()),
        ]
        return [judge.request(case, task, output) for judge in judges if judge]

    def _judge(self, rubric: Rubric) -> RubricJudge:
        assert self.scoring.judge
        return RubricJudge(
            self.scoring.judge, rubric, self._dataset.column_names, self._dataset.cell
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
