"""Scoring a stored result again when a scorer's rules have changed. No call is made."""

from dataclasses import replace

from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import CHECKS, PYTHON, Result, Score
from evalcore.records.runs import ScorerSpec, Scoring
from evalcore.records.thinking import split_thinking
from evalcore.scorers.checks.scorer import CHECKS_VERSION, rescore_checks
from evalcore.scorers.grader import outcome, prepared_rules
from evalcore.scorers.registry import SCORERS
from evalcore.scorers.rules.base import Cases


def up_to_date(scoring: Scoring) -> Scoring:
    """The same scoring with today's version of each scorer."""
    scorers = tuple(spec.replace(version=_version_today(spec)) for spec in scoring.scorers)
    return scoring.replace(scorers=scorers)


def is_outdated(scoring: Scoring) -> bool:
    """Whether a scorer's rules have changed since."""
    return any(_version_today(spec) != spec.version for spec in scoring.scorers)


def needs_only_rules(scoring: Scoring) -> bool:
    """Whether it can be applied to stored answers with no judge and no user's function."""
    return scoring.judge is None and all(spec.kind != PYTHON for spec in scoring.scorers)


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
        self._new, self._names = new, list(new.fingerprints)
        unchanged = old.fingerprints.items() & new.fingerprints.items()
        self._kept = {name for name, _ in unchanged}
        changed = tuple(spec for spec in new.scorers if spec.name not in self._kept)
        self._rules = prepared_rules(new.replace(scorers=changed), dataset, cases)

    def rescore(self, case: Case, result: Result) -> Result:
        """The result as the new scoring grades it."""
        if result.answer.output is None:
            return result
        answer = replace(result.answer, output=split_thinking(result.answer.output)[0])
        scores: dict[str, Score] = {}
        for name in self._names:
            earlier = result.scores.get(name)
            if name in self._rules:
                score = self._rules[name].score(case, answer)
                if score and score.undecided and earlier and earlier.judge_reply:
                    score = earlier  # The judge had decided it, and the rule still cannot tell.
            elif name == CHECKS and name not in self._kept:
                score = rescore_checks(case, answer, earlier)
            else:
                score = earlier
            if score:
                scores[name] = score
        status, mean = outcome(scores, self._new.threshold)
        return replace(result, scores=scores, status=status, score=mean)
