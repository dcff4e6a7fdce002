"""Counting the failures of tool calls by their kind, for one run and for two side by side."""

from dataclasses import dataclass

import numpy as np

from evalcore.analysis.call_failure_records import (
    CallFailureCount,
    CallFailures,
)
from evalcore.analysis.comparison_records import CallFailureGap
from evalcore.analysis.found_cases import FoundCases
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.part_values import part_values
from evalcore.records.call_failures import MAIN_FAILURES, CallFailure
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import quoted
from evalcore.scorers.rules.tool_calls import call_scorer
from evalcore.stats.intervals import ALPHA, Ints, holm
from evalcore.store import Store
from evalcore.store.call_failures import graded_answers

_KEY_PREFIX = "call:"


@dataclass(frozen=True)
class _Counts:
    """Counts of one run's answers, with an entry for each position in its dataset."""

    graded: Ints
    failed: dict[CallFailure, Ints]


def run_call_failures(store: Store, run: Run) -> CallFailures | None:
    """Count a run's failed answers by kind. Return None if no tool calls were graded."""
    counts = _counts(store, run)
    if counts is None:
        return None
    answers = int(counts.graded.sum())
    kinds = tuple(
        CallFailureCount(
            kind=kind.value,
            key=_KEY_PREFIX + kind,
            count=int(failed.sum()),
            share=float(failed.sum() / answers),
        )
        for kind, failed in counts.failed.items()
        if kind in MAIN_FAILURES or failed.any()
    )
    return CallFailures(answers=answers, kinds=kinds)


def call_failure_gaps(pairing: Pairing, values: PairedValues) -> tuple[CallFailureGap, ...]:
    """Test the gap in each kind of failure, with Holm's correction for the number of kinds.

    Only the cases that were graded in both runs count. `values` are those of the comparison.
    """
    counts_a = _counts(pairing.store, pairing.a)
    counts_b = counts_a and _counts(pairing.store, pairing.b)
    if counts_a is None or counts_b is None:
        return ()
    indexes = np.flatnonzero(pairing.in_sample)
    in_a, in_b = pairing.positions_a[indexes], pairing.positions_b[indexes]
    gaps, p_values = [], []
    for kind in CallFailure:
        failed_a, failed_b = counts_a.failed[kind][in_a], counts_b.failed[kind][in_b]
        if kind not in MAIN_FAILURES and not failed_a.any() and not failed_b.any():
            continue
        with np.errstate(invalid="ignore"):  # A case without a grade gets NaN, and is left out.
            a, b = failed_a / counts_a.graded[in_a], failed_b / counts_b.graded[in_b]
        paired = part_values(pairing, values, indexes, a, b)
        if paired.overall is None:
            return ()
        p_values.append(paired.overall.p_value)
        gaps.append(
            CallFailureGap(
                kind=kind.value,
                key=_KEY_PREFIX + kind,
                count_a=int(failed_a[paired.used].sum()),
                count_b=int(failed_b[paired.used].sum()),
                paired_cases=paired.used_cases,
                a=float(a[paired.used].mean()),
                b=float(b[paired.used].mean()),
                difference=paired.overall.value,
                ci=paired.overall.ci,
            )
        )
    return tuple(
        gap.replace(p_adjusted=p_adjusted, flagged=p_adjusted < ALPHA)
        for gap, p_adjusted in zip(gaps, holm(p_values), strict=True)
    )


def call_failure_cases(pairing: Pairing, key: str) -> FoundCases:
    """Return the cases, of those graded in both runs, in which either fails in one way.

    Raises:
        EvalcoreError: If there is no such kind, or the runs' tool calls were not graded.
    """
    name = key.removeprefix(_KEY_PREFIX)
    counts_a, counts_b = (_counts(pairing.store, run) for run, _ in pairing.sides)
    if counts_a is None or counts_b is None or name not in counts_a.failed:
        raise EvalcoreError(
            f"These runs have no failures of tool calls of the kind {quoted(name)}."
        )
    kind, in_a, in_b = CallFailure(name), pairing.positions_a, pairing.positions_b
    is_paired = (counts_a.graded[in_a] > 0) & (counts_b.graded[in_b] > 0)
    has_failure = counts_a.failed[kind][in_a] + counts_b.failed[kind][in_b] > 0
    return FoundCases(name=name, positions=in_a[is_paired & has_failure])


def _counts(store: Store, run: Run) -> _Counts | None:
    scorer = call_scorer(run.spec.scoring, run.dataset)
    if scorer is None:
        return None
    answers = graded_answers(store.database, run, scorer)
    positions, size = answers["position"], run.dataset.size
    if not len(positions):
        return None
    return _Counts(
        graded=np.bincount(positions, minlength=size),
        failed={
            kind: np.bincount(positions[answers["kind"] == index], minlength=size)
            for index, kind in enumerate(CallFailure)
        },
    )
