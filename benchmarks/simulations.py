"""Seeded simulations of the statistics, through the product's own functions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evalcore.analysis.slices import scan
from evalcore.records.base import Interval
from evalcore.reports.sentences.comparisons import worst_slice
from evalcore.stats.betting import betting_estimate, stopping_point
from evalcore.stats.correction import corrected_gap, corrected_rate
from evalcore.stats.intervals import Floats, Ints, mean_interval, paired, wilson

Random = np.random.Generator
Draw = Callable[[Random, int], tuple[Floats, Floats]]
SIZES = (10, 30, 100, 1000)


def pass_or_fail(only_a: float, only_b: float) -> Draw:
    """Two models, where these shares of cases pass in one alone."""

    def draw(random: Random, n: int) -> tuple[Floats, Floats]:
        luck = random.random(n)
        return (luck >= only_b).astype(float), (luck < 1 - only_a).astype(float)

    return draw


def graded(mean_a: float, mean_b: float, zeroed: float = 0) -> Draw:
    """Correlated scores from 0 to 10, of which a share of B's drops to 0."""

    def draw(random: Random, n: int) -> tuple[Floats, Floats]:
        shared = random.normal(0, 1.5, n)
        a, b = (
            np.clip(np.round(m + shared + random.normal(0, 1, n)), 0, 10) / 10
            for m in (mean_a, mean_b)
        )
        return a, np.where(random.random(n) < zeroed, 0, b)

    return draw


SCENARIOS = {
    "75% against 70%": pass_or_fail(0.16, 0.11),
    "98% against 95%": pass_or_fail(0.04, 0.01),
    "100% against 97%": pass_or_fail(0.03, 0),
    "Scores of 7 against 6.5": graded(7, 6.5),
    "Scores, mostly tens": graded(12, 11.5),
    "Scores, 5% drop to 0": graded(8, 8, 0.05),
}


def _binary(*results: Floats) -> bool:
    """As a run's totals record it."""
    return bool(np.isin(results, (0, 1)).all())


def _covers(ci: Interval | None, truth: float) -> bool:
    return ci is not None and ci[0] <= truth <= ci[1]


def coverage(draw: Draw, n: int, samples: int) -> float:
    """How often the paired interval holds the true gap."""
    random = np.random.default_rng(n)
    a, b = draw(random, 1_000_000)
    truth, hits = float((b - a).mean()), 0
    for _ in range(samples):
        a, b = draw(random, n)
        hits += _covers(paired(b - a, binary=_binary(a, b)).ci, truth)
    return hits / samples


def mean_coverage(draw: Draw, n: int, samples: int) -> float:
    """How often one run's interval holds its true mean."""
    random = np.random.default_rng(n)
    truth, hits = float(draw(random, 1_000_000)[1].mean()), 0
    for _ in range(samples):
        x = draw(random, n)[1]
        hits += _covers(mean_interval(n, float(x.sum()), float(x @ x), binary=_binary(x)), truth)
    return hits / samples


def clustered_coverage(groups: int, samples: int, *, clustered: bool) -> float:
    """Clusters of five, each case taking its cluster's outcome 70% of the time."""
    random, draw = np.random.default_rng(groups), pass_or_fail(0.16, 0.11)
    clusters, hits = np.repeat(np.arange(groups), 5), 0
    for _ in range(samples):
        shared, own = (np.subtract(*draw(random, n)[::-1]) for n in (groups, 5 * groups))
        d = np.where(random.random(5 * groups) < 0.7, shared[clusters], own)
        hits += _covers(paired(d, binary=True, clusters=clusters if clustered else None).ci, -0.05)
    return hits / samples


class Stopping(NamedTuple):
    """Shares of runs, and the median share of 2,000 cases used."""

    b_wins: float
    a_wins: float
    cases_used: float
    covered: float


def early_stopping(gap: float, samples: int) -> Stopping:
    """27.5% of cases pass in one model alone."""
    random, draw = np.random.default_rng(1), pass_or_fail((0.275 - gap) / 2, (0.275 + gap) / 2)
    rows = []
    for _ in range(samples):
        a, b = draw(random, 2000)
        used = stopping_point(b - a) or 2000
        found = betting_estimate((b - a)[:used])
        rows.append((found.sign > 0, found.sign < 0, used / 2000, _covers(found.ci, gap)))
    means = np.mean(rows, axis=0)
    return Stopping(means[0], means[1], float(np.median([row[2] for row in rows])), means[3])


def false_slices(samples: int) -> float:
    """How often any of 20 slices of 100 cases is called real, when none is."""
    random, draw = np.random.default_rng(2), pass_or_fail(0.1375, 0.1375)
    slices = [("column", str(at), np.arange(2000) // 100 == at) for at in range(20)]

    def fooled(a: Floats, b: Floats) -> bool:
        return any(
            s.flagged
            for s in scan(
                a,
                b,
                np.ones(2000, dtype=bool),
                slices,
                lambda cases: paired((b - a)[cases], binary=True),
            )
        )

    return sum(fooled(*draw(random, 2000)) for _ in range(samples)) / samples


def false_winners(copies: Ints, samples: int, *, counted_once: bool = True) -> float:
    """How often one of two equal models wins, when each question is in the file `copies` times."""
    random, draw = np.random.default_rng(3), pass_or_fail(0.1375, 0.1375)
    questions, wins = np.repeat(np.arange(len(copies)), copies), 0
    for _ in range(samples):
        a, b = draw(random, len(copies))
        found = paired(
            (b - a)[questions], binary=True, questions=questions if counted_once else None
        )
        wins += found.sign != 0
    return wins / samples


def named_slices(gap: float, samples: int) -> float:
    """How often the verdict names one of 5 slices of 100 cases, when B leads by `gap` in all."""
    random, draw = np.random.default_rng(4), pass_or_fail(0.1, 0.1 + gap)
    slices = [("column", str(at), np.arange(500) // 100 == at) for at in range(5)]

    def is_named(a: Floats, b: Floats) -> bool:
        overall = paired(b - a, binary=True)
        found = scan(
            a,
            b,
            np.ones(500, dtype=bool),
            slices,
            lambda cases: paired((b - a)[cases], binary=True),
        )
        return worst_slice(found, {1: "b", -1: "a"}.get(overall.sign), overall.value) is not None

    return sum(is_named(*draw(random, 500)) for _ in range(samples)) / samples


class Correction(NamedTuple):
    """How often each interval holds the truth."""

    judge_rate: float
    corrected_rate: float
    judge_gap: float
    corrected_gap: float


def correction(reviews: int, samples: int) -> Correction:
    """Both models truly pass 70% of 2,000 cases. The judge passes 10% of A's failures, and 40% of B's."""
    random, rows = np.random.default_rng(reviews), []
    for _ in range(samples):
        a, b = ((random.random(2000) < 0.7).astype(float) for _ in range(2))
        says_a, says_b = (
            (random.random(2000) < np.where(truth, 0.95, lenient)).astype(float)
            for truth, lenient in ((a, 0.1), (b, 0.4))
        )
        d = says_b - says_a
        rows.append(
            (
                _covers(wilson(float(says_b.mean()), 2000), 0.7),
                _covers(corrected_rate(b[:reviews], says_b[:reviews], says_b[reviews:]).ci, 0.7),
                _covers(paired(d, binary=True).ci, 0),
                _covers(corrected_gap((b - a)[:reviews], d[:reviews], d[reviews:]).ci, 0),
            )
        )
    return Correction(*np.mean(rows, axis=0))


def main() -> None:
    """Print the tables of docs/statistics.md."""

    def row(name: object, *shares: float) -> None:
        print(f"| {name} | " + " | ".join(f"{share:.1%}" for share in shares) + " |")

    for title, measure in (("Paired", coverage), ("One run", mean_coverage)):
        print(f"{title} coverage at {SIZES}, 10,000 samples")
        for name, draw in SCENARIOS.items():
            row(name, *(measure(draw, n, 10_000) for n in SIZES))
    print("Clusters: grouped, and ignored")
    for groups in (10, 20, 50):
        row(groups, *(clustered_coverage(groups, 4000, clustered=flag) for flag in (True, False)))
    print(f"Early stopping: {Stopping._fields}")
    for gap in (0, 0.03, 0.05, 0.1, 0.2):
        row(f"{gap * 100:g}", *early_stopping(gap, 4000))
    row("False slices", false_slices(4000))
    print("A slice is named, when the gap is 0, 10, 20 and 50 points everywhere")
    row("Named", *(named_slices(gap, 4000) for gap in (0, 0.1, 0.2, 0.5)))
    print("False winners with 1, 2, 5 and 10 copies of 50 questions, and 200 copies of just one")
    files = [*(np.full(50, copies) for copies in (1, 2, 5, 10)), np.array([200] + [1] * 49)]
    for name, once in (("A question counts once", True), ("Every row counts", False)):
        row(name, *(false_winners(copies, 10_000, counted_once=once) for copies in files))
    print(f"Correction: {Correction._fields}")
    for reviews in (10, 30, 100, 300):
        row(reviews, *correction(reviews, 4000))
