"""Simulations of when reviews overrule the automatic grading, with a look after every review."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from evalcore.analysis.comparison_records import ReviewOutcome
from evalcore.analysis.corrected_estimates import MIN_REVIEWS
from evalcore.analysis.metrics import PASS_RATE
from evalcore.analysis.paired_values import Assistance, PairedValues
from evalcore.analysis.review_check import outcome_of_choices, outcome_of_marks
from evalcore.stats.intervals import Floats, Ints

CASES = 500
Basis = Literal["marks", "choices"]
_OUTCOMES: dict[Basis, Callable[[PairedValues, PairedValues, Floats, Ints], ReviewOutcome]] = {
    "marks": outcome_of_marks,
    "choices": outcome_of_choices,
}


@dataclass(frozen=True)
class Scenario:
    """Two models, their grading, and a reviewer.

    Attributes:
        true_b: B's true pass rate. A's is 60%.
        leniency: The share of B's wrong answers that the grading passes.
        slips: The share of answers that the reviewer misjudges.
        picks_in_ties: Whether the reviewer chooses at random between two equally good answers.
    """

    true_b: float
    leniency: float = 0
    slips: float = 0
    picks_in_ties: bool = False


class Alarms(NamedTuple):
    """The share of samples in which reviews ever overruled the grading, and the median first case."""

    share: float
    median_cases: float


SCENARIOS = {
    "Right about a 32-point lead": Scenario(0.92),
    "The same, and the reviewer misjudges 5%": Scenario(0.92, slips=0.05, picks_in_ties=True),
    "Right about a 10-point lead, with that reviewer": Scenario(0.7, 0, 0.05, picks_in_ties=True),
    "Right about no gap, with that reviewer": Scenario(0.6, slips=0.05, picks_in_ties=True),
    "A false 32-point lead": Scenario(0.6, leniency=0.8),
    "The same, with that reviewer": Scenario(0.6, leniency=0.8, slips=0.05, picks_in_ties=True),
}


def alarms(scenario: Scenario, basis: Basis, samples: int, reviews: int = 200) -> Alarms:
    """Simulate reviews of up to `reviews` of 500 cases."""
    random = np.random.default_rng(0)
    firsts = [_first_alarm(random, scenario, basis, reviews) for _ in range(samples)]
    return Alarms(float(np.isfinite(firsts).mean()), float(np.median(firsts)))


def _first_alarm(
    random: np.random.Generator, scenario: Scenario, basis: Basis, reviews: int
) -> float:
    def happens(chance: float) -> Floats:
        return (random.random(CASES) < chance).astype(float)

    a, b = happens(0.6), happens(scenario.true_b)
    graded_b = np.maximum(b, happens(scenario.leniency))
    grading = replace(PairedValues.of_arrays(a, graded_b, binary=True), name=PASS_RATE)
    seen_a, seen_b = abs(a - happens(scenario.slips)), abs(b - happens(scenario.slips))
    if basis == "choices" and scenario.picks_in_ties:
        seen_b = np.where(seen_a == seen_b, happens(0.5), seen_b)
        seen_a = 1 - seen_b
    order = np.arange(CASES)
    people = replace(PairedValues.of_arrays(seen_a, seen_b, binary=True), could_stop_early=True)
    if basis == "marks":
        people = replace(people, assistance=Assistance("", order, grading.gaps))
    for reviewed in range(MIN_REVIEWS, reviews + 1):
        so_far = replace(people, counted=order < reviewed)
        if _OUTCOMES[basis](so_far, grading, grading.gaps, order) in ("contradicted", "overstated"):
            return reviewed
    return np.inf


def main() -> None:
    """Print the table of docs/statistics.md."""
    print("Overruled within 200 reviewed cases, and the median case: by marks, and by choices")
    for name, scenario in SCENARIOS.items():
        found = [alarms(scenario, basis, 200) for basis in _OUTCOMES]
        cells = [f"{each.share:.1%} | {each.median_cases:g}" for each in found]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
