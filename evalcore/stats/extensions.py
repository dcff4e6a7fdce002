"""Allowing for a sample that was made larger after its result had been seen."""

from scipy.special import stdtrit

from evalcore.stats.intervals import ALPHA, Estimate

_ALPHA_OF_ALL_EXTENSIONS = 0.01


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
    alpha = _ALPHA_OF_ALL_EXTENSIONS / (extensions * (extensions + 1))
    usual, strict = stdtrit(degrees_of_freedom, [1 - ALPHA / 2, 1 - alpha / 2])
    extra = float(strict - usual) * standard_error
    return estimate._replace(
        ci=(max(-1.0, ci[0] - extra), min(1.0, ci[1] + extra)),
        p_value=min(1.0, p_value * ALPHA / alpha),
    )
