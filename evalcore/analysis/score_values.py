"""Paired values from scores: the pass rate, the mean score, one scorer or one criterion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.analysis.metrics import (
    OVERALL_METRICS,
    PASS_RATE,
    Metric,
    ScoringMismatch,
    has_scores,
    is_binary,
    metric_title,
    overlap_scorers,
    resolve_metric,
)
from evalcore.analysis.paired_values import CaseValues, PairedValues, ScoreCaveats
from evalcore.analysis.pairing import (
    Pairing,
    judge_may_see_other_contexts,
    judge_may_waver,
    may_be_corrected_apart,
)
from evalcore.records.runs import Run
from evalcore.stats.betting import stopping_point
from evalcore.stats.intervals import Floats, Ints, Mask, Sums, effective_sums
from evalcore.stats.questions import copies_together, question_means
from evalcore.store import Store
from evalcore.store.queries import Measure
from evalcore.store.samples import early_stop_order


def score_values(
    pairing: Pairing, metric_name: str | None = PASS_RATE, *, first_repeat: bool = False
) -> PairedValues:
    """Return both runs' values of a metric, or of the default metric for None.

    A case's value is the mean of its repeats.

    Raises an EvalcoreError if a run has no scores, or if the two do not measure the metric alike.
    """
    metric, mismatch = resolve_metric(pairing.a, pairing.b, metric_name)
    if first_repeat:
        metric = metric.on_first_repeat()
    return metric_values(pairing, metric, mismatch)


def score_values_or_blank(
    pairing: Pairing, metric_name: str, *, first_repeat: bool = False
) -> PairedValues:
    """Return `score_values`, or values that are all missing if a run only stores answers.

    This is for views that are useful without scores, such as browsing cases.
    """
    if has_scores(pairing.a) and has_scores(pairing.b):
        return score_values(pairing, metric_name, first_repeat=first_repeat)
    blank = CaseValues.of(np.full(pairing.size, np.nan))
    return PairedValues(
        name=metric_name,
        title=metric_title(metric_name),
        a=blank,
        b=blank,
        in_sample=pairing.in_sample,
        counted=pairing.in_sample,
        binary=True,
    )


def metric_values(
    pairing: Pairing, metric: Metric, mismatch: ScoringMismatch | None = None
) -> PairedValues:
    """Return both runs' values of a metric that has been resolved. Each is read only once."""
    if metric not in pairing.cached_values:
        values = _read_values(pairing, metric, mismatch)
        pairing.cached_values[metric] = _with_counted_cases(pairing, metric, values)
    return pairing.cached_values[metric]


def gap_sums_against(
    store: Store, baseline: Run, runs: Sequence[Run], measure: Measure
) -> dict[str, Sums]:
    """Return, by run id, the sums of each run's gaps from a baseline that was scored alike.

    These are the `PairedValues.sums` of each run against the baseline, added up in SQL, because
    reading every case of hundreds of runs would be slow. A run with no paired case is left out.
    """
    sums = {}
    from_file = any(map(baseline.spec.scoring.file_score, measure.scorers))
    file_score = baseline.spec.scoring.file_score(measure.scorers[0]) if from_file else None
    metric = Metric("", measure, measure, file_score.scale if file_score else None)
    # These few are read case by case, since the query knows nothing of corrections and contexts.
    read_singly = {
        run.id
        for run in runs
        if may_be_corrected_apart(baseline, run)
        or (run.id != baseline.id and judge_may_see_other_contexts(baseline, run))
    }
    for run in runs:
        if run.id in read_singly and store.queries.shared_cases(baseline, run)["a"].size:
            values = _read_values(Pairing(store, baseline, run), metric, None)
            if values.used_cases:
                sums[run.id] = values.sums()
    runs = [run for run in runs if run.id not in read_singly]
    may_waver = {run.id: not from_file and judge_may_waver(baseline, run) for run in runs}
    for tie_same_answers in (False, True):
        group = [run for run in runs if may_waver[run.id] == tie_same_answers]
        if not group:
            continue
        totals = store.queries.gap_totals(
            baseline, group, measure, tie_same_answers=tie_same_answers
        )
        for run_id, run_totals in totals.items():
            sums[run_id] = effective_sums(*run_totals)
    return sums


def _read_values(
    pairing: Pairing, metric: Metric, mismatch: ScoringMismatch | None
) -> PairedValues:
    a = _case_values(pairing.store, pairing.a, metric.a, pairing.positions_a)
    b = _case_values(pairing.store, pairing.b, metric.b, pairing.positions_b)
    corrected_apart: tuple[int, ...] = ()
    if may_be_corrected_apart(pairing.a, pairing.b):
        corrected_apart = _undo_one_sided_corrections(pairing, metric, a, b)
    judged_apart = 0
    if metric.scale is None and judge_may_waver(pairing.a, pairing.b):
        # Identical answers both take A's grade, so that a judge's randomness is not seen as a gap.
        complete = (a.coverage == 1) & (b.coverage == 1)
        wavered = pairing.same_answers & complete & (a.values != b.values)
        b.values[wavered] = a.values[wavered]
        judged_apart = int(wavered.sum())
    return PairedValues(
        name=metric.name,
        title=metric_title(metric.name),
        a=a,
        b=b,
        in_sample=pairing.in_sample,
        counted=pairing.in_sample,
        binary=is_binary(pairing.a, metric.a) and is_binary(pairing.b, metric.b),
        questions=pairing.questions,
        could_stop_early=bool(pairing.a.spec.stop_early_seed or pairing.b.spec.stop_early_seed),
        extensions=pairing.extensions,
        scale=metric.scale,
        yes_no_scale=pairing.a.spec.scoring.yes_no_scale(metric.name),
        tuning=pairing.tuning,
        caveats=ScoreCaveats(
            mismatch=mismatch,
            judged_apart=judged_apart,
            corrected_apart=corrected_apart,
            overlap_scorers=overlap_scorers(pairing.a, metric.a.scorers),
        ),
    )


def _undo_one_sided_corrections(
    pairing: Pairing, metric: Metric, a: CaseValues, b: CaseValues
) -> tuple[int, ...]:
    """Where only a correction tells identical answers apart, restore both. Return the indexes."""
    first_a = _case_values(pairing.store, pairing.a.uncorrected, metric.a, pairing.positions_a)
    first_b = _case_values(pairing.store, pairing.b.uncorrected, metric.b, pairing.positions_b)
    were_equal = np.isclose(first_a.values, first_b.values, equal_nan=True)
    are_equal = np.isclose(a.values, b.values, equal_nan=True)
    apart = pairing.same_answers & were_equal & ~are_equal
    for now, first in ((a, first_a), (b, first_b)):
        now.values[apart] = first.values[apart]
        now.coverage[apart] = first.coverage[apart]
    return tuple(np.flatnonzero(apart).tolist())


def _case_values(store: Store, run: Run, measure: Measure, positions: Ints) -> CaseValues:
    """Read a run's values at some positions of its dataset."""
    stored = store.queries.values(run, measure)
    if run.spec.model.source == "recorded" or measure.first_repeat:
        repeats = stored["tried"]
    else:
        # A run that was stopped has not tried all the repeats that it should have.
        repeats = run.spec.repeats
    values = np.full(run.dataset.size, np.nan)
    values[stored["position"]] = stored["value"]
    coverage = np.zeros(run.dataset.size)
    coverage[stored["position"]] = stored["scored"] / repeats
    return CaseValues(values[positions], coverage[positions])


def _with_counted_cases(pairing: Pairing, metric: Metric, values: PairedValues) -> PairedValues:
    """Narrow the counted cases from the whole sample to those that the verdict is about."""
    if values.could_stop_early:
        # A run stops on its passes, so they decide where every metric ends.
        if metric.name == PASS_RATE and not metric.a.first_repeat:
            before_stop = _before_early_stop(pairing, values.gaps)
            counted, stopped = values.counted & before_stop, not before_stop.all()
        else:
            passes = score_values(pairing, PASS_RATE)
            counted, stopped = passes.counted, passes.stopped_early
        values = replace(values, counted=counted, stopped_early=stopped)
    if any(spec.name in metric.a.scorers for spec in pairing.a.spec.scoring.retrieval_scores):
        # A case without relevant ids has no retrieval score, and is not missing one.
        values = replace(values, counted=values.counted & _needs_score(pairing, metric))
    elif metric.name not in OVERALL_METRICS and metric.scale is None and values.missing.any():
        # One scorer need not apply to every case, so it misses only those with no outcome at all.
        values = replace(values, counted=values.used | score_values(pairing, PASS_RATE).missing)
    return values


def _needs_score(pairing: Pairing, metric: Metric) -> Mask:
    """Return the cases in which either run has a score, an unscored one in its place, or an error."""
    needed = np.zeros(pairing.size, dtype=bool)
    for (run, positions), measure in zip(pairing.sides, (metric.a, metric.b), strict=True):
        tried = pairing.store.queries.values(run, replace(measure, missing_as_zero=True))
        needed |= np.isin(positions, tried["position"])
    return needed


def _before_early_stop(pairing: Pairing, pass_gaps: Floats) -> Mask:
    """Replay the bets of a run that could stop early, and return the cases up to its stop."""
    before_stop = np.ones(pairing.size, dtype=bool)
    order = _order_of_bets(pairing)
    scored = order[~np.isnan(pass_gaps[order])]
    if not len(scored):
        return before_stop
    questions = np.arange(pairing.size) if pairing.questions is None else pairing.questions
    bets = question_means(pass_gaps[scored], questions[scored])
    bets_made = stopping_point(bets) or len(bets)
    _, first_cases = np.unique(questions[scored], return_index=True)
    last_question = questions[scored[np.sort(first_cases)[bets_made - 1]]]
    last_turn = np.flatnonzero(questions[order] == last_question)[-1]
    before_stop[order[last_turn + 1 :]] = False
    return before_stop


def _order_of_bets(pairing: Pairing) -> Ints:
    """Return the indexes of the cases, in the order in which a run that could stop took them."""
    side_a, side_b = pairing.sides
    run, positions = side_a if pairing.a.spec.stop_early_seed else side_b
    taken = early_stop_order(pairing.store.datasets, run)
    turn_by_position = np.full(run.dataset.size, -1)
    turn_by_position[taken] = np.arange(len(taken))
    turns = turn_by_position[positions]
    order = np.argsort(turns)
    order = order[turns[order] >= 0]
    if pairing.questions is None:
        return order
    _, first_cases, question_index = np.unique(
        pairing.questions, return_index=True, return_inverse=True
    )
    return copies_together(order, first_cases[question_index])
