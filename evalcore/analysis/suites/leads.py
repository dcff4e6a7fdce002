"""The lead of one model over another, and what its leads on all the datasets show together."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evalcore.analysis.leader import level
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.tuned_cases import Side
from evalcore.records.base import Interval
from evalcore.stats.intervals import ALPHA, Estimate
from evalcore.stats.pooling import equal_weight_mean


class Lead(NamedTuple):
    """By how much one model is ahead of another on one dataset. It is negative if it is behind."""

    estimate: Estimate
    """The lower end of its interval allows for the cases that the model was tuned on."""
    with_own_missing: Estimate
    """The same, with each score that only the model lacks counted as its failure."""
    at_worst: float
    """The lead if every missing score, on either side, went against the model."""


class Shortfall(NamedTuple):
    """How far a model is behind the best of its rivals overall, with 95% confidence."""

    at_least: float
    at_most: float | None
    """None if some dataset has too few cases to tell."""


UNKNOWN_LEAD = Lead(Estimate(0.0, None), Estimate(0.0, None), -1.0)
LeadsByRival = Sequence[Sequence[Lead]]
"""One model's leads: a row for each rival, with an entry for each dataset."""


def leads_of(values: PairedValues) -> tuple[Lead, Lead]:
    """Return A's lead over B, and B's over A. Some case must have a score on both sides."""
    lowest, highest = gap_limits(values)
    of_a = Lead(_lead(values, "a"), _lead(values.failing_where_missing("a"), "a"), -highest)
    of_b = Lead(_lead(values, "b"), _lead(values.failing_where_missing("b"), "b"), lowest)
    return of_a, of_b


def _lead(values: PairedValues, side: Side) -> Estimate:
    gap, cautious = values.overall, values.fair_estimate(side)
    assert gap
    value = gap.value if side == "b" else -gap.value
    if not (gap.ci and cautious and cautious.ci):
        return Estimate(value, None)
    if side == "b":
        return Estimate(value, (min(gap.ci[0], cautious.ci[0]), gap.ci[1]))
    return Estimate(value, (-max(gap.ci[1], cautious.ci[1]), -gap.ci[0]))


def gap_limits(values: PairedValues) -> Interval:
    """Return the mean gap if every missing score went A's way, and if every one went B's.

    A case that neither side has a score for favours neither.
    """
    cases = values.counted & (values.a.coverage + values.b.coverage > 0)
    lowest = values.b.filled_with(0).values - values.a.filled_with(1).values
    highest = values.b.filled_with(1).values - values.a.filled_with(0).values
    return float(lowest[cases].mean()), float(highest[cases].mean())


def is_best(leads: LeadsByRival, groups: Sequence[int]) -> bool:
    """Whether a model is clearly ahead of each rival overall, whatever the missing scores are."""
    alpha = level(len(leads) + 1)
    for over_rival in leads:
        overall = equal_weight_mean([lead.estimate for lead in over_rival], groups, alpha)
        if overall.sign <= 0 or fmean(lead.at_worst for lead in over_rival) <= 0:
            return False
    return True


def shortfall_of(leads: LeadsByRival, groups: Sequence[int]) -> Shortfall:
    """Bound the distance by which a model is behind the best of its rivals overall.

    Only the lower end of each lead's interval can call a model good enough, and all the models but one
    could be called so wrongly. As in a gate, a missing score counts against the model. A case that
    the rival has no score for is left out.
    """
    alpha = min(ALPHA, 2 * level(len(leads) + 1))
    least, most = [], []
    for over_rival in leads:
        plain = equal_weight_mean([lead.estimate for lead in over_rival], groups, alpha)
        strict = equal_weight_mean([lead.with_own_missing for lead in over_rival], groups, alpha)
        if plain.ci and strict.ci:
            least.append(-plain.ci[1])
            most.append(-min(plain.ci[0], strict.ci[0]))
    return Shortfall(max([0.0, *least]), max([0.0, *most]) if len(most) == len(leads) else None)
