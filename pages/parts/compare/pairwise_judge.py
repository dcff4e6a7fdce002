"""The pairwise judge on the Compare page."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, Pairwise
from evalcore.records.jobs import Job
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.reports.sentences.judges import self_judging_warning
from pages.common import jobs, limits, pickers, show
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored


def show_jobs(judgings: Sequence[Job]) -> None:
    """Show each judge that is at work, or that has left its work unfinished."""
    with st.container():  # With it, the tabs below keep their place as jobs come and go.
        for job in judgings:
            if not job.imported:
                jobs.show_job(job)


def show_tab(a: Run, b: Run, comparison: Comparison, judgings: Sequence[Job]) -> None:
    """Show what a judge preferred, and the form that asks one. `judgings` are newest first."""
    if any(job.live for job in judgings):
        st.caption("The judge's verdict comes when it has finished.")
        return
    if comparison.pairwise:
        _show_preference(comparison.pairwise, judgings)
    st.caption(
        "A judge reads both answers to each case, in both orders, and picks the better. If it "
        "changes its mind with the order, that is a flip and counts as a tie. “At equal length” "
        "estimates the win rate if neither answer were longer."
    )
    judge_form(a, b)


def _show_preference(preference: Pairwise, newest_first: Sequence[Job]) -> None:
    show.verdict(preference.verdict)
    show.table(tables.pairwise_table(preference), titled=False)
    for job in newest_first:
        if job.models[0].label == preference.judge:
            show.note(job_cost_text(job, workspace().jobs.calls(job)))
            return


def judge_form(a: Run, b: Run) -> None:
    """Show the form that asks a judge to choose between the answers of two runs."""
    pairwise = workspace().pairwise
    with st.container(horizontal=True):
        judge = pickers.model("Judge", "pairwise judge", workspace().settings.judge)
        sample = st.number_input(
            "Judge only a random sample of", min_value=1, value=None, placeholder="All cases"
        )
        budget = limits.dollar_budget("pairwise")
    if not judge:
        return
    address = pickers.server_address([judge], "pairwise url")
    token_limits = limits.advanced_token_limits("pairwise")
    options = ProviderOptions(base_url=address, budget_usd=budget, **token_limits)
    with explained():
        model = pairwise.judge(judge, options)
        if warning := self_judging_warning(model, [a.spec.model, b.spec.model]):
            show.warn([warning])
        show.note(f"Up to {2 * min(sample or a.cases, a.cases):,} calls.")
        if st.button("Ask the judge", type="primary", icon=":material/gavel:"):
            start_once(
                (a.id, b.id, judge, options, sample),
                lambda: start_stored(pairwise.create_job(a, b, judge, options, sample)),
            )
            st.rerun()
