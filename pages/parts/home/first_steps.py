"""What the Home page offers: an example and the demo, or the next steps for an uploaded file."""

from typing import Any

import streamlit as st

from evalcore.datasets import Draft
from evalcore.records.options import RunOptions
from evalcore.records.text import markdown_text
from evalcore.reports.tables import TextTable
from evalcore.scorers.proposal import SENTENCES_NEED_A_JUDGE
from pages.common import show
from pages.common.navigation import go
from pages.common.shell import explained, workspace
from pages.common.starting import do_once
from pages.parts.datasets import cases
from pages.parts.runs import scoring_form, start

_CASES_SHOWN = 5
_EXAMPLE = TextTable(
    title="An example",
    header=["question", "expected", "category", "output_a", "output_b"],
    rows=[["What is 6 × 7?", "42", "maths", "42", "It is 48."]],
)


def show_example_file() -> None:
    """Show what a file looks like."""
    st.caption(
        "A file looks like this. Only the question is needed if models are to answer it here."
    )
    show.table(_EXAMPLE, titled=False)


def offer_demo() -> None:
    """Draw the button that opens the demo's comparison."""
    st.caption(
        "No file at hand? See two small models' real answers to 200 questions. It needs no key."
    )
    if st.button("Open the demo", icon=":material/play_circle:", type="primary"):
        with st.spinner("Scoring the recorded answers…"):
            a, b = do_once("demo", workspace().runs.demo)
        go("compare", a=a.id, b=b.id)


def show_next_steps(draft: Draft) -> None:
    """Offer to score an uploaded file here, or to take it to New run, and show its first cases."""
    dataset = draft.dataset
    proposed = workspace().datasets.proposed_scorer(draft)
    scorers: list[dict[str, Any]] = []
    can_score = False
    if dataset.outputs:
        scorers = scoring_form.scorers([proposed] if proposed else [], dataset.fingerprint, dataset)
        can_score = bool(scorers) or dataset.has_checks
        if not can_score:
            st.info(
                "With no expected answers, choose a scorer above, or set up a model as the judge."
            )
    else:
        st.info(
            "This file has no answers yet. Choose their columns above, or have models answer it."
        )
    needs_judge = scorers == [proposed] and workspace().datasets.expects_sentences(draft)
    if needs_judge:
        st.info(markdown_text(SENTENCES_NEED_A_JUDGE), icon=":material/gavel:")

    score_pressed, set_up_pressed = _draw_buttons(can_score=can_score, needs_judge=needs_judge)
    with explained(), st.spinner("Storing the dataset…"):
        if score_pressed:
            start.start_runs(workspace().runs.plan(draft, RunOptions(scorers=tuple(scorers))))
        if set_up_pressed:
            go("run", dataset=workspace().datasets.save(draft, replace=True).ref)
    first_cases = cases.cases_frame(dataset, draft.cases[:_CASES_SHOWN])
    with show.excerpt("first-cases"):
        st.dataframe(first_cases, hide_index=True, alt="The first cases")
    if dataset.size > _CASES_SHOWN:
        st.caption(f"The first {_CASES_SHOWN} of {dataset.size:,} cases.")


def _draw_buttons(*, can_score: bool, needs_judge: bool) -> tuple[bool, bool]:
    """Return whether the button that scores was pressed, and whether the one for New run was."""
    with st.container(horizontal=True):
        if needs_judge:
            set_up = st.button("Have a judge grade them", type="primary", icon=":material/gavel:")
            score = st.button("Read the answers side by side")
        elif can_score:
            score = st.button("Get the verdict", type="primary", icon=":material/balance:")
            set_up = st.button("Set up models or a judge")
        else:
            score = False
            set_up = st.button("Set up models or a judge", type="primary")
    return score, set_up
