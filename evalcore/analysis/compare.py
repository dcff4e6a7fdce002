"""Comparing two runs."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evalcore.analysis.comparisons import Comparison, EarlyStop, Gap, Side
from evalcore.analysis.metrics import PASS_RATE, resolve_metric, shared_scores
from evalcore.analysis.pairing import Mask, Pairing
from evalcore.analysis.preferences import pairwise_result
from evalcore.analysis.slices import candidates, group_numbers, scan
from evalcore.analysis.verdicts import SMALLEST_GAP, verdict
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.text import count, find_name, listing
from evalcore.stats.betting import betting_estimate
from evalcore.stats.intervals import Estimate, Floats, Ints, cases_needed, paired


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
        if pairing.seed:
            return betting_estimate(gaps[cases])
        return paired(
            gaps[cases], binary=binary, clusters=None if clusters is None else clusters[cases]
        )

    found = estimate(b - a, used) if used.any() else None
    overall = not metric.a.scorers or metric.name in (PASS_RATE, "score")
    open_cases = pairing.counted & pairing.in_scope if overall else used | pairing.mask("errors")
    if clusters is not None:
        groups = count(len(np.unique(clusters[used])), "group")
        notes.append(f"The intervals take the cases as {groups}, by {cluster_by}.")
    needed = (
        found
        and found.ci
        and not found.sign
        and cases_needed((b - a)[used], max(abs(found.value), SMALLEST_GAP))
    )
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
        method="betting" if pairing.seed else "clustered padded t" if cluster_by else "padded t",
        could_be_overturned=bool(found and _overturnable(a, b, open_cases, found.sign, estimate)),
        cases_needed=needed
        if needed and needed > used.sum() and not (cluster_by or pairing.seed)
        else None,
        scorers=_scorers(pairing, estimate),
        slices=scan(a, b, list(candidates(pairing, used, cluster_by)), partial(estimate, b - a)),
        pairwise=pairwise_result(pairing, judge),
        early_stop=_early_stop(pairing, int(used.sum()), bool(found and found.sign)),
        notes=(*notes, *_notes(pairing, int((open_cases & ~used).sum()))),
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
    a: Floats, b: Floats, cases: Mask, sign: int, estimate: Callable[[Floats, Mask], Estimate]
) -> bool:
    """Whether the outcome differs if every missing score went A's way, or every one B's."""
    if not np.isnan(a + b)[cases].any():
        return False
    extremes = (np.nan_to_num(b, nan=fill) - np.nan_to_num(a, nan=1 - fill) for fill in (0, 1))
    return any(estimate(gaps, cases).sign != sign for gaps in extremes)


def _side(pairing: Pairing, run: Run, values: Floats, positions: Ints) -> Side:
    return Side(
        id=run.id,
        model=run.model,
        value=float(values.mean()) if len(values) else None,
        critical_failures=_critical_failures(pairing, run, positions),
        repeats=run.spec.repeats,
        cost_usd=run.tally.answer_cost_usd,
        cost_per_1000_usd=run.tally.cost_per_1000_usd,
        **run.tally.model_dump(
            include={"errors", "unscored", "mean_latency_ms", "p95_latency_ms", "mean_chars"}
        ),
    )


def _critical_failures(pairing: Pairing, run: Run, positions: Ints) -> int | None:
    """Counted only where both runs had the same chances to have one."""
    a, b = pairing.a.spec, pairing.b.spec
    if a.scoring.deciding.get(JUDGE) != b.scoring.deciding.get(JUDGE):
        return None
    if not run.tally.critical_failures:
        return 0
    found = pairing.store.queries.critical_failures(run, min(a.repeats, b.repeats))
    return int(np.isin(positions, found["position"]).sum())


def _scorers(
    pairing: Pairing, estimate: Callable[[Floats, Mask, bool], Estimate]
) -> dict[str, Gap]:
    gaps = {}
    for name in shared_scores(pairing.a, pairing.b):
        metric, _ = resolve_metric(pairing.a, pairing.b, name)
        a, b = pairing.values(metric)
        used = pairing.counted & ~np.isnan(a + b)
        if used.any():
            found = estimate(b - a, used, metric.is_binary(pairing.a, pairing.b))
            gaps[name] = Gap(
                paired_cases=int(used.sum()),
                a=float(a[used].mean()),
                b=float(b[used].mean()),
                difference=found.value,
                ci=found.ci,
            )
    return gaps


def _early_stop(pairing: Pairing, used: int, has_winner: bool) -> EarlyStop | None:
    if not pairing.seed:
        return None
    saved = 0
    for run in (pairing.a, pairing.b):
        calls_each = (run.spec.model.source != "recorded") + (run.spec.scoring.rubric is not None)
        saved += (run.planned - run.tally.results) * calls_each
    stopped = has_winner and not pairing.counted.all()
    return EarlyStop(
        stopped=stopped,
        cases_used=used,
        cases_available=pairing.a.cases,
        calls_saved=saved * stopped,
    )


def _notes(pairing: Pairing, without_score: int) -> list[str]:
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
    for run in (a, b):
        if run.live or run.status in ("stopped", "interrupted"):
            notes.append(f"Run {run.id} is not finished.")
        if note := run.spec.self_judging:
            notes.append(note)
    return list(dict.fromkeys(notes))
