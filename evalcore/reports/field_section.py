"""The part of a report on the accuracy of each field of JSON answers."""

from evalcore.analysis.json_fields import run_fields
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import Section
from evalcore.reports.sentences.json_fields import coverage_sentences
from evalcore.reports.tables.json_fields import fields_table, run_fields_table


def field_section(content: ReportContent) -> Section:
    """Return the comparison's table of fields, or else each run's. It is empty without JSON."""
    if comparison := content.comparison:
        models = [comparison.a.model, comparison.b.model]
        lines = coverage_sentences(comparison.field_coverage, models)
        return Section(lines=lines, tables=[fields_table(comparison)])
    section = Section()
    for run in content.runs:
        if found := run_fields(content.store, content.pairings, run):
            name = content.names[run.id]
            section.tables.append(run_fields_table(name, found))
            section.lines += coverage_sentences(found.coverage, [name])
    section.lines = list(dict.fromkeys(section.lines))
    return section
