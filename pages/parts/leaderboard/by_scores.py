"""The leaderboard of runs that were scored alike."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.contenders import Absence
from evalcore.analysis.metrics import OVERALL_METRICS
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.leaderboards import absence_notes, verdict_with_absences
from pages.common import show
from pages.common.navigation import link
from pages.parts.leaderboard import figures


def show_board(chosen: list[Run], metric: str, absent: Sequence[Absence]) -> None:
    """Show who leads on a metric, and by how much over each other model."""
    board = figures.ranked(chosen, metric)
    runs = {run.id: run for run in chosen}
    show.verdict(verdict_with_absences(board, absent))
    show.warn(absence_notes(absent))
    figures.offer_downloads(board, chosen, absent)
    figures.show_standings(board, runs)
    st.caption("A range of ranks means that these cases cannot tell those models apart.")
    show.table(tables.head_to_head_table(board))
    unit = "In points" if Notation(board.scale).is_percentage else "In the score's own units"
    st.caption(f"{unit}. ✓ marks a clear difference, allowing for the number of pairs.")

    show.table(tables.ratings_table(board.ratings))
    show.warn(board.notes)
    if not board.ratings:
        st.caption("To have people or a judge choose between the answers, rank by preference.")
    figures.show_quality_against_cost(board, runs)
    first, second = board.standings[:2]
    cases = {"run": ",".join(each.run_id for each in board.standings), "tab": "cases"}
    if metric not in OVERALL_METRICS:
        cases["scorer"] = metric
    with st.container(horizontal=True):
        link("compare", "Compare the top two", a=second.run_id, b=first.run_id, metric=metric)
        link("runs", "See every model's answers, case by case", **cases)
