"""Rating models by their battles, each of which is one choice between two of their answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalcore.records.base import Interval, Record


class ModelRating(Record):
    """A model's Bradley-Terry rating by one rater's votes.

    Attributes:
        rater: The rater's name.
        model: The model's name.
        rating: The rating. The mean over all models is 1000.
        ci: Its 95% interval.
        ranks: The best and the worst rank that the votes leave open.
    """

    rater: str
    model: str
    rating: float
    ci: Interval
    ranks: tuple[int, int]


class Battle(NamedTuple):
    """Two models, B's share of the win, and a key that all battles on one input have in common."""

    model_a: str
    model_b: str
    b_won: float
    case: int | str


def rate_models(rater: str, battles: Sequence[Battle]) -> list[ModelRating] | None:
    """Rate the models, best first. Return None if some never meet, even through others."""
    # This module loads scipy.sparse, which only ratings need.
    from evalcore.stats.ratings import bradley_terry

    if not battles:
        return []
    models = sorted({each.model_a for each in battles} | {each.model_b for each in battles})
    numbers = {model: number for number, model in enumerate(models)}
    _, cases = np.unique([each.case for each in battles], return_inverse=True)
    fitted = bradley_terry(
        a=np.array([numbers[each.model_a] for each in battles]),
        b=np.array([numbers[each.model_b] for each in battles]),
        b_won=np.array([each.b_won for each in battles]),
        cases=cases,
    )
    if fitted is None:
        return None
    ratings = [
        ModelRating(rater=rater, model=model, rating=fit.rating, ci=fit.ci, ranks=fit.ranks)
        for model, fit in zip(models, fitted, strict=True)
    ]
    return sorted(ratings, key=lambda rating: -rating.rating)
