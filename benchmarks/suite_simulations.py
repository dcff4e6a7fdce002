"""Seeded simulations of a suite's overall figure, its best model and its recommendation."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.suites.leads import Lead, is_best, leads_of, shortfall_of
from evalcore.stats.intervals import ALPHA, Estimate, Floats, holm, paired_estimate, wilson
from evalcore.stats.pooling import equal_weight_mean

MARGIN = 0.05
_SHARED_DIFFICULTY = 0.7
"""The correlation between two models' chances on one case."""


class Outcomes(NamedTuple):
    """Shares of the simulated suites."""

    covered: float
    """The first model's overall interval holds its true value."""
    false_best: float
    false_good_enough: float
    """Some model that is behind by the margin or more is called good enough."""
    first_good_enough: float
    false_change: float
    """Some cell is marked as changed when the suite is run again with nothing changed."""


def suites(
    rates: Sequence[float], cases: Sequence[int], deficits: Sequence[float], samples: int
) -> Outcomes:
    """Simulate suites. Each dataset has a pass rate and a size, and each model a deficit from those."""
    random = np.random.default_rng(len(rates) * len(deficits))
    truth = np.array(rates)[None, :] - np.array(deficits)[:, None]
    counts = np.sum([_suite(random, truth, cases) for _ in range(samples)], axis=0)
    return Outcomes(*(counts / samples))


def _suite(random: np.random.Generator, truth: Floats, cases: Sequence[int]) -> Outcomes:
    """`truth` has each model's true pass rate on each dataset. The first model is a best one."""
    models, groups = range(len(truth)), range(len(cases))
    leads: dict[tuple[int, int], list[Lead]] = {(a, b): [] for a in models for b in models}
    cells, changes = [], []
    for rates, size in zip(truth.T, cases, strict=True):
        difficulty = np.sqrt(_SHARED_DIFFICULTY) * random.normal(size=size)
        luck = np.sqrt(1 - _SHARED_DIFFICULTY) * random.normal(size=(2, len(rates), size))
        now, last_time = (difficulty + luck < ndtri(rates)[:, None]).astype(float)
        cells.append(Estimate(now[0].mean(), wilson(now[0].mean(), size)))
        changes += [paired_estimate(gaps, binary=True).p_value for gaps in now - last_time]
        for a, b in combinations(models, 2):
            of_a, of_b = leads_of(PairedValues.of_arrays(now[a], now[b], binary=True))
            leads[a, b].append(of_a)
            leads[b, a].append(of_b)

    overall = truth.mean(axis=1)
    by_model = [[leads[model, rival] for rival in models if rival != model] for model in models]
    best = np.array([is_best(own, groups) for own in by_model])
    good = np.array([shortfall_of(own, groups).at_most for own in by_model]) <= MARGIN
    interval = equal_weight_mean(cells, groups).ci
    assert interval
    return Outcomes(
        covered=interval[0] <= overall[0] <= interval[1],
        false_best=bool((best & (overall <= overall[1:].max())).any()),
        false_good_enough=bool((good & (overall[0] - overall >= MARGIN - 1e-9)).any()),
        first_good_enough=bool(good[0]),
        false_change=min(holm(changes)) < ALPHA,
    )


SCENARIOS = {
    "4 datasets of 100": ([0.6, 0.7, 0.8, 0.9], [100] * 4),
    "4 datasets of 500": ([0.6, 0.7, 0.8, 0.9], [500] * 4),
    "sizes of 20 to 2,000": ([0.6, 0.7, 0.8, 0.9], [20, 50, 300, 2000]),
    "12 datasets of 20, at 95%": ([0.95] * 12, [20] * 12),
}


def main() -> None:
    """Print the table of docs/statistics.md."""
    for name, (rates, cases) in SCENARIOS.items():
        for models in (3, 6):
            equal = suites(rates, cases, [0] * models, samples=2000)
            behind = suites(rates, cases, [0] + [MARGIN] * (models - 1), samples=2000)
            print(
                f"{name}, {models} models: covered {equal.covered:.1%}, false best "
                f"{equal.false_best:.1%}, false change {equal.false_change:.1%}, falsely good enough "
                f"{behind.false_good_enough:.1%}, an equal model good enough "
                f"{equal.first_good_enough:.1%}",
                flush=True,
            )
