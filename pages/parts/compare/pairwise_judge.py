"""The pairwise judge on the Compare page."""

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.sentences.judges import self_judging_warning
from pages.common import pickers, show
from pages.common.shell import done, explained, progress_bar, workspace


def pairwise(a: Run, b: Run, c: Comparison) -> None:
    """What a judge preferred, and the form that asks one."""
    if c.pairwise:
        show.verdict(c.pairwise.verdict)
        show.table(tables.pairwise_table(c.pairwise), titled=False)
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
        show.warn(filter(None, [self_judging_warning(model, [a.spec.model, b.spec.model])]))
        show.note(
            f"Up to {2 * min(sample or a.cases, a.cases):,} calls. Keep this page open; "
            "votes are stored as they come."
        )
        if st.button("Ask the judge", type="primary", icon=":material/gavel:"):
            with progress_bar() as on_progress:
                batch = workspace().reviews.judge_pairs(a, b, judge, options, sample, on_progress)
            if not batch.stopped:
                done(batch.sentence)
            show.warn([batch.stopped, batch.sentence])
