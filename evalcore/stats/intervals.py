"""Intervals and tests for one rate, one mean and one paired difference."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from evalcore.records.base import Interval

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
ALPHA = 0.05
SMALLEST_GAP = 0.03
"""The smallest gap for which the number of cases or votes needed is worked out."""
_Z = 1.959963984540054
_POWER_FACTOR = 7.85
"""(z for 95% confidence + z for 80% power)², from the usual formula for a sample size."""


class Estimate(NamedTuple):
    """A value with its interval, and the p-value against zero that agrees with the interval."""

    value: float
    ci: Interval | None
    p_value: float | None = None
    standard_error: float | None = None
    degrees_of_freedom: float | None = None

    @property
    def sign(self) -> int:
        """1 if the interval lies above zero, −1 if it lies below, and otherwise 0."""
        if self.ci is None:
            return 0
        low, high = self.ci
        if low > 0:
            return 1
        return -1 if high < 0 else 0


class Sums(NamedTuple):
    """The number of independent values, their sum, and the sum of their squares.

    An interval needs nothing more, so values in memory and totals from SQL both become this.
    """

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
    """Return the effective sums of values. Values with one number in `questions` count as one."""
    if questions is None:
        return Sums(len(values), float(values.sum()), float(values @ values))
    _, question_index, sizes = np.unique(questions, return_inverse=True, return_counts=True)
    totals = np.bincount(question_index, values)
    squares = float((totals * totals / sizes).sum())
    return effective_sums(len(values), float(values.sum()), squares, float(sizes @ sizes))


def wilson(rate: float, n: float) -> Interval:
    """Return Wilson's score interval. `n` may be fractional, as repeats and weights make it."""
    spread = _Z * _Z / n
    centre = (rate + spread / 2) / (1 + spread)
    half_width = math.sqrt(spread * rate * (1 - rate) + spread * spread / 4) / (1 + spread)
    low = 0.0 if rate <= 0 else centre - half_width
    high = 1.0 if rate >= 1 else centre + half_width
    return low, high


def mean_interval(sums: Sums, *, binary: bool) -> Interval | None:
    """Return the interval of a mean of scores from 0 to 1.

    It is Wilson's for `binary` scores, which are all 0 or 1, and otherwise the padded t interval.
    """
    n, total, squares = sums
    if not n:
        return None
    if binary:
        return wilson(total / n, n)
    # The padded interval is for values from −1 to 1, so each score x becomes 2x − 1.
    stretched = Sums(n, 2 * total - n, 4 * squares - 4 * total + n)
    ci = padded_t(stretched, binary=False).ci
    if ci is None:
        return None
    return (ci[0] + 1) / 2, (ci[1] + 1) / 2


def padded_t(
    sums: Sums,
    *,
    binary: bool,
    widen: float = 1.0,
    degrees_of_freedom: float | None = None,
    alpha: float = ALPHA,
) -> Estimate:
    """Estimate a mean of differences from −1 to 1, with the padded paired t interval.

    Two imagined differences, +1 and −1, keep few or all-equal cases from looking certain. Each
    weighs 1 for pass/fail data, where this is nearly Bonett and Price's interval, and 0.5 for
    graded scores. `widen` multiplies the standard error, and the interval misses with chance `alpha`.
    """
    n, total, squares = sums
    if degrees_of_freedom is None:
        degrees_of_freedom = n - 1
    if degrees_of_freedom < 1:
        return Estimate(total / n, None)
    weight = 1.0 if binary else 0.5
    padded_n = n + 2 * weight
    centre = total / padded_n
    deviations = squares + 2 * weight - padded_n * centre**2
    standard_error = widen * math.sqrt(deviations / (padded_n * (padded_n - 1)))
    half_width = float(stdtrit(degrees_of_freedom, 1 - alpha / 2)) * standard_error
    return Estimate(
        value=total / n,
        ci=(max(-1.0, centre - half_width), min(1.0, centre + half_width)),
        p_value=2 * float(stdtr(degrees_of_freedom, -abs(centre) / standard_error)),
        standard_error=standard_error,
        degrees_of_freedom=degrees_of_freedom,
    )


def paired_estimate(
    differences: Floats,
    *,
    binary: bool,
    questions: Ints | None = None,
    clusters: Ints | None = None,
) -> Estimate:
    """Estimate the mean of per-case differences.

    Cases that repeat one of `questions` count as one, and related cases in one of `clusters` count
    for less. When both are given, the less certain estimate is returned.
    """
    by_question = padded_t(sums_of(differences, questions), binary=binary)
    by_question = by_question._replace(value=float(differences.mean()))
    if clusters is None:
        return by_question
    by_cluster = _clustered_estimate(differences, clusters, binary=binary)
    if questions is None or _or_one(by_cluster.p_value) > _or_one(by_question.p_value):
        return by_cluster
    return by_question


def _clustered_estimate(differences: Floats, clusters: Ints, *, binary: bool) -> Estimate:
    """Widen the padded t interval by the ratio of the clustered standard error to the plain one."""
    n = len(differences)
    _, cluster_index = np.unique(clusters, return_inverse=True)
    groups = int(cluster_index.max()) + 1
    residuals = differences - differences.mean()
    if groups > 1 and residuals @ residuals > 1e-12:
        cluster_residuals = np.bincount(cluster_index, residuals)
        clustered = groups / (groups - 1) * float(cluster_residuals @ cluster_residuals)
        plain = n / (n - 1) * float(residuals @ residuals)
        widen = math.sqrt(max(1.0, clustered / plain))
    else:
        # With no spread to learn from, a cluster counts as one case.
        widen = math.sqrt(n / groups)
    return padded_t(sums_of(differences), binary=binary, widen=widen, degrees_of_freedom=groups - 1)


def p_value_of_difference(part: Estimate, rest: Estimate) -> float:
    """Return the p-value of a t test that a part of the cases has the same mean as the rest.

    A part that is extreme by luck also has a small spread, which would make it look certain. So it
    is given at least the spread of the rest. The degrees of freedom are the smaller of the two.
    """
    if not (part.standard_error and part.degrees_of_freedom):
        return 1.0
    if not (rest.standard_error and rest.degrees_of_freedom):
        return 1.0
    size_ratio = (rest.degrees_of_freedom + 1) / (part.degrees_of_freedom + 1)
    part_error = max(part.standard_error, rest.standard_error * math.sqrt(size_ratio))
    degrees_of_freedom = min(part.degrees_of_freedom, rest.degrees_of_freedom)
    t = abs(part.value - rest.value) / math.hypot(part_error, rest.standard_error)
    return 2 * float(stdtr(degrees_of_freedom, -t))


def holm(p_values: Sequence[float | None]) -> list[float]:
    """Adjust p-values by Holm's correction for the number of tests.

    A test that had too few cases for a p-value still counts as tried, with a p-value of 1.
    """
    known = [_or_one(p_value) for p_value in p_values]
    adjusted = [1.0] * len(known)
    highest = 0.0
    for rank, index in enumerate(np.argsort(known)):
        highest = max(highest, min(1.0, (len(known) - rank) * known[index]))
        adjusted[index] = highest
    return adjusted


def _or_one(p_value: float | None) -> float:
    return 1.0 if p_value is None else p_value


def cases_needed(sums: Sums, gap: float) -> int:
    """Return about how many distinct cases would find a true `gap` four times out of five.

    The number is rounded to two significant digits.
    """
    variance = (sums.squares + 2) / (sums.n + 2) - (sums.total / (sums.n + 2)) ** 2
    cases = math.ceil(_POWER_FACTOR * variance / gap**2)
    return roughly(cases)


def roughly(number: int) -> int:
    """Round a forecast to two significant digits."""
    return int(float(f"{number:.2g}"))
