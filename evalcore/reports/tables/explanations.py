"""Tables of the traits and the reasons in an explanation."""

from evalcore.analysis.explanation.records import Explanation, Finding, Trait
from evalcore.records.text import percent
from evalcore.reports.sentences.traits import written_means
from evalcore.reports.tables.table import TextTable


def traits_table(explanation: Explanation) -> TextTable:
    """Tabulate how much of each confirmed trait the two models' answers have."""
    return _table("How the answers differ", "Trait", explanation, explanation.traits)


def reasons_table(explanation: Explanation) -> TextTable:
    """Tabulate how many of the two models' answers have each confirmed theme."""
    return _table("Reasons that a model found", "Reason", explanation, explanation.reasons)


def _table(
    title: str, noun: str, explanation: Explanation, findings: tuple[Finding, ...]
) -> TextTable:
    header = [noun, explanation.model_a, explanation.model_b]
    rows = [[_name(finding), *amounts(finding)] for finding in findings]
    if any(finding.association for finding in findings):
        header.append("Goes with")
        for row, finding in zip(rows, findings, strict=True):
            row.append(_association_cell(finding))
    return TextTable(title, header, rows)


def _name(finding: Finding) -> str:
    if not isinstance(finding, Trait) or not finding.unit:
        return finding.name
    if finding.unit in finding.name:
        return f"{finding.name} (mean)"
    return f"{finding.name} (mean, in {finding.unit})"


def amounts(finding: Finding) -> tuple[str, str]:
    """Write how much of a trait or a theme A's answers have, and B's."""
    if isinstance(finding, Trait) and finding.unit:
        return written_means(finding.a, finding.b)
    return percent(finding.a), percent(finding.b)


def _association_cell(finding: Finding) -> str:
    if finding.association is None:
        return "Cannot tell"
    return (finding.association.goes_with or "neither clearly").capitalize()
