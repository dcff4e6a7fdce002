"""The rule that tells which of a pair's answers is B's: a logistic regression on the traits."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from evalcore.analysis.explanation.traits.evidence import Evidence
from evalcore.stats.intervals import Floats

_RIDGE = 1.0
_NEWTON_STEPS = 8


def _features(traits: Sequence[Evidence]) -> Floats:
    """Return a row for each pair, which changes its sign if the two answers are exchanged."""
    columns = []
    for trait in traits:
        columns.append(np.sign(trait.differences))
        if trait.measure.unit is not None:
            columns.append(np.log1p(trait.b) - np.log1p(trait.a))
    return np.column_stack(columns)


def _fit(features: Floats) -> Floats:
    """Fit the weights. There is no intercept, so the rule cannot know which answer comes first."""
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        right = expit(features @ weights)
        gradient = features.T @ (1 - right) - _RIDGE * weights
        curvature = (features.T * right * (1 - right)) @ features + _RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, gradient)
    return weights


def loss(traits: Sequence[Evidence]) -> float:
    """Return how badly the best rule on some traits fits its own pairs, counting its size."""
    features = _features(traits)
    weights = _fit(features)
    misfit = np.logaddexp(0, -features @ weights).sum() + _RIDGE * weights @ weights / 2
    return float(misfit) + len(weights)


def share_identified(searched: Sequence[Evidence], held_out: Sequence[Evidence]) -> float:
    """Fit a rule on the searched pairs, and return the share of held-out ones that it gets right.

    A pair in which the traits do not differ counts as half, as a guess would.
    """
    margins = _features(held_out) @ _fit(_features(searched))
    return float((np.sign(margins).mean() + 1) / 2)
