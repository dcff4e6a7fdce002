"""Seeded simulations of the statistics, through the product's own functions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

from evalcore.analysis.paired_values import PairedValues, winner_of
from evalcore.analysis.slices import CaseGroup, find_slices
from evalcore.records.base import Interval
from evalcore.reports.sentences.comparisons import worst_slice
from evalcore.stats.assisted import assisted_wager
from evalcore.stats.betting import betting_estimate, stopping_point
from evalcore.stats.correction import corrected_rate
from evalcore.stats.intervals import (
    Floats,
    Ints,
    Sums,
    mean_interval,
    padded_t,
    paired_estimate,
    sums_of,
    wilson,
)

Random = np.random.Generator
SIZES = (10, 30, 100, 1000)
_POPULATION = 1_000_000
"""The mean of this many cases stands for the truth."""
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class PassOrFail:
    """Two models, and the share of cases that passes in each one alone."""

    only_a: float
    only_b: float

    def draw(self, random: Random, n: int) -> tuple[Floats, Floats]:
        """Return A's and B's passes on `n` cases."""
        luck = random.random(n)
        return (luck >= self.only_b).astype(float), (luck < 1 - self.only_a).astype(float)

    def draw_gaps(self, random: Random, n: int) -> Floats:
        """Return B − A on `n` cases."""
        a, b = self.draw(random, n)
        return b - a


@dataclass(frozen=True)
class Graded:
    """Two models with correlated whole scores from 0 to 10. A share of B's may drop to 0."""

    mean_a: float
    mean_b: float
    zeroed: float = 0

    def draw(self, random: Random, n: int) -> tuple[Floats, Floats]:
        """Return A's and B's scores on `n` cases, scaled to lie from 0 to 1."""
        ease = random.normal(0, 1.5, n)
        a = np.clip(np.round(self.mean_a + ease + random.normal(0, 1, n)), 0, 10) / 10
        b = np.clip(np.round(self.mean_b + ease + random.normal(0, 1, n)), 0, 10) / 10
        return a, np.where(random.random(n) < self.zeroed, 0, b)


Scenario = PassOrFail | Graded
PASS_OR_FAIL = {
    "75% against 70%": PassOrFail(0.16, 0.11),
    "98% against 95%": PassOrFail(0.04, 0.01),
    "100% against 97%": PassOrFail(0.03, 0),
}
GRADED = {
    "Scores of 7 against 6.5": Graded(7, 6.5),
    "Scores, mostly tens": Graded(12, 11.5),
    "Scores, 5% drop to 0": Graded(8, 8, 0.05),
}
EQUAL_MODELS = PassOrFail(0.1375, 0.1375)


def _is_binary(results: Floats) -> bool:
    """Return whether every result is 0 or 1, as a run's totals would record."""
    return bool(((results == 0) | (results == 1)).all())


def _covers(ci: Interval | None, truth: float) -> bool:
    return ci is not None and ci[0] <= truth <= ci[1]


def exact_coverage(scenario: PassOrFail, n: int) -> float:
    """Return the probability that the paired interval holds the true gap, without sampling.

    The interval depends only on how many cases B alone passes and how many A alone does, so this
    adds up the probability of each such outcome. Negligible outcomes count as misses.
    """
    truth = scenario.only_b - scenario.only_a
    win_chances = binom.pmf(np.arange(n + 1), n, scenario.only_b)
    covered = 0.0
    for wins in np.flatnonzero(win_chances > _NEGLIGIBLE).tolist():
        others = n - wins
        loss_rate = scenario.only_a / (1 - scenario.only_b)
        chances = win_chances[wins] * binom.pmf(np.arange(others + 1), others, loss_rate)
        for losses in np.flatnonzero(chances > _NEGLIGIBLE).tolist():
            sums = Sums(n=n, total=wins - losses, squares=wins + losses)
            if _covers(padded_t(sums, binary=True).ci, truth):
                covered += float(chances[losses])
    return covered


def lowest_exact_coverage(scenario: PassOrFail) -> tuple[float, int]:
    """Return the lowest coverage at any size from 10 to 1,000 cases, and that size."""
    return min((exact_coverage(scenario, n), n) for n in range(SIZES[0], SIZES[-1] + 1))


def coverage(scenario: Scenario, n: int, samples: int) -> float:
    """Return how often the paired interval holds the true gap."""
    random = np.random.default_rng(n)
    a, b = scenario.draw(random, _POPULATION)
    truth = float((b - a).mean())
    hits = 0
    for _ in range(samples):
        a, b = scenario.draw(random, n)
        estimate = paired_estimate(b - a, binary=_is_binary(a) and _is_binary(b))
        hits += _covers(estimate.ci, truth)
    return hits / samples


def mean_coverage(scenario: Scenario, n: int, samples: int) -> float:
    """Return how often the interval of one run, B, holds its true mean."""
    random = np.random.default_rng(n)
    _, population = scenario.draw(random, _POPULATION)
    truth = float(population.mean())
    hits = 0
    for _ in range(samples):
        _, scores = scenario.draw(random, n)
        hits += _covers(mean_interval(sums_of(scores), binary=_is_binary(scores)), truth)
    return hits / samples


def clustered_coverage(groups: int, samples: int, *, clustered: bool) -> float:
    """Return the coverage on clusters of five cases, which share their outcome 70% of the time."""
    random = np.random.default_rng(groups)
    scenario = PassOrFail(0.16, 0.11)
    clusters = np.repeat(np.arange(groups), 5)
    hits = 0
    for _ in range(samples):
        cluster_gaps = scenario.draw_gaps(random, groups)
        case_gaps = scenario.draw_gaps(random, len(clusters))
        gaps = np.where(random.random(len(clusters)) < 0.7, cluster_gaps[clusters], case_gaps)
        estimate = paired_estimate(gaps, binary=True, clusters=clusters if clustered else None)
        hits += _covers(estimate.ci, -0.05)
    return hits / samples


class Stopping(NamedTuple):
    """The outcomes of runs that may stop early. All but `cases_used` are shares of the runs."""

    b_wins: float
    a_wins: float
    cases_used: float
    """The median share of the cases that a run used."""
    covered: float


def early_stopping(gap: float, samples: int) -> Stopping:
    """Simulate runs over 2,000 cases, of which 27.5% pass in one model alone."""
    random = np.random.default_rng(1)
    scenario = PassOrFail((0.275 - gap) / 2, (0.275 + gap) / 2)
    cases = 2000
    estimates = []
    cases_used = []
    for _ in range(samples):
        gaps = scenario.draw_gaps(random, cases)
        used = stopping_point(gaps) or cases
        estimates.append(betting_estimate(gaps[:used]))
        cases_used.append(used)
    return Stopping(
        b_wins=sum(estimate.sign > 0 for estimate in estimates) / samples,
        a_wins=sum(estimate.sign < 0 for estimate in estimates) / samples,
        cases_used=float(np.median(cases_used)) / cases,
        covered=sum(_covers(estimate.ci, gap) for estimate in estimates) / samples,
    )


def _groups_of_100(cases: int) -> list[CaseGroup]:
    numbers = np.arange(cases) // 100
    return [CaseGroup("column", str(number), numbers == number) for number in range(cases // 100)]


def false_slices(samples: int) -> float:
    """Return how often any of 20 slices of 100 cases is called real, when none is."""
    random = np.random.default_rng(2)
    groups = _groups_of_100(2000)
    fooled = 0
    for _ in range(samples):
        a, b = EQUAL_MODELS.draw(random, 2000)
        slices = find_slices(PairedValues.of_arrays(a, b, binary=True), groups)
        fooled += any(slice_.flagged for slice_ in slices)
    return fooled / samples


def named_slices(gap: float, samples: int) -> float:
    """Return how often the verdict names one of 5 slices of 100 cases, which all have this gap."""
    random = np.random.default_rng(4)
    scenario = PassOrFail(0.1, 0.1 + gap)
    groups = _groups_of_100(500)
    named = 0
    for _ in range(samples):
        a, b = scenario.draw(random, 500)
        values = PairedValues.of_arrays(a, b, binary=True)
        overall = values.estimate(values.used)
        slices = find_slices(values, groups)
        named += worst_slice(slices, winner_of(overall), overall.value) is not None
    return named / samples


def false_winners(copies: Ints, samples: int, *, counted_once: bool = True) -> float:
    """Return how often one of two equal models wins, given the number of copies of each question."""
    random = np.random.default_rng(3)
    questions = np.repeat(np.arange(len(copies)), copies)
    winners = 0
    for _ in range(samples):
        gaps = EQUAL_MODELS.draw_gaps(random, len(copies))[questions]
        estimate = paired_estimate(gaps, binary=True, questions=questions if counted_once else None)
        winners += estimate.sign != 0
    return winners / samples


class Correction(NamedTuple):
    """How often each interval holds the truth."""

    judge_rate: float
    corrected_rate: float
    judge_gap: float
    corrected_gap: float


def correction(reviews: int, samples: int) -> Correction:
    """Simulate a biased judge of two models that both truly pass 70% of 2,000 cases.

    The judge passes 10% of A's failures, and 40% of B's.
    """
    random = np.random.default_rng(reviews)
    cases = 2000

    def passes(chance: float | Floats) -> Floats:
        return (random.random(cases) < chance).astype(float)

    outcomes = []
    for _ in range(samples):
        a, b = passes(0.7), passes(0.7)
        judged_a, judged_b = passes(np.where(a, 0.95, 0.1)), passes(np.where(b, 0.95, 0.4))
        judged_gaps = judged_b - judged_a
        rate = corrected_rate(b[:reviews], judged_b[:reviews], judged_b[reviews:])
        gap = assisted_wager((b - a)[:reviews], judged_gaps).estimate()
        outcomes.append(
            Correction(
                judge_rate=_covers(wilson(float(judged_b.mean()), cases), 0.7),
                corrected_rate=_covers(rate.ci, 0.7),
                judge_gap=_covers(paired_estimate(judged_gaps, binary=True).ci, 0),
                corrected_gap=_covers(gap.ci, 0),
            )
        )
    return Correction(*np.mean(outcomes, axis=0))


def _print_row(name: object, shares: Iterable[float]) -> None:
    print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")


def _print_coverage() -> None:
    print(f"Paired coverage at {SIZES}: exact for passes and fails, else in 10,000 samples")
    for name, passes in PASS_OR_FAIL.items():
        _print_row(name, [exact_coverage(passes, n) for n in SIZES])
    for name, graded in GRADED.items():
        _print_row(name, [coverage(graded, n, 10_000) for n in SIZES])
    print("The lowest exact coverage at any size from 10 to 1,000")
    for name, passes in PASS_OR_FAIL.items():
        lowest, size = lowest_exact_coverage(passes)
        _print_row(f"{name}, at {size} cases", [lowest])
    print(f"One run coverage at {SIZES}, 10,000 samples")
    scenarios: dict[str, Scenario] = {**PASS_OR_FAIL, **GRADED}
    for name, scenario in scenarios.items():
        _print_row(name, [mean_coverage(scenario, n, 10_000) for n in SIZES])


def main() -> None:
    """Print the tables of docs/statistics.md."""
    _print_coverage()
    print("Clusters: grouped, and ignored")
    for groups in (10, 20, 50):
        grouped = clustered_coverage(groups, 4000, clustered=True)
        ignored = clustered_coverage(groups, 4000, clustered=False)
        _print_row(groups, [grouped, ignored])
    print(f"Early stopping: {Stopping._fields}")
    for gap in (0, 0.03, 0.05, 0.1, 0.2):
        _print_row(f"{gap * 100:g}", early_stopping(gap, 4000))
    _print_row("False slices", [false_slices(4000)])
    print("A slice is named, when the gap is 0, 10, 20 and 50 points everywhere")
    _print_row("Named", [named_slices(gap, 4000) for gap in (0, 0.1, 0.2, 0.5)])
    print("False winners with 1, 2, 5 and 10 copies of 50 questions, and 200 copies of just one")
    files = [np.full(50, copies) for copies in (1, 2, 5, 10)]
    files.append(np.array([200] + [1] * 49))
    _print_row("A question counts once", [false_winners(copies, 10_000) for copies in files])
    _print_row(
        "Every row counts", [false_winners(copies, 10_000, counted_once=False) for copies in files]
    )
    print(f"Correction: {Correction._fields}")
    for reviews in (10, 30, 100, 300):
        _print_row(reviews, correction(reviews, 4000))
