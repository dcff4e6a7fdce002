"""One task of a blind review: the answers, and the buttons that vote on them."""

from typing import NamedTuple

import streamlit as st

from evalcore.analysis.review_tasks import ReviewTask
from evalcore.records.votes import Choice
from evalcore.workspace.review_sessions import ReviewSession
from evalcore.workspace.reviews import ReviewKind
from pages.common import address, show
from pages.common.answer_lines import words_and_call_lines
from pages.common.shell import explained, show_error
from pages.parts.review import browser, results
from pages.parts.review.turns import Turns, note_key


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
_NOTHING_TO_DO: dict[ReviewKind, str] = {
    "choose": "These runs have no two answers that differ, so there is nothing to choose between.",
    "mark": "There is no answer to mark.",
    "decide": "No answer is waiting for a decision.",
}


@st.fragment
@explained()
def show_next_task(session: ReviewSession, kind: ReviewKind) -> None:
    """Show the reviewer's progress, the buttons, and the next answers to vote on."""
    turns = Turns.of(session, kind)
    queue = turns.queue(session)
    if not queue.total:
        st.info(_NOTHING_TO_DO[kind])
        return
    certainty = session.certainty()
    # The case is sent first and the count last, so that no button works before its case is in view,
    # and every button works once the count is.
    bar = st.container(key="review-bar", gap="xsmall")
    with st.container(key="review-case"):
        if queue.task:
            _show_case(queue.task, among_several=len(session.runs) > 2 and kind == "choose")
    with bar:
        with st.container():
            results.show_progress(session.runs, kind, queue, certainty)
        with st.container(horizontal=True, vertical_alignment="center"):
            _draw_buttons(session, turns, queue.task, can_undo=queue.done > 0)
    browser.mark_drawn(turns.turn)
    with bar:
        hint = "Use the buttons or their keys."
        if kind == "choose":
            hint = f"Sides are shuffled for each case. {hint}"
        with st.container(key="review-count"):
            reviewed = f"{queue.done:,} of {queue.total:,} reviewed."
            show.verbatim_note(f"{reviewed} {turns.last_action or hint}")
        if turns.error:
            show_error(turns.error)


def _draw_buttons(
    session: ReviewSession, turns: Turns, task: ReviewTask | None, *, can_undo: bool
) -> None:
    turn = turns.turn

    def key(shortcut: str) -> str:
        """The script in browser.html finds a button, and the turn that it is for, by this."""
        return f"review-key-{shortcut.lower()}-turn-{turn}"

    if task:
        for button in _PAIR_BUTTONS if len(task.answers) == 2 else _SINGLE_BUTTONS:
            st.button(
                button.label,
                shortcut=button.shortcut,
                key=key(button.shortcut),
                on_click=turns.cast,
                args=(session, turn, task, button.choice),
            )
        st.text_input(
            "Note",
            turns.kept_note(task),
            key=note_key(turn),
            placeholder="A note, before you vote",
            label_visibility="collapsed",
        )
    st.button(
        "Undo",
        shortcut="U",
        key=key("U"),
        type="tertiary",
        disabled=not can_undo,
        on_click=turns.undo,
        args=(session, turn),
    )


def _show_case(task: ReviewTask, *, among_several: bool) -> None:
    heading = f"Case {task.pair.case.id}"
    if among_several:
        heading += ". It comes up once for each two models, with their answers."
    with st.container(horizontal=True, vertical_alignment="center"):
        show.verbatim_note(heading)
        is_plain = address.toggle("Plain text", "plain")
    show.card("question", task.pair.case, asked=task.question, as_markdown=not is_plain)
    if task.hides_prompts:
        show.note("The models' own prompts differ. They are hidden, so as not to give them away.")
    titles = ["Answer A", "Answer B"] if len(task.answers) == 2 else ["Answer"]
    columns = st.columns(len(titles), border=True)
    for column, title, text, context in zip(
        columns, titles, task.answers, task.contexts, strict=True
    ):
        with column, st.container(key=title.replace(" ", "-")):
            st.markdown(f"**{title}**")
            words, calls = words_and_call_lines(text)
            if words is not None:
                show.card("verbatim" if is_plain else "rendered", words)
            if calls:
                show.card("tool_calls", [(calls, False)])
            if context:
                show.card("aside", "The context of this answer", context)
    if task.doubts:
        show.card("aside", "Why no rule can tell", "\n".join(task.doubts))
