"""The part of a report on the kinds of failure that a model has found in its runs."""

from evalcore.analysis.explanation.reasons.confirming import confirm_failure_kinds, latest_labels
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import Section
from evalcore.reports.sentences.reasons import search_notes
from evalcore.reports.tables.failure_kinds import failure_kinds_table


def failure_section(content: ReportContent) -> Section:
    """Return each run's confirmed kinds of failure. It is empty if there are none."""
    section = Section(title="Kinds of failure")
    for run in content.runs:
        labelled = latest_labels(content.store, [run])
        if labelled and (kinds := confirm_failure_kinds(labelled)):
            name = content.names[run.id]
            section.tables.append(failure_kinds_table(name, kinds))
            notes = " ".join(search_notes(labelled, len(kinds)))
            section.lines.append(f"For {name}: {notes}" if len(content.runs) > 1 else notes)
    return section
