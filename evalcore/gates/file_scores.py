"""The conditions of a stage that are written in the units of a file's own score."""

from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric, file_score_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Condition, Stage
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.scoring import FileScore
from evalcore.records.text import quoted
from evalcore.reports.sentences.conditions import mean_text
from evalcore.store import Store
from evalcore.store.queries import Measure

_ROUNDING = 1e-9
_UNLIKELY_MARGIN = 0.2
"""A margin of this share of a rating's range was probably meant in the rating's own units."""


def held_score(stage: Stage, run: Run) -> FileScore | None:
    """The file's score that `min_mean`, `max_mean` and `max_drop` are about."""
    if stage.metric and stage.metric != PREFERENCE_METRIC:
        return file_score_of(run, stage.metric)
    return next(iter(run.spec.scoring.file_scores), None)


def baseline_metric(stage: Stage, baseline: Run, run: Run) -> str:
    """The metric on which a stage holds its run against the baseline."""
    if stage.metric:
        return stage.metric
    score = held_score(stage, run)
    if stage.max_drop is not None and score:
        return score.name
    return default_metric([baseline, run])


def margin_of(stage: Stage, scale: Scale | None) -> float:
    """How much worse than the baseline a run may be, as a fraction."""
    if stage.max_drop is not None and scale:
        return stage.max_drop / (scale.high - scale.low)
    return stage.margin


def require_fitting_limits(stage: Stage, run: Run) -> None:
    """Refuse a limit that does not suit the score's scale, because it would always be met or missed."""
    score = held_score(stage, run)
    limits = {"min_mean": stage.min_mean, "max_mean": stage.max_mean, "max_drop": stage.max_drop}
    given = [key for key, limit in limits.items() if limit is not None]
    if score is None:
        if given:
            raise EvalcoreError(
                f"{given[0]} is about a score that the file gives its answers, and this stage has "
                "none. For a scorer or a judge, use min_mean_score or margin, from 0 to 1."
            )
        return
    scale, name = score.scale, quoted(score.column)
    fitting, other = ("max_mean", "min_mean") if scale.lower_is_better else ("min_mean", "max_mean")
    if other in given:
        better = "lower" if scale.lower_is_better else "higher"
        raise EvalcoreError(f"{better} is better for {name}, so use {fitting} and not {other}.")
    limit, span = limits[fitting], scale.high - scale.low
    if limit is not None and not scale.low <= limit <= scale.high:
        raise EvalcoreError(
            f"{fitting} is {limit:g}, but {name} goes from {scale.low:g} to {scale.high:g}."
        )
    if stage.max_drop is not None and stage.max_drop > span:
        raise EvalcoreError(
            f"max_drop is {stage.max_drop:g}, but {name} goes from {scale.low:g} to {scale.high:g}."
        )
    is_compared = file_score_of(run, stage.metric or default_metric([run])) is not None
    if is_compared and span > 1 and stage.margin >= _UNLIKELY_MARGIN:
        raise EvalcoreError(
            f"margin is a share of the scale, so {stage.margin:g} would allow {name} to be worse by "
            f"{stage.margin * span:g}. Write the limit in the score's own units, as max_drop."
        )


def mean_condition(store: Store, stage: Stage, run: Run) -> Condition | None:
    """Hold the mean of a file's score to `min_mean` or `max_mean`, if the stage sets one.

    A missing score is not a low one, but it could be. So the limit must hold even if it is the worst.
    """
    score = held_score(stage, run)
    limit = stage.min_mean if stage.max_mean is None else stage.max_mean
    if score is None or limit is None:
        return None
    scale = score.scale
    measure = Measure(graded=True, scorers=(score.name,), missing_as_zero=True)
    values = store.queries.values(run, measure)["value"]
    cases = run.cases
    if score.retrieval:
        # Cases without relevant ids are left out. Those that the run did not reach count as 0.
        cases = max(1, len(values) + run.cases - len(store.results.positions(run.results_id)))
    at_worst = float(values.sum()) / cases
    bar = scale.fraction(limit)
    met = at_worst >= bar - _ROUNDING
    return Condition(
        name="max_mean" if scale.lower_is_better else "min_mean",
        passed=met,
        value=scale.value_of(at_worst),
        limit=limit,
        text=mean_text(run, score, at_worst=at_worst, bar=bar, met=met),
    )
