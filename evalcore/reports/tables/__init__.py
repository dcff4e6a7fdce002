"""Figures as small tables of text, which reports and pages show alike."""

from evalcore.reports.figures import number
from evalcore.reports.tables.comparisons import (
    costs_table,
    gaps_table,
    raters_table,
    slices_table,
)
from evalcore.reports.tables.leaderboards import head_to_head_table, standings_table, trend_table
from evalcore.reports.tables.runs import (
    classes_tables,
    history_table,
    operations_table,
    runs_table,
    scorers_table,
    stages_table,
    usage_text,
)
from evalcore.reports.tables.table import TextTable, turned, when, without_empty_columns
from evalcore.reports.tables.votes import (
    agreement_table,
    confusion_table,
    corrected_table,
    graders_table,
    raters_text,
    ratings_table,
    votes_table,
)

__all__ = [
    "TextTable",
    "agreement_table",
    "classes_tables",
    "confusion_table",
    "corrected_table",
    "costs_table",
    "gaps_table",
    "graders_table",
    "head_to_head_table",
    "history_table",
    "number",
    "operations_table",
    "raters_table",
    "raters_text",
    "ratings_table",
    "runs_table",
    "scorers_table",
    "slices_table",
    "stages_table",
    "standings_table",
    "trend_table",
    "turned",
    "usage_text",
    "votes_table",
    "when",
    "without_empty_columns",
]
