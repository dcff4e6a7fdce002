"""Tables about a comparison of two runs."""

from collections.abc import Iterable

from evalcore.analysis.comparison_records import Comparison, Gap, Pairwise, Slice
from evalcore.records.text import dollars, duration, percent, percent_range
from evalcore.reports.notation import Notation
from evalcore.reports.tables.table import TextTable, number


def gaps_table(comparison: Comparison) -> TextTable:
    """Tabulate the gap on each scorer and criterion."""
    gaps = comparison.scorers
    header = ["Scorer", *_gap_header(comparison, gaps.values())]
    rows = [[name + Notation(gap.units).basis, *_gap_cells(gap)] for name, gap in gaps.items()]
    return TextTable("Mean score on each scorer and criterion", header, rows)


def slices_table(comparison: Comparison) -> TextTable:
    """Tabulate the gap in each slice, and whether it holds after correcting for their number."""
    header = ["Slice", *_gap_header(comparison, comparison.slices), "Finding"]
    rows = [
        [f"{slice_.column}: {slice_.value}", *_gap_cells(slice_), _finding(slice_)]
        for slice_ in comparison.slices
    ]
    return TextTable("Where they differ", header, rows)


def costs_table(comparison: Comparison) -> TextTable:
    """Tabulate each run's cost, latency and length, beside its quality."""
    write = Notation(comparison.units)
    header = [
        "Model",
        "Quality",
        "Errors",
        "Unscored",
        "Cost of 1,000 answers",
        "Mean latency",
        "P95 latency",
        "Mean characters",
    ]
    rows = [
        [
            side.model,
            write.value(side.value) + write.basis,
            number(side.errors),
            number(side.unscored),
            dollars(side.cost_per_1000_usd),
            duration(side.mean_latency_ms),
            duration(side.p95_latency_ms),
            number(side.mean_chars, ",.0f"),
        ]
        for side in (comparison.a, comparison.b)
    ]
    return TextTable("Cost, speed and length", header, rows)


def pairwise_table(pairwise: Pairwise) -> TextTable:
    """Tabulate a pairwise judge's votes, in one row."""
    cells = {
        "A wins": number(pairwise.wins_a),
        "B wins": number(pairwise.wins_b),
        "Ties": number(pairwise.ties),
        "Flips": f"{pairwise.flips:,} ({percent(pairwise.flip_rate)})",
        "Unscored": number(pairwise.unscored),
        "B's win rate": percent(pairwise.win_rate_b),
        "95% interval": percent_range(pairwise.ci),
        "At equal length": percent(pairwise.length_adjusted_win_rate_b),
    }
    return TextTable("Pairwise judge", list(cells), [list(cells.values())])


def _gap_header(comparison: Comparison, gaps: Iterable[Gap]) -> list[str]:
    a, b = comparison.a.model, comparison.b.model
    in_points = all(Notation(gap.units).is_percentage for gap in gaps)
    return [
        "Cases",
        f"A: {a}",
        f"B: {b}",
        "B − A (points)" if in_points else "B − A",
        "95% interval",
    ]


def _gap_cells(gap: Gap) -> list[str]:
    write = Notation(gap.units)
    return [
        number(gap.paired_cases),
        write.value(gap.a),
        write.value(gap.b),
        write.gap(gap.difference),
        write.gaps(gap.ci),
    ]


def _finding(slice_: Slice) -> str:
    if slice_.differs_from_rest:
        return "real, and unlike the rest" if slice_.flagged else "unlike the rest"
    if slice_.flagged:
        return "real"
    if slice_.ci and not slice_.ci[0] <= 0 <= slice_.ci[1]:
        # Its uncorrected interval leaves out zero, so a reader would take it for real.
        return "could be luck"
    return ""
