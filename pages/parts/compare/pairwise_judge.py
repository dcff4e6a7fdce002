"""The pairwise judge on the Compare page."""

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.jobs import Job
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.sentences.jobs import calls_text
from evalcore.reports.sentences.judges import self_judging_warning
from pages.common import jobs, pickers, show
from pages.common.shell import explained, workspace


def show_jobs(a: Run, b: Run) -> None:
    """Each judge that is at work on these runs, or whose latest job on them is unfinished."""
    for job in _latest_jobs(a, b).values():
        if not job.imported:
            jobs.show_job(job)


def _latest_jobs(a: Run, b: Run) -> dict[str, Job]:
    """The latest job of each judge, by the judge's label."""
    oldest_first = reversed(workspace().reviews.pairwise_jobs(a, b))
    return {job.models[0].label: job for job in oldest_first}


def pairwise(a: Run, b: Run, comparison: Comparison) -> None:
    """What a judge preferred, and the form that asks one."""
    latest = _latest_jobs(a, b)
    if any(job.live for job in latest.values()):
        st.caption("The judge's verdict comes when it has finished.")
        return
    if preferred := comparison.pairwise:
        show.verdict(preferred.verdict)
        show.table(tables.pairwise_table(preferred), titled=False)
        if preferred.judge in latest:
            show.note(calls_text(workspace().jobs.calls(latest[preferred.judge])))
    st.caption(
        "A judge reads both answers to each case, in both orders, and picks the better. If it "
        "changes its mind with the order, that is a flip and counts as a tie. “At equal length” "
        "estimates the win rate if neither answer were longer."
    )
    with st.container(horizontal=True):
        judge = pickers.model("Judge", "pairwise judge", workspace().settings.judge)
        sample = st.number_input(
            "Judge only a random sample of", 1, value=None, placeholder="All cases"
        )
        budget = st.number_input(
            "Budget in dollars", 0.0, value=None, placeholder=f"{DEFAULT_BUDGET_USD:g}"
        )
    options = ProviderOptions(
        base_url=pickers.server_address([judge], "pairwise url"), budget_usd=budget
    )
    if not judge:
        return
    with explained():
        model = workspace().reviews.judge(judge, options)
        if warning := self_judging_warning(model, [a.spec.model, b.spec.model]):
            show.warn([warning])
        show.note(f"Up to {2 * min(sample or a.cases, a.cases):,} calls.")
        if st.button("Ask the judge", type="primary", icon=":material/gavel:"):
            job = workspace().reviews.create_pairwise_job(a, b, judge, options, sample)
            workspace().jobs.start(job)
            st.rerun()
