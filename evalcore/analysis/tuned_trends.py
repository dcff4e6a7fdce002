"""Testing a run against a trend's baseline, where the prompt of either was tuned."""

from evalcore.analysis.paired_values import PairedValues
from evalcore.stats.intervals import Estimate


def gap_for_trend(values: PairedValues) -> Estimate | None:
    """Return the strongest sound evidence that the run, which is B, is below the baseline.

    A gain on the run's tuned cases can hide a drop on the others, so those are tested alone too.
    It is None if too few of those are left to tell, and all the cases together show no drop.
    """
    overall = values.overall
    if overall is None or values.tuning is None or not values.tuning.favours("b", values.used):
        return overall
    untuned = values.without(values.tuning.tuned).overall
    if untuned is None or untuned.ci is None:
        return overall if overall.sign < 0 else None
    fair = values.fair_estimate("a")
    drops = [gap for gap in (overall, fair) if gap and gap.sign < 0]
    return min(drops, key=lambda gap: gap.p_value or 0.0, default=overall)
