"""The part of a report that counts the failures of tool calls by kind."""

from evalcore.analysis.call_failures import run_call_failures
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import Section
from evalcore.reports.tables.call_failures import call_failure_gaps_table, call_failures_table


def call_failure_section(content: ReportContent) -> Section:
    """Return the comparison's table, or else that of the runs. It is empty without tool calls."""
    if content.comparison and content.comparison.call_failures:
        return Section(tables=[call_failure_gaps_table(content.comparison)])
    by_model = {}
    for run in content.runs:
        if found := run_call_failures(content.store, run):
            by_model[content.names[run.id]] = found
    return Section(tables=[call_failures_table(by_model)])
