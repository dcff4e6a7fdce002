"""Bradley-Terry ratings, and a win rate adjusted for length."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from evalcore.records.base import Interval
from evalcore.stats.intervals import Floats, Ints

_DRAWS = 500
_RIDGE = 0.01
"""Keeps an unbeaten model finite. With a few dozen votes a model, it moves less than a point."""


class Rating(NamedTuple):
    """A rating on the usual scale, with the ranks that it takes in resampled cases."""

    rating: float
    ci: Interval
    ranks: tuple[int, int]


def _logistic(x: Floats, wins: Floats, games: Floats, ridge: Floats) -> Floats:
    """Penalised logistic regression, by Newton's method with bounded steps."""
    weights = np.zeros(x.shape[1])
    for _ in range(100):
        p = expit(x @ weights)
        curvature = (x.T * (games * p * (1 - p))) @ x + np.diag(ridge)
        step = np.linalg.solve(curvature, x.T @ (wins - games * p) - ridge * weights)
        size = float(np.abs(step).max())
        weights += step / max(1.0, size)
        if size < 1e-7:
            break
    return weights


def bradley_terry(a: Ints, b: Ints, b_won: Floats, cases: Ints) -> list[Rating] | None:
    """Ratings of models 0, 1, … from battles, with a tie as half a win; their mean is 1000.

    Whole cases are given random weights, since battles on one case depend on each other. So are an
    imagined win and loss for each model, without which few or one-sided votes look certain. None
    when some models never meet, even through others.
    """
    k = int(max(a.max(), b.max())) + 1
    meetings, meeting = np.unique(a * k + b, return_inverse=True)
    x = np.eye(k)[meetings % k] - np.eye(k)[meetings // k]
    if connected_components(np.abs(x).T @ np.abs(x))[0] > 1:
        return None

    def fit(weight: Floats, imagined: Floats) -> Floats:
        wins = np.bincount(meeting, weight * b_won) + imagined[0]
        games = np.bincount(meeting, weight) + imagined.sum(axis=0)
        strength = _logistic(x, wins, games, np.full(k, _RIDGE))
        return np.asarray(1000 + 400 * (strength - strength.mean()) / math.log(10))

    _, case = np.unique(cases, return_inverse=True)
    n, random = int(case.max()) + 1, np.random.default_rng(0)
    imagined = random.gamma(k / 2 / len(meetings), size=(_DRAWS, 2, len(meetings)))
    draws = np.array([fit(random.exponential(size=n)[case], each) for each in imagined])
    fitted = fit(np.ones(len(a)), np.zeros((2, len(meetings))))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    low, high = np.minimum(low, fitted), np.maximum(high, fitted)
    ranks = (draws[:, None, :] > draws[:, :, None]).sum(axis=2) + 1
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest")
    return [
        Rating(float(r), (float(low[i]), float(high[i])), (int(best[i]), int(worst[i])))
        for i, r in enumerate(fitted)
    ]


def length_adjusted(b_won: Floats, length_gap: Floats) -> float | None:
    """B's win rate if both answers were equally long, after AlpacaEval's length control.

    None when the gaps cannot tell length from model: too few, or one side nearly always longer.
    """
    if not length_gap.any():
        return float(b_won.mean())
    if min((length_gap >= 0).sum(), (length_gap <= 0).sum()) < 5:
        return None
    x = np.column_stack([np.ones(len(b_won)), np.tanh(length_gap / length_gap.std())])
    return float(expit(_logistic(x, b_won, np.ones(len(b_won)), np.array([1e-6, _RIDGE]))[0]))
