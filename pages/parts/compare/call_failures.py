"""Two runs' failed tool calls, by kind."""

from collections.abc import Callable

from evalcore.analysis.comparison_records import Comparison
from evalcore.records.text import count
from evalcore.reports.sentences.call_failures import kinds_legend
from evalcore.reports.tables.call_failures import call_failure_gaps_table
from pages.common import show
from pages.common.finding_rows import finding_rows


def show_call_failures(result: Comparison, open_cases: Callable[[str], None]) -> None:
    """Show how often each run fails in each way, if tool calls were graded in both."""
    gaps = result.call_failures
    if not gaps:
        return
    keys = [gap.key for gap in gaps]
    table = call_failure_gaps_table(result)
    finding_rows(table, keys, open_cases, name="call failures")
    if table.caption:
        show.verbatim_note(table.caption)
    show.verbatim_note(
        f"Over the {count(gaps[0].paired_cases, 'case')} graded in both runs; fewer is better. "
        f"{kinds_legend([gap.kind for gap in gaps])} A real gap allows for the number of kinds. "
        "Click a kind for its cases."
    )
