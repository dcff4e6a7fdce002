"""The slope of one value on another, with other values held equal."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from evalcore.stats.intervals import ALPHA, Estimate, Floats

MIN_VARYING = 8
"""A slope rests on the values that are not the usual one, and needs this many of them."""


def slope(outcome: Floats, predictor: Floats, controls: Sequence[Floats] = ()) -> Estimate | None:
    """Estimate a least-squares slope, for an outcome from −1 to 1.

    The standard error is the larger of the usual one and the one that allows for unequal spread
    (HC3). As in the padded t interval, two imagined residuals keep a perfect fit from looking
    certain. Return None if the predictor hardly varies once the controls are held equal.
    """
    n = len(outcome)
    if not n or n - np.unique(predictor, return_counts=True)[1].max() < MIN_VARYING:
        return None
    others = np.column_stack([np.ones(n), *controls])
    projection = np.linalg.pinv(others)
    own_part = predictor - others @ (projection @ predictor)
    spread = float(own_part @ own_part)
    degrees_of_freedom = n - others.shape[1] - 1
    if spread < 1 or degrees_of_freedom < 1:
        return None

    value = float(own_part @ outcome) / spread
    residuals = outcome - others @ (projection @ outcome) - value * own_part
    leverage = np.einsum("ij,ji->i", others, projection) + own_part**2 / spread
    usual_variance = (float(residuals @ residuals) + 2) / degrees_of_freedom / spread
    weighted = own_part * residuals / np.maximum(1 - leverage, 0.05)
    standard_error = max(usual_variance, float(weighted @ weighted) / spread**2) ** 0.5
    half_width = float(stdtrit(degrees_of_freedom, 1 - ALPHA / 2)) * standard_error
    return Estimate(
        value=value,
        ci=(value - half_width, value + half_width),
        p_value=2 * float(stdtr(degrees_of_freedom, -abs(value) / standard_error)),
        standard_error=standard_error,
        degrees_of_freedom=degrees_of_freedom,
    )
