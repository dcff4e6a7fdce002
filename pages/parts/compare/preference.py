"""What stands beside the verdict when people or judges have chosen between the answers."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.comparison_records import Comparison, RaterResult
from evalcore.analysis.metrics import PREFERENCE_METRIC, default_metric
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.records.text import find_name
from evalcore.reports.sentences.preferences import (
    equal_length_text,
    preference_notes,
    rater_finding,
    votes_needed_text,
)
from pages.common import address, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.compare import options, overview, ways

_PEOPLE_WITH_JUDGE = ""
"""People's votes with a judge's help have no name in the address, because they are the default."""


def linked_rater(a: Run, b: Run) -> str | None:
    """Return the rater that the address names, if they have voted on these runs."""
    linked = st.query_params.get("rater")
    if not linked:
        return None
    rater = find_name(linked, workspace().analysis.raters(a, b))
    if rater and rater != linked:
        address.update(rater=rater)
    return rater


def is_at_work(result: RaterResult, judgings: Sequence[Job]) -> bool:
    """Return whether a rater is a judge that is still voting, whose figures would mislead."""
    working = {job.models[0].label for job in judgings if job.live}
    return result.kind == "judge" and result.rater in working


def show_rater(a: Run, b: Run, comparison: Comparison, warn_in: DeltaGenerator) -> list[str]:
    """Show whose votes these are, the choice of another rater, and what would settle the result.

    Returns:
        The comparison's notes that are not shown here, because they are warnings.
    """
    result = comparison.preference
    assert result
    has_trouble = result.kind == "judge" and (result.unscored or result.flagged)
    remarks = [] if has_trouble else preference_notes(result)
    left, right = st.columns([2, 3], gap="medium", vertical_alignment="center")
    with left:
        _choose_rater(a, b, comparison, warn_in)
    with right:
        if equal_length := equal_length_text(comparison, result):
            show.say(equal_length)
        if remarks:
            show.note(" ".join(remarks))
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.pairs and (needed := votes_needed_text(result)):
            show.say(needed)
        _offer_more_votes(a, b, result)
        if default_metric([a, b]) != PREFERENCE_METRIC:
            options.switch_to_scores_button(a, b)
    # Of a judge that only failed, the verdict says all that there is to say.
    said = remarks if result.pairs else preference_notes(result)
    return [note for note in comparison.notes if note not in said]


def _choose_rater(a: Run, b: Run, comparison: Comparison, warn_in: DeltaGenerator) -> None:
    judges = {result.rater for result in comparison.raters if result.kind == "judge"}
    labels = {name: _rater_label(name, judges) for name in workspace().analysis.raters(a, b)}
    default = overview.comparison(a, b, PREFERENCE_METRIC, comparison.cluster_by).preference
    assert default
    if default.assisting_judge:
        helped = f"People, with the help of {default.assisting_judge}"
        labels = {_PEOPLE_WITH_JUDGE: helped, **labels}
    address.choice(
        "Whose votes count",
        "rater",
        list(labels),
        _PEOPLE_WITH_JUDGE if default.assisting_judge else default.rater,
        show=lambda name: labels.get(name, name),
        clears=["show", "slice"],
        warn_in=warn_in,
    )


def _rater_label(name: str, judges: set[str]) -> str:
    if name in judges:
        return f"The judge {name}"
    return "People" if name == "people" else f"The reviewer {name}"


def needs_more_votes(result: RaterResult) -> bool:
    """Return whether a rater has found no winner yet, and has pairs left to vote on."""
    return not result.winner and result.pairs + result.unscored < result.pairs_available


def _offer_more_votes(a: Run, b: Run, result: RaterResult) -> None:
    if not (a.has_text and b.has_text):
        return
    query = {"a": a.id, "b": b.id, **options.in_address()}
    if result.kind == "judge":
        if not result.pairs:
            link("review", ways.REVIEW_LABEL, **query)
        elif needs_more_votes(result):
            st.button("Have it judge more", on_click=lambda: address.update(tab="pairwise"))
    elif needs_more_votes(result):
        link("review", "Go on reviewing", **query)


def show_beside_scores(a: Run, b: Run, comparison: Comparison) -> None:
    """Under a verdict on scores, say what people and each judge preferred, and lead to that."""
    models = (comparison.a.model, comparison.b.model)
    if not comparison.raters:
        return
    results = [result for result in comparison.raters if result.kind == "judge"]
    people = next((result for result in comparison.raters if result.kind == "people"), None)
    check = comparison.review_check
    # The check of the grading may already have said what people chose.
    if people and not (check and check.basis == "choices"):
        if results and people.pairs:
            # People's verdict is the one that a judge's votes sharpen, as on every other page.
            default = overview.comparison(a, b, PREFERENCE_METRIC, comparison.cluster_by)
            people = default.preference or people
        results.insert(0, people)
    findings = [rater_finding(result, *models) + "." for result in results]
    with st.container(horizontal=True, vertical_alignment="center", border=bool(findings)):
        if findings:
            with st.container():
                show.say(" ".join(findings))
        options.switch_button(PREFERENCE_METRIC)
