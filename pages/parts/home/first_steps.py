"""What the Home page offers before a file is dropped: the demos, and the kinds of file that work."""

from functools import partial
from typing import NamedTuple

import streamlit as st

from evalcore.workspace.demos import Sample, sample_file
from pages.common import downloads
from pages.common.navigation import go, link
from pages.common.shell import workspace
from pages.common.starting import do_once


class _Kind(NamedTuple):
    """A kind of file: what it holds, and what Evalcore does with it."""

    title: str
    holds: str
    outcome: str


_KINDS: dict[Sample, _Kind] = {
    "expected-answers": _Kind(
        "Expected answers",
        "Questions, the right answers, and what each model said.",
        "Evalcore checks each answer, and gives the verdict at once.",
    ),
    "scores": _Kind(
        "Scores",
        "Ratings, or pass and fail, that graders have already given.",
        "You learn whether the gap is real, on your own scale.",
    ),
    "open-ended-answers": _Kind(
        "Open-ended answers",
        "Questions and each model's answers, with no right answer.",
        "You or a judge pick the better ones, until the winner is certain.",
    ),
}


def offer_demos(*, stands_out: bool) -> None:
    """Draw the buttons that open the two demos."""
    demos = workspace().demos
    st.subheader("No file at hand?", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        open_ended = st.button(
            "Try the open-ended demo",
            icon=":material/play_circle:",
            type="primary" if stands_out else "secondary",
        )
        checked = st.button("Open the demo of checked answers", icon=":material/task_alt:")
        st.caption("Both hold small models' real answers, and need no key.")
    if open_ended:
        with st.spinner("Storing the recorded answers…"):
            a, b = do_once("open-ended demo", demos.open_ended)
        go("compare", a=a.id, b=b.id, tab="why")
    if checked:
        with st.spinner("Scoring the recorded answers…"):
            a, b = do_once("checked demo", demos.checked)
        go("compare", a=a.id, b=b.id)


def show_kinds_of_file() -> None:
    """Describe the three kinds of file, each with a sample to download."""
    st.subheader("Three kinds of file give a verdict", anchor=False)
    for column, (sample, kind) in zip(st.columns(3, border=True), _KINDS.items(), strict=True):
        with column:
            st.markdown(f"**{kind.title}**  \n{kind.holds}")
            st.caption(kind.outcome)
            downloads.button(
                "Download a sample", partial(sample_file, sample), f"{sample}.csv", key=sample
            )
    st.caption(
        "One table will do, and so will a file for each model, or an export from promptfoo, "
        "Inspect, ragas and other tools. With only questions, models can answer them here."
    )
    link("models", "Testing your own chatbot or service? Connect it", tab="services")
