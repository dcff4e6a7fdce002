"""The charts and tables of a leaderboard, whether it comes from scores or from votes."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalcore.analysis.contenders import Absence
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.boards.leaderboards import leaderboard_title
from evalcore.reports.colours import model_colours
from evalcore.reports.notation import Notation
from pages.common import charts, downloads, show
from pages.common.shell import workspace


@st.cache_data(max_entries=8, ttl=600, show_spinner="Ranking…")
def _cached_leaderboard(
    _runs: list[Run], metric: str, rater: str | None, cache_key: object
) -> Leaderboard:
    """Streamlit does not hash `_runs`, so `cache_key` stands in for them and for the votes."""
    return workspace().analysis.leaderboard(_runs, metric, rater)


def ranked(runs: list[Run], metric: str, rater: str | None = None) -> Leaderboard:
    """Rank the runs, unless that was done since they and the votes last changed."""
    revisions = [f"{run.id} {run.revision} {run.model}" for run in runs]
    return _cached_leaderboard(runs, metric, rater, (revisions, workspace().reviews.revision()))


def offer_downloads(board: Leaderboard, runs: Sequence[Run], absent: Sequence[Absence]) -> None:
    """Draw the buttons that save the leaderboard as it is shown."""
    title = leaderboard_title(runs)
    downloads.board_buttons(lambda: workspace().reports.of_leaderboard(board, title, absent), title)


def show_standings(board: Leaderboard, runs: Mapping[str, Run]) -> None:
    """Draw each model's result with its interval, and the table of ranks."""
    axis = charts.value_axis(Notation(board.scale))
    if board.rater:
        axis["title"] = {"text": "Win rate against an average model", "font": {"size": 12}}
    st.plotly_chart(
        charts.intervals(_interval_rows(board, runs), **axis),
        config=charts.CONFIG,
        alt="Each model's result with its interval",
    )
    show.table(tables.standings_table(board), titled=False)


def show_quality_against_cost(board: Leaderboard, runs: Mapping[str, Run]) -> None:
    """Draw each model's result against its cost, if any model has cost something."""
    priced_rows = []
    costs = []
    unpriced = []
    for row, standing in zip(_interval_rows(board, runs), board.standings, strict=True):
        if standing.cost_per_1000_usd is not None:
            priced_rows.append(row)
            costs.append(standing.cost_per_1000_usd)
        else:
            unpriced.append(standing.model)
    if not any(costs):
        return
    st.subheader("Quality against cost", anchor=False)
    st.plotly_chart(
        charts.against_cost(priced_rows, costs, Notation(board.scale)),
        config=charts.CONFIG,
        alt="Each model's result against its cost",
    )
    if unpriced:
        show.verbatim_note(f"Not drawn, because the cost is unknown: {', '.join(unpriced)}.")


def _interval_rows(board: Leaderboard, runs: Mapping[str, Run]) -> list[charts.IntervalRow]:
    colours = model_colours(workspace().runs.all())
    write = Notation(board.scale)
    return [
        charts.IntervalRow(
            label=standing.model,
            value=write.number(standing.value),
            ci=write.numbers(standing.ci),
            colour=colours[runs[standing.run_id].model],
            detail=f"{write.value(standing.value)} ({write.values(standing.ci)})",
        )
        for standing in board.standings
    ]
