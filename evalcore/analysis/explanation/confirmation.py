"""The tests that a trait or a theme must pass before it is shown."""

from collections.abc import Sequence

from evalcore.stats.intervals import holm

FAMILIES = 3
"""Traits, topics and reasons share one 5% chance of a false finding, in equal parts."""


def adjusted(p_values: Sequence[float | None]) -> list[float]:
    """Correct one family's p-values by Holm's method, and for there being several families."""
    return [min(1.0, FAMILIES * p_value) for p_value in holm(p_values)]
