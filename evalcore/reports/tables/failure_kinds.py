"""The table of a run's kinds of failure."""

from collections.abc import Sequence

from evalcore.analysis.explanation.reasons.records import FailureKind
from evalcore.records.text import percent
from evalcore.reports.figures import number
from evalcore.reports.tables.table import TextTable


def failure_kinds_table(model: str, kinds: Sequence[FailureKind]) -> TextTable:
    """Tabulate how many of the labelled failures and passes are of each kind."""
    rows = [
        [
            f"The answer {kind.name}",
            number(kind.count_a).followed_by(f" of {kind.failures:,} ({percent(kind.a)})"),
            number(kind.count_b).followed_by(f" of {kind.passes:,} ({percent(kind.b)})"),
        ]
        for kind in kinds
    ]
    return TextTable(f"How {model} fails", ["Kind", "Among failures", "Among passes"], rows)
