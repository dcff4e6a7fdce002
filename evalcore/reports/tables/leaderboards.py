"""Tables about many runs side by side: a leaderboard, and a trend."""

from collections.abc import Sequence

from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.metrics import PREFERENCE_METRIC, metric_title
from evalcore.analysis.rater_values import win_rate
from evalcore.analysis.trend_records import Point
from evalcore.reports.figures import dollars, number, number_range, percent
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.trends import value_text
from evalcore.reports.tables.table import TextTable, when
from evalcore.reports.tables.votes import ranks_text


def standings_table(board: Leaderboard) -> TextTable:
    """Tabulate each run's rank, value and cost."""
    if board.rater:
        return _ratings_table(board)
    write = Notation(board.scale)
    metric = metric_title(board.metric).capitalize() + write.basis
    header = ["Rank", "Model", metric, "95% interval", "Cost of 1,000 answers"]
    rows = []
    for standing in board.standings:
        value = write.value(standing.value)
        if standing.left_out:
            value = value.followed_by(f" (leaves out {standing.left_out})")
        rows.append(
            [
                ranks_text(standing.ranks),
                standing.model,
                value,
                write.values(standing.ci),
                dollars(standing.cost_per_1000_usd),
            ]
        )
    return TextTable("Standings", header, rows)


def _ratings_table(board: Leaderboard) -> TextTable:
    header = ["Rank", "Model", "Rating", "95% interval", "Win rate against an average model"]
    has_costs = any(standing.cost_per_1000_usd for standing in board.standings)
    if has_costs:
        header.append("Cost of 1,000 answers")
    rows = []
    for standing, rating in zip(board.standings, board.ratings, strict=True):
        row = [
            ranks_text(standing.ranks),
            standing.model,
            number(rating.rating, ".0f"),
            number_range(rating.ci, ".0f"),
            percent(standing.value),
        ]
        if has_costs:
            row.append(dollars(standing.cost_per_1000_usd))
        rows.append(row)
    return TextTable("Standings", header, rows)


def _win_rates_table(board: Leaderboard) -> TextTable:
    cells: dict[tuple[str, str], str] = {}
    for matchup in board.head_to_head:
        assert matchup.votes
        pairs = matchup.votes.wins_a + matchup.votes.wins_b + matchup.votes.ties
        ending = f" of {pairs:,}{' ✓' if matchup.clear else ''}"
        cells[matchup.b, matchup.a] = percent(win_rate(matchup.difference)).followed_by(ending)
        cells[matchup.a, matchup.b] = percent(win_rate(-matchup.difference)).followed_by(ending)
    models = [*(standing.model for standing in board.standings), *board.unranked]
    rows = []
    for model in models:
        cells[model, model] = ""
        rows.append([model] + [cells.get((model, other), "No votes") for other in models])
    return TextTable("Head to head", ["Win rate of ↓ against →", *models], rows)


def head_to_head_table(board: Leaderboard) -> TextTable:
    """Tabulate the lead of each model over each other, with a tick where it is clear."""
    if board.rater:
        return _win_rates_table(board)
    write = Notation(board.scale)
    # A lead is positive for the better model, even where its score is the lower one.
    sign = -1 if write.lower_is_better else 1
    leads = {}
    for matchup in board.head_to_head:
        tick = " ✓" if matchup.clear else ""
        leads[matchup.b, matchup.a] = write.gap(sign * matchup.difference).followed_by(tick)
        leads[matchup.a, matchup.b] = write.gap(-sign * matchup.difference).followed_by(tick)
    models = [standing.model for standing in board.standings]
    rows = []
    for model in models:
        rows.append([model] + [leads.get((model, other), "") for other in models])
    return TextTable("Head to head", ["Lead of ↓ over →", *models], rows)


def trend_table(trend: Sequence[Point], metric: str) -> TextTable:
    """Tabulate the points of a trend, with the newest answers first."""
    value = "Win rate against the baseline" if metric == PREFERENCE_METRIC else "Value"
    header = ["Run", "Answered", "Model", value, "95% interval", "Remarks"]
    rows = [
        [
            point.run_id,
            when(point.time),
            point.model,
            value_text(metric, point),
            Notation(point.scale).values(point.ci),
            point.remarks,
        ]
        for point in reversed(trend)
    ]
    return TextTable("The runs, newest first", header, rows)
