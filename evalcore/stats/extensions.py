"""Allowing for a sample that was made larger after its result had been seen."""

import math

from scipy.special import ndtri, stdtrit

from evalcore.stats.intervals import ALPHA, Estimate, roughly

_ALPHA_OF_ALL_EXTENSIONS = 0.01
_POWER = 0.8


def after_extensions(estimate: Estimate, extensions: int) -> Estimate:
    """Widen a t estimate of a gap for the number of times that its sample has been extended.

    Somebody who adds cases until there is a winner gets a new chance of a false one each time. So
    extension k is tested at the level 1% / (k (k + 1)), and these levels add up to less than 1%. The
    p-value is scaled to agree with the interval when it is held against 5%.
    """
    _, ci, p_value, standard_error, degrees_of_freedom = estimate
    if not extensions or ci is None or p_value is None:
        return estimate
    assert standard_error is not None and degrees_of_freedom is not None, "It is a t estimate."
    alpha = _alpha_of(extensions)
    usual, strict = stdtrit(degrees_of_freedom, [1 - ALPHA / 2, 1 - alpha / 2])
    extra = float(strict - usual) * standard_error
    return estimate._replace(
        ci=(max(-1.0, ci[0] - extra), min(1.0, ci[1] + extra)),
        p_value=min(1.0, p_value * ALPHA / alpha),
    )


def needed_by_extending(needed: int, extension: int, whole: int) -> int:
    """Return how many cases an extension needs, where the usual test would do with `needed`.

    The `whole` dataset gets the usual test, so it may be enough where a sample of its size is not.
    """
    usual, strict = ndtri([1 - ALPHA / 2, 1 - _alpha_of(extension) / 2]) + ndtri(_POWER)
    by_strict_test = roughly(math.ceil(needed * (strict / usual) ** 2))
    return min(by_strict_test, max(needed, whole))


def _alpha_of(extension: int) -> float:
    return _ALPHA_OF_ALL_EXTENSIONS / (extension * (extension + 1))
