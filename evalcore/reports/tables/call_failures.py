"""Tables of the failures of tool calls, by kind."""

from collections.abc import Mapping

from evalcore.analysis.call_failure_records import CallFailures
from evalcore.analysis.comparison_records import Comparison
from evalcore.records.call_failures import CallFailure
from evalcore.reports.figures import number, percent
from evalcore.reports.tables.comparisons import COULD_BE_LUCK, finding_text, gap_cells, gap_header
from evalcore.reports.tables.table import TextTable

_TITLE = "Failed tool calls, by kind"
_WHY_LUCK = (
    f"“{COULD_BE_LUCK.capitalize()}”: the interval leaves out 0, but it is for that kind alone. When "
    "several kinds are tested, one can do so by chance, and this gap does not hold once that is "
    "allowed for (Holm's correction)."
)


def call_failure_gaps_table(comparison: Comparison) -> TextTable:
    """Tabulate both runs' failures of each kind, and whether the gap holds for so many kinds."""
    _, name_a, name_b, *gap_names = gap_header(comparison, comparison.call_failures)
    rows = []
    for gap in comparison.call_failures:
        _, *shares_and_gap = gap_cells(gap)
        counts = [number(gap.count_a), number(gap.count_b)]
        finding = finding_text(gap.ci, flagged=gap.flagged)
        rows.append([gap.kind.capitalize(), *counts, *shares_and_gap, finding])
    header = ["Kind", name_a, name_b, "Share in A", "Share in B", *gap_names, "Finding"]
    caption = _WHY_LUCK if any(row[-1] == COULD_BE_LUCK for row in rows) else ""
    return TextTable(_TITLE, header, rows, caption=caption)


def call_failures_table(by_model: Mapping[str, CallFailures]) -> TextTable:
    """Tabulate the failures of each kind, with the count and the share of each run."""
    header = ["Kind"]
    for model in by_model:
        header += [model, "Share"]
    runs = [{each.kind: each for each in found.kinds} for found in by_model.values()]
    rows = []
    for kind in CallFailure:
        if not any(kind in kinds for kinds in runs):
            continue
        row = [kind.capitalize()]
        for kinds in runs:
            found = kinds.get(kind)
            row += [number(found.count if found else 0), percent(found.share if found else 0)]
        rows.append(row)
    return TextTable(_TITLE, header, rows)
