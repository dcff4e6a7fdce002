"""Tables of the accuracy on each field of JSON answers."""

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.field_records import RunFields
from evalcore.reports.figures import number, percent
from evalcore.reports.tables.comparisons import finding_text, gap_cells, gap_header
from evalcore.reports.tables.table import TextTable


def fields_table(comparison: Comparison) -> TextTable:
    """Tabulate both runs' accuracy on each field, and whether the gap holds allowing for their number."""
    header = ["Field", *gap_header(comparison, comparison.fields), "Finding"]
    rows = [
        [field.name, *gap_cells(field), finding_text(field.ci, flagged=field.flagged)]
        for field in comparison.fields
    ]
    return TextTable("Accuracy on each field", header, rows)


def run_fields_table(model: str, found: RunFields) -> TextTable:
    """Tabulate one run's accuracy on each field."""
    rows = [[field.name, number(field.cases), percent(field.accuracy)] for field in found.fields]
    return TextTable(f"Accuracy on each field: {model}", ["Field", "Cases", "Right"], rows)
