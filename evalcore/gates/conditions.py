"""Holding a run to a stage's conditions. What nobody scored counts as not passed."""

from collections.abc import Iterator

import numpy as np

from evalcore.analysis.metrics import metric_title, resolve_metric
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.usage import Usage
from evalcore.records.gates import Condition, Stage
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import count, dollars, duration, listing, percent, points, points_range
from evalcore.reports.sentences.comparisons import RESCORED, cases_text
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.saved_rules import saved_rules
from evalcore.stats.intervals import paired
from evalcore.store import Store
from evalcore.store.queries import Measure

_ROUNDING = 1e-9
MIN_COVER = 0.9
"""The share of a stage's cases that a baseline must have a score for."""
_CHUNK = 500


def strict_rates(store: Store, run: Run) -> tuple[float, float]:
    """The pass rate and the mean score, over every result that the run should have."""
    scores = store.queries.values(run, Measure(graded=True, missing_as_zero=True))["value"]
    return run.totals.passed / run.planned, float(scores.sum()) / run.cases


def conditions(
    store: Store, stage: Stage, run: Run, usage: Usage, baseline: Run | None
) -> Iterator[Condition]:
    """Each of the stage's conditions, met or missed."""
    pass_rate, score = strict_rates(store, run)
    ungraded = run.without_score
    counting = f", counting {count(ungraded, 'result')} without a score as not passed" * bool(
        ungraded
    )
    on_quality = baseline or (stage.min_pass_rate, stage.min_mean_score) != (None, None)
    on_speed = (stage.max_p95_latency_ms, stage.max_cost_usd) != (None, None)
    for name, title, value, least in (
        (
            "min_pass_rate",
            "Pass rate",
            pass_rate,
            stage.min_pass_rate if on_quality or on_speed else 1.0,
        ),
        ("min_mean_score", "Mean score", score, stage.min_mean_score),
    ):
        if least is not None:
            met = value >= least - _ROUNDING
            text = f"{title} {percent(value)} {'meets' if met else 'is below'} {percent(least)}{counting}."
            yield Condition(name=name, passed=met, value=value, limit=least, text=text)
    for name, title, taken, most, show in (
        (
            "max_p95_latency_ms",
            "P95 latency",
            run.totals.p95_latency_ms,
            stage.max_p95_latency_ms,
            duration,
        ),
        ("max_cost_usd", "Cost", usage.cost_usd, stage.max_cost_usd, dollars),
    ):
        if most is not None:
            met = taken is not None and taken <= most + _ROUNDING
            text = f"{title} {show(taken)} is {'within' if met else 'not within'} {show(most)}."
            yield Condition(name=name, passed=met, value=taken, limit=most, text=text)
    if baseline:
        yield _against(store, stage, run, baseline, counting)
    if stage.scanned:
        yield _no_injection(store, stage.scanned, run)
    if unjudged := run.totals.unjudged:
        text = f"The judge gave no readable verdict on {count(unjudged, 'result')} of its sample."
        yield Condition(name="sample", passed=False, value=unjudged, limit=0, text=text)
    has_floor = bool(stage.min_pass_rate or stage.min_mean_score) or not (on_quality or on_speed)
    same_cases = baseline and baseline.dataset.cases_fingerprint == run.dataset.cases_fingerprint
    if ungraded and not has_floor and (ungraded == run.planned or not same_cases):
        text = f"{count(ungraded, 'result')} had no score, and no other condition counts that."
        yield Condition(name="scored", passed=False, value=ungraded, limit=0, text=text)


def _no_injection(store: Store, scanned: str, run: Run) -> Condition:
    """One detection fails it, in any repeat. So does an output that is not there to scan."""
    detect = detector(saved_rules(store.documents)).detect
    positions, found, answered = store.results.positions(run.id), {}, 0
    for start in range(0, len(positions), _CHUNK):
        chunk = positions[start : start + _CHUNK]
        results = store.results.at(run, chunk)
        for case in store.datasets.at(run.dataset, chunk, outputs=False):
            outputs = [
                r.answer.output for r in results[case.position] if r.answer.output is not None
            ]
            answered += len(outputs)
            texts = outputs * (scanned != "input") + [case.written_input] * (scanned != "output")
            if hit := next((each for each in map(detect, texts) if each.detected), None):
                found[case.id] = hit.patterns[0]
    where = "inputs or outputs" if scanned == "both" else f"{scanned}s"
    unseen = 0 if scanned == "input" else run.planned - answered
    problems = []
    if found:
        problems.append(
            f"Prompt injection was detected in the {where} of {count(len(found), 'case')}: "
            f"{listing(found, 5)}, by {listing(dict.fromkeys(found.values()), 3)}."
        )
    if unseen:
        problems.append(f"{count(unseen, 'result')} had no output to scan for prompt injection.")
    text = " ".join(problems) or f"No prompt injection was detected in the {where}."
    return Condition(
        name="check_injection", passed=not problems, value=len(found), limit=0, text=text
    )


def _against(store: Store, stage: Stage, run: Run, baseline: Run, counting: str) -> Condition:
    """Met only when the whole interval lies above the margin: too few cases prove nothing."""
    metric, notes = resolve_metric(baseline, run, stage.metric)
    pairing = Pairing(store, baseline, run)
    old, new = pairing.measured(metric)
    before = old.values
    # A repeat without a score counts as not passed, unless the baseline lacks as many of that case.
    now = np.nan_to_num(new.values) * np.minimum(
        1, new.coverage / np.maximum(old.coverage, _ROUNDING)
    )
    used = ~np.isnan(before) & pairing.in_scope
    binary = metric.is_binary(baseline, run)
    gaps = now - before
    found = (
        paired(gaps[used], binary=binary, questions=pairing.questions_of(used))
        if used.any()
        else None
    )
    if found is None or found.ci is None:
        text = "Too few cases are shared with the baseline to compare."
        return Condition(name="baseline", passed=False, value=None, limit=-stage.margin, text=text)
    met = found.ci[0] >= -stage.margin - _ROUNDING
    sampled = metric.name.split(".")[0] == JUDGE
    cases = (sampled and run.spec.scoring.judge_sample) or run.cases
    covered = bool(used.sum() >= MIN_COVER * cases)
    if used.sum() < cases:
        advice = "make a new baseline"
        if baseline.undecided:
            advice = "no rule can tell those, so score both with a judge, or choose another scorer"
        too_many = "" if covered else f", too many to judge by: {advice}"
        notes.append(
            f"The baseline has no score for {cases - used.sum():,} of the {count(cases, 'case')}{too_many}."
        )
    if baseline.rescored_as:
        notes.append(RESCORED.format(baseline.id))
    compared = cases_text(int(used.sum()), pairing.distinct_questions(used))
    text = (
        f"The {metric_title(metric.name)} is {points(found.value)} points from the baseline over "
        f"{compared} (95% interval {points_range(found.ci)}){counting}, which "
        f"{'rules' if met else 'does not rule'} out a drop of more than {stage.margin * 100:g}."
    )
    return Condition(
        name="baseline",
        passed=met and covered,
        value=found.ci[0],
        limit=-stage.margin,
        text=" ".join([text, *notes]),
    )
