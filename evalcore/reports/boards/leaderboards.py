"""The export of a leaderboard, whether it comes from scores or from votes."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from evalcore.analysis.contenders import Absence
from evalcore.analysis.leaderboard_records import HeadToHead, Leaderboard, Standing
from evalcore.analysis.metrics import metric_title
from evalcore.analysis.rater_values import win_rate
from evalcore.records.runs import Run
from evalcore.records.version import __version__
from evalcore.reports import sheets, tables
from evalcore.reports.boards.content import (
    BoardContent,
    has_own_units,
    interval_cells,
    unit_cells,
    yes_or_no,
)
from evalcore.reports.charts import Chart, value_mark, values_chart
from evalcore.reports.notation import Notation
from evalcore.reports.sections import Outline, Section, byline
from evalcore.reports.sentences.leaderboards import absence_notes, verdict_with_absences
from evalcore.reports.sentences.methods import leaderboard_method
from evalcore.reports.sheets import Cell, Column, Sheet, in_utc, sheet_of


def leaderboard_title(runs: Sequence[Run]) -> str:
    """Return the title that a leaderboard of these runs has by default."""
    return f"Leaderboard of {', '.join(dict.fromkeys(run.dataset.name for run in runs))}"


def leaderboard_content(
    board: Leaderboard,
    runs: Sequence[Run],
    *,
    title: str,
    absent: Sequence[Absence],
    colours: Mapping[str, str],
) -> BoardContent:
    """Lay out a leaderboard. `runs` are those of its standings, in the same order."""
    now = datetime.now(UTC)
    verdict = verdict_with_absences(board, absent)
    notes = [*absence_notes(absent), *board.notes]
    figures = [tables.standings_table(board), tables.head_to_head_table(board)]
    if board.ratings and not board.rater:
        figures.append(tables.ratings_table(board.ratings))
    method = leaderboard_method(board)
    outline = Outline(
        title=title,
        byline=byline([run.dataset for run in runs], now),
        verdict=verdict,
        lines=notes,
        sections=[
            Section(tables=figures, charts="scores"),
            Section(title="Method", lines=method, tables=[_runs_table(board, runs)]),
        ],
        cases=[],
    )
    long_form = _standings_sheet(board, runs)
    further_sheets = [_head_to_head_sheet(board), _pairs_sheet(board), _ratings_sheet(board)]
    document = {"title": title, "created_at": now, **board.model_dump(mode="json")}
    document |= {"verdict": verdict, "notes": notes, "method": method}
    document["standings"] = [
        standing.model_dump(mode="json") | _run_fields(run)
        for standing, run in zip(board.standings, runs, strict=True)
    ]
    document["absent"] = [absence._asdict() for absence in absent]
    document["evalcore_version"] = __version__
    return BoardContent(
        outline=outline,
        charts={"scores": [_chart(board, runs, colours)]},
        long_form=long_form,
        sheets=[long_form, *(sheet for sheet in further_sheets if sheet.rows)],
        document=document,
    )


def _run_fields(run: Run) -> dict[str, object]:
    return {
        "dataset": run.dataset.name,
        "dataset_version": run.dataset.version,
        "mean_latency_ms": run.totals.mean_latency_ms,
        "p95_latency_ms": run.totals.p95_latency_ms,
        "created_at": run.created_at,
    }


def _runs_table(board: Leaderboard, runs: Sequence[Run]) -> tables.TextTable:
    rows = [
        [standing.model, run.id, run.dataset.ref, tables.when(run.created_at)]
        for standing, run in zip(board.standings, runs, strict=True)
    ]
    return tables.TextTable("Runs", ["Model", "Run", "Dataset", "Started"], rows)


def _chart(board: Leaderboard, runs: Sequence[Run], colours: Mapping[str, str]) -> Chart:
    write = Notation(board.scale)
    marks = [
        value_mark(standing.model, standing.value, standing.ci, write, colours[run.model])
        for standing, run in zip(board.standings, runs, strict=True)
        if standing.ci
    ]
    title = metric_title(board.metric).capitalize() + write.basis
    return values_chart("Win rate against an average model" if board.rater else title, marks, write)


def _standings_sheet(board: Leaderboard, runs: Sequence[Run]) -> Sheet:
    rows = [_standing_row(board, *each) for each in zip(board.standings, runs, strict=True)]
    # A model that the votes do not link with the others is listed, so that it is not overlooked.
    unranked = "Not ranked, because no votes link it with the others."
    rows += [{Column("model"): model, Column("remark"): unranked} for model in board.unranked]
    return sheet_of("Standings", rows)


def _standing_row(board: Leaderboard, standing: Standing, run: Run) -> dict[Column, Cell]:
    row: dict[Column, Cell] = {
        Column("dataset"): run.dataset.name,
        Column("model"): standing.model,
        Column("run"): run.id,
        Column("best_rank"): standing.ranks[0],
        Column("worst_rank"): standing.ranks[1],
        Column("value", sheets.PERCENT): standing.value,
        **interval_cells("ci", standing.ci),
    }
    if board.scale and has_own_units(board.scale):
        row |= unit_cells(board.scale, standing.value, standing.ci)
    if board.rater:
        rating = board.ratings[board.standings.index(standing)]
        row[Column("rating", "0")] = rating.rating
        row |= interval_cells("rating_ci", rating.ci, "0")
        row[Column("rater")] = board.rater
    if board.untuned_cases is not None:
        row[Column("untuned_value", sheets.PERCENT)] = standing.untuned_value
        row |= interval_cells("untuned_ci", standing.untuned_ci)
    return row | {
        Column("metric"): board.metric,
        Column("pairs" if board.rater else "cases", sheets.WHOLE): board.cases,
        Column("errors", sheets.WHOLE): standing.counts.errors,
        Column("unscored", sheets.WHOLE): None if board.rater else standing.counts.unscored,
        Column("cost_per_1000_usd", sheets.DOLLARS): standing.cost_per_1000_usd,
        Column("mean_latency_ms", sheets.WHOLE): run.totals.mean_latency_ms,
        Column("p95_latency_ms", sheets.WHOLE): run.totals.p95_latency_ms,
        Column("remark"): f"It leaves out {standing.left_out}." if standing.left_out else "",
        Column("dataset_version"): run.dataset.version,
        Column("date_utc", sheets.DATE): in_utc(run.created_at),
    }


def _head_to_head_sheet(board: Leaderboard) -> Sheet:
    """Make the grid of each model's lead over each other, or of its win rate against each."""
    figures: dict[tuple[str, str], float] = {}
    for matchup in board.head_to_head:
        figures[matchup.b, matchup.a] = matchup.difference
        figures[matchup.a, matchup.b] = -matchup.difference
    corner, number_format = "Lead of ↓ over →", sheets.PERCENT_CHANGE
    if board.rater:
        corner, number_format = "Win rate of ↓ against →", sheets.PERCENT
        figures = {pair: win_rate(difference) for pair, difference in figures.items()}
    models = [*(standing.model for standing in board.standings), *board.unranked]
    columns = [Column(corner), *(Column(model, number_format) for model in models)]
    rows: list[list[Cell]] = [
        [model, *(figures.get((model, other)) for other in models)] for model in models
    ]
    return Sheet("Head to head", columns, rows)


def _pairs_sheet(board: Leaderboard) -> Sheet:
    return sheet_of("Pairs", [_pair_row(board, matchup) for matchup in board.head_to_head])


def _pair_row(board: Leaderboard, matchup: HeadToHead) -> dict[Column, Cell]:
    row: dict[Column, Cell] = {
        Column("a"): matchup.a,
        Column("b"): matchup.b,
        Column("b_minus_a", sheets.PERCENT_CHANGE): matchup.difference,
        Column("clear"): yes_or_no(matchup.clear),
    }
    if board.scale and has_own_units(board.scale):
        gap = board.scale.gap_of(matchup.difference)
        row[Column("b_minus_a_in_units", sheets.DECIMAL_CHANGE)] = gap
    if votes := matchup.votes:
        row[Column("win_rate_b", sheets.PERCENT)] = win_rate(matchup.difference)
        row[Column("wins_a", sheets.WHOLE)] = votes.wins_a
        row[Column("wins_b", sheets.WHOLE)] = votes.wins_b
        row[Column("ties", sheets.WHOLE)] = votes.ties
    return row


def _ratings_sheet(board: Leaderboard) -> Sheet:
    """Make the sheet of the ratings that stand beside a ranking by scores."""
    rows: list[dict[Column, Cell]] = [
        {
            Column("rater"): rating.rater,
            Column("model"): rating.model,
            Column("rating", "0"): rating.rating,
            **interval_cells("rating_ci", rating.ci, "0"),
            Column("best_rank"): rating.ranks[0],
            Column("worst_rank"): rating.ranks[1],
        }
        for rating in board.ratings
    ]
    return sheet_of("Ratings", [] if board.rater else rows)
