"""Scoring a stored result again when a scorer's rules have changed. No call is made."""

from dataclasses import dataclass, replace

from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import CHECKS, Answer, Result, Score, status_and_score
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.thinking import split_thinking
from evalcore.records.tool_calls import Tool
from evalcore.scorers.batch import AnsweredCase, score_batch
from evalcore.scorers.checks.scorer import CHECKS_VERSION, rescore_checks
from evalcore.scorers.protocol import Cases, Scorer
from evalcore.scorers.registry import SCORERS, prepared_rules
from evalcore.scorers.rules.base import RuleScorer


def up_to_date(scoring: Scoring) -> Scoring:
    """The same scoring with today's version of each scorer."""
    scorers = tuple(spec.replace(version=_version_today(spec)) for spec in scoring.scorers)
    return scoring.replace(scorers=scorers)


def is_outdated(scoring: Scoring) -> bool:
    """Whether a scorer's rules have changed since."""
    return any(_version_today(spec) != spec.version for spec in scoring.scorers)


def _version_today(spec: ScorerSpec) -> int:
    """A report from a newer release may hold a newer version, which is left as it is."""
    if spec.kind == CHECKS:
        return max(spec.version, CHECKS_VERSION)
    if spec.kind in SCORERS:
        return max(spec.version, SCORERS[spec.kind].version)
    return spec.version


class Rescorer:
    """Brings results from one scoring to another. Scores by a judge or a function are kept."""

    def __init__(self, old: Scoring, new: Scoring, dataset: Dataset, cases: Cases) -> None:
        self._new = new
        self._names = list(new.fingerprints)
        unchanged = {name for name, _ in old.fingerprints.items() & new.fingerprints.items()}
        changed = tuple(spec for spec in new.scorers if spec.name not in unchanged)
        self._rules = prepared_rules(new.replace(scorers=changed), dataset, cases)
        self._checks_changed = CHECKS not in unchanged

    def rescore(self, case: Case, result: Result, tools: tuple[Tool, ...] | None = None) -> Result:
        """The result as the new scoring grades it.

        `result` must hold no person's corrections. `tools` are those of the run's model.
        """
        if result.answer.output is None:
            return result
        answer = replace(result.answer, output=split_thinking(result.answer.output)[0])
        scorers: dict[str, Scorer] = {}
        for name in self._names:
            earlier = result.scores.get(name)
            if name in self._rules:
                scorers[name] = _RuleAgain(self._rules[name], earlier)
            elif name == CHECKS and self._checks_changed:
                scorers[name] = _ChecksAgain(earlier)
            else:
                scorers[name] = _Unchanged(earlier)
        (graded,) = score_batch(scorers, [AnsweredCase(case, answer, model_tools=tools)])
        scores = {name: score for name, score in graded.items() if isinstance(score, Score)}
        status, mean = status_and_score(answer, scores, self._new.threshold)
        return replace(result, scores=scores, status=status, score=mean)


@dataclass(frozen=True)
class _RuleAgain:
    """Today's rule. If it still cannot tell, a verdict that the judge gave earlier stands."""

    rule: RuleScorer
    earlier: Score | None

    def score(self, case: Case, answer: Answer) -> Score | None:
        score = self.rule.score(case, answer)
        if score and score.undecided and self.earlier and self.earlier.judge_reply:
            return self.earlier
        return score


@dataclass(frozen=True)
class _ChecksAgain:
    """Today's checks, with the verdicts that the judge gave earlier."""

    earlier: Score | None

    def score(self, case: Case, answer: Answer) -> Score | None:
        return rescore_checks(case, answer, self.earlier)


@dataclass(frozen=True)
class _Unchanged:
    """The earlier score of a scorer that has not changed, or that cannot be asked again."""

    earlier: Score | None

    def score(self, case: Case, answer: Answer) -> Score | None:
        return self.earlier
