"""Holding a run to the conditions of a gate's stage. A result without a score counts as not passed."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from evalcore.analysis.baseline import strict_against_baseline
from evalcore.analysis.clusters import cluster_numbers, column_to_group_by
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.review_check import review_check
from evalcore.analysis.score_values import score_values
from evalcore.analysis.usage import Usage
from evalcore.gates.baselines import MIN_BASELINE_COVERAGE
from evalcore.gates.file_scores import baseline_metric, margin_of, mean_condition
from evalcore.gates.plan import ReadyStage
from evalcore.gates.preference_condition import preference_condition
from evalcore.gates.tuned_cases import without_tuned_cases
from evalcore.records.gates import Condition
from evalcore.records.jobs import Job
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.text import dollars, duration
from evalcore.reports.sentences import conditions as sentences
from evalcore.reports.sentences.review_checks import describe_review_check
from evalcore.reports.sentences.runs import unjudged_text
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store import Store
from evalcore.store.queries import Measure

_ROUNDING = 1e-9


def strict_rates(store: Store, run: Run) -> tuple[float, float]:
    """Return the pass rate and the mean score, over every result that the run should have."""
    scores = store.queries.values(run, Measure(graded=True, missing_as_zero=True))["value"]
    return run.totals.passed / run.planned, float(scores.sum()) / run.cases


def conditions(
    store: Store,
    ready: ReadyStage,
    run: Run,
    usage: Usage,
    baseline: Run | None,
    judging: Job | None = None,
) -> Iterator[Condition]:
    """Yield each of the stage's conditions, met or missed.

    `judging` is the job in which a judge chose between the run's answers and the baseline's.
    """
    stage = ready.stage
    pass_rate, mean_score = strict_rates(store, run)
    min_pass_rate = stage.min_pass_rate
    limits = (min_pass_rate, stage.min_mean_score, stage.max_p95_latency_ms, stage.max_cost_usd)
    mean = mean_condition(store, stage, run)
    if baseline is None and mean is None and all(limit is None for limit in limits):
        # A stage that sets no bar at all requires every case to pass.
        min_pass_rate = 1.0

    if min_pass_rate is not None:
        reached = _at_least("min_pass_rate", "Pass rate", run, value=pass_rate, limit=min_pass_rate)
        if stage.min_pass_rate is not None:  # With no bar, the stage is about these very cases.
            reached = without_tuned_cases(store, run, reached, graded=False)
        yield reached
    if stage.min_mean_score is not None:
        main = run.spec.scoring.main_file_score
        reached = _at_least(
            "min_mean_score",
            "Mean score",
            run,
            value=mean_score,
            limit=stage.min_mean_score,
            scale=main.scale if main else None,
        )
        yield without_tuned_cases(store, run, reached, graded=True)
    if mean:
        yield mean
    if stage.max_p95_latency_ms is not None:
        yield _at_most(
            "max_p95_latency_ms",
            "P95 latency",
            value=run.totals.p95_latency_ms,
            limit=stage.max_p95_latency_ms,
            show=duration,
        )
    if stage.max_cost_usd is not None:
        yield _at_most(
            "max_cost_usd", "Cost", value=usage.cost_usd, limit=stage.max_cost_usd, show=dollars
        )
    if baseline and ready.is_on_preference:
        yield preference_condition(ready, Pairing(store, baseline, run), judging)
    elif baseline:
        pairing = Pairing(store, baseline, run)
        values = score_values(pairing, baseline_metric(stage, baseline, run))
        if stage.cluster_by:
            column = column_to_group_by(baseline.dataset, stage.cluster_by)
            values = replace(values, clusters=cluster_numbers(pairing, column))
        margin = margin_of(stage, values.scale)
        yield baseline_condition(values, baseline, run, margin)
        if reviews := _reviews_condition(pairing, values, margin):
            yield reviews
    if stage.scanned:
        yield _no_injection(store, stage.scanned, ready.injection_rules, run)
    if unjudged := run.totals.unjudged:
        text = unjudged_text(unjudged)
        yield Condition(name="sample", passed=False, value=unjudged, limit=0, text=text)

    # Results without a score must count against the run somewhere, or errors would pass a gate.
    has_minimum = bool(
        min_pass_rate or stage.min_mean_score or (mean and run.spec.scoring.main_file_score)
    )
    is_counted = has_minimum or ready.is_on_preference or _baseline_counts_missing(run, baseline)
    if run.without_score and not is_counted:
        text = sentences.uncounted_text(run.without_score)
        yield Condition(name="scored", passed=False, value=run.without_score, limit=0, text=text)


def baseline_condition(values: PairedValues, baseline: Run, run: Run, margin: float) -> Condition:
    """Hold a run against its baseline, on paired values in which the baseline is A.

    The condition is met only when the whole interval lies above −`margin`, so too few cases fail it.
    """
    values = strict_against_baseline(values)
    gap = values.overall
    if gap is None or gap.ci is None:
        text = sentences.TOO_FEW_SHARED_CASES
        return Condition(name="baseline", passed=False, value=None, limit=-margin, text=text)
    worst_gap = gap.ci[0]
    no_drop = worst_gap >= -margin - _ROUNDING
    expected = _expected_cases(values, run)
    enough = values.used_cases >= MIN_BASELINE_COVERAGE * expected
    text = sentences.baseline_text(values, gap, margin=margin, met=no_drop, run=run)
    notes = sentences.baseline_notes(
        baseline, compared=values.used_cases, expected=expected, enough=enough
    )
    return Condition(
        name="baseline",
        passed=no_drop and enough,
        value=worst_gap,
        limit=-margin,
        text=" ".join([text, *notes]),
    )


def _reviews_condition(pairing: Pairing, values: PairedValues, margin: float) -> Condition | None:
    """Hold the corrected gap to the margin too, if people's reviews overrule the grading."""
    check = review_check(pair_votes(pairing), values)
    if check is None or not check.overrules:
        return None
    worst_gap = check.ci[0] if check.ci else None
    met = worst_gap is not None and worst_gap >= -margin - _ROUNDING
    finding = describe_review_check(check, pairing.name_a, pairing.name_b).text
    text = sentences.reviews_text(finding, met=met)
    return Condition(name="reviews", passed=met, value=worst_gap, limit=-margin, text=text)


def _expected_cases(values: PairedValues, run: Run) -> int:
    """Return how many cases should have a value. A sampled judge sees only some."""
    from_judge = values.name == JUDGE or values.name.startswith(f"{JUDGE}.")
    if from_judge and run.spec.scoring.judge_sample:
        return min(run.spec.scoring.judge_sample, run.cases)
    for spec in run.spec.scoring.retrieval_scores:
        if spec.name == values.name and (totals := run.totals.scorers.get(spec.name)):
            # Cases without relevant ids have no retrieval score.
            return min(run.cases, totals.scores.n + run.results_without(spec))
    return run.cases


def _baseline_counts_missing(run: Run, baseline: Run | None) -> bool:
    """Return whether the baseline condition can be relied on to count a run's missing scores."""
    if baseline is None or run.without_score == run.planned:
        return False
    if baseline.spec.limit and baseline.spec.limit < run.cases:
        return False
    return baseline.dataset.cases_fingerprint == run.dataset.cases_fingerprint


def _at_least(
    name: str, title: str, run: Run, *, value: float, limit: float, scale: Scale | None = None
) -> Condition:
    met = value >= limit - _ROUNDING
    text = sentences.minimum_text(title, value, limit, met=met, run=run, scale=scale)
    return Condition(name=name, passed=met, value=value, limit=limit, text=text)


def _at_most(
    name: str, title: str, *, value: float | None, limit: float, show: Callable[[float | None], str]
) -> Condition:
    met = value is not None and value <= limit + _ROUNDING
    text = sentences.maximum_text(title, show(value), show(limit), met=met)
    return Condition(name=name, passed=met, value=value, limit=limit, text=text)


def _no_injection(store: Store, scanned: str, rules: RuleSet | None, run: Run) -> Condition:
    """Scan a run. One detection in any repeat fails it, as does an output that is missing."""
    detect = detector(rules).detect
    positions = store.results.positions(run.id)
    detections = {}
    answered = 0
    for case, results in store.results.with_cases(run, positions):
        answers = [result.answer for result in results]
        outputs = [answer.output for answer in answers if answer.output is not None]
        answered += len(outputs)
        texts = []
        if scanned != "input":
            texts += outputs
        if scanned != "output":
            texts.append(case.written_input)
        for text in texts:
            detection = detect(text)
            if detection.detected:
                detections[case.id] = detection.patterns[0]
                break
    unscanned = 0 if scanned == "input" else run.planned - answered
    return Condition(
        name="check_injection",
        passed=not detections and not unscanned,
        value=len(detections),
        limit=0,
        text=sentences.injection_text(scanned, detections, unscanned),
    )
