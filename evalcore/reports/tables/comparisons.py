"""Tables about a comparison."""

from evalcore.analysis.comparison_records import Comparison, Gap, Pairwise, Slice
from evalcore.records.text import (
    dollars,
    duration,
    percent,
    percent_range,
    points,
    points_range,
)
from evalcore.reports.tables.table import TextTable, number


def _gap_cells(gap: Gap) -> list[str]:
    return [
        number(gap.paired_cases),
        percent(gap.a),
        percent(gap.b),
        points(gap.difference),
        points_range(gap.ci),
    ]


def _gap_header(c: Comparison) -> list[str]:
    return ["Cases", f"A: {c.a.model}", f"B: {c.b.model}", "B − A (points)", "95% interval"]


def gaps_table(c: Comparison) -> TextTable:
    """The difference on each scorer and criterion."""
    rows = [[name, *_gap_cells(gap)] for name, gap in c.scorers.items()]
    return TextTable("Mean score on each scorer and criterion", ["Scorer", *_gap_header(c)], rows)


def _finding(s: Slice) -> str:
    looks_real = s.ci is not None and not s.ci[0] <= 0 <= s.ci[1]
    if s.differs_from_rest:
        return "real, and unlike the rest" if s.flagged else "unlike the rest"
    if s.flagged:
        return "real"
    return "could be luck" if looks_real else ""


def slices_table(c: Comparison) -> TextTable:
    """The slices; a real one holds up after correcting for the number tried."""
    rows = [[f"{s.column}: {s.value}", *_gap_cells(s), _finding(s)] for s in c.slices]
    return TextTable("Where they differ", ["Slice", *_gap_header(c), "Finding"], rows)


def costs_table(c: Comparison) -> TextTable:
    """Cost, latency and length, beside quality."""
    rows = [
        [
            s.model,
            percent(s.value),
            number(s.errors),
            number(s.unscored),
            dollars(s.cost_per_1000_usd),
            duration(s.mean_latency_ms),
            duration(s.p95_latency_ms),
            number(s.mean_chars, ",.0f"),
        ]
        for s in (c.a, c.b)
    ]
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
    return TextTable("Cost, speed and length", header, rows)


def pairwise_table(p: Pairwise) -> TextTable:
    """A pairwise judge's votes."""
    header = [
        "A wins",
        "B wins",
        "Ties",
        "Flips",
        "Unscored",
        "B's win rate",
        "95% interval",
        "At equal length",
    ]
    flips = f"{p.flips:,} ({percent(p.flip_rate)})"
    rates = [percent(p.win_rate_b), percent_range(p.ci), percent(p.length_adjusted_win_rate_b)]
    return TextTable(
        "Pairwise judge",
        header,
        [[*map(number, (p.wins_a, p.wins_b, p.ties)), flips, number(p.unscored), *rates]],
    )
