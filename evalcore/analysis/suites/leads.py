"""The lead of one model over another, and what its leads on all the datasets show together."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from evalcore.analysis.leader import level
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.suites.records import GoodEnough
from evalcore.records.base import Interval
from evalcore.stats.intervals import ALPHA, Estimate
from evalcore.stats.pooling import equal_weight_mean


class Lead(NamedTuple):
    """By how much one model is ahead of another on one dataset. It is negative if it is behind."""

    estimate: Estimate
    """The lower end of its interval allows for the cases that the model was tuned on."""
    at_worst: float
    """The lead if every missing score went against the model."""


UNKNOWN_LEAD = Lead(Estimate(0.0, None), -1.0)
LeadsByRival = Sequence[Sequence[Lead]]
"""One model's leads: a row for each rival, with an entry for each dataset."""


def leads_of(values: PairedValues) -> tuple[Lead, Lead]:
    """Return A's lead over B, and B's over A. Some case must have a score on both sides."""
    gap = values.overall
    assert gap
    of_a, of_b = Estimate(-gap.value, None), Estimate(gap.value, None)
    cautious_a, cautious_b = values.fair_estimate("a"), values.fair_estimate("b")
    if gap.ci and cautious_a and cautious_a.ci:
        of_a = Estimate(-gap.value, (-max(gap.ci[1], cautious_a.ci[1]), -gap.ci[0]))
    if gap.ci and cautious_b and cautious_b.ci:
        of_b = Estimate(gap.value, (min(gap.ci[0], cautious_b.ci[0]), gap.ci[1]))
    lowest, highest = gap_limits(values)
    return Lead(of_a, -highest), Lead(of_b, lowest)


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
    overall = [_overall(over_rival, groups, alpha) for over_rival in leads]
    return all(lead.estimate.sign > 0 and lead.at_worst > 0 for lead in overall)


def against_margin(
    leads: LeadsByRival, groups: Sequence[int], margin: float
) -> tuple[float | None, GoodEnough]:
    """Return the most by which any rival may be better overall, and how that stands to a margin.

    Only the lower end of each interval can call a model good enough, and all the models but one
    could be called so wrongly. As in a gate, a missing score counts against the model.
    """
    alpha = min(ALPHA, 2 * level(len(leads) + 1))
    shortfalls = []
    is_too_far_behind = False
    for over_rival in leads:
        estimate, at_worst = _overall(over_rival, groups, alpha)
        if estimate.ci:
            low, high = estimate.ci
            shortfalls.append(max(0.0, estimate.value - at_worst) - low)
            is_too_far_behind = is_too_far_behind or high < -margin
    shortfall = max(0.0, *shortfalls) if len(shortfalls) == len(leads) else None
    if shortfall is not None and shortfall <= margin:
        return shortfall, "yes"
    return shortfall, "no" if is_too_far_behind else "unclear"


def _overall(leads: Sequence[Lead], groups: Sequence[int], alpha: float) -> Lead:
    estimate = equal_weight_mean([lead.estimate for lead in leads], groups, alpha)
    return Lead(estimate, fmean(lead.at_worst for lead in leads))
