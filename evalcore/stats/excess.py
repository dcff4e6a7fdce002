"""A one-sided test of whether some values have a positive mean, which is valid at any look.

Five gamblers bet fixed shares of their wealth on each value in turn. If the mean is zero or less,
Ville's inequality says that their mean wealth ever reaches 20 in at most 5% of sequences.
"""

import math

import numpy as np

from evalcore.stats.intervals import ALPHA, Floats

_STAKES = np.array([0.1, 0.25, 0.5, 0.75, 0.95])


def has_shown_excess(values: Floats) -> bool:
    """Return whether values from −1 to 1, in random order, have at any point shown a positive mean.

    The answer stays True once it is, so one more value never takes the finding back.
    """
    log_wealth = np.log1p(np.outer(values, _STAKES)).cumsum(axis=0)
    log_total = np.logaddexp.reduce(log_wealth, axis=1)
    return bool((log_total >= math.log(len(_STAKES) / ALPHA)).any())
