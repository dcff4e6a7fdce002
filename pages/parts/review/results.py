"""How far a review has come, and the ways from it to its result."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.certainty import Certainty
from evalcore.analysis.metrics import PREFERENCE_METRIC, has_scores
from evalcore.analysis.review_tasks import ReviewQueue
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from evalcore.workspace.reviews import ReviewKind
from pages.common import address
from pages.common.navigation import go, link

_ENOUGH_FOR_A_FIRST_CHECK = 30


def show_progress(
    runs: Sequence[Run], kind: ReviewKind, queue: ReviewQueue, certainty: Certainty | None
) -> None:
    """Say how far the review has come. Once the reviewer can stop, offer the verdict."""
    if certainty and certainty.state == "certain":
        _offer_result(runs, kind, certainty.text, good=True)
    elif certainty and certainty.state == "too close":
        _offer_result(runs, kind, f"{certainty.text} You can stop.", good=False)
    elif queue.task is None:
        _offer_result(runs, kind, "Nothing is left to review here.", good=True)
    elif certainty:
        st.progress(certainty.progress, markdown_text(certainty.text))
    elif kind == "decide":
        st.progress(
            queue.done / queue.total, "Each mark decides its case, and the pass rate follows."
        )
    elif queue.done < _ENOUGH_FOR_A_FIRST_CHECK < queue.total:
        text = f"{_ENOUGH_FOR_A_FIRST_CHECK} marks are enough for a first check."
        st.progress(queue.done / _ENOUGH_FOR_A_FIRST_CHECK, text)
    else:
        st.progress(queue.done / queue.total, "More marks make the pass rate more exact.")


def links(runs: Sequence[Run], kind: ReviewKind) -> None:
    """Show the links to the result so far, and to the check of the automatic grading."""
    with st.container(horizontal=True):
        page, query = _result_page(runs, kind)
        link(page, "See the result so far", **query)
        if page == "compare" and all(has_scores(run) for run in runs) and kind == "choose":
            options = address.current("metric", "cluster_by")
            link(
                "trust",
                "See whether the judge agrees with you",
                a=runs[0].id,
                b=runs[1].id,
                **options,
            )


def _offer_result(runs: Sequence[Run], kind: ReviewKind, message: str, *, good: bool) -> None:
    box = st.success if good else st.info
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        box(f"**{markdown_text(message)}**")
        if st.button("See the verdict", type="primary", icon=":material/arrow_forward:"):
            page, query = _result_page(runs, kind)
            go(page, **query)


def _result_page(runs: Sequence[Run], kind: ReviewKind) -> tuple[str, dict[str, str]]:
    """Return the page that shows what a review has found, and its parameters."""
    first = runs[0]
    if len(runs) == 1:
        if kind == "mark" and has_scores(first):
            return "trust", {"tab": "run", "run": first.id}
        return "runs", {"run": first.id}
    query = address.current("metric", "cluster_by")
    if kind == "choose":
        query = {"metric": PREFERENCE_METRIC, **address.current("cluster_by")}
    if len(runs) > 2:
        run_ids = ",".join(run.id for run in runs)
        return "leaderboard", {"dataset": first.dataset.ref, "run": run_ids, **query}
    return "trust" if kind == "mark" else "compare", {"a": first.id, "b": runs[1].id, **query}
