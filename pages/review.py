"""Blind review: no model's name, and no judge's opinion, is on the page before a vote."""

import streamlit as st

from evalcore.analysis.review_queue import ReviewTask
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from evalcore.records.votes import Choice
from evalcore.reports.sentences.trust import grading_agreement_text
from pages.common import pickers, show
from pages.common.shell import explained, link, workspace

CHOICES: dict[bool, dict[Choice, tuple[str, str]]] = {
    False: {
        "a": ("A is better", "A"),
        "b": ("B is better", "B"),
        "tie": ("Tie", "T"),
        "both bad": ("Both bad", "X"),
    },
    True: {"pass": ("Pass", "P"), "fail": ("Fail", "F")},
}
ENOUGH = 30
reviews = workspace().reviews


def cast(task: ReviewTask, choice: Choice, note_key: str) -> None:
    """Store a vote on the task that was on screen when the button was drawn."""
    vote = task.vote(choice, st.session_state.get(note_key, ""))
    reviews.vote(vote)
    agreement = grading_agreement_text(task.grading_agrees(vote))
    st.session_state["last review"] = f"Saved case {vote.case_id}. {agreement}"


def undo(run: Run, rater: str, singly: bool) -> None:
    """Take back the reviewer's latest vote."""
    if vote := reviews.last_vote(run, rater, singly=singly):
        reviews.undo(vote)
        st.session_state["last review"] = f"Took back your vote on case {vote.case_id}."


def set_name(name: str) -> None:
    """Keep the reviewer's name in the session for other pages, and in the URL for a reload."""
    st.session_state["reviewer"] = st.query_params["reviewer"] = name.strip()


def ask_name() -> str:
    """Once there is a name, its field goes: it would keep the focus, and take the voting keys."""
    name: str = st.query_params.get("reviewer", st.session_state.get("reviewer", "")).strip()
    if name:
        st.session_state["reviewer"] = name
        if "reviewer" not in st.query_params:
            st.query_params["reviewer"] = name
        label = markdown_text(f"Reviewing as {name}")
        st.button(label, icon=":material/edit:", on_click=set_name, args=("",))
    else:
        st.text_input(
            "Your name", key="name", on_change=lambda: set_name(st.session_state["name"]), width=220
        )
    return name


@st.fragment
@explained()
def review(a: Run, b: Run, rater: str, singly: bool, shared: bool) -> None:
    """The next task, and the buttons."""
    queue = reviews.queue(a, b, rater, singly=singly, shared=shared)
    task, goal = queue.task, min(ENOUGH, queue.total) if queue.done < ENOUGH else queue.total
    advice = f" {goal} are enough for a first check." if queue.done < goal < queue.total else ""
    st.progress(queue.done / max(1, goal), f"{queue.done:,} of {queue.total:,} reviewed.{advice}")
    with st.container(horizontal=True, vertical_alignment="center"):
        if task:
            key = f"{task.blank.case_id} {task.blank.a_key} {singly}"
            for choice, (label, letter) in CHOICES[singly].items():
                st.button(
                    label,
                    shortcut=letter,
                    key=f"{choice} {key}",
                    on_click=cast,
                    args=(task, choice, f"note {key}"),
                )
            st.text_input(
                "Note",
                key=f"note {key}",
                placeholder="A note, before you vote",
                label_visibility="collapsed",
            )
        st.button(
            "Undo",
            shortcut="U",
            type="tertiary",
            disabled=not queue.done,
            on_click=undo,
            args=(a, rater, singly),
        )
    show.note(
        st.session_state.get(
            "last review", "Sides are shuffled for each case. Use the buttons or their keys."
        )
    )
    if task is None:
        st.success(
            "Nothing is left to review here."
            if queue.total
            else "These runs have no two answers that differ, so there is nothing to choose between."
        )
        return
    with st.container(border=True):
        show.note(f"Case {task.pair.case.id}")
        show.card("question", task.pair.case)
        titles = ["Answer"] if singly else ["Answer A", "Answer B"]
        for column, title, text in zip(
            st.columns(len(titles), border=True), titles, task.answers, strict=True
        ):
            with column, st.container(key=title.replace(" ", "-")):
                st.markdown(f"**{title}**")
                show.card("verbatim", text)


st.title("Blind review", anchor=False)
runs = workspace().runs.all()
with st.expander("Runs under review", type="compact", expanded=len(runs) < 2):
    a, b = pickers.pair(runs, pickers.blind_label)
with st.container(horizontal=True, vertical_alignment="bottom"):
    rater = st.session_state.get("signed_in_as") or ask_name()
    mode = st.segmented_control(
        "ReviewTask",
        ["Pick the better", "Mark pass or fail"],
        default="Pick the better",
        required=True,
        key="task",
        bind="query-params",
    )
    shared = st.toggle(
        "Skip what others have reviewed",
        help="Off, reviewers get the same cases, which shows how well people agree.",
    )
if not rater:
    st.info(
        "Enter your name to start. Each vote is stored at once under it.", icon=":material/person:"
    )
    st.stop()
review(a, b, rater, mode == "Mark pass or fail", shared)
link("trust", "See whether the judge agrees with you", a=a.id, b=b.id)
