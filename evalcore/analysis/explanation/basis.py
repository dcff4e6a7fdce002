"""Which scores or votes an explanation may rest on."""

from dataclasses import replace

from evalcore.analysis.compare import values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.stats.intervals import Ints


def has_values_to_explain(comparison: Comparison) -> bool:
    """Return whether a verdict rests on values that can be trusted.

    Once people's reviews have overruled the grading, what goes with its scores would only describe
    its fault.
    """
    return bool(comparison.paired_cases) and not comparison.is_overruled


def values_to_explain(
    pairing: Pairing, comparison: Comparison | None, clusters: Ints | None
) -> PairedValues | None:
    """Return the values behind a verdict, or None if there are none that can be trusted."""
    if comparison is None or not has_values_to_explain(comparison):
        return None
    return replace(values_on(pairing, comparison.metric, comparison.rater), clusters=clusters)
