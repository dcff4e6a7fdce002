"""Stopping early without cheating, by betting (Waudby-Smith and Ramdas, arXiv 2010.09686).

Ten gamblers bet fixed stakes for and against B. If there is no gap, Ville's inequality lets their
mean wealth ever reach 20 in at most 5% of runs. The fixed grid of stakes is our simplification.
"""

import math
from collections.abc import Callable

import numpy as np

from evalcore.stats.intervals import ALPHA, Estimate, Floats, paired

_STAKES = np.array([0.05, 0.1, 0.2, 0.4, 0.8])
_SIGNED = np.concatenate([_STAKES, -_STAKES])
_ENOUGH = math.log(len(_SIGNED) / ALPHA)


class Bettor:
    """Takes differences one at a time, in an order fixed beforehand."""

    def __init__(self) -> None:
        self._wealth = np.zeros(len(_SIGNED))

    def certain_after(self, difference: float) -> bool:
        """Bet on one more case, and say whether there is now a winner."""
        self._wealth += np.log1p(_SIGNED * difference)
        return bool(np.logaddexp.reduce(self._wealth) >= _ENOUGH)


def stopping_point(d: Floats) -> int | None:
    """After how many of `d` a `Bettor` is first certain."""
    wealth = np.logaddexp.reduce(np.log1p(np.outer(d, _SIGNED)).cumsum(axis=0), axis=1)
    reached = np.flatnonzero(wealth >= _ENOUGH)
    return int(reached[0]) + 1 if len(reached) else None


def betting_estimate(d: Floats) -> Estimate:
    """The mean, with the gaps that the gamblers have not ruled out: valid whenever one stops."""
    values, counts = np.unique(d, return_counts=True)

    def wealth(gap: float) -> float:
        stakes = np.concatenate([_STAKES / (1 + gap), -_STAKES / (1 - gap)])
        return float(np.logaddexp.reduce(counts @ np.log1p(np.outer(values - gap, stakes))))

    mean = float(d.mean())
    ci = _edge(wealth, mean, -1.0), _edge(wealth, mean, 1.0)
    p_value = math.exp(min(0.0, math.log(len(_SIGNED)) - wealth(0.0)))
    # The standard error serves only to tell one slice from the rest.
    return paired(d, binary=True)._replace(ci=ci, p_value=p_value)


def _edge(wealth: Callable[[float], float], inside: float, outside: float) -> float:
    for _ in range(30):
        middle = (inside + outside) / 2
        if abs(middle) < 1 and wealth(middle) < _ENOUGH:
            inside = middle
        else:
            outside = middle
    return outside
