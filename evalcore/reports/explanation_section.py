"""The part of a report that says how two runs' answers differ, and on which topics."""

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.reports.sections import Section
from evalcore.reports.sentences.explanations import identified_text
from evalcore.reports.tables.explanations import reasons_table, traits_table
from evalcore.reports.tables.topics import topics_table


def explanation_section(explanation: Explanation, comparison: Comparison | None) -> Section:
    """Return the figures behind the three sentences. With nothing found, the section is empty."""
    tables = [
        reasons_table(explanation),
        traits_table(explanation),
        topics_table(explanation, comparison),
    ]
    tables = [table for table in tables if table.rows]
    if not tables:
        return Section()
    lines = [identified_text(explanation), *explanation.notes]
    return Section(title="Why", lines=[line for line in lines if line], tables=tables)
