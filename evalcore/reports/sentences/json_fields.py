"""Sentences on the accuracy of each field of JSON answers."""

from collections.abc import Sequence

from evalcore.analysis.comparison_records import Comparison, FieldGap
from evalcore.analysis.field_records import FieldCoverage
from evalcore.records.text import count, percent, quoted


def fields_clause(comparison: Comparison) -> str | None:
    """Name, for each run, the field on which it is most clearly better. None if no field differs."""
    real = [field for field in comparison.fields if field.flagged]
    leads = {
        comparison.a.model: [field for field in real if field.difference < 0],
        comparison.b.model: [field for field in real if field.difference > 0],
    }
    parts = [_lead(model, fields) for model, fields in leads.items() if fields]
    if not parts:
        return None
    opening = "field by field"
    if (coverage := comparison.field_coverage) and coverage.cases_read < coverage.cases:
        opening += f" in a sample of {coverage.cases_read:,} cases"
    return f"{opening}, {', and '.join(parts)}"


def _lead(model: str, fields: Sequence[FieldGap]) -> str:
    widest = max(fields, key=lambda field: abs(field.difference))
    worse, better = sorted((widest.a, widest.b))
    figures = f"{percent(better)} right against {percent(worse)}"
    text = f"{model} is better on {quoted(widest.name)} ({figures})"
    if len(fields) > 1:
        text += f" and {count(len(fields) - 1, 'other field')}"
    return text


def coverage_sentences(coverage: FieldCoverage | None, models: Sequence[str]) -> list[str]:
    """Say what limits the figures on fields: a sample, rare fields, and answers without JSON."""
    if coverage is None:
        return []
    sentences = []
    if coverage.cases_read < coverage.cases:
        sentences.append(
            f"The accuracy of the fields comes from a random sample of {coverage.cases_read:,} of "
            f"the {coverage.cases:,} cases that expect JSON."
        )
    if coverage.rare_fields:
        sentences.append(f"Left out {count(coverage.rare_fields, 'rarer field')}.")
    for model, answers in zip(models, coverage.without_json, strict=False):
        if answers:
            sentences.append(
                f"Every field counts as wrong in {count(answers, 'answer')} of {model} without "
                "readable JSON."
            )
    return sentences
