"""The exact test of whether something is more common in one group than in another."""

import numpy as np


def fisher_test(count: int, size: int, other_count: int, other_size: int) -> float:
    """Return the one-sided p-value that `count` of `size` is a higher rate than the other."""
    from scipy.stats import fisher_exact

    table = np.array([[count, size - count], [other_count, other_size - other_count]])
    return float(fisher_exact(table, alternative="greater").pvalue)
