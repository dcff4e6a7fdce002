"""How far people agree with the automatic grading of one run, or of two."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from evalcore.analysis.automatic_grading import is_graded_automatically
from evalcore.analysis.corrected_estimates import MIN_REVIEWS
from evalcore.analysis.pairing import distinct_names
from evalcore.analysis.trust_records import Trust
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.rubric_trials import unlisted_disagreements_text
from evalcore.reports.sentences.trust import (
    REVIEWS_IGNORE_CLUSTERS,
    disagreement_text,
    supporting_lines,
)
from pages.common import address, answer_cards, downloads, pickers, show
from pages.common.navigation import link, stop_with_link
from pages.common.shell import workspace
from pages.parts.compare import options
from pages.parts.rubrics import changed_cases
from pages.parts.trust import teaching

DISAGREEMENTS_PER_PAGE = 5
METHOD = """
**Agreement** is the share of reviews on which both said the same. **Kappa** takes away the share
that luck would give: 0 is no better than luck, and above 0.6 is substantial. Each case
counts once: where several people reviewed it, they share its weight.

The **corrected** figure starts from the judge's figure on all cases, and shifts it by how far the
judge was off on the cases that people reviewed (prediction-powered inference). Only the cases that
the review queue drew at random enter it, and a file's grades if they leave no answer out. The
intervals of a gap and of a win rate hold however often you look, and are those that Compare gives.
"""


def show_two_runs(runs: Sequence[Run]) -> None:
    """Draw the choice of two runs, and hold their grading against people's votes."""
    a, b = pickers.pair(runs)
    query = {"a": a.id, "b": b.id, **options.in_address()}
    if teaching.is_open():
        teaching.show_form([a, b])
        return
    trust = _chosen_trust(a, b)
    _show_verdict(trust, [a, b])
    if trust.is_graded_differently:
        _link_to_each_run(a, b)
    to_verdict = query | options.for_verdict(a, b)
    has_votes = bool(trust.reviewers or trust.graders)
    with st.container(horizontal=True, vertical_alignment="center"):
        if a.has_text and b.has_text:
            link("review", "Review more" if trust.reviewers else "Start a blind review", **query)
            if not trust.has_grading:
                link("compare", "Ask a judge", tab="pairwise", **to_verdict)
        if trust.people or not trust.is_graded_differently:
            teaching.offer_above([a, b], trust)
        if not has_votes:
            return
        _draw_buttons(a, b)
    _show_figures(trust, a, b, model_colours(runs))
    if trust.people or workspace().analysis.can_compare(a, b):
        link("compare", "Back to the verdict", **to_verdict)


def _link_to_each_run(a: Run, b: Run) -> None:
    with st.container(horizontal=True):
        for run in (a, b):
            if is_graded_automatically(run):
                link("trust", f"Check run {run.id} by itself", tab="run", run=run.id)


def show_one_run(runs: Sequence[Run]) -> None:
    """Draw the choice of a run, and hold its grading against people's grades and marks."""
    if not runs:
        stop_with_link(
            "There is no run yet. Upload answers with a column of people's grades.",
            "home",
            "Start on the home page",
        )
    by_id = {run.id: run for run in runs}
    first = (workspace().reviews.runs_to_check(runs) or runs)[0]
    address.pin(run=first.id)
    run_id = address.choice(
        "Run", "run", list(by_id), first.id, show=lambda run_id: pickers.run_label(by_id[run_id])
    )
    run = by_id[run_id]
    if teaching.is_open():
        teaching.show_form([run])
        return
    trust = _chosen_trust(run, run)
    _show_verdict(trust, [run])
    if not trust.reviewers:
        if run.has_text:
            link("review", "Start a blind review", runs=run.id)
        teaching.offer_above([run], trust)
        st.caption("To check it, add a column of people's grades to its file, and upload it again.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        teaching.offer_above([run], trust)
        _draw_buttons(run, run)
    _show_figures(trust, run, run, model_colours(runs))
    link("runs", "Back to the run", run=run.id)


def _chosen_trust(a: Run, b: Run) -> Trust:
    """Draw the choice of a judge if there are several, and return how far to trust the chosen one."""
    trust = workspace().reviews.trust(a, b)
    names = list(dict.fromkeys(check.name for check in trust.graders))
    if len(names) < 2:
        return trust
    main = trust.checks[0].name if trust.checks else None
    judge = address.choice("Judge to check", "judge", names, main, width=500)
    return trust if judge == main else workspace().reviews.trust(a, b, judge)


def _show_verdict(trust: Trust, runs: Sequence[Run]) -> None:
    show.verdict(trust.verdict)
    for line in (*workspace().reviews.marked_rates(runs), *supporting_lines(trust)):
        show.say(line)
    if trust.with_judge and "cluster_by" in options.in_address():
        show.warn([REVIEWS_IGNORE_CLUSTERS])


def _draw_buttons(a: Run, b: Run) -> None:
    downloads.button("Download the votes", lambda: workspace().reviews.export(a, b), "votes.csv")
    with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
        st.markdown(METHOD)


def _show_figures(trust: Trust, a: Run, b: Run, colours: Mapping[str, str]) -> None:
    show.table(tables.corrected_table(trust.corrected))
    if not trust.corrected and trust.level == "too few":
        st.caption(f"Corrected figures appear after {MIN_REVIEWS} blind reviews.")
    show.table(tables.graders_table(trust.graders))
    if len(trust.reviewers) > 1:
        show.table(tables.agreement_table(trust.with_judge, "Each reviewer and each judge"))
    show.table(tables.agreement_table(trust.between_people, "Between people"))
    if agreements := trust.with_judge + trust.between_people:
        with st.expander("Who said what, as confusion matrices", type="compact"):
            for agreement in agreements:
                show.table(tables.confusion_table(agreement), titled=False)
    if trust.disagreements:
        _show_disagreements(a, b, trust, colours)


def _show_disagreements(a: Run, b: Run, trust: Trust, colours: Mapping[str, str]) -> None:
    """Show a page of the cases on which a person and the automatic grading differ."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Where they disagree", anchor=False, width="content")
        teaching.button([a, b])
    names = [
        answer_cards.Name(name, colours[run.model])
        for run, name in zip((a, b), distinct_names([a, b]), strict=True)
    ]
    listed = [each for each in trust.disagreements if not each.is_held_out]
    held_out = [each for each in trust.disagreements if each.is_held_out]
    if not trust.has_tested_a_draft:
        listed += held_out
    elif held_out:
        explanation = unlisted_disagreements_text(len(held_out), len(trust.disagreements))
        if changed_cases.asks_for_held_out(explanation):
            workspace().rubric_trials.list_held_out([a, b])
            st.rerun()
    if not listed:
        return
    page = show.paged(listed, noun="disagreement", size=DISAGREEMENTS_PER_PAGE)
    pairs = workspace().analysis.pairs(a, b, [disagreement.index for disagreement in page])
    for disagreement, pair in zip(page, pairs, strict=True):
        if disagreement.is_held_out:
            show.warn(["The case below is held out for testing. Do not write a rubric to fit it."])
        show.say(disagreement_text(disagreement))
        # People review only the first repeat of a case.
        reviewed = replace(pair, a=pair.a[:1], b=pair.b[:1])
        if a.id == b.id:
            answer_cards.result_card(pair.case, names[0]._replace(text=a.model), reviewed.a)
        else:
            case_link = {"a": a.id, "b": b.id, "case": pair.case.id, **options.in_address()}
            answer_cards.pair_card(reviewed, names, "Text", case_link)
