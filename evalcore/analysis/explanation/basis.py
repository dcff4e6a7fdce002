"""Which scores or votes an explanation may rest on."""

from dataclasses import replace

from evalcore.analysis.compare import values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.stats.intervals import Ints


def values_to_explain(
    pairing: Pairing, comparison: Comparison | None, clusters: Ints | None
) -> PairedValues | None:
    """Return the values behind a verdict, or None if there are none that can be trusted.

    Once people's reviews have overruled the grading, what goes with its scores would only describe
    its fault.
    """
    if comparison is None or comparison.is_overruled or not comparison.paired_cases:
        return None
    return replace(values_on(pairing, comparison.metric, comparison.rater), clusters=clusters)
