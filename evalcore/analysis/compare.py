"""Comparing two runs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evalcore.analysis.comparison_records import Comparison, EarlyStop, Gap, Side
from evalcore.analysis.metrics import (
    PASS_RATE,
    SCORE,
    Metric,
    overlap_scorers,
    resolve_metric,
    shared_scores,
)
from evalcore.analysis.pairing import CaseValues, Mask, Pairing
from evalcore.analysis.preferences import pairwise_result
from evalcore.analysis.slices import candidates, group_numbers, scan
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import count, find_name, listing
from evalcore.reports.sentences.comparisons import RESCORED, SMALLEST_GAP, verdict
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.stats.betting import betting_estimate
from evalcore.stats.intervals import ALPHA, Estimate, Floats, Ints, cases_needed, paired, sums_of
from evalcore.stats.questions import question_means

NEARLY_ALL = 0.9
"""From this pass rate in both runs, passes can hardly tell them apart, and scores get a look."""
Estimator = Callable[[Floats, Mask, bool], Estimate]


def compare(
    pairing: Pairing,
    metric_name: str = PASS_RATE,
    cluster_by: str | None = None,
    judge: str | None = None,
) -> Comparison:
    """The paired comparison. `judge` picks whose pairwise votes to show; by default, the latest's."""
    metric, notes = resolve_metric(pairing.a, pairing.b, metric_name)
    a, b = pairing.values(metric)
    used = pairing.counted & ~np.isnan(a + b)
    binary = metric.is_binary(pairing.a, pairing.b)
    cluster_by, clusters = _clusters(pairing, cluster_by)

    def estimate(gaps: Floats, cases: Mask, binary: bool = binary) -> Estimate:
        questions = pairing.questions_of(cases)
        if pairing.seed:
            return betting_estimate(question_means(gaps[cases], questions))
        related = None if clusters is None else clusters[cases]
        return paired(gaps[cases], binary=binary, questions=questions, clusters=related)

    found = estimate(b - a, used) if used.any() else None
    overall = not metric.a.scorers or metric.name in (PASS_RATE, "score")
    open_cases = pairing.counted & pairing.in_scope if overall else used | pairing.mask("errors")
    if clusters is not None:
        groups = count(len(np.unique(clusters[used])), "group")
        notes.append(f"The intervals take the cases as {groups}, by {cluster_by}.")
    questions = pairing.distinct_questions(used)
    needed = None
    if found and found.ci and not found.sign and not cluster_by and not pairing.seed:
        sums = sums_of((b - a)[used], pairing.questions_of(used))
        needed = cases_needed(sums, max(abs(found.value), SMALLEST_GAP))
    method = "clustered padded t" if cluster_by or questions < used.sum() else "padded t"
    second_look = None
    if metric.name == PASS_RATE and found and not found.sign:
        second_look = _second_look(pairing, min(a[used].mean(), b[used].mean()), estimate)
    comparison = Comparison(
        verdict="",
        metric=metric.name,
        winner={1: "b", -1: "a"}.get(found.sign) if found else None,
        paired_cases=int(used.sum()),
        dropped_cases=pairing.unshared + int((open_cases & ~used).sum()),
        difference=found.value if found else None,
        ci=found.ci if found else None,
        p_value=found.p_value if found else None,
        regressions=int(pairing.mask("regressions").sum()),
        improvements=int(pairing.mask("improvements").sum()),
        both_passed=int(pairing.mask("both right").sum()),
        both_failed=int(pairing.mask("both wrong").sum()),
        a=_side(pairing, pairing.a, a[used], pairing.in_a[used]),
        b=_side(pairing, pairing.b, b[used], pairing.in_b[used]),
        method="betting" if pairing.seed else method,
        could_be_overturned=bool(
            found and _overturnable(*pairing.measured(metric), open_cases, found.sign, estimate)
        ),
        cases_needed=needed if needed and needed > questions else None,
        scorers=_scorers(pairing, estimate),
        slices=scan(
            a, b, used, list(candidates(pairing, used, cluster_by)), partial(estimate, b - a)
        ),
        pairwise=pairwise_result(pairing, judge),
        early_stop=_early_stop(pairing, int(used.sum()), bool(found and found.sign)),
        notes=(*notes, *_notes(pairing, metric, int((open_cases & ~used).sum()))),
        distinct_questions=questions,
        second_look=second_look,
        overlap_scorers=overlap_scorers(pairing.a, metric.a),
    )
    if comparison.a.model == comparison.b.model:
        a_side, b_side = (
            s.replace(model=f"{s.model} (run {s.id})") for s in (comparison.a, comparison.b)
        )
        comparison = comparison.replace(a=a_side, b=b_side)
    return comparison.replace(verdict=verdict(comparison))


def _clusters(pairing: Pairing, written: str | None) -> tuple[str | None, Ints | None]:
    if not written:
        return None, None
    columns = pairing.a.dataset.metadata
    column = find_name(written, columns)
    if column is None:
        raise EvalcoreError(
            f"There is no column “{written}” to group by. There is {listing(columns) or 'none'}."
        )
    if pairing.seed:
        raise EvalcoreError(
            "A run that could stop early took its cases singly, so they cannot be grouped."
        )
    numbers, names = group_numbers(pairing, column)
    alone = len(names) + np.arange(len(numbers))  # A blank cell puts a case in no group.
    return column, np.where(numbers == 0, alone, numbers) if names[0] == "" else numbers


def _overturnable(
    a: CaseValues,
    b: CaseValues,
    cases: Mask,
    sign: int,
    estimate: Callable[[Floats, Mask], Estimate],
) -> bool:
    """Whether the outcome differs if every missing score, of any repeat, went A's way or B's."""
    if (a.coverage[cases] == 1).all() and (b.coverage[cases] == 1).all():
        return False
    extremes = (b.extreme(missing) - a.extreme(1 - missing) for missing in (0, 1))
    return any(estimate(gaps, cases).sign != sign for gaps in extremes)


def _side(pairing: Pairing, run: Run, values: Floats, positions: Ints) -> Side:
    return Side(
        id=run.id,
        model=run.model,
        value=float(values.mean()) if len(values) else None,
        critical_failures=_critical_failures(pairing, run, positions),
        repeats=run.spec.repeats,
        results=run.totals.results,
        cost_usd=run.totals.answer_cost_usd,
        cost_per_1000_usd=run.totals.cost_per_1000_usd,
        **run.totals.model_dump(
            include={"errors", "unscored", "mean_latency_ms", "p95_latency_ms", "mean_chars"}
        ),
    )


def _critical_failures(pairing: Pairing, run: Run, positions: Ints) -> int | None:
    """Counted only where both runs had the same chances to have one."""
    a, b = pairing.a.spec, pairing.b.spec
    if a.scoring.deciding.get(JUDGE) != b.scoring.deciding.get(JUDGE):
        return None
    if not run.totals.critical_failures:
        return 0
    found = pairing.store.queries.critical_failures(run, min(a.repeats, b.repeats))
    return int(np.isin(positions, found["position"]).sum())


def _scorers(pairing: Pairing, estimate: Estimator) -> dict[str, Gap]:
    names = shared_scores(pairing.a, pairing.b)
    found = {name: _gap_on(pairing, name, estimate) for name in names}
    return {name: each[0] for name, each in found.items() if each}


def _gap_on(pairing: Pairing, name: str, estimate: Estimator) -> tuple[Gap, Estimate] | None:
    metric, _ = resolve_metric(pairing.a, pairing.b, name)
    a, b = pairing.values(metric)
    used = pairing.counted & ~np.isnan(a + b)
    if not used.any():
        return None
    found = estimate(b - a, used, metric.is_binary(pairing.a, pairing.b))
    gap = Gap(
        paired_cases=int(used.sum()),
        a=float(a[used].mean()),
        b=float(b[used].mean()),
        difference=found.value,
        ci=found.ci,
    )
    return gap, found


def _second_look(pairing: Pairing, lower_pass_rate: float, estimate: Estimator) -> Gap | None:
    """The gap in mean score, if it is clear at half the usual level, since it is a second test."""
    found = _gap_on(pairing, SCORE, estimate) if lower_pass_rate >= NEARLY_ALL else None
    if found is None:
        return None
    gap, tested = found
    return gap if tested.p_value is not None and tested.p_value < ALPHA / 2 else None


def _early_stop(pairing: Pairing, used: int, has_winner: bool) -> EarlyStop | None:
    if not pairing.seed:
        return None
    saved = 0
    for run in (pairing.a, pairing.b):
        calls_each = (run.spec.model.source != "recorded") + (run.spec.scoring.rubric is not None)
        saved += (run.planned - run.totals.results) * calls_each
    stopped = has_winner and not pairing.counted.all()
    return EarlyStop(
        stopped=stopped,
        cases_used=used,
        cases_available=pairing.a.cases,
        calls_saved=saved * stopped,
    )


def _notes(pairing: Pairing, metric: Metric, without_score: int) -> list[str]:
    a, b, notes = pairing.a, pairing.b, []
    if changed := pairing.unshared:
        notes.append(
            f"Left out {count(changed, 'case')} that {a.dataset.ref} and {b.dataset.ref} "
            "do not share unchanged."
        )
    if without_score:
        notes.append(
            f"Left out {count(without_score, 'case')} with an error or no score in either run."
        )
    if apart := pairing.judged_apart(metric):
        notes.append(
            f"In {count(apart, 'case')} the judge graded the same answer differently in the two "
            "runs. Both take A's grade, so that its chance is not taken for a difference."
        )
    for run in (a, b):
        if run.rescored_as:
            notes.append(RESCORED.format(run.id))
        if run.live or run.status in ("stopped", "interrupted"):
            notes.append(f"Run {run.id} is not finished.")
        if note := self_judging_warning(run.spec.scoring.judge, [run.spec.model]):
            notes.append(note)
    return list(dict.fromkeys(notes))
