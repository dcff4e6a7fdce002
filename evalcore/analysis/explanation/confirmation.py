"""The tests that a trait or a theme must pass before it is shown."""

from collections.abc import Sequence

import numpy as np

from evalcore.analysis.explanation.records import Association
from evalcore.stats.intervals import ALPHA, Floats, Ints, holm
from evalcore.stats.questions import question_means
from evalcore.stats.slopes import slope

FAMILIES = 3
"""Traits, topics and reasons share one 5% chance of a false finding, in equal parts."""


def adjusted(p_values: Sequence[float | None]) -> list[float]:
    """Correct one family's p-values by Holm's method, and for there being several families."""
    return [min(1.0, FAMILIES * p_value) for p_value in holm(p_values)]


def associations(
    gaps: Floats,
    differences: Sequence[Floats],
    length_differences: Sequence[Floats | None],
    groups: Ints | None,
) -> list[Association | None]:
    """Say how each of some traits goes with winning, or None where there is too little to tell.

    The overall gap is held equal. So a habit of the better model does not go with winning, unless
    that model also does better where it shows the habit than where it does not.

    Args:
        gaps: B's result less A's, for each pair.
        differences: For each trait, how much more of it B's answer has than A's, in each pair.
        length_differences: For each trait, the logarithm of the ratio of B's length to A's, in
            each pair. It is None for a trait that is itself a length.
        groups: A number for each pair, shared by related ones.
    """
    estimates = []
    for difference, lengths in zip(differences, length_differences, strict=True):
        controls = [] if lengths is None else [lengths, np.sign(lengths)]
        estimates.append(
            slope(
                question_means(gaps, groups),
                question_means(np.sign(difference), groups),
                [question_means(control, groups) for control in controls],
            )
        )
    p_values = iter(holm([estimate.p_value for estimate in estimates if estimate]))
    found: list[Association | None] = []
    for estimate in estimates:
        if estimate is None or estimate.ci is None:
            found.append(None)
            continue
        p_adjusted = next(p_values)
        association = Association(
            goes_with=None,
            effect=estimate.value,
            ci=estimate.ci,
            p_adjusted=p_adjusted,
            pairs=len(gaps),
        )
        if p_adjusted < ALPHA:
            goes_with = "winning" if estimate.value > 0 else "losing"
            association = association.replace(goes_with=goes_with)
        found.append(association)
    return found
