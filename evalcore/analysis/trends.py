"""Each model's figures over its runs, with real drops and changes of scoring marked."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from evalcore.analysis.answer_origins import Origin, answer_origins
from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PASS_RATE,
    SCORE,
    file_score_of,
    is_binary,
    scale_of,
)
from evalcore.analysis.score_values import gap_sums_against
from evalcore.analysis.summaries import ResultCounts, interval_of, result_counts
from evalcore.records.base import Interval, Record
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.stats.intervals import ALPHA, holm, padded_t
from evalcore.store import Store
from evalcore.store.queries import Measure

LATENCY = "p95_latency_ms"
COST = "cost_per_1000_usd"
MODEL_SETTINGS = "prompt or settings"


class Point(Record):
    """One run on a trend.

    Attributes:
        run_id: The run's id.
        model: The model's name.
        time: When its answers were made, which is before the run if it scored them again.
        value: The run's figure on the trend's metric.
        ci: The 95% interval of that figure. Latency and cost have none.
        partial: Whether some of the run's results have no score.
        counts: How many results it has, and how many are errors or unscored.
        rescored: Whether an older version of a scorer graded it, so that it was scored again.
        changes: What differs from the model's previous run. A model's first run is held against
            the previous run of any model.
        answers_from: The run that first had its answers, if that is another.
        continues: The model's previous run, if its value has the same meaning as this one's.
        against: The run to compare it with: the baseline, or else the model's previous run.
        drop: Whether its answers are newer than the baseline's and clearly worse, after correcting
            for the number of runs.
        checked: Whether it was tested against the baseline.
        unchecked: Whether its answers are newer than the baseline's but were tested in no run,
            because they were scored another way, could stop early or share too few cases.
        scale: If the metric is a file's own score, the scale that the fractions stand for.
        left_out: The errors and unscored results in words, if they are many.
        remarks: All that is marked on the point, in words.
    """

    run_id: str
    model: str
    time: datetime
    value: float
    ci: Interval | None
    partial: bool
    counts: ResultCounts
    rescored: bool
    changes: tuple[str, ...]
    answers_from: str | None
    continues: str | None
    against: str | None
    drop: bool
    checked: bool
    unchecked: bool
    scale: Scale | None = None
    left_out: str = ""
    remarks: str = ""


class Omission(NamedTuple):
    """A run that has no point on a trend, and why."""

    run: Run
    reason: Literal["running", "no value", "replayed"]


def trend_metrics(runs: Sequence[Run]) -> list[str]:
    """Return the metrics that can be plotted for these runs."""
    scorers = {name for run in runs for name in run.totals.scorers}
    metrics = list(dict.fromkeys([*OVERALL_METRICS, *sorted(scorers)]))
    if any(run.totals.p95_latency_ms is not None for run in runs):
        metrics += [LATENCY, COST]
    elif any(run.totals.cost_per_1000_usd for run in runs):
        metrics.append(COST)
    return metrics


def trend(store: Store, runs: Sequence[Run], metric: str, baseline: Run | None) -> list[Point]:
    """Return a point for each finished run that has the metric, from the oldest answers on."""
    origins = answer_origins(store, runs)
    plotted = _runs_to_plot(runs, origins, metric, baseline)

    drops = {}
    untested = set()
    if baseline and metric not in (LATENCY, COST):
        later = [run for run in plotted if origins[run.id] > origins[baseline.id]]
        drops = _drops(store, baseline, later, metric)
        untested = {origins[run.id] for run in later} - {origins[run_id] for run_id in drops}

    points = []
    earlier_by_model: dict[str, list[Run]] = {}
    previous = None
    for run in plotted:
        origin = origins[run.id]
        earlier = earlier_by_model.setdefault(run.model, [])
        previous_of_model = _predecessor(run, earlier, origins, metric)
        before = previous_of_model or previous
        against = baseline if baseline and baseline.id != run.id else previous_of_model
        continues = None
        if previous_of_model and _measured_alike(previous_of_model, run, metric):
            continues = previous_of_model.id
        value, ci = _value_and_interval(run, metric)
        points.append(
            Point(
                run_id=run.id,
                model=run.model,
                time=origin.time,
                value=value,
                ci=ci,
                partial=run.without_score > 0,
                counts=result_counts(run),
                rescored=bool(run.rescored_as),
                changes=_changes(before, run, metric) if before else (),
                answers_from=None if origin.run_number == int(run.id) else str(origin.run_number),
                continues=continues,
                against=against.id if against else None,
                drop=drops.get(run.id, False),
                checked=run.id in drops,
                unchecked=origin in untested,
                scale=scale_of(run, metric),
            )
        )
        earlier.append(run)
        previous = run
    return points


def omissions(runs: Sequence[Run], points: Sequence[Point], metric: str) -> list[Omission]:
    """Return the runs that have none of the points, oldest first."""
    plotted_ids = {point.run_id for point in points}
    omitted = []
    for run in sorted(runs, key=lambda run: int(run.id)):
        if run.id in plotted_ids:
            continue
        if run.live:
            omitted.append(Omission(run, "running"))
        elif run.replayed and _value_and_interval(run, metric)[0] is not None:
            omitted.append(Omission(run, "replayed"))
        else:
            omitted.append(Omission(run, "no value"))
    return omitted


def _runs_to_plot(
    runs: Sequence[Run], origins: Mapping[str, Origin], metric: str, baseline: Run | None
) -> list[Run]:
    """Return the finished runs that have the metric, in the order of their answers.

    A replayed run is no new evidence about its model. Unless it is the baseline, it is plotted only
    if it grades the answers in another way, or with another result.
    """
    plotted = []
    seen = []
    for run in sorted(runs, key=lambda run: (origins[run.id], run.created_at, int(run.id))):
        value, _ = _value_and_interval(run, metric)
        if run.live or value is None:
            continue
        if metric in (LATENCY, COST):
            finding: object = origins[run.id]
        else:
            finding = (origins[run.id], value, run.without_score, _setup(run, metric))
        is_baseline = baseline is not None and run.id == baseline.id
        if is_baseline or not run.replayed or finding not in seen:
            plotted.append(run)
            seen.append(finding)
    return plotted


def _predecessor(
    run: Run, earlier: Sequence[Run], origins: Mapping[str, Origin], metric: str
) -> Run | None:
    """Return the run that this one follows, among the `earlier` runs of its model.

    When each set of answers was scored in two ways, a run follows the one that was scored like it.
    """
    if not earlier:
        return None
    older = [other for other in earlier if origins[other.id] != origins[run.id]]
    for other in reversed(older):
        if origins[other.id] != origins[older[-1].id]:
            break
        if _measured_alike(other, run, metric):
            return other
    return earlier[-1]


def _measured_alike(before: Run, run: Run, metric: str) -> bool:
    return all(change == MODEL_SETTINGS for change in _changes(before, run, metric))


def _value_and_interval(run: Run, metric: str) -> tuple[float | None, Interval | None]:
    totals = run.totals
    if metric == LATENCY:
        return totals.p95_latency_ms, None
    if metric == COST:
        return totals.cost_per_1000_usd, None
    if metric == PASS_RATE:
        moments = totals.passes
    elif metric == SCORE:
        moments = totals.scores
    elif metric in totals.scorers:
        moments = totals.scorers[metric].scores
    else:
        return None, None
    return moments.mean, interval_of(moments)


def _setup(run: Run, metric: str) -> dict[str, object]:
    """Return, for each part of a run's setup, a value that changes when that part does."""
    scoring = run.spec.scoring
    scorers = [scoring.fingerprints[spec.name] for spec in scoring.scorers]
    if file_score := file_score_of(run, metric):
        file_scores = [file_score.fingerprint]
    else:
        file_scores = [scoring.deciding[spec.name] for spec in scoring.file_scores if spec.decides]
    return {
        "dataset": run.dataset.cases_fingerprint,
        "scorers": (scorers, scoring.threshold),
        "the file's score or its scale": file_scores,
        "rubric": (scoring.rubric_fingerprint, scoring.judge_sample),
        "judge": scoring.judge_fingerprint,
        MODEL_SETTINGS: run.spec.model.chosen(),
    }


def _changes(before: Run, run: Run, metric: str) -> tuple[str, ...]:
    old, new = _setup(before, metric), _setup(run, metric)
    if before.model != run.model:
        # Another model is expected to have other settings.
        del new[MODEL_SETTINGS]
    return tuple(part for part in new if new[part] != old[part])


def _metric_fingerprint(run: Run, metric: str) -> str | None:
    """Return a text that is equal for two runs that measure a metric in the same way."""
    scoring = run.spec.scoring
    if file_score := file_score_of(run, metric):
        return file_score.fingerprint
    if metric in OVERALL_METRICS:
        return scoring.fingerprint
    if metric.startswith(f"{JUDGE}."):
        return scoring.fingerprints.get(JUDGE)
    return scoring.fingerprints.get(metric)


def _drops(store: Store, baseline: Run, later: Sequence[Run], metric: str) -> dict[str, bool]:
    """Return, for each later run that can be tested, whether it is clearly below the baseline."""
    fingerprint = _metric_fingerprint(baseline, metric)
    comparable = {
        run.id: run
        for run in later
        if _metric_fingerprint(run, metric) == fingerprint and not run.spec.stop_early_seed
    }
    scorers = () if metric in OVERALL_METRICS else (metric,)
    measure = Measure(graded=metric != PASS_RATE, scorers=scorers)

    estimates = {}
    for run_id, sums in gap_sums_against(store, baseline, [*comparable.values()], measure).items():
        binary = is_binary(baseline, measure) and is_binary(comparable[run_id], measure)
        estimate = padded_t(sums, binary=binary)
        if estimate.ci is not None:
            estimates[run_id] = estimate
    p_values = holm([estimate.p_value for estimate in estimates.values()])
    return {
        run_id: estimates[run_id].value < 0 and p_value < ALPHA
        for run_id, p_value in zip(estimates, p_values, strict=True)
    }
