"""Two runs' accuracy on each field of their JSON answers."""

from collections.abc import Callable

from evalcore.analysis.comparison_records import Comparison
from evalcore.reports.sentences.json_fields import coverage_sentences
from evalcore.reports.tables.json_fields import fields_table
from pages.common.json_fields import field_rows


def show_fields(result: Comparison, open_cases: Callable[[str], None]) -> None:
    """Show the fields with the clearest gaps first, if the expected answers have any."""
    if not result.fields:
        return
    fields = sorted(result.fields, key=lambda field: (field.p_adjusted, field.a + field.b))
    notes = [
        "A real gap allows for the number of fields.",
        *coverage_sentences(result.field_coverage, [result.a.model, result.b.model]),
    ]
    table = fields_table(result.replace(fields=tuple(fields)))
    field_rows(table, [field.key for field in fields], notes, open_cases, name="fields")
