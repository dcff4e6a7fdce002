"""One task of a blind review: the answers, and the buttons that vote on them."""

from typing import NamedTuple

import streamlit as st

from evalcore.analysis.review_queue import ReviewTask
from evalcore.records.runs import Run
from evalcore.records.votes import Choice
from evalcore.reports.sentences.trust import grading_agreement_text
from pages.common import show
from pages.common.shell import explained, workspace

_ENOUGH_FOR_A_FIRST_CHECK = 30
_LAST_ACTION = "last review"


class _VoteButton(NamedTuple):
    """A button that casts a vote, and the key that presses it."""

    choice: Choice
    label: str
    shortcut: str


_PAIR_BUTTONS = (
    _VoteButton("a", "A is better", "A"),
    _VoteButton("b", "B is better", "B"),
    _VoteButton("tie", "Tie", "T"),
    _VoteButton("both bad", "Both bad", "X"),
)
_SINGLE_BUTTONS = (_VoteButton("pass", "Pass", "P"), _VoteButton("fail", "Fail", "F"))


@st.fragment
@explained()
def show_next_task(a: Run, b: Run, rater: str, *, singly: bool, shared: bool) -> None:
    """Show the reviewer's progress, the buttons, and the next answers to vote on.

    With `singly`, one answer is marked at a time. With `shared`, cases that others have reviewed
    are skipped.
    """
    queue = workspace().reviews.queue(a, b, rater, singly=singly, shared=shared)
    _show_progress(queue.done, queue.total)
    with st.container(horizontal=True, vertical_alignment="center"):
        if queue.task:
            _vote_buttons(queue.task, singly=singly)
        st.button(
            "Undo",
            shortcut="U",
            type="tertiary",
            disabled=not queue.done,
            on_click=lambda: _undo(a, rater, singly=singly),
        )
    instructions = "Sides are shuffled for each case. Use the buttons or their keys."
    show.note(st.session_state.get(_LAST_ACTION, instructions))
    if queue.task:
        _show_answers(queue.task, singly=singly)
    elif queue.total:
        st.success("Nothing is left to review here.")
    else:
        st.success(
            "These runs have no two answers that differ, so there is nothing to choose between."
        )


def _show_progress(reviewed: int, total: int) -> None:
    text = f"{reviewed:,} of {total:,} reviewed."
    goal = total
    if reviewed < _ENOUGH_FOR_A_FIRST_CHECK < total:
        goal = _ENOUGH_FOR_A_FIRST_CHECK
        text += f" {goal} are enough for a first check."
    st.progress(reviewed / max(1, goal), text)


def _vote_buttons(task: ReviewTask, *, singly: bool) -> None:
    # The keys name the task, so that a late click cannot land on the next one.
    key = f"{task.blank.case_id} {task.blank.a_key} {singly}"
    note_key = f"note {key}"
    buttons = _SINGLE_BUTTONS if singly else _PAIR_BUTTONS
    for button in buttons:
        st.button(
            button.label,
            shortcut=button.shortcut,
            key=f"{button.choice} {key}",
            on_click=_cast_vote,
            args=(task, button.choice, note_key),
        )
    st.text_input(
        "Note", key=note_key, placeholder="A note, before you vote", label_visibility="collapsed"
    )


def _cast_vote(task: ReviewTask, choice: Choice, note_key: str) -> None:
    """Store a vote on the task that was on screen when the button was drawn."""
    vote = task.vote(choice, st.session_state.get(note_key, ""))
    workspace().reviews.vote(vote)
    agreement = grading_agreement_text(task.grading_agrees(vote))
    st.session_state[_LAST_ACTION] = f"Saved case {vote.case_id}. {agreement}"


def _undo(run: Run, rater: str, *, singly: bool) -> None:
    """Take back the reviewer's latest vote."""
    if vote := workspace().reviews.last_vote(run, rater, singly=singly):
        workspace().reviews.undo(vote)
        st.session_state[_LAST_ACTION] = f"Took back your vote on case {vote.case_id}."


def _show_answers(task: ReviewTask, *, singly: bool) -> None:
    titles = ["Answer"] if singly else ["Answer A", "Answer B"]
    with st.container(border=True):
        show.verbatim_note(f"Case {task.pair.case.id}")
        show.card("question", task.pair.case, asked=task.question)
        columns = st.columns(len(titles), border=True)
        for column, title, text, context in zip(
            columns, titles, task.answers, task.contexts, strict=True
        ):
            with column, st.container(key=title.replace(" ", "-")):
                st.markdown(f"**{title}**")
                show.card("verbatim", text)
                if context:
                    show.card("aside", "The context of this answer", context)
