"""The metrics on which two runs' scores can be compared."""

from dataclasses import dataclass, replace

from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing
from evalcore.scorers.registry import SCORERS
from evalcore.store.queries import Measure

PASS_RATE = "pass_rate"
SCORE = "score"
OVERALL_METRICS = (PASS_RATE, SCORE)
"""The metrics that describe a whole result. The others are a single scorer or criterion."""


@dataclass(frozen=True)
class Metric:
    """A measure that means the same in both runs, although their scorers' names may differ."""

    name: str
    a: Measure
    b: Measure

    def on_first_repeat(self) -> "Metric":
        """Return the same metric over each case's first answer, which is the one people review."""
        return Metric(
            self.name, replace(self.a, first_repeat=True), replace(self.b, first_repeat=True)
        )


@dataclass(frozen=True)
class ScoringMismatch:
    """How an overall metric was narrowed, because two runs were scored differently."""

    shared: tuple[str, ...]
    """The scorers that both runs have. A case passes when all of them pass."""
    left_out: tuple[str, ...]
    ignores_thresholds: bool


def has_scores(run: Run) -> bool:
    """Return False for a run that only stores answers, and was never meant to score them."""
    return bool(run.spec.scoring.fingerprints or run.totals.scores.n)


def require_scores(*runs: Run) -> None:
    """Raise an EvalcoreError if any of the runs only stores answers."""
    for run in runs:
        if not has_scores(run):
            raise EvalcoreError(
                f"Run {run.id} has no scores, so there is nothing to compare it on. Score its "
                f"stored answers first ({Hint.RESCORE})."
            )


def is_binary(run: Run, measure: Measure) -> bool:
    """Return whether a run's results are only ever 0 or 1. Their mean over repeats need not be."""
    if not measure.graded:
        return True
    scorers = run.totals.scorers
    measured = [scorers[name].scores for name in measure.scorers if name in scorers]
    if not measured:
        return run.totals.scores.binary
    return all(scores.binary for scores in measured)


def overlap_scorers(run: Run, scorers: tuple[str, ...] = ()) -> tuple[str, ...]:
    """Return which of a run's `scorers`, by default all, count shared words and not meaning."""
    names = []
    for spec in run.spec.scoring.scorers:
        if scorers and spec.name not in scorers:
            continue
        if spec.kind in SCORERS and SCORERS[spec.kind].counts_overlap:
            names.append(spec.name)
    return tuple(names)


def metric_title(name: str) -> str:
    """Return what a metric is called in a sentence."""
    if name == PASS_RATE:
        return "pass rate"
    if name == SCORE:
        return "mean score"
    return f"{name.removeprefix(JUDGE + '.')} score"


def shared_scores(a: Run, b: Run) -> dict[str, str]:
    """Map each scorer and criterion of `a` that `b` measures in the same way to its name in `b`."""
    names_in_b = {fingerprint: name for name, fingerprint in b.spec.scoring.fingerprints.items()}
    shared = {}
    for name, fingerprint in a.spec.scoring.fingerprints.items():
        if fingerprint in names_in_b:
            shared[name] = names_in_b[fingerprint]
    if JUDGE in shared:
        for name in a.totals.scorers:
            if name.startswith(f"{JUDGE}."):
                shared[name] = name
    return shared


def resolve_metric(a: Run, b: Run, requested: str) -> tuple[Metric, ScoringMismatch | None]:
    """Find the metric that a user named, and say how it had to be narrowed, if at all.

    Raises an EvalcoreError if the two runs do not measure it in the same way.
    """
    require_scores(a, b)
    _require_one_judge(a, b)
    overall_name = find_name(requested, OVERALL_METRICS)
    if overall_name is None:
        return _scorer_metric(a, b, requested), None
    if a.spec.scoring.fingerprint != b.spec.scoring.fingerprint:
        return _narrowed_metric(a, b, overall_name)
    measure = Measure(graded=overall_name == SCORE)
    return Metric(overall_name, measure, measure), None


def _require_one_judge(a: Run, b: Run) -> None:
    """Refuse runs in which different judges decided what the same rule could not tell."""
    judges = {
        (scoring.judge_fingerprint, scoring.rubric_fingerprint)
        for scoring in (a.spec.scoring, b.spec.scoring)
        if scoring.judge_unscored
    }
    if len(judges) > 1:
        raise EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared: different judges or rubrics decided their "
            "unscored cases. Have the same judge decide both."
        )


def _scorer_metric(a: Run, b: Run, requested: str) -> Metric:
    """Return the mean score of one scorer, or of one criterion of the rubric."""
    shared = shared_scores(a, b)
    name = find_name(requested, shared) or find_name(f"{JUDGE}.{requested}", shared)
    if name is None:
        raise EvalcoreError(
            f"The two runs do not both measure “{requested}” in the same way. They can be "
            f"compared on {listing([*OVERALL_METRICS, *shared])}."
        )
    return Metric(
        name, Measure(graded=True, scorers=(name,)), Measure(graded=True, scorers=(shared[name],))
    )


def _narrowed_metric(a: Run, b: Run, name: str) -> tuple[Metric, ScoringMismatch]:
    """Return an overall metric over only the scorers that two differently scored runs share."""
    scoring_a, scoring_b = a.spec.scoring, b.spec.scoring
    shared = shared_scores(a, b)
    names_in_a = tuple(
        scorer for scorer in scoring_a.deciding if shared.get(scorer) in scoring_b.deciding
    )
    if not names_in_a:
        # A judge that saw only a sample decides no case, but is better than nothing in common.
        names_in_a = tuple(scorer for scorer in scoring_a.fingerprints if scorer in shared)
    if not names_in_a:
        raise EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared: they share no scorer with the same "
            f"settings, rubric and judge. Score one again like the other ({Hint.RESCORE}), which "
            "generates nothing."
        )
    names_in_b = tuple(shared[scorer] for scorer in names_in_a)
    only_in_a = set(scoring_a.deciding) - set(names_in_a)
    only_in_b = set(scoring_b.deciding) - set(names_in_b)
    graded = name == SCORE
    metric = Metric(
        name, Measure(graded=graded, scorers=names_in_a), Measure(graded=graded, scorers=names_in_b)
    )
    mismatch = ScoringMismatch(
        shared=names_in_a,
        left_out=tuple(sorted(only_in_a | only_in_b)),
        ignores_thresholds=scoring_a.threshold is not None or scoring_b.threshold is not None,
    )
    return metric, mismatch
