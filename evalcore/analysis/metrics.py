"""The metrics on which two runs' scores can be compared."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.retrieval import has_own_ids
from evalcore.datasets.scores.names import is_generic
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.results import JUDGE
from evalcore.records.retrieval import RETRIEVAL_TITLES
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.scoring import FileScore
from evalcore.records.text import find_name, fold, listing, quoted
from evalcore.records.totals import Moments
from evalcore.scorers.registry import SCORERS
from evalcore.store.queries import Measure

PASS_RATE = "pass_rate"
SCORE = "score"
PREFERENCE_METRIC = "preference"
OVERALL_METRICS = (PASS_RATE, SCORE)
"""The metrics that describe a whole result. The others are a single scorer or criterion."""
_NAMES_A_MEASURE = re.compile(
    r"score|(?<![a-z])(?:rat(?:e|ing)|grade|rank)(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class Metric:
    """A measure that means the same in both runs, although their scorers' names may differ."""

    name: str
    a: Measure
    b: Measure
    scale: Scale | None = field(default=None, compare=False)
    """The scale, if the metric is one of a file's scores."""

    def on_first_repeat(self) -> "Metric":
        """Return the same metric over each case's first answer, which is the one people review."""
        return replace(
            self, a=replace(self.a, first_repeat=True), b=replace(self.b, first_repeat=True)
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
    return not run.spec.scoring.is_empty or bool(run.totals.scores.n)


def require_scores(*runs: Run) -> None:
    """Raise an EvalcoreError if any of the runs only stores answers."""
    for run in runs:
        if not has_scores(run):
            raise EvalcoreError(
                f"Run {run.id} has no scores, so there is nothing to compare it on. Score its "
                f"stored answers first ({Hint.RESCORE})."
            )


def default_metric(runs: Sequence[Run]) -> str:
    """Return what runs are compared on when the user names nothing.

    That is the pass rate if scorers or a rubric graded them all, and otherwise the file's score.
    If any of them has no scores, it is the hit rate where each has its own, and else preference.
    """
    if not all(has_scores(run) for run in runs):
        if all(map(_is_compared_on_retrieval, runs)):
            return runs[0].spec.scoring.retrieval_scores[0].name
        return PREFERENCE_METRIC
    for run in runs:
        if main := run.spec.scoring.main_file_score:
            return SCORE if fold(main.name) == SCORE else main.name
    return PASS_RATE


def _is_compared_on_retrieval(run: Run) -> bool:
    """Whether a run retrieved its own documents, and its file has no choices between answers."""
    if run.retrieval is None or run.spec.model.source != "recorded":
        return False
    return has_own_ids(run.dataset) and not has_choices(run.dataset)


def is_retrieval(metric: str | None, runs: Sequence[Run]) -> bool:
    """Return whether a metric is a retrieval figure of all the runs. It needs no graded answer."""
    scores = [file_score_of(run, metric or default_metric(runs)) for run in runs]
    return all(score and score.retrieval for score in scores)


def is_preference(metric: str | None, rater: str | None, runs: Sequence[Run]) -> bool:
    """Return whether runs are to be compared on votes. Naming a rater and no metric asks for that."""
    if not metric:
        return bool(rater) or default_metric(runs) == PREFERENCE_METRIC
    if fold(metric) == PREFERENCE_METRIC:
        return True
    if rater:
        raise EvalcoreError(
            f"A rater can be chosen only for the metric “{PREFERENCE_METRIC}”, not for "
            f"{quoted(metric)}."
        )
    return False


def file_score_of(run: Run, metric: str) -> FileScore | None:
    """Return the file's score that a metric stands for in a run, if it stands for one."""
    scoring = run.spec.scoring
    if fold(metric) == SCORE:
        return scoring.main_file_score
    return scoring.file_score(find_name(metric, scoring.fingerprints) or "")


def scale_of(run: Run, metric: str) -> Scale | None:
    """Return the scale of a metric in a run, if it is a file's score or a yes/no question."""
    if file_score := file_score_of(run, metric):
        return file_score.scale
    scores = run.totals.scorers
    name = find_name(metric, scores) or find_name(f"{JUDGE}.{metric}", scores)
    return run.spec.scoring.yes_no_scale(name) if name else None


def moments_of(run: Run, metric: str) -> Moments:
    """Return the sums behind a run's figure on a metric. They are empty if it has no such score."""
    totals = run.totals
    if metric == PASS_RATE:
        return totals.passes
    if metric == SCORE:
        return totals.scores
    return totals.scorers[metric].scores if metric in totals.scorers else Moments()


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
    if name == PREFERENCE_METRIC:
        return "preference"
    if name in RETRIEVAL_TITLES:
        return RETRIEVAL_TITLES[name]
    title = name.removeprefix(JUDGE + ".")
    return title if _NAMES_A_MEASURE.search(title) else f"{title} score"


def shared_scores(a: Run, b: Run) -> dict[str, str]:
    """Map each scorer and criterion of `a` that `b` measures in the same way to its name in `b`."""
    names_in_b = {fingerprint: name for name, fingerprint in b.spec.scoring.fingerprints.items()}
    shared = {}
    for name, fingerprint in a.spec.scoring.fingerprints.items():
        if fingerprint in names_in_b:
            shared[name] = names_in_b[fingerprint]
    if twins := _generic_scores(a, b):
        in_a, in_b = twins
        if _have_one_scale(in_a, in_b):
            shared[in_a.name] = in_b.name
    if JUDGE in shared:
        for name in a.totals.scorers:
            if name.startswith(f"{JUDGE}."):
                shared[name] = name
    return shared


def resolve_metric(a: Run, b: Run, requested: str | None) -> tuple[Metric, ScoringMismatch | None]:
    """Find the metric that a user named, or else the default, and say how it had to be narrowed, if at all.

    Raises an EvalcoreError if the two runs do not measure it in the same way.
    """
    if not is_retrieval(requested, [a, b]):
        require_scores(a, b)
    requested = requested or default_metric([a, b])
    if metric := _file_metric(a, b, requested):
        return metric, None
    _require_one_judge(a, b)
    overall_name = find_name(requested, OVERALL_METRICS)
    if overall_name is None:
        return _scorer_metric(a, b, requested), None
    if a.spec.scoring.fingerprint != b.spec.scoring.fingerprint:
        return _narrowed_metric(a, b, overall_name)
    measure = Measure(graded=overall_name == SCORE)
    return Metric(overall_name, measure, measure), None


def are_scored_alike(a: Run, b: Run, *, metric: str | None = None) -> bool:
    """Return whether two runs can be compared on a metric, or on the default one for None."""
    try:
        resolve_metric(a, b, metric)
    except EvalcoreError:
        return False
    return True


def _file_metric(a: Run, b: Run, requested: str) -> Metric | None:
    """Return the mean of one of the files' own scores, if that is what was asked for."""
    wanted = file_score_of(a, requested) or file_score_of(b, requested)
    if wanted is None:
        return None
    twins = None if wanted.retrieval else _generic_scores(a, b)
    in_a, in_b = twins or (_same_column(a, wanted), _same_column(b, wanted))
    if in_a is None or in_b is None:
        raise _lacks_score(a, b, wanted, lacking=a if in_a is None else b)
    if not _have_one_scale(in_a, in_b):
        raise _scales_differ(a, b, in_a, in_b)
    return Metric(
        name=SCORE if fold(requested) == SCORE else wanted.name,
        a=Measure(graded=True, scorers=(in_a.name,)),
        b=Measure(graded=True, scorers=(in_b.name,)),
        scale=in_a.scale,
    )


def _generic_scores(a: Run, b: Run) -> tuple[FileScore, FileScore] | None:
    """Return each run's only score from a file, if both have a name such as "rating" or "grade"."""
    of_a, of_b = a.spec.scoring.written_scores, b.spec.scoring.written_scores
    if len(of_a) == len(of_b) == 1 and is_generic(of_a[0].column) and is_generic(of_b[0].column):
        return of_a[0], of_b[0]
    return None


def _have_one_scale(in_a: FileScore, in_b: FileScore) -> bool:
    return in_a.fingerprint == in_b.replace(column=in_a.column).fingerprint


def _lacks_score(a: Run, b: Run, wanted: FileScore, *, lacking: Run) -> EvalcoreError:
    if wanted.retrieval:
        return EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared on {metric_title(wanted.retrieval)}: run "
            f"{lacking.id} does not have the ids of both retrieved and relevant documents."
        )
    message = (
        f"Runs {a.id} and {b.id} cannot be compared on the file's {quoted(wanted.column)}: run "
        f"{lacking.id} has no such score."
    )
    scores = lacking.spec.scoring.file_scores
    if others := [spec.column for spec in scores]:
        return EvalcoreError(
            f"{message} It has {listing(others)}. If that is the same score, give its column the "
            f"same header in both files. Otherwise score both in the same way ({Hint.RESCORE})."
        )
    return EvalcoreError(
        f"{message} Score both in the same way ({Hint.RESCORE}), which generates nothing."
    )


def _scales_differ(a: Run, b: Run, in_a: FileScore, in_b: FileScore) -> EvalcoreError:
    message = (
        f"Runs {a.id} and {b.id} cannot be compared: {quoted(in_a.column)} goes from "
        f"{_worst_to_best(in_a.scale)} in one, and from {_worst_to_best(in_b.scale)} in the other."
    )
    one, other = in_a.scale, in_b.scale
    if one.lower_is_better != other.lower_is_better:
        return EvalcoreError(f"{message} Choose one direction for both files ({Hint.DIRECTION}).")
    low, high = min(one.low, other.low), max(one.high, other.high)
    narrower = [
        run.dataset.name
        for run, scale in ((a, one), (b, other))
        if (scale.low, scale.high) != (low, high)
    ]
    return EvalcoreError(
        f"{message} A scale that a file does not state is guessed from its values. If both were "
        f"scored from {low:g} to {high:g}, run {listing(narrower)} again with that scale "
        f"({Hint.SCALE}), and compare the new run."
    )


def _same_column(run: Run, wanted: FileScore) -> FileScore | None:
    by_column = {spec.column: spec for spec in run.spec.scoring.file_scores}
    return by_column.get(find_name(wanted.column, by_column) or "")


def _worst_to_best(scale: Scale) -> str:
    return f"{scale.value_of(0):g} (worst) to {scale.value_of(1):g} (best)"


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
        # So is a file's score that decides in only one of the runs.
        names_in_a = tuple(
            scorer
            for scorer in scoring_a.fingerprints
            if scorer in shared
            and (
                scorer == JUDGE
                or scorer in scoring_a.deciding
                or shared[scorer] in scoring_b.deciding
            )
        )
    if not names_in_a:
        _file_metric(a, b, default_metric([a, b]))  # If a file's score is the cause, it says how.
        raise EvalcoreError(
            f"Runs {a.id} and {b.id} cannot be compared: they share no scorer with the same "
            f"settings, rubric and judge. Score one again like the other ({Hint.RESCORE}), which "
            "generates nothing."
        )
    if name == PASS_RATE:
        for scorer in names_in_a:
            _require_one_passing_mark(
                scoring_a.file_score(scorer), scoring_b.file_score(shared[scorer])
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


def _require_one_passing_mark(a: FileScore | None, b: FileScore | None) -> None:
    if a and b and a.scale.passing != b.scale.passing:
        raise EvalcoreError(
            f"The pass rates cannot be compared: the passing mark of {quoted(a.column)} is "
            f"{a.scale.passing:g} in one run and {b.scale.passing:g} in the other. Compare on "
            f"{quoted(a.name)} itself."
        )
