"""A test that stays valid when a run stops early (Waudby-Smith and Ramdas, arXiv 2010.09686).

Ten gamblers bet fixed shares of their wealth on each difference, five for B and five against. If
there is no gap, Ville's inequality says that their mean wealth ever reaches 20 in at most 5% of
runs. The fixed grid of stakes is our simplification of the paper's method.
"""

import math
from collections.abc import Callable

import numpy as np

from evalcore.stats.intervals import ALPHA, Estimate, Floats, paired_estimate

_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.8])
_SIGNED_STAKES = np.concatenate([_STAKES, -_STAKES])
_CERTAIN_LOG_WEALTH = math.log(len(_SIGNED_STAKES) / ALPHA)
"""The logarithm of the gamblers' total wealth at which there is a winner."""


class Bettor:
    """A running test that takes differences one at a time, in an order fixed beforehand."""

    def __init__(self) -> None:
        self._log_wealth = np.zeros(len(_SIGNED_STAKES))

    def certain_after(self, difference: float) -> bool:
        """Bet on one more case, and return whether that settles the winner."""
        self._log_wealth += np.log1p(_SIGNED_STAKES * difference)
        return bool(np.logaddexp.reduce(self._log_wealth) >= _CERTAIN_LOG_WEALTH)


def stopping_point(differences: Floats) -> int | None:
    """Return after how many differences a `Bettor` is first certain, or None if it never is."""
    log_wealth = np.log1p(np.outer(differences, _SIGNED_STAKES)).cumsum(axis=0)
    certain = np.flatnonzero(np.logaddexp.reduce(log_wealth, axis=1) >= _CERTAIN_LOG_WEALTH)
    return int(certain[0]) + 1 if len(certain) else None


def betting_estimate(differences: Floats) -> Estimate:
    """Estimate the mean difference, with an interval that is valid whenever one stops.

    The interval holds the gaps that the gamblers have not ruled out.
    """
    values, counts = np.unique(differences, return_counts=True)

    def log_wealth_against(gap: float) -> float:
        stakes = np.concatenate([_STAKES / (1 + gap), -_STAKES / (1 - gap)])
        return float(np.logaddexp.reduce(counts @ np.log1p(np.outer(values - gap, stakes))))

    mean = float(differences.mean())
    low = _interval_end(log_wealth_against, inside=mean, outside=-1.0)
    high = _interval_end(log_wealth_against, inside=mean, outside=1.0)
    p_value = math.exp(min(0.0, math.log(len(_SIGNED_STAKES)) - log_wealth_against(0.0)))
    # The t estimate supplies the standard error, which serves only to tell a slice from the rest.
    return paired_estimate(differences, binary=True)._replace(ci=(low, high), p_value=p_value)


def _interval_end(
    log_wealth_against: Callable[[float], float], *, inside: float, outside: float
) -> float:
    """Bisect between a gap that is inside the interval and one that is outside it."""
    for _ in range(30):
        middle = (inside + outside) / 2
        if abs(middle) < 1 and log_wealth_against(middle) < _CERTAIN_LOG_WEALTH:
            inside = middle
        else:
            outside = middle
    return outside
