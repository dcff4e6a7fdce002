"""What the Home page offers before a file is dropped: what can be dropped, and the demo."""

import streamlit as st

from evalcore.reports.tables import TextTable
from pages.common import show
from pages.common.navigation import go, link
from pages.common.shell import workspace
from pages.common.starting import do_once

_EXAMPLE = TextTable(
    title="An example",
    header=["question", "expected", "category", "output_a", "output_b"],
    rows=[["What is 6 × 7?", "42", "maths", "42", "It is 48."]],
)


def show_example_file() -> None:
    """Say what can be dropped, and show what a file looks like."""
    st.markdown(
        "- **A file for each model**, with or without a file of the questions\n"
        "- **A sheet that is already graded**, with scores or pass and fail\n"
        "- **An export** from promptfoo, Inspect, lm-evaluation-harness, ragas and others\n"
        "- **One table** like this, or only its questions if models are to answer them here"
    )
    show.table(_EXAMPLE, titled=False)
    link("models", "Testing your own chatbot or service? Connect it", tab="services")


def offer_demo() -> None:
    """Draw the button that opens the demo's comparison."""
    st.caption(
        "No file at hand? See two small models' real answers to 200 questions. It needs no key."
    )
    if st.button("Open the demo", icon=":material/play_circle:", type="primary"):
        with st.spinner("Scoring the recorded answers…"):
            a, b = do_once("demo", workspace().runs.demo)
        go("compare", a=a.id, b=b.id)
