"""The pairwise judge on the Compare page."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, RaterResult
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.reports.sentences.jobs import jobs_cost_text
from evalcore.reports.sentences.judges import criteria_summary
from evalcore.reports.tables.comparisons import raters_table
from evalcore.workspace.pairwise import PairwisePlan
from pages.common import address, jobs, show
from pages.common.navigation import go
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored
from pages.parts.compare import judge_fields, options
from pages.parts.runs import resume


def show_jobs(judgings: Sequence[Job]) -> None:
    """Show each judge that is at work or has left its work unfinished. `judgings` are newest first."""
    with st.container():  # With it, the tabs below keep their place as jobs come and go.
        for job in judgings:
            if not job.imported:
                jobs.show_job(job)


def show_before_review(a: Run, b: Run, judgings: Sequence[Job]) -> None:
    """Ask a judge, and then lead to the review. No result and no named answer is shown before it."""
    resume.offer_resume([a, b])
    show_jobs(judgings)
    with st.container():
        if any(map(_covers_every_pair, judgings)):
            show_way_to_review(**address.current("a", "b"), **options.in_address())
            return
        st.subheader("Ask a judge", anchor=False)
        judge_form(a, b)
        st.button(
            "Choose another way",
            icon=":material/arrow_back:",
            type="tertiary",
            on_click=lambda: address.update(tab=None, then=None),
        )


def show_tab(a: Run, b: Run, comparison: Comparison, judgings: Sequence[Job]) -> None:
    """Show what each judge preferred, and the form that asks one."""
    results = [result for result in comparison.raters if result.kind == "judge"]
    for result in results:
        _show_result(comparison, result, judgings)
    if results:
        st.caption(
            "A flip is a pair on which the judge changed its mind with the order. It counts as a "
            "tie. “At equal length” estimates the win rate if neither answer were longer."
        )
    if any(job.live for job in judgings):
        st.caption("The judge's verdict comes when it has finished.")
        return
    if results:
        st.subheader("Ask again, or ask another judge", anchor=False)
    judge_form(a, b)


def judge_form(a: Run, b: Run) -> None:
    """Show the form that asks a judge to choose between the answers of two runs."""
    before_review = review_follows()
    if before_review:
        st.markdown(
            "The judge votes on every pair. Once it has started, you review a random few, and the "
            "verdict is yours: the judge only helps to reach it in fewer votes."
        )
    else:
        st.caption("A judge reads both answers to each case, in both orders, and picks the better.")
    # A judge that may stop takes the pairs singly, which would be wrong for related cases.
    offers_stop = not before_review and not st.query_params.get("cluster_by")
    choices = judge_fields.draw(
        "pairwise", offers_stop=offers_stop, offers_sample=not before_review
    )
    if choices is None:
        _ask_button(disabled=True)
        return
    with explained():
        plan = choices.plan(a, b)
        if plan.queue.votes and st.checkbox("Have it vote afresh, in place of its earlier votes"):
            choices = choices._replace(options=choices.options.replace(no_cache=True))
            plan = choices.plan(a, b)
        can_start = judge_fields.show_estimate([plan])
        if _ask_button(disabled=not can_start or not _has_work(plan)):
            pairwise = workspace().pairwise
            start_once((a.id, b.id, choices), lambda: start_stored(pairwise.create(plan)))
            st.rerun()


def _ask_button(*, disabled: bool) -> bool:
    return st.button("Ask the judge", type="primary", icon=":material/gavel:", disabled=disabled)


def _has_work(plan: PairwisePlan) -> bool:
    """Even without a call, a job may change whether the judge's votes end at an early stop."""
    could_stop = any(vote.could_stop_early for vote in plan.queue.votes.values())
    if plan.is_settled:
        return not could_stop
    return bool(plan.queue.pending) or (could_stop and not plan.queue.may_stop)


def _show_result(comparison: Comparison, result: RaterResult, judgings: Sequence[Job]) -> None:
    with st.container(border=True):
        if not result.pairs:
            show.warn([result.verdict])
        else:
            show.say(result.verdict)
            table = raters_table(comparison.replace(raters=(result,)))
            show.table(
                table._replace(header=table.header[1:], rows=[table.rows[0][1:]]), titled=False
            )
            if result.failure:
                show.warn([result.failure])
        if record := workspace().pairwise.judge_behind(result.rater):
            show.verbatim_note(criteria_summary(record.criteria))
        if its_jobs := [job for job in judgings if job.models[0].label == result.rater]:
            calls = [call for job in its_jobs for call in workspace().jobs.calls(job)]
            show.note(jobs_cost_text(its_jobs, calls))
        if result.pairs and result.rater != comparison.rater:
            st.button(
                "Show this judge's verdict in full",
                key=f"verdict of {result.rater}",
                on_click=lambda: address.update(
                    metric=PREFERENCE_METRIC, rater=result.rater, tab=None, show=None, slice=None
                ),
            )


def review_follows() -> bool:
    """Return whether the visitor has chosen both a judge and a review, and is still to review."""
    return st.query_params.get("then") == "review"


def _covers_every_pair(job: Job) -> bool:
    return not (job.cut_short or job.spec.get("sample") or job.spec.get("stop_early"))


def show_way_to_review(**review_address: str) -> None:
    """Lead to the blind review, and offer to show the judge's result before it."""
    st.markdown(
        "Now review a random few yourself. You need not wait for the judge. Its result is kept "
        "back, so that it cannot sway you."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Start the blind review", type="primary", icon=":material/rate_review:"):
            go("review", **review_address)
        st.button(
            "Show the result now",
            type="tertiary",
            on_click=lambda: address.update(tab=None, ask=None, then=None),
        )
