"""Comparing two runs on any paired values."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalcore.analysis.call_failures import call_failure_gaps
from evalcore.analysis.clusters import cluster_numbers, column_to_group_by
from evalcore.analysis.comparison_records import Comparison, CorrectionEffect, EarlyStop, Gap, Side
from evalcore.analysis.file_disagreement import FileDisagreement, file_disagreement
from evalcore.analysis.json_fields import field_gaps
from evalcore.analysis.metrics import (
    PASS_RATE,
    SCORE,
    is_preference,
    shared_scores,
)
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.paired_values import PairedValues, ScoreCaveats, winner_of
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import preference_values
from evalcore.analysis.rater_results import rater_result, rater_results
from evalcore.analysis.review_check import review_check
from evalcore.analysis.score_values import score_values
from evalcore.analysis.slices import case_groups, find_slices
from evalcore.analysis.summaries import result_counts
from evalcore.analysis.tuned_cases import runs_picked_from
from evalcore.analysis.tuning_effect import gap_of, tuning_effect
from evalcore.analysis.units import units_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.sampling import RandomSample
from evalcore.stats.extensions import needed_by_extending
from evalcore.stats.intervals import ALPHA, SMALLEST_GAP, Floats, Ints, cases_needed

NEARLY_ALL = 0.9
"""When both runs pass this share of cases, passes hardly tell them apart, so scores are tested too."""


@dataclass(frozen=True, kw_only=True)
class ComparisonFacts:
    """A comparison whose text is still empty, with the other facts that its text will state."""

    figures: Comparison
    run_a: Run
    run_b: Run
    caveats: ScoreCaveats
    cluster_column: str | None
    cluster_count: int
    unshared_cases: int
    """The number of cases that were added, removed or changed between the two datasets."""
    cases_without_value: int
    judge: str | None
    """The judge whose result is given as `pairwise`."""
    file_disagreements: dict[str, FileDisagreement]
    """By model, how the grading compares with the pass or fail that its file gives."""
    picked_from: list[Run]
    """The runs on whose failures either of the two was tuned."""
    commonest_errors: dict[str, str]
    """By the id of each run that has errors, the commonest of them."""


def values_on(
    pairing: Pairing, metric: str | None, rater: str | None = None, judge: str | None = None
) -> PairedValues:
    """Return two runs' values of a metric or of the default one, from their scores or from votes.

    Naming a `rater` asks for preference. `preference_values` explains it and `judge`.
    """
    if is_preference(metric, rater, [pairing.a, pairing.b]):
        return preference_values(pairing, rater, judge)
    return score_values(pairing, metric)


def compare(
    pairing: Pairing,
    values: PairedValues,
    *,
    cluster_by: str | None = None,
    judge: str | None = None,
) -> ComparisonFacts:
    """Compare two runs on the given values, which may come from scores or from a rater.

    `cluster_by` names a metadata column whose cases are related. `judge` says whose pairwise votes
    to show beside the result; by default, those of the main judge.
    """
    cluster_column = None
    cluster_count = 0
    if cluster_by:
        cluster_column = column_to_group_by(pairing.a.dataset, cluster_by)
        if values.could_stop_early and not values.rater:
            raise EvalcoreError(
                "A run that could stop early took its cases singly, so they cannot be grouped."
            )
        clusters = cluster_numbers(pairing, cluster_column)
        cluster_count = len(np.unique(clusters[values.used]))
        values = replace(values, clusters=clusters)

    # A scorer's regression is always about passing, whichever metric is being compared. A file's
    # score counts every change, because its passing mark is often only a proposal.
    outcomes = values if values.rater or values.scale else score_values(pairing, PASS_RATE)
    overall = values.overall
    side_a, side_b = _sides(pairing, values)
    votes = pair_votes(pairing)
    cases_without_value = int(values.missing.sum())
    fields, field_coverage = field_gaps(pairing, values)
    figures = Comparison(
        verdict="",
        metric=values.name,
        winner=winner_of(overall),
        paired_cases=values.used_cases,
        dropped_cases=pairing.unshared + cases_without_value,
        difference=overall.value if overall else None,
        ci=overall.ci if overall else None,
        p_value=overall.p_value if overall else None,
        regressions=int(outcomes.matching("regressions").sum()),
        improvements=int(outcomes.matching("improvements").sum()),
        both_passed=int(outcomes.matching("both right").sum()),
        both_failed=int(outcomes.matching("both wrong").sum()),
        a=side_a,
        b=side_b,
        method=_method(values),
        could_be_overturned=values.could_be_overturned(),
        cases_needed=_cases_needed(values, pairing.sample),
        scorers=_scorer_gaps(pairing, values.clusters),
        slices=find_slices(values, case_groups(pairing, skip_column=cluster_column)),
        pairwise=None,
        early_stop=_early_stop(pairing, values),
        notes=(),
        distinct_questions=values.distinct_questions,
        second_look=_second_look(pairing, values),
        cluster_by=cluster_column,
        overlap_scorers=values.caveats.overlap_scorers,
        units=units_of(values, values.used, overall),
        raters=rater_results(votes, values.clusters),
        fields=fields,
        field_coverage=field_coverage,
        call_failures=call_failure_gaps(pairing, values),
        corrections=_correction_effect(pairing, values),
        tuned=tuning_effect(values),
        sample=pairing.sample,
    )
    if check := review_check(votes, values):
        figures = figures.replace(review_check=check)
        if check.outcome == "contradicted":
            figures = figures.replace(winner=None, cases_needed=None, second_look=None)
    if values.rater:
        result = rater_result(votes, values)
        figures = figures.replace(
            preference=result,
            rater=result.rater,
            win_rate_b=result.win_rate_b,
            win_rate_ci=result.ci,
        )
    return ComparisonFacts(
        figures=figures,
        run_a=pairing.a,
        run_b=pairing.b,
        caveats=values.caveats,
        cluster_column=cluster_column,
        cluster_count=cluster_count,
        unshared_cases=pairing.unshared,
        cases_without_value=cases_without_value,
        judge=judge or votes.main_judge,
        file_disagreements={} if values.rater or values.scale else _file_disagreements(pairing),
        picked_from=runs_picked_from(pairing.store, [pairing.a, pairing.b]),
        commonest_errors={
            run.id: pairing.store.results.commonest_error(run.results_id)
            for run in (pairing.a, pairing.b)
            if run.totals.errors
        },
    )


def _file_disagreements(pairing: Pairing) -> dict[str, FileDisagreement]:
    runs = {pairing.name_a: pairing.a, pairing.name_b: pairing.b}
    found = {name: file_disagreement(pairing.store, run) for name, run in runs.items()}
    return {name: disagreement for name, disagreement in found.items() if disagreement}


def _method(values: PairedValues) -> Literal["padded t", "clustered padded t", "betting"]:
    if values.could_stop_early:
        return "betting"
    if values.clusters is not None or values.distinct_questions < values.used_cases:
        return "clustered padded t"
    return "padded t"


def _cases_needed(values: PairedValues, sample: RandomSample | None) -> int | None:
    """Return about how many distinct cases would settle a gap that is not clear."""
    overall = values.overall
    if overall is None or overall.ci is None or overall.sign:
        return None
    if values.clusters is not None or values.could_stop_early:
        # The formula holds only for a fixed number of independent cases.
        return None
    if values.tuning:
        values = values.without(values.tuning.tuned)
        if values.overall is None:
            return None
        overall = values.overall
    needed = cases_needed(values.sums(), max(abs(overall.value), SMALLEST_GAP))
    if sample:
        needed = needed_by_extending(needed, sample.extensions + 1, sample.of)
    return needed if needed > values.distinct_questions else None


def _sides(pairing: Pairing, values: PairedValues) -> tuple[Side, Side]:
    used = values.used
    a = _side(pairing, pairing.a, values.a.values[used], pairing.positions_a[used])
    b = _side(pairing, pairing.b, values.b.values[used], pairing.positions_b[used])
    if (
        values.rater
        and values.could_stop_early
        and values.overall
        and a.value is not None
        and b.value is not None
    ):
        # A judge's help and repeated questions move the gap, by which the shares must still differ.
        gap = values.overall.value
        decided = max(a.value + b.value, abs(gap))
        a, b = a.replace(value=(decided - gap) / 2), b.replace(value=(decided + gap) / 2)
    return a.replace(model=pairing.name_a), b.replace(model=pairing.name_b)


def _side(pairing: Pairing, run: Run, values: Floats, positions: Ints) -> Side:
    totals = run.totals
    return Side(
        id=run.id,
        model=run.model,
        value=float(values.mean()) if len(values) else None,
        errors=totals.errors,
        unscored=result_counts(run).unscored,
        repeats=run.spec.repeats,
        critical_failures=_critical_failures(pairing, run, positions),
        mean_latency_ms=totals.mean_latency_ms,
        p95_latency_ms=totals.p95_latency_ms,
        mean_chars=totals.mean_chars,
        cost_usd=totals.answer_cost_usd,
        cost_per_1000_usd=totals.cost_per_1000_usd,
        results=totals.results,
        retrieval=run.retrieval,
    )


def _critical_failures(pairing: Pairing, run: Run, positions: Ints) -> int | None:
    """Count the cases with a critical failure, if both runs had the same chances to have one."""
    spec_a, spec_b = pairing.a.spec, pairing.b.spec
    if spec_a.scoring.deciding.get(JUDGE) != spec_b.scoring.deciding.get(JUDGE):
        return None
    if not run.totals.critical_failures:
        return 0
    failures = pairing.store.queries.critical_failures(run, min(spec_a.repeats, spec_b.repeats))
    return int(np.isin(positions, failures["position"]).sum())


def _correction_effect(pairing: Pairing, values: PairedValues) -> CorrectionEffect | None:
    runs = {pairing.a.id: pairing.a, pairing.b.id: pairing.b}.values()
    corrected = sum(run.totals.corrected for run in runs)
    if values.rater or not corrected:
        return None
    without = replace(score_values(pairing.uncorrected, values.name), clusters=values.clusters)
    return CorrectionEffect(
        corrected=corrected,
        decided=sum(run.totals.decided for run in runs),
        without=gap_of(without),
        winner_without=winner_of(without.overall),
        changes_winner=winner_of(without.overall) != winner_of(values.overall),
    )


def _scorer_gaps(pairing: Pairing, clusters: Ints | None) -> dict[str, Gap]:
    """Return the gap on each scorer and criterion that both runs have."""
    gaps = {}
    for name in shared_scores(pairing.a, pairing.b):
        if gap := gap_of(replace(score_values(pairing, name), clusters=clusters)):
            gaps[name] = gap
    return gaps


def _second_look(pairing: Pairing, values: PairedValues) -> Gap | None:
    """Return the gap in mean score, if it is clear and both runs pass nearly everything.

    This is a second test of the same runs, so it must be clear at half the usual level.
    """
    if values.name != PASS_RATE or values.overall is None or values.overall.sign:
        return None
    used = values.used
    if min(values.a.values[used].mean(), values.b.values[used].mean()) < NEARLY_ALL:
        return None
    scores = replace(score_values(pairing, SCORE), clusters=values.clusters)
    p_value = scores.overall.p_value if scores.overall else None
    if p_value is None or p_value >= ALPHA / 2:
        return None
    return gap_of(scores)


def _early_stop(pairing: Pairing, values: PairedValues) -> EarlyStop | None:
    if not values.could_stop_early or values.rater:
        return None
    stopped = values.stopped_early and winner_of(values.overall) is not None
    return EarlyStop(
        stopped=stopped,
        cases_used=values.used_cases,
        cases_available=pairing.a.cases,
        calls_saved=_calls_not_made(pairing.a) + _calls_not_made(pairing.b) if stopped else 0,
        cases_left=max(run.planned - run.totals.results for run in (pairing.a, pairing.b))
        // pairing.a.spec.repeats,
    )


def _calls_not_made(run: Run) -> int:
    calls_per_result = 0
    if run.spec.model.source != "recorded":
        calls_per_result += 1
    if run.spec.scoring.rubric is not None:
        calls_per_result += 1
    return (run.planned - run.totals.results) * calls_per_result
