"""Intervals for one rate, one mean and one paired difference."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from evalcore.records.base import Interval

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Z = 1.959963984540054
ALPHA = 0.05


class Estimate(NamedTuple):
    """A value with its interval, and the p-value against zero that agrees with the interval."""

    value: float
    ci: Interval | None
    p_value: float | None = None
    standard_error: float | None = None
    degrees_of_freedom: float | None = None

    @property
    def sign(self) -> int:
        """1 or −1 when the interval leaves out zero, and otherwise 0."""
        return 0 if self.ci is None else int(self.ci[0] > 0) - int(self.ci[1] < 0)


def wilson(rate: float, n: float) -> Interval:
    """Wilson's score interval. It takes a fractional count, which repeats and weights give."""
    spread = Z * Z / n
    centre = (rate + spread / 2) / (1 + spread)
    half = math.sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    return 0.0 if rate <= 0 else centre - half, 1.0 if rate >= 1 else centre + half


def mean_interval(n: float, total: float, squares: float, *, binary: bool) -> Interval | None:
    """For a mean of scores from 0 to 1: Wilson's if all sit at the ends, else the padded t."""
    if n and binary:
        return wilson(total / n, n)
    ci = padded(n, 2 * total - n, 4 * squares - 4 * total + n, binary=False).ci if n else None
    return None if ci is None else ((ci[0] + 1) / 2, (ci[1] + 1) / 2)


def padded(
    n: float,
    total: float,
    squares: float,
    *,
    binary: bool,
    widen: float = 1.0,
    df: float | None = None,
) -> Estimate:
    """The padded paired t interval, from the sums of n differences between −1 and 1.

    Two pseudo-differences, +1 and −1, keep it honest on few or all-equal cases. Each weighs 1 for
    pass/fail data, where this is nearly Bonett and Price's interval, and 0.5 for graded scores.
    """
    df = n - 1 if df is None else df
    if df < 1:
        return Estimate(total / n, None)
    weight = 1.0 if binary else 0.5
    m = n + 2 * weight
    centre = total / m
    error = widen * math.sqrt((squares + 2 * weight - m * centre**2) / (m * (m - 1)))
    half = float(stdtrit(df, 1 - ALPHA / 2)) * error
    p_value = 2 * float(stdtr(df, -abs(centre) / error))
    return Estimate(
        total / n, (max(-1.0, centre - half), min(1.0, centre + half)), p_value, error, df
    )


class Sums(NamedTuple):
    """How many independent values there are, their sum, and the sum of their squares."""

    n: float
    total: float
    squares: float


def effective_sums(n: int, total: float, squares: float, size_squares: float | None) -> Sums:
    """Scale sums over cases down to the number of independent questions that they are worth.

    Each case must hold the mean of its question. `size_squares` is the sum over questions of their
    number of cases, squared, so that n² / `size_squares` is Kish's effective sample size. With
    equally many copies of every question, the result is that of one copy of each.
    """
    if not size_squares or size_squares == n:
        return Sums(n, total, squares)
    share = n / size_squares
    return Sums(n * n / size_squares, total * share, squares * share)


def sums_of(values: Floats, questions: Ints | None = None) -> Sums:
    """The effective sums of values, of which those with one number in `questions` repeat it."""
    if questions is None:
        return Sums(len(values), float(values.sum()), float(values @ values))
    _, index, sizes = np.unique(questions, return_inverse=True, return_counts=True)
    totals = np.bincount(index, values)
    squares = float((totals * totals / sizes).sum())
    return effective_sums(len(values), float(values.sum()), squares, float(sizes @ sizes))


def paired(
    d: Floats, *, binary: bool, questions: Ints | None = None, clusters: Ints | None = None
) -> Estimate:
    """The mean of per-case differences.

    Cases that repeat one of `questions` count as one, and related cases in one of `clusters` count
    for less. With both, the less certain estimate holds.
    """
    by_question = padded(*sums_of(d, questions), binary=binary)._replace(value=float(d.mean()))
    if clusters is None:
        return by_question
    by_cluster = _clustered(d, binary, clusters)
    if questions is None:
        return by_cluster
    return max(
        by_question, by_cluster, key=lambda each: 1 if each.p_value is None else each.p_value
    )


def _clustered(d: Floats, binary: bool, clusters: Ints) -> Estimate:
    n, total, squares = len(d), float(d.sum()), float(d @ d)
    _, index = np.unique(clusters, return_inverse=True)
    groups = int(index.max()) + 1
    residuals = d - d.mean()
    widen = math.sqrt(n / groups)  # With no spread to learn from, a cluster counts as one case.
    if groups > 1 and residuals @ residuals > 1e-12:
        summed = np.bincount(index, residuals)
        clustered = groups / (groups - 1) * float(summed @ summed)
        widen = math.sqrt(max(1.0, clustered / (n / (n - 1) * float(residuals @ residuals))))
    return padded(n, total, squares, binary=binary, widen=widen, df=groups - 1)


def p_value_of_difference(part: Estimate, rest: Estimate) -> float:
    """A t test against a part of the cases having the same mean as the rest.

    A part that is extreme by luck also has a small spread, which would make it look certain. So it
    is given at least the spread of the rest. The degrees of freedom are the smaller of the two.
    """
    if not (part.standard_error and part.degrees_of_freedom):
        return 1.0
    if not (rest.standard_error and rest.degrees_of_freedom):
        return 1.0
    sizes = (rest.degrees_of_freedom + 1) / (part.degrees_of_freedom + 1)
    own = max(part.standard_error, rest.standard_error * math.sqrt(sizes))
    freedom = min(part.degrees_of_freedom, rest.degrees_of_freedom)
    t = abs(part.value - rest.value) / math.hypot(own, rest.standard_error)
    return 2 * float(stdtr(freedom, -t))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for having tried all of these."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, at in enumerate(np.argsort(p_values)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[at]))
        adjusted[at] = highest
    return adjusted


def cases_needed(sums: Sums, gap: float) -> int:
    """About how many distinct cases find a true `gap` four times out of five, to two digits."""
    variance = (sums.squares + 2) / (sums.n + 2) - (sums.total / (sums.n + 2)) ** 2
    return int(float(f"{math.ceil(7.85 * variance / gap**2):.2g}"))
