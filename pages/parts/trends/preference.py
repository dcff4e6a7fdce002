"""What a trend of win rates needs: a baseline, a rater, and votes on each run."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.contenders import can_be_voted_on
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.trend_records import Omission
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from pages.common import address, show
from pages.common.navigation import link, stop_with_link
from pages.common.shell import workspace
from pages.parts.trends import pinning

_RUNS_ON_A_PAGE = 5


@st.cache_data(max_entries=16, show_spinner="Reading the votes…")
def _cached_raters(dataset: str, cache_key: object) -> list[str]:
    return workspace().analysis.trend_raters(dataset)


def choose_rater(dataset: str, cache_key: object) -> str | None:
    """Draw the choice of a rater, if anybody has voted. `cache_key` must change with the votes."""
    raters = _cached_raters(dataset, cache_key)
    if not raters:
        return None
    address.pin(rater=raters[0])
    return address.choice("Votes by", "rater", raters, raters[0])


def offer_to_pin(runs: Sequence[Run]) -> None:
    """Say that a baseline is needed, and offer to pin one of the runs, which are newest first."""
    candidates = [run for run in runs if can_be_voted_on(run)]
    if not candidates:
        stop_with_link("No finished run has answers to vote on.", "run", "Start a run")
    show.verdict(
        "No baseline is pinned for this dataset. Pin one, and each other run gets its win rate "
        "against it."
    )
    pinning.offer(candidates)


def offer_votes(baseline: str, omitted: Sequence[Omission]) -> None:
    """List the runs without votes, newest first, each with the two ways to get some."""
    unvoted = [
        run
        for run, reason in reversed(omitted)
        if reason == "no votes" and can_be_voted_on(run) and run.has_text
    ]
    if not unvoted:
        return
    st.subheader("Runs without votes", anchor=False)
    for run in show.paged(unvoted, "run", _RUNS_ON_A_PAGE):
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.markdown(markdown_text(f"{run.model}, run {run.id}"), width="stretch")
            link("review", "Review them myself", a=baseline, b=run.id)
            link(
                "compare",
                "Ask a judge",
                a=baseline,
                b=run.id,
                metric=PREFERENCE_METRIC,
                tab="pairwise",
            )
