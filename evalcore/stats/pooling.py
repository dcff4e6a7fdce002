"""One estimate from those of several datasets, each of which weighs the same."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from evalcore.stats.intervals import ALPHA, Estimate


def equal_weight_mean(
    estimates: Sequence[Estimate], groups: Sequence[int], alpha: float = ALPHA
) -> Estimate:
    """Return the mean of some estimates, with an interval that misses with chance `alpha`.

    This is the method of variance estimates recovery (MOVER): the distances from each value to the
    ends of its own 95% interval are added as independent errors are. Estimates with one number in
    `groups` may rest on the same cases, so their distances are added in full. The ends may lie
    beyond what the values can be.
    """
    values = np.array([estimate.value for estimate in estimates])
    mean = float(values.mean())
    intervals = [estimate.ci for estimate in estimates if estimate.ci]
    if len(intervals) < len(estimates):
        return Estimate(mean, None)
    lows, highs = np.array(intervals).T
    distances = np.array([values - lows, highs - values]).clip(0)
    if len(set(groups)) > 1:
        # A rate near 100% has little room above it, but the mean of many such rates is less skewed.
        distances = np.maximum(distances, (highs - lows) / 2)
    stretch = ndtri(1 - alpha / 2) / ndtri(1 - ALPHA / 2)
    below, above = (
        float(stretch * np.linalg.norm(np.bincount(groups, side)) / len(values))
        for side in distances
    )
    return Estimate(mean, (mean - below, mean + above))
