"""Tables of the failures of tool calls, by kind."""

from collections.abc import Mapping

from evalcore.analysis.call_failure_records import CallFailures
from evalcore.analysis.comparison_records import Comparison
from evalcore.records.call_failures import CallFailure
from evalcore.records.text import percent, points, points_range
from evalcore.reports.tables.comparisons import finding_text
from evalcore.reports.tables.table import TextTable

_TITLE = "Failed tool calls, by kind"


def call_failure_gaps_table(comparison: Comparison) -> TextTable:
    """Tabulate both runs' failures of each kind, and whether the gap holds for so many kinds."""
    models = [f"A: {comparison.a.model}", f"B: {comparison.b.model}"]
    rows = [
        [
            gap.kind.capitalize(),
            _count_and_share(gap.count_a, gap.a),
            _count_and_share(gap.count_b, gap.b),
            points(gap.difference),
            points_range(gap.ci),
            finding_text(gap.ci, flagged=gap.flagged),
        ]
        for gap in comparison.call_failures
    ]
    return TextTable(_TITLE, ["Kind", *models, "B − A (points)", "95% interval", "Finding"], rows)


def call_failures_table(by_model: Mapping[str, CallFailures]) -> TextTable:
    """Tabulate the failures of each kind, with a column for each run."""
    columns = [
        {each.kind: _count_and_share(each.count, each.share) for each in found.kinds}
        for found in by_model.values()
    ]
    rows = [
        [kind.capitalize(), *(column.get(kind, _count_and_share(0, 0)) for column in columns)]
        for kind in CallFailure
        if any(kind in column for column in columns)
    ]
    return TextTable(_TITLE, ["Kind", *by_model], rows)


def _count_and_share(count: int, share: float) -> str:
    return f"{count:,} ({percent(share)})"
