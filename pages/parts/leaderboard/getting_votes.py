"""The two ways to get votes on several runs: reviewing them, and asking one judge about them all."""

from collections.abc import Sequence

import streamlit as st

from evalcore.records.runs import Run
from pages.common import address, jobs
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored
from pages.parts.compare import judge_fields, pairwise_judge


def show_judge_at_work(runs: Sequence[Run]) -> bool:
    """Show the latest judge on these runs, unless it has completed.

    Return whether the ranking must wait, for the judge or for the review that is to follow it.
    """
    latest = next(iter(workspace().tournaments.jobs(runs)), None)
    with st.container():  # With it, what follows keeps its place as the job comes and goes.
        if latest:
            jobs.show_job(latest)
    if latest and not latest.cut_short and pairwise_judge.review_follows():
        pairwise_judge.show_way_to_review(runs=",".join(run.id for run in runs))
        return True
    if latest is None or not latest.live:
        return False
    st.caption("The ranking comes when the judge has finished. You need not wait to review.")
    _link_to_review(runs)
    return True


def offer(runs: Sequence[Run], *, is_needed: bool) -> None:
    """Offer both ways, if every run has answers to read. The form is open if votes are needed."""
    if not all(run.has_text for run in runs):
        return
    is_open = is_needed or st.query_params.get("ask") == "judge"
    with st.container(horizontal=True, vertical_alignment="center"):
        _link_to_review(runs)
        if not is_open:
            st.button(
                "Ask a judge",
                type="tertiary",
                icon=":material/gavel:",
                on_click=lambda: address.update(ask="judge"),
            )
    if is_open:
        with st.container(border=True):
            _judge_form(runs)


def _link_to_review(runs: Sequence[Run]) -> None:
    link("review", "Review them myself", runs=",".join(run.id for run in runs))


def _judge_form(runs: Sequence[Run]) -> None:
    st.markdown("**Ask a judge**")
    st.caption(
        "It chooses between the answers of each two models, in both orders, under one budget. "
        "Pairs that have its vote already are not paid for again."
    )
    # People's votes get a judge's help only where it has seen more pairs than they have.
    review_follows = pairwise_judge.review_follows()
    choices = judge_fields.draw("pairwise", offers_stop=False, offers_sample=not review_follows)
    if choices is None:
        _ask_button(disabled=True)
        return
    tournaments = workspace().tournaments
    with explained():
        plan = tournaments.plan(
            runs,
            choices.judge,
            choices.options,
            choices.sample,
            criteria=choices.criteria,
            rubric=choices.rubric,
        )
        can_start = judge_fields.show_estimate(plan.matchups)
        has_work = any(matchup.queue.pending for matchup in plan.matchups)
        if _ask_button(disabled=not (can_start and has_work)):
            run_ids = [run.id for run in runs]
            start_once((run_ids, choices), lambda: start_stored(tournaments.create(plan)))
            # The page must stay on these runs, also if newer ones are made meanwhile.
            address.update(ask=None, rater=None, run=run_ids)
            st.rerun()


def _ask_button(*, disabled: bool) -> bool:
    return st.button("Ask the judge", type="primary", icon=":material/gavel:", disabled=disabled)
