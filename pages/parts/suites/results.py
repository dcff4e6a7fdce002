"""One round of a suite: which model to use, what has changed, and the table behind that."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.records.jobs import CUT_SHORT, LIVE
from evalcore.records.suites import Suite, SuiteRound
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.suites import headlines
from evalcore.reports.tables import when
from evalcore.reports.tables.suites import (
    BEST_MARK,
    BETTER_MARK,
    WORSE_MARK,
    changes_table,
    overall_table,
)
from pages.common import address, downloads, jobs, show
from pages.common.shell import explained, workspace
from pages.parts.suites import boards, form, running, table

_LEGEND = (
    f"Under each figure is its 95% interval. {BEST_MARK} marks a model that is clearly the best in "
    f"its column. {BETTER_MARK} and {WORSE_MARK} mark a real change since the last time, allowing "
    "for the number of cells. Click a figure for its run, a change for the comparison behind it, "
    "“vs” for the comparison with the column's top model, and a dataset for its own leaderboard."
)
_SECONDS_BETWEEN_LOOKS = 2


def choose_round(rounds: Sequence[SuiteRound], warn_in: DeltaGenerator) -> SuiteRound:
    """Draw the choice of a round by its date. Without one in the address, it is the latest."""
    by_id = {each.id: each for each in rounds}
    labels = {each.id: _label(each, len(rounds) - index) for index, each in enumerate(rounds)}
    address.pin(round=rounds[0].id)
    chosen = address.choice(
        "Round", "round", list(by_id), rounds[0].id, show=labels.__getitem__, warn_in=warn_in
    )
    return by_id[chosen]


def _label(suite_round: SuiteRound, number: int) -> str:
    label = f"{when(suite_round.created_at)} · round {number}"
    if suite_round.status in LIVE:
        return f"{label} · running"
    return label if suite_round.status == "completed" else f"{label} · {suite_round.status}"


def show_round(shown: SuiteRound, rounds: Sequence[SuiteRound], suite: Suite | None) -> None:
    """Show one of a suite's rounds, which are newest first, and follow any that is running.

    The latest round takes the margin of the saved `suite`, which may have been edited since.
    """
    with st.container():  # With it, what follows keeps its place when a job starts or ends.
        _show_state(shown, rounds)
        running.show_notes(shown)
    if shown.status in LIVE:
        _show_growing_table(shown)
        return
    answer, margin_place = st.columns([5, 1.2], vertical_alignment="center")
    with margin_place:
        margin = _choose_margin(suite.margin if suite and shown is rounds[0] else shown.margin)
    with st.spinner("Working out the table…"):
        board = boards.of_ended_round(shown, rounds, margin)
    first, *others = headlines(board)
    with answer:
        show.verdict(" ".join(first))
    for question, sentences in others:
        st.markdown(f"**{question}** {markdown_text(sentences)}")
    table.show_table(board)
    st.caption(_LEGEND)
    show.table(overall_table(board))
    if len((changes := changes_table(board)).rows) > 1:
        show.table(changes)
    for note in board.notes:
        show.note(note)
    downloads.board_buttons(lambda: workspace().reports.of_suite(board), board.title)


def _show_state(shown: SuiteRound, rounds: Sequence[SuiteRound]) -> None:
    """Show the work that is under way or unfinished, and the way to a round worth reading."""
    jobs.follow(each.job_id for each in rounds if each.status in LIVE)
    if shown.status not in (*LIVE, "completed"):
        job = workspace().suites.job_of(shown)
        if job and jobs.has_nothing_left(job):
            show.note(job.reason)
        elif job:
            jobs.show_job(job)
        elif shown.reason:
            show.warn([shown.reason])
    earlier = rounds[rounds.index(shown) + 1 :]
    finished = [each for each in earlier if each.status == "completed"]
    finished += [each for each in earlier if each.status not in (*LIVE, *CUT_SHORT)]
    if shown is not rounds[0]:
        _offer_round("This is an earlier round.", "Show the latest", None)
    elif shown.status != "completed" and finished:
        label = f"Show the table of {when(finished[0].created_at)}"
        state = "is still running" if shown.status in LIVE else "has gaps"
        _offer_round(f"This round {state}.", label, finished[0].id)


def _offer_round(message: str, label: str, round_id: str | None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(message, width="content")
        st.button(
            label,
            type="tertiary",
            icon=":material/history:",
            on_click=partial(address.update, round=round_id),
        )


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def _show_growing_table(shown: SuiteRound) -> None:
    with explained():
        table.show_table(boards.of_running_round(shown))
        st.caption(
            "Each dataset is filled in when its runs have ended. The recommendation comes at the end."
        )


def _choose_margin(default: float) -> float:
    points = address.number(
        form.MARGIN_LABEL,
        "margin",
        round(default * 100, 6),
        between=(0.0, 100.0),
        step=1.0,
        format="%g",
        help=form.MARGIN_HELP,
    )
    return round(points / 100, 8)
