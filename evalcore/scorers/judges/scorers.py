"""The scorers that ask a judge: for every answer, or only where a rule cannot tell."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import Answer, Score
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Scoring
from evalcore.records.text import fold
from evalcore.scorers.protocol import NOT_YET_GRADED, Judge, Pending, Scorer

_SWITCH_COLUMNS = ("rubric", "judge", "usejudge")
_OFF = ("off", "no", "none", "false", "0", "skip", "n")


def rubric_named_by(case: Case) -> str | None:
    """The name in a case's `rubric` column.

    It is empty if the case uses the run's own rubric, and None if the case turns the judge off.
    """
    cells = {fold(name): text.strip() for name, text in case.metadata.items()}
    if any(cells.get(column, "").lower() in _OFF for column in _SWITCH_COLUMNS):
        return None
    return cells.get("rubric", "")


def cases_choose(dataset: Dataset) -> bool:
    """Whether a dataset has a column in which a case names its rubric, or turns the judge off."""
    return any(fold(column) in _SWITCH_COLUMNS for column in dataset.metadata)


class RubricScorer:
    """Has the judge grade each answer by the run's rubric, or by the one that its case names."""

    def __init__(self, scoring: Scoring, dataset: Dataset, sample: Collection[int] | None) -> None:
        """`sample` holds the positions of the cases to judge, or is None for all of them."""
        self._scoring = scoring
        self._sample = sample
        self._cases_choose = cases_choose(dataset)
        # Beside other scorers, a sample's scores must not decide the status of just those cases.
        self._stands_apart = sample is not None and bool(scoring.scorers)

    def rubric_for(self, case: Case) -> Rubric | None:
        """The rubric that applies to a case, or None if the case is not judged."""
        if self._sample is not None and case.position not in self._sample:
            return None
        name = rubric_named_by(case) if self._cases_choose else ""
        if name is None or self._scoring.rubric is None:
            return None
        return self._scoring.case_rubrics[name] if name else self._scoring.rubric

    def score(self, case: Case, answer: Answer) -> Score | Pending | None:
        rubric = self.rubric_for(case)
        if rubric is None:
            return None
        return Pending(partial(self._ask, rubric), meanwhile=self._marked(NOT_YET_GRADED))

    async def _ask(self, rubric: Rubric, judge: Judge) -> Score:
        return self._marked(await judge(rubric))

    def _marked(self, score: Score) -> Score:
        return replace(score, sampled=self._stands_apart, source="judge")


@dataclass(frozen=True)
class RuleThenJudge:
    """Applies a rule, and has the judge decide the answers of which the rule cannot tell."""

    rule: Scorer
    rubrics: RubricScorer

    def score(self, case: Case, answer: Answer) -> Score | Pending | None:
        score = self.rule.score(case, answer)
        if isinstance(score, Score) and score.undecided:
            rubric = self.rubrics.rubric_for(case)
            if rubric is not None:
                return Pending(partial(_decide, rubric), replace(NOT_YET_GRADED, source="judge"))
        return score


async def _decide(rubric: Rubric, judge: Judge) -> Score:
    """The judge's verdict in place of a rule's, on the rule's own scale of 0 or 1."""
    verdict = await judge(rubric)
    if verdict.passed is None:
        return replace(verdict, undecided=True)
    reason = f"The rule could not tell, so the judge decided: {verdict.reason}"
    return replace(verdict, score=float(verdict.passed), reason=reason, criteria=())
