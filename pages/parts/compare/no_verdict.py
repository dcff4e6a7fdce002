"""What the Compare page shows for two runs that have no verdict: why, and the ways to one."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalcore.analysis.metrics import PREFERENCE_METRIC, has_scores
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.workspace.demos import is_open_ended_demo
from pages.common import address, hints, show
from pages.common.navigation import link
from pages.common.shell import show_error, workspace
from pages.parts.cases.table import show_table
from pages.parts.compare import options, pairwise_judge, tour, ways
from pages.parts.runs import resume, run_actions
from pages.parts.why import tab as why


def explain(error: EvalcoreError, a: Run, b: Run) -> None:
    """Say why two runs cannot be compared, and offer to score them alike if that would help."""
    hints.offer(Hint.RESCORE)
    show_error(error)
    if Hint.RESCORE not in str(error):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        run_actions.score_again_button([a, b])
        link("runs", "Read the answers", run=f"{a.id},{b.id}")
        if a.has_text and b.has_text:
            options.switch_button(PREFERENCE_METRIC)


def offer_ways(
    a: Run, b: Run, judgings: Sequence[Job], cluster_by: str | None, colours: Mapping[str, str]
) -> None:
    """Show the ways to a first vote, or the judge that is casting it, and then the answers."""
    hints.offer(Hint.RESCORE)
    is_judging = any(job.live for job in judgings)
    asks_judge = st.query_params.get("tab") == "pairwise"
    has_text = a.has_text and b.has_text
    # The demo's guide stands where the ways would, and they end the page.
    has_guide = is_open_ended_demo([a, b]) and not is_judging and not asks_judge
    with st.container():
        if has_guide:
            tour.show_guide(a, b, None)
        elif not is_judging and not (asks_judge and has_text):
            show.verdict(_why_no_verdict(a, b))
        resume.offer_resume([a, b])
    pairwise_judge.show_jobs(judgings)
    with st.container():
        if is_judging:
            _wait_for_judge()
        elif not has_text:
            run_actions.score_again_button([a, b])
        elif asks_judge:
            st.subheader("Ask a judge", anchor=False)
            pairwise_judge.judge_form(a, b)
            st.button(
                "Choose another way",
                icon=":material/arrow_back:",
                type="tertiary",
                on_click=lambda: address.update(tab=None),
            )
        elif not has_guide:
            ways.offer([a, b])
            _offer_further_ways(a, b)
    cases_tab, why_tab = address.tabs({"cases": "Cases", "why": "Why"})
    if cases_tab.open:
        with cases_tab:
            show_table([a, b], compare=True, metric=PREFERENCE_METRIC)
    if why_tab.open:
        with why_tab:
            why.show_tab(a, b, None, cluster_by, colours)
    if has_guide:
        st.subheader("Three ways to a verdict", anchor=False)
        ways.offer([a, b])


def _why_no_verdict(a: Run, b: Run) -> str:
    unscored = [run for run in (a, b) if not has_scores(run)]
    if without_text := [run for run in (a, b) if not run.has_text]:
        return (
            f"The file of {without_text[0].model} holds no answers to choose between, so there is "
            "no verdict on preference."
        )
    if len(unscored) == 2:
        reason = "These answers have no scores"
    elif unscored:
        reason = f"The answers of {unscored[0].model} have no scores"
    else:
        reason = "Nobody has chosen between these answers"
    return f"{reason}, so there is no verdict yet. Who should choose the better one?"


def _wait_for_judge() -> None:
    st.caption("The verdict comes when the judge has finished.")
    if st.query_params.get("tab") == "pairwise":
        address.update(tab=None)  # The verdict then opens on its overview, and not on the form.


def _offer_further_ways(a: Run, b: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if has_scores(a) and has_scores(b):
            options.switch_to_scores_button(a, b)
        else:
            st.caption("Or grade each answer with a scorer or a rubric:", width="content")
            run_actions.score_again_button([a, b], stands_out=False)
        together = [run.id for run in workspace().runs.all() if run.job_id == a.job_id]
        if a.job_id and len(together) > 2 and b.id in together:
            ids = ",".join(sorted(together, key=int))
            link("runs", f"Review or judge all {len(together)} models together", run=ids)
