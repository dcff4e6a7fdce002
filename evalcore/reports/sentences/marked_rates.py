"""The pass rate by people's marks, in words."""

from evalcore.analysis.marked_rates import MarkedRate
from evalcore.records.text import count, percent, percent_range


def marked_rate_text(marked: MarkedRate) -> str:
    """State a run's pass rate by people's marks."""
    interval = f" (95% interval {percent_range(marked.ci)})" if marked.ci else ""
    return (
        f"People passed {percent(marked.rate)} of {count(marked.answers, 'answer')} by "
        f"{marked.model}, drawn at random{interval}."
    )
