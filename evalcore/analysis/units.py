"""A gap's figures on the scale of a file's own score, or of a yes/no question."""

from evalcore.analysis.comparison_records import Units
from evalcore.analysis.paired_values import PairedValues
from evalcore.stats.intervals import Estimate, Mask


def units_of(values: PairedValues, cases: Mask, gap: Estimate | None) -> Units | None:
    """Convert the means of some cases, and the gap between them. None if there is no such scale."""
    scale = values.written_scale
    if scale is None:
        return None
    units = Units(**scale.model_dump())
    if gap is None:
        return units
    ci = None
    if gap.ci:
        low, high = sorted(scale.gap_of(end) for end in gap.ci)
        ci = (low, high)
    return units.replace(
        a=scale.value_of(float(values.a.values[cases].mean())),
        b=scale.value_of(float(values.b.values[cases].mean())),
        difference=scale.gap_of(gap.value),
        ci=ci,
    )
