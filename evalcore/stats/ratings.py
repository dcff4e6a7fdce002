"""Bradley-Terry ratings, and a win rate adjusted for length."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from evalcore.records.base import Interval
from evalcore.stats.intervals import Estimate, Floats, Ints, wilson

_RESAMPLES = 500
_RIDGE = 0.01
"""This penalty keeps an unbeaten model's rating finite. With a few dozen votes for each model, it
moves a rating by less than a point."""
_MIN_PAIRS_EACH_WAY = 5


class Rating(NamedTuple):
    """A rating on the Elo scale, with the best and worst rank that it takes in resampled cases."""

    rating: float
    ci: Interval
    ranks: tuple[int, int]


def _fit_logistic(features: Floats, wins: Floats, games: Floats, ridge: Floats) -> Floats:
    """Fit a penalised logistic regression, by Newton's method with bounded steps."""
    weights = np.zeros(features.shape[1])
    for _ in range(100):
        chance = expit(features @ weights)
        gradient = features.T @ (wins - games * chance) - ridge * weights
        curvature = (features.T * (games * chance * (1 - chance))) @ features + np.diag(ridge)
        step = np.linalg.solve(curvature, gradient)
        step_size = float(np.abs(step).max())
        weights += step / max(1.0, step_size)
        if step_size < 1e-7:
            break
    return weights


def bradley_terry(a: Ints, b: Ints, b_won: Floats, cases: Ints) -> list[Rating] | None:
    """Rate the models numbered 0, 1, … from battles between them. The mean rating is 1000.

    The arrays have an entry for each battle: its two models, whether `b` won (a tie is 0.5), and
    its case. Return None when some models never meet, even through others.

    The bootstrap gives random weights to whole cases, since battles on one case depend on each
    other. It also adds an imagined win and loss for each model, without which few or one-sided
    votes would look certain.
    """
    models = int(max(a.max(), b.max())) + 1
    matchups, matchup_index = np.unique(a * models + b, return_inverse=True)
    # A matchup's row has +1 for its model B and −1 for its model A.
    features = np.eye(models)[matchups % models] - np.eye(models)[matchups // models]
    components, _ = connected_components(np.abs(features).T @ np.abs(features))
    if components > 1:
        return None

    def fit(battle_weights: Floats, imagined: Floats) -> Floats:
        """`imagined` has a row of wins and a row of losses, with a column for each matchup."""
        wins = np.bincount(matchup_index, battle_weights * b_won) + imagined[0]
        games = np.bincount(matchup_index, battle_weights) + imagined.sum(axis=0)
        strength = _fit_logistic(features, wins, games, np.full(models, _RIDGE))
        return np.asarray(1000 + 400 * (strength - strength.mean()) / math.log(10))

    distinct_cases, case_index = np.unique(cases, return_inverse=True)
    random = np.random.default_rng(0)
    resampled = []
    for imagined in random.gamma(models / 2 / len(matchups), size=(_RESAMPLES, 2, len(matchups))):
        case_weights = random.exponential(size=len(distinct_cases))
        resampled.append(fit(case_weights[case_index], imagined))
    draws = np.array(resampled)

    fitted = fit(np.ones(len(a)), np.zeros((2, len(matchups))))
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    low, high = np.minimum(low, fitted), np.maximum(high, fitted)
    ranks = (draws[:, None, :] > draws[:, :, None]).sum(axis=2) + 1
    best, worst = np.quantile(ranks, [0.025, 0.975], axis=0, method="nearest")
    return [
        Rating(
            rating=float(fitted[model]),
            ci=(float(low[model]), float(high[model])),
            ranks=(int(best[model]), int(worst[model])),
        )
        for model in range(models)
    ]


def length_adjusted(b_won: Floats, length_gap: Floats, questions: int) -> Estimate | None:
    """Estimate B's win rate if both answers were equally long, as AlpacaEval's length control does.

    `questions` is the number of distinct questions among the pairs. Return None when length cannot
    be told from model, because there are too few pairs or one side is nearly always the longer.
    """
    if not length_gap.any():
        return Estimate(float(b_won.mean()), wilson(float(b_won.mean()), questions))
    if min((length_gap >= 0).sum(), (length_gap <= 0).sum()) < _MIN_PAIRS_EACH_WAY:
        return None
    ones = np.ones(len(b_won))
    features = np.column_stack([ones, np.tanh(length_gap / length_gap.std())])
    ridge = np.array([1e-6, _RIDGE])
    weights = _fit_logistic(features, b_won, ones, ridge)
    rate = float(expit(weights[0]))
    # Wilson's interval is taken at the number of equally long pairs that would tell as much.
    chance = expit(features @ weights)
    curvature = (features.T * (chance * (1 - chance))) @ features + np.diag(ridge)
    variance = float(np.linalg.inv(curvature)[0, 0])
    equally_long_pairs = min(len(b_won), 1 / max(1e-12, variance * rate * (1 - rate)))
    return Estimate(rate, wilson(rate, equally_long_pairs * questions / len(b_won)))
