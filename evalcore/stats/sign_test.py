"""The exact test of whether one side of a pair has more of something than the other."""

import numpy as np
from scipy.special import bdtr

from evalcore.stats.intervals import Floats, Ints


def sign_test(differences: Floats, groups: Ints | None = None, chance: float = 0.5) -> float:
    """Return the one-sided p-value that differences are more often positive than negative.

    Pairs with one number in `groups` are related, so they cast one vote together. `chance` is
    the share of the differences that would be positive if there were nothing to find.
    """
    signs = np.sign(differences)
    if groups is not None:
        signs = np.bincount(np.unique(groups, return_inverse=True)[1], signs)
    positive, negative = int((signs > 0).sum()), int((signs < 0).sum())
    if not positive:
        return 1.0
    return float(bdtr(negative, positive + negative, 1 - chance))
