"""Tables about a comparison of two runs."""

from collections.abc import Iterable

from evalcore.analysis.comparison_records import Comparison, Gap, RaterResult, Slice
from evalcore.records.base import Interval
from evalcore.records.results import JUDGE
from evalcore.records.retrieval import RETRIEVAL_TITLES
from evalcore.records.text import with_and
from evalcore.reports.figures import dollars, duration, number, percent, percent_range
from evalcore.reports.notation import Notation
from evalcore.reports.tables.table import TextTable, without_columns
from evalcore.reports.win_rates import WinRates

COULD_BE_LUCK = "could be luck"


def gaps_table(comparison: Comparison) -> TextTable:
    """Tabulate the gap on each scorer and criterion."""
    gaps = comparison.scorers
    header = ["Scorer", *gap_header(comparison, gaps.values())]
    cells = without_repeated_rubric({name: gap_cells(gap) for name, gap in gaps.items()})
    rows = [[_score_title(comparison, name, gaps[name]), *row] for name, row in cells.items()]
    return TextTable("Mean score on each scorer and criterion", header, rows)


def without_repeated_rubric(cells: dict[str, list[str]]) -> dict[str, list[str]]:
    """Leave out a rubric's own row of cells, where it only repeats that of its one criterion."""
    criteria = [row for name, row in cells.items() if name.startswith(f"{JUDGE}.")]
    if criteria != [cells.get(JUDGE)]:
        return cells
    return {name: row for name, row in cells.items() if name != JUDGE}


def _score_title(comparison: Comparison, name: str, gap: Gap) -> str:
    if comparison.a.retrieval and name in RETRIEVAL_TITLES:
        return RETRIEVAL_TITLES[name]
    return name + Notation(gap.units).basis


def slices_table(comparison: Comparison) -> TextTable:
    """Tabulate each slice's gap or win rate, and whether it holds allowing for their number."""
    if comparison.preference:
        return _win_rates_by_slice(comparison)
    header = ["Slice", *gap_header(comparison, comparison.slices), "Finding"]
    rows = [
        [f"{slice_.column}: {slice_.value}", *gap_cells(slice_), _finding(slice_)]
        for slice_ in comparison.slices
    ]
    return TextTable("Where they differ", header, rows)


def _win_rates_by_slice(comparison: Comparison) -> TextTable:
    win_rates = WinRates.of(comparison)
    header = ["Slice", "Pairs", f"Win rate of {win_rates.model}", "95% interval", "Finding"]
    rows = []
    for slice_ in comparison.slices:
        rate, interval = win_rates.of_gap(slice_)
        figures = [number(slice_.paired_cases), percent(rate), percent_range(interval)]
        rows.append([f"{slice_.column}: {slice_.value}", *figures, _finding(slice_)])
    return TextTable("Where they differ", header, rows)


def raters_table(comparison: Comparison) -> TextTable:
    """Tabulate what people, each reviewer and each judge preferred, each taken alone."""
    win_rates = WinRates.of(comparison)
    results = comparison.raters
    columns = {
        "Rater": [rater_label(result) for result in results],
        "Prefers": [_preferred(comparison, result) for result in results],
        f"Win rate of {win_rates.model}": [
            percent(win_rates.rate(result.win_rate_b)) for result in results
        ],
        "95% interval": [percent_range(win_rates.interval(result.ci)) for result in results],
        "At equal length": [
            percent(win_rates.rate(result.length_adjusted_win_rate_b)) for result in results
        ],
        "B won": [number(result.wins_b) for result in results],
        "A won": [number(result.wins_a) for result in results],
        "Ties": [_ties(result) for result in results],
    }
    if any(result.unscored for result in results):
        columns["No choice"] = [_without_choice(result) for result in results]
    rows = [list(cells) for cells in zip(*columns.values(), strict=True)]
    return TextTable("What each rater preferred, taken alone", list(columns), rows)


def rater_label(result: RaterResult) -> str:
    """Return what a list of raters calls one."""
    return "People" if result.kind == "people" else f"{result.rater} ({result.kind})"


def _preferred(comparison: Comparison, result: RaterResult) -> str:
    if result.winner == "a":
        return f"A: {comparison.a.model}"
    if result.winner == "b":
        return f"B: {comparison.b.model}"
    return "neither clearly" if result.pairs else "no usable vote"


def _ties(result: RaterResult) -> str:
    if result.flips:
        return number(result.ties).followed_by(f" ({result.flips:,} flipped)")
    return number(result.ties)


def _without_choice(result: RaterResult) -> str:
    if result.failure:
        return number(result.unscored).followed_by(" failed")
    return number(result.unscored)


def costs_table(comparison: Comparison) -> TextTable:
    """Tabulate each run's cost, latency and length, beside its quality if that is a score."""
    write = Notation(comparison.units)
    sides = (comparison.a, comparison.b)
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
            write.value(side.value).followed_by(write.basis),
            number(side.errors),
            number(side.unscored),
            dollars(side.cost_per_1000_usd),
            duration(side.mean_latency_ms),
            duration(side.p95_latency_ms),
            number(side.mean_chars, ",.0f"),
        ]
        for side in sides
    ]
    figures = {
        "cost": [side.cost_per_1000_usd for side in sides],
        "speed": [side.mean_latency_ms for side in sides],
        "length": [side.mean_chars for side in sides],
    }
    known = [name for name, values in figures.items() if values != [None, None]]
    if not known:
        return TextTable("", header, [])
    if comparison.preference:
        table = TextTable(with_and(known).capitalize(), header, rows)
        return without_columns(table, {"Quality", "Unscored"})
    return TextTable(with_and(["Quality", *known]), header, rows)


def gap_header(comparison: Comparison, gaps: Iterable[Gap]) -> list[str]:
    """Return the titles of the columns that `gap_cells` fills."""
    a, b = comparison.a.model, comparison.b.model
    in_points = all(Notation(gap.units).is_percentage for gap in gaps)
    return [
        "Cases",
        f"A: {a}",
        f"B: {b}",
        "B − A (points)" if in_points else "B − A",
        "95% interval",
    ]


def gap_cells(gap: Gap) -> list[str]:
    """Write a gap's number of cases, both means, their difference and its interval."""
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
    return finding_text(slice_.ci, flagged=slice_.flagged)


def finding_text(ci: Interval | None, *, flagged: bool) -> str:
    """Say whether one of several gaps holds when their number is allowed for."""
    if flagged:
        return "real"
    if ci and not ci[0] <= 0 <= ci[1]:
        # Its uncorrected interval leaves out zero, so a reader would take it for real.
        return COULD_BE_LUCK
    return ""
