"""The leaderboard that is built from votes, and the ways to get more of them."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlencode

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.contenders import Absence
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.pairing import distinct_names
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from evalcore.reports import tables
from evalcore.reports.sentences.leaderboards import absence_notes, verdict_with_absences
from pages.common import address, show
from pages.common.navigation import link
from pages.parts.leaderboard import figures, getting_votes

_NO_VOTES = "Nobody has chosen between the answers of these runs yet."


def show_board(chosen: list[Run], absent: Sequence[Absence], rater_place: DeltaGenerator) -> None:
    """Show which model the votes rank first. The choice of a rater is drawn in `rater_place`."""
    if getting_votes.show_judge_at_work(chosen):
        return
    try:
        board = figures.ranked(chosen, PREFERENCE_METRIC)
        with rater_place:
            rater = _choose_rater(board)
        if rater:
            board = figures.ranked(chosen, PREFERENCE_METRIC, rater)
    except EvalcoreError as error:
        show.verdict(_NO_VOTES if isinstance(error, NoVotesError) else str(error))
        getting_votes.offer(chosen, is_needed=True)
        return
    runs = {run.id: run for run in chosen}
    show.verdict(verdict_with_absences(board, absent))
    show.warn(absence_notes(absent))
    getting_votes.offer(chosen, is_needed=bool(board.unranked))
    figures.offer_downloads(board, chosen, absent)
    figures.show_standings(board, runs)
    st.caption(
        "Ratings average 1000. A model that is 100 points ahead of another is preferred to it "
        "about two times in three. A range of ranks means that the votes cannot tell those models "
        "apart yet."
    )
    for note in board.notes:
        show.note(note)
    query = {"metric": PREFERENCE_METRIC}
    if not board.assisting_judges:  # Compare has the judge's help only while no rater is named.
        query["rater"] = board.rater or ""
    _show_win_rates(board, chosen, query)
    figures.show_quality_against_cost(board, runs)
    first, second = board.standings[:2]
    dataset = runs[first.run_id].dataset
    with st.container(horizontal=True):
        if any({each.a, each.b} == {first.model, second.model} for each in board.head_to_head):
            link("compare", "Compare the top two", a=second.run_id, b=first.run_id, **query)
        every_run = ",".join(each.run_id for each in board.standings)
        link("runs", "See every model's answers, case by case", run=every_run, tab="cases")
        if has_choices(dataset):
            link("trust", "See how far the raters agree", tab="files", votes=dataset.ref)


def _choose_rater(default_board: Leaderboard) -> str | None:
    """Draw the choice of a rater. None stands for the rater of `default_board`."""
    usual = default_board.rater or ""
    if default_board.assisting_judges:
        usual += ", with the judge's help"
    return address.choice("Votes by", "rater", default_board.raters, None, placeholder=usual)


def _show_win_rates(board: Leaderboard, chosen: Sequence[Run], query: Mapping[str, str]) -> None:
    """Show each model's win rate against each other, as a link to their comparison."""
    table = tables.head_to_head_table(board)
    run_ids = dict(zip(distinct_names(chosen), [run.id for run in chosen], strict=True))
    met = {frozenset((each.a, each.b)) for each in board.head_to_head}
    rows = []
    for model, *cells in table.rows:
        row = [markdown_text(model)]
        for other, cell in zip(table.header[1:], cells, strict=True):
            text = markdown_text(cell)
            if frozenset((model, other)) in met:
                parameters = urlencode({"a": run_ids[other], "b": run_ids[model], **query})
                text = f"[{text}](compare?{parameters})"
            row.append(text)
        rows.append(row)
    st.subheader(table.title, anchor=False)
    frame = pd.DataFrame(rows, columns=[markdown_text(name) for name in table.header])
    st.table(frame, hide_index=True, border="horizontal", alt=table.title)
    st.caption(
        "Each cell has the win rate, with a tie as half, and the number of pairs. ✓ marks a clear "
        "preference, allowing for the number of models. Click a cell for its comparison."
    )
