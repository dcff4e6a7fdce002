"""Each model's figures over its runs, with real drops and changes of scoring marked."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from evalcore.analysis.answer_origins import Origin, answer_origins
from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PASS_RATE,
    PREFERENCE_METRIC,
    default_metric,
    has_scores,
    is_binary,
    moments_of,
    scale_of,
)
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference_trend import VotesAgainstBaseline, votes_against_baseline
from evalcore.analysis.rater_values import preferences
from evalcore.analysis.refuted_leads import is_refuted, may_have_reviews
from evalcore.analysis.score_values import gap_sums_against, score_values
from evalcore.analysis.summaries import interval_of, result_counts, untuned_rates
from evalcore.analysis.trend_changes import all_changes, metric_fingerprint, setup_changes, setup_of
from evalcore.analysis.trend_records import Omission, Point
from evalcore.analysis.tuned_trends import gap_for_trend
from evalcore.analysis.voted_runs import runs_voted_against
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.base import Interval
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.stats.extensions import after_extensions
from evalcore.stats.intervals import ALPHA, Estimate, holm, padded_t
from evalcore.store import Store
from evalcore.store.queries import Measure

LATENCY = "p95_latency_ms"
COST = "cost_per_1000_usd"
Figure = tuple[float | None, Interval | None]
"""A run's value on a metric, if it has one, and its interval."""


def trend_metrics(runs: Sequence[Run]) -> list[str]:
    """Return the metrics that can be plotted for these runs."""
    scorers = {name for run in runs for name in run.totals.scorers}
    metrics = []
    if any(has_scores(run) for run in runs):
        metrics = list(dict.fromkeys([*OVERALL_METRICS, *sorted(scorers)]))
    elif scorers:  # Answers that are not graded can still have retrieval figures.
        metrics = sorted(scorers)
    if not metrics or any(run.has_text or has_choices(run.dataset) for run in runs):
        metrics.append(PREFERENCE_METRIC)
    if any(run.totals.p95_latency_ms is not None for run in runs):
        metrics += [LATENCY, COST]
    elif any(run.totals.cost_per_1000_usd for run in runs):
        metrics.append(COST)
    return metrics


def default_trend_metric(store: Store, runs: Sequence[Run], baseline: Run | None) -> str:
    """Return what the newest run would be compared on. `runs` must be newest first.

    A run with neither scores nor votes does not hide the trend of those that have scores.
    """
    scored = [run for run in runs if has_scores(run)]
    if not scored:
        return default_metric(runs) if runs else PREFERENCE_METRIC
    if scored[0] is not runs[0] and baseline and runs_voted_against(store, baseline, runs[:1]):
        return PREFERENCE_METRIC
    return default_metric(scored[:1])


def trend(
    store: Store, runs: Sequence[Run], metric: str, baseline: Run | None, rater: str | None = None
) -> list[Point]:
    """Return a point for each finished run that has the metric, from the oldest answers on."""
    votes = None
    if metric != PREFERENCE_METRIC:
        figures = {run.id: _value_and_interval(run, metric) for run in runs}
    elif baseline:
        votes = votes_against_baseline(store, baseline, runs, rater)
        figures = _win_rates(baseline, votes)
    else:
        return []
    origins = answer_origins(store, runs)
    plotted = _runs_to_plot(runs, figures, origins, metric, baseline)

    drops = {}
    untested = set()
    refuted = set()
    if baseline and metric not in (LATENCY, COST):
        later = [run for run in plotted if origins[run.id] > origins[baseline.id]]
        if votes:
            drops = _drops({run.id: gap_for_trend(votes.values[run.id]) for run in later})
        else:
            drops = _drops(_score_gaps(store, baseline, later, metric))
            dropped = [run for run in later if drops.get(run.id)]
            if dropped and may_have_reviews(store, baseline):
                refuted = {run.id for run in dropped if is_refuted(store, baseline, run, metric)}
        untested = {origins[run.id] for run in later} - {origins[run_id] for run_id in drops}

    points = []
    earlier_by_model: dict[str, list[Run]] = {}
    previous = None
    for run in plotted:
        origin = origins[run.id]
        earlier = earlier_by_model.setdefault(run.spec.model.family, [])
        previous_of_model = _predecessor(run, earlier, origins, metric)
        before = previous_of_model or previous
        against = baseline if baseline and baseline.id != run.id else previous_of_model
        continues = None
        if previous_of_model and _measured_alike(previous_of_model, run, metric):
            continues = previous_of_model.id
        value, ci = figures[run.id]
        point = Point(
            run_id=run.id,
            model=run.spec.model.family,
            version=run.spec.model.version,
            time=origin.time,
            value=value,
            ci=ci,
            partial=run.without_score > 0,
            counts=result_counts(run),
            rescored=bool(run.rescored_as),
            changes=all_changes(before, run, metric) if before else (),
            answers_from=None if origin.run_number == int(run.id) else str(origin.run_number),
            continues=continues,
            against=against.id if against else None,
            drop=drops.get(run.id, False) and run.id not in refuted,
            refuted=run.id in refuted,
            checked=run.id in drops,
            unchecked=origin in untested,
            scale=None if votes else scale_of(run, metric),
            sample=sample_of(run),
        )
        point = _with_untuned_value(point, run, metric)
        points.append(_with_votes(point, votes) if votes else point)
        earlier.append(run)
        previous = run
    return points


def _with_untuned_value(point: Point, run: Run, metric: str) -> Point:
    """Add how many cases the run's prompt was tuned on, and its figure without them."""
    rates = untuned_rates(run)
    if rates is None or run.totals.untuned is None or metric in (LATENCY, COST, PREFERENCE_METRIC):
        return point
    value, _ = _value_and_interval(run.replace(totals=run.totals.untuned), metric)
    return point.replace(
        tuned_cases=rates.tuned_cases, tuned_failures=rates.failures, untuned_value=value
    )


def _win_rates(baseline: Run, votes: VotesAgainstBaseline) -> dict[str, Figure]:
    """Return the win rate of each run that has votes. The baseline is even with itself."""
    figures: dict[str, Figure] = {baseline.id: (0.5, None)}
    for run_id, values in votes.values.items():
        preferred = preferences(values)
        figures[run_id] = (preferred.win_rate_b, preferred.ci)
    return figures


def _with_votes(point: Point, votes: VotesAgainstBaseline) -> Point:
    """Return a point whose gaps are the pairs without a usable vote, and not missing scores."""
    values = votes.values.get(point.run_id)
    unusable = int(values.missing.sum()) if values else 0
    return point.replace(
        rater=votes.rater,
        pairs=values.used_cases if values else None,
        partial=bool(unusable or point.counts.errors),
        counts=point.counts.replace(unscored=unusable),
        rescored=False,
    )


def omissions(runs: Sequence[Run], points: Sequence[Point], metric: str) -> list[Omission]:
    """Return the runs that have none of the points, oldest first."""
    plotted_ids = {point.run_id for point in points}
    omitted = []
    for run in sorted(runs, key=lambda run: int(run.id)):
        if run.id in plotted_ids:
            continue
        if run.live:
            omitted.append(Omission(run, "running"))
        elif metric == PREFERENCE_METRIC:
            omitted.append(Omission(run, "no votes"))
        elif run.replayed and _value_and_interval(run, metric)[0] is not None:
            omitted.append(Omission(run, "replayed"))
        else:
            omitted.append(Omission(run, "no value"))
    return omitted


def _runs_to_plot(
    runs: Sequence[Run],
    figures: Mapping[str, Figure],
    origins: Mapping[str, Origin],
    metric: str,
    baseline: Run | None,
) -> list[Run]:
    """Return the finished runs that have the metric, in the order of their answers.

    A replayed run is no new evidence about its model. Unless it is the baseline, it is plotted only
    if it grades the answers in another way, or with another result.
    """
    plotted = []
    seen = []
    for run in sorted(runs, key=lambda run: (origins[run.id], run.created_at, int(run.id))):
        value, _ = figures.get(run.id, (None, None))
        if run.live or value is None:
            continue
        if metric in (LATENCY, COST):
            finding: object = origins[run.id]
        elif metric == PREFERENCE_METRIC:
            finding = run.id  # A run that is left out would be taken for one without votes.
        else:
            setup = (setup_of(run, metric), run.spec.model.chosen())
            finding = (origins[run.id], value, run.without_score, setup)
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
    return not setup_changes(before, run, metric)


def _value_and_interval(run: Run, metric: str) -> Figure:
    totals = run.totals
    if metric == LATENCY:
        return totals.p95_latency_ms, None
    if metric == COST:
        return totals.cost_per_1000_usd, None
    moments = moments_of(run, metric)
    return moments.mean, interval_of(moments)


def _score_gaps(
    store: Store, baseline: Run, later: Sequence[Run], metric: str
) -> dict[str, Estimate | None]:
    """Return the gap to the baseline of each later run that was scored like it."""
    fingerprint = metric_fingerprint(baseline, metric)
    comparable = {
        run.id: run
        for run in later
        if metric_fingerprint(run, metric) == fingerprint and not run.spec.stop_early_seed
    }
    scorers = () if metric in OVERALL_METRICS else (metric,)
    measure = Measure(graded=metric != PASS_RATE, scorers=scorers)

    estimates: dict[str, Estimate | None] = {}
    untuned = []
    for run in comparable.values():
        if run.spec.tuned_on is None and baseline.spec.tuned_on is None:
            untuned.append(run)
            continue
        # These are read case by case, since the query knows nothing of tuning.
        with suppress(EvalcoreError):  # Runs that share no case cannot be tested.
            values = score_values(Pairing(store, baseline, run), metric)
            estimates[run.id] = gap_for_trend(values)
    for run_id, sums in gap_sums_against(store, baseline, untuned, measure).items():
        binary = is_binary(baseline, measure) and is_binary(comparable[run_id], measure)
        sample = sample_of(baseline, comparable[run_id])
        extensions = sample.extensions if sample else 0
        estimates[run_id] = after_extensions(padded_t(sums, binary=binary), extensions)
    return estimates


def _drops(gaps: Mapping[str, Estimate | None]) -> dict[str, bool]:
    """Return, for each run that can be tested, whether it is clearly below the baseline."""
    estimates = {run_id: gap for run_id, gap in gaps.items() if gap and gap.ci is not None}
    p_values = holm([estimate.p_value for estimate in estimates.values()])
    return {
        run_id: estimates[run_id].value < 0 and p_value < ALPHA
        for run_id, p_value in zip(estimates, p_values, strict=True)
    }
