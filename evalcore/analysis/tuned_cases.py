"""Allowing for the cases that a run's prompt was tuned on, so that they cannot make it win.

Counting those cases flatters the tuned run. Leaving them out is fair if they were drawn at random.
If they were picked from a run's failures, it flatters that run and every prompt made from it,
because only the cases that it passed remain. So the lead of a tuned run must hold three ways: over
all cases, without the tuned ones, and with the picked failures counted as still failing. Each end
of an interval is the most cautious of those, and whatever reads an interval needs no other rule.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

import numpy as np

from evalcore.records.runs import Run
from evalcore.stats.intervals import Estimate, Floats, Ints, Mask
from evalcore.store import Store
from evalcore.store.samples import drawn_positions

Side = Literal["a", "b"]


class SideTuning(NamedTuple):
    """How one run's tuning enters a test of whether that run leads.

    Attributes:
        tuned: The cases that it was tuned on.
        left_out: The cases that the test leaves out.
        tied: The picked failures that the other run failed too. At best, they count as ties.
        lost: The picked failures that the other run did not fail. They count as losses.
    """

    tuned: Mask
    left_out: Mask
    tied: Mask
    lost: Mask

    @classmethod
    def of(cls, tuned: Mask, left_out: Mask, other_failed: Mask) -> Self:
        """Sort the tuned cases that are not left out by how the other run did on them."""
        picked = tuned & ~left_out
        return cls(tuned, left_out, tied=picked & other_failed, lost=picked & ~other_failed)


@dataclass(frozen=True, eq=False)
class Tuning:
    """The tuned cases among those that two runs share.

    Attributes:
        a: The tuning of run A.
        b: The tuning of run B.
        failures: The tuned cases that were picked after a run had failed them.
        is_even: Whether both runs have one model with the same settings, so that neither gains.
        untuned_in_dataset: How many cases of the dataset neither was tuned on, shared or not.
        needs_extending: Whether a run is on a sample that holds too few of those for a figure.
    """

    a: SideTuning
    b: SideTuning
    failures: Mask
    is_even: bool
    untuned_in_dataset: int = 0
    needs_extending: bool = False

    @property
    def tuned(self) -> Mask:
        """The cases that either run was tuned on."""
        return self.a.tuned | self.b.tuned

    def subset(self, indexes: Ints | Mask) -> "Tuning":
        """The same for some of the cases."""
        a, b = (SideTuning(*(mask[indexes] for mask in side)) for side in (self.a, self.b))
        return replace(self, a=a, b=b, failures=self.failures[indexes])

    def favours(self, side: Side, cases: Mask) -> bool:
        """Whether a run could owe a part of its result on some cases to its tuning."""
        own = self.a if side == "a" else self.b
        return not self.is_even and bool((own.tuned & cases).any())

    def fair_gaps(self, side: Side, gaps: Floats, losses: Floats) -> tuple[Floats, Mask]:
        """Return gaps that cannot flatter one side, and the cases to count. They may flatter the other.

        `losses` has the gap that each case would have if that side had failed it.
        """
        own = self.a if side == "a" else self.b
        at_best_tied = np.maximum(gaps, 0) if side == "a" else np.minimum(gaps, 0)
        counted_gaps = np.where(own.lost, losses, np.where(own.tied, at_best_tied, gaps))
        return counted_gaps, ~own.left_out


def most_cautious(plain: Estimate, side: Side, others: list[Estimate | None]) -> Estimate:
    """Widen an estimate so that it shows no more of a lead for one side than any other one does.

    An estimate from too few cases rules nothing out. The p-value still agrees with the interval.
    """
    if plain.ci is None:
        return plain
    direction = -1 if side == "a" else 1
    low, high = plain.ci
    p_value = plain.p_value or 0.0
    for other in others:
        other_low, other_high = other.ci if other and other.ci else (-1.0, 1.0)
        if side == "a":
            high = max(high, other_high)
        else:
            low = min(low, other_low)
        if plain.value * direction <= 0:
            continue
        if other and other.p_value is not None and other.value * direction > 0:
            p_value = max(p_value, other.p_value)
        else:
            p_value = 1.0
    return plain._replace(ci=(low, high), p_value=p_value)


def tuning_between(store: Store, a: tuple[Run, Ints], b: tuple[Run, Ints]) -> Tuning | None:
    """Find the tuning of two runs, each given with the positions of the cases that they share.

    Returns None, without reading anything, if neither was tuned on any of those.
    """
    (run_a, _), (run_b, _) = a, b
    if run_a.spec.tuned_on is None and run_b.spec.tuned_on is None:
        return None
    (tuned_a, failures_a), (tuned_b, failures_b) = tuned_masks(*a), tuned_masks(*b)
    if not (tuned_a | tuned_b).any():
        return None
    failures = failures_a | failures_b

    def side(run: Run, tuned: Mask, other: tuple[Run, Ints], other_tuned: Mask) -> SideTuning:
        other_run, other_positions = other
        left_out = (tuned | other_tuned) & ~failures
        if _gains_no_more_from_picking(run, other_run):
            left_out |= tuned & other_tuned
        failed = store.results.positions(other_run.results_id, "failed") if failures.any() else []
        return SideTuning.of(tuned, left_out, np.isin(other_positions, failed))

    model_a, model_b = run_a.spec.model, run_b.spec.model
    return Tuning(
        a=side(run_a, tuned_a, b, tuned_b),
        b=side(run_b, tuned_b, a, tuned_a),
        failures=failures,
        is_even=model_a.name == model_b.name and model_a.chosen() == model_b.chosen(),
        untuned_in_dataset=min(run_a.untuned_in_dataset, run_b.untuned_in_dataset),
        needs_extending=any(_is_too_small(store, *each, ~(tuned_a | tuned_b)) for each in (a, b)),
    )


def _is_too_small(store: Store, run: Run, positions: Ints, untuned: Mask) -> bool:
    """Whether a run is on a sample with too few untuned cases for an interval, which takes two."""
    if run.spec.limit is None:
        return False
    return int(np.isin(positions[untuned], drawn_positions(store.datasets, run)).sum()) < 2


def runs_picked_from(store: Store, runs: Sequence[Run]) -> list[Run]:
    """Return the runs on whose failures some of these were tuned, where the workspace has them."""
    uids = {uid for run in runs if run.spec.tuned_on for uid in run.spec.tuned_on.failed_runs}
    return [run for run in reversed(store.runs.all()) if run.uid in uids] if uids else []


def tuned_masks(run: Run, positions: Ints) -> tuple[Mask, Mask]:
    """Return which of some positions a run was tuned on, and which were picked as failures."""
    tuned = run.spec.tuned_on
    if tuned is None:
        nothing = np.zeros(len(positions), dtype=bool)
        return nothing, nothing
    return np.isin(positions, tuned.positions), np.isin(positions, tuned.failures)


def _gains_no_more_from_picking(run: Run, other: Run) -> bool:
    """Whether leaving out the failures that both were tuned on helps `other` as much as `run`.

    That is so when they have one wording, or are versions of one saved model, unless the failures
    were those of this run's model and the other has another.
    """
    own, theirs = run.spec.model, other.spec.model
    is_same_wording = (own.system, own.prompt) == (theirs.system, theirs.prompt)
    are_versions = own.saved_name is not None and own.saved_name == theirs.saved_name
    if not is_same_wording and not are_versions:
        return False
    failed_models = run.spec.tuned_on.failed_models if run.spec.tuned_on else ()
    return own.name == theirs.name or own.name not in failed_models
