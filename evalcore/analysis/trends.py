"""Each model's figures over its runs, with real drops and changes of scoring marked."""

from collections.abc import Sequence
from datetime import datetime

from evalcore.analysis.metrics import OVERALL_METRICS, PASS_RATE, SCORE, is_binary
from evalcore.analysis.score_values import gap_sums_against
from evalcore.analysis.summaries import ResultCounts, interval_of, result_counts
from evalcore.records.base import Interval, Record
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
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
        time: When the run started.
        value: The run's figure on the trend's metric.
        ci: The 95% interval of that figure. Latency and cost have none.
        partial: Whether some of the run's results have no score.
        counts: How many results it has, and how many are errors or unscored.
        rescored: Whether an older version of a scorer graded it, so that it was scored again.
        changes: What differs from the model's previous run. A model's first run is held against
            the previous run of any model.
        against: The run to compare it with: the baseline, or else the model's previous run.
        drop: Whether it came after the baseline and is clearly below it, after correcting for the
            number of runs.
        checked: Whether it was tested against the baseline.
        unchecked: Whether it came after the baseline but could not be tested, because it was scored
            another way, could stop early or shares no case.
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
    against: str | None
    drop: bool
    checked: bool
    unchecked: bool
    left_out: str = ""
    remarks: str = ""

    @property
    def breaks_curve(self) -> bool:
        """Whether the dataset or the scoring changed, so that its value has another meaning."""
        return any(change != MODEL_SETTINGS for change in self.changes)


def trend_metrics(runs: Sequence[Run]) -> list[str]:
    """Return the metrics that can be plotted for these runs."""
    scorers = {name for run in runs for name in run.totals.scorers}
    metrics = [*OVERALL_METRICS, *sorted(scorers)]
    if any(run.totals.p95_latency_ms is not None for run in runs):
        metrics += [LATENCY, COST]
    return metrics


def trend(store: Store, runs: Sequence[Run], metric: str, baseline: Run | None) -> list[Point]:
    """Return a point for each finished run that has the metric, oldest first.

    A replayed run holds no new answers, so it adds no point.
    """
    plotted = []
    figures = {}
    for run in sorted(runs, key=lambda run: (run.created_at, int(run.id))):
        if run.replayed or run.live:
            continue
        value, ci = _value_and_interval(run, metric)
        if value is not None:
            plotted.append(run)
            figures[run.id] = value, ci

    later_ids = set()
    drops = {}
    if baseline and metric not in (LATENCY, COST):
        later = [run for run in plotted if run.created_at > baseline.created_at]
        later_ids = {run.id for run in later}
        drops = _drops(store, baseline, later, metric)

    points = []
    latest_by_model: dict[str, Run] = {}
    previous = None
    for run in plotted:
        previous_of_model = latest_by_model.get(run.model)
        before = previous_of_model or previous
        against = baseline if baseline and baseline.id != run.id else previous_of_model
        value, ci = figures[run.id]
        points.append(
            Point(
                run_id=run.id,
                model=run.model,
                time=run.created_at,
                value=value,
                ci=ci,
                partial=run.without_score > 0,
                counts=result_counts(run),
                rescored=bool(run.rescored_as),
                changes=_changes(before, run) if before else (),
                against=against.id if against else None,
                drop=drops.get(run.id, False),
                checked=run.id in drops,
                unchecked=run.id in later_ids and run.id not in drops,
            )
        )
        latest_by_model[run.model] = previous = run
    return points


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


def _setup(run: Run) -> dict[str, object]:
    """Return, for each part of a run's setup, a value that changes when that part does."""
    scoring = run.spec.scoring
    scorers = [scoring.fingerprints[spec.name] for spec in scoring.scorers]
    return {
        "dataset": run.dataset.cases_fingerprint,
        "scorers": (scorers, scoring.threshold),
        "rubric": (scoring.rubric_fingerprint, scoring.judge_sample),
        "judge": scoring.judge_fingerprint,
        MODEL_SETTINGS: run.spec.model.chosen(),
    }


def _changes(before: Run, run: Run) -> tuple[str, ...]:
    old, new = _setup(before), _setup(run)
    if before.model != run.model:
        # Another model is expected to have other settings.
        del new[MODEL_SETTINGS]
    return tuple(part for part in new if new[part] != old[part])


def _metric_fingerprint(run: Run, metric: str) -> str | None:
    """Return a text that is equal for two runs that measure a metric in the same way."""
    scoring = run.spec.scoring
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
        estimates[run_id] = padded_t(sums, binary=binary)
    p_values = holm([estimate.p_value for estimate in estimates.values()])
    return {
        run_id: estimates[run_id].value < 0 and p_value < ALPHA
        for run_id, p_value in zip(estimates, p_values, strict=True)
    }
