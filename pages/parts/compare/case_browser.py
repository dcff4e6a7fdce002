"""The cases of a comparison: filters, and a page of them side by side."""

from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st

from evalcore.analysis.cases import CaseOrder
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.paired_values import CaseFilter
from evalcore.records.runs import Run
from pages.common import answer_cards, show
from pages.common.shell import explained, workspace
from pages.parts.compare.overview import show_cases

_ORDER_LABELS: dict[CaseOrder, str] = {
    "dataset": "Dataset order",
    "worst first": "B's biggest losses first",
    "best first": "B's biggest gains first",
}


@st.cache_data(max_entries=8, show_spinner="Searching…")
def _cached_selection(
    _a: Run, _b: Run, revisions: object, kind: CaseFilter, **filters: Any
) -> list[int]:
    """Find the cases. Streamlit does not hash the runs, so their `revisions` stand in for them."""
    return workspace().analysis.select(_a, _b, kind, **filters)


def cards(
    a: Run,
    b: Run,
    indexes: Sequence[int],
    names: Sequence[answer_cards.Name],
    view: answer_cards.View = "Text",
) -> None:
    """Show some cases with both answers, each with a link to itself."""
    for pair in workspace().analysis.pairs(a, b, indexes):
        answer_cards.pair_card(pair, names, view, {"a": a.id, "b": b.id, "case": pair.case.id})


def first_cases(a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name]) -> None:
    """Show the first three regressions, or the first three cases if there are none."""
    kind: CaseFilter = "regressions" if comparison.regressions else "all"
    st.subheader(
        "The first regressions" if comparison.regressions else "The first cases", anchor=False
    )
    cards(a, b, workspace().analysis.select(a, b, kind)[:3], names)
    st.button("See them all", on_click=show_cases, args=(kind,))


def _filter_label(kind: CaseFilter) -> str:
    return "No score" if kind == "errors" else kind.capitalize()


def _choose_view() -> answer_cards.View:
    return st.segmented_control(
        "Show as",
        answer_cards.VIEWS,
        default="Text",
        required=True,
        key="view",
        label_visibility="collapsed",
    )


@st.fragment
@explained()
def browse(a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name]) -> None:
    """Show the filters, and a page of the cases that match them."""
    st.session_state.setdefault("show", "all")
    slices = [(slice_.column, slice_.value) for slice_ in comparison.slices]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind: CaseFilter = (
            st.segmented_control(
                "Cases",
                get_args(CaseFilter),
                required=True,
                key="show",
                format_func=_filter_label,
                label_visibility="collapsed",
            )
            or "all"
        )
        view = _choose_view()
    with st.container(horizontal=True):
        search = st.text_input(
            "Search",
            key="search",
            type="search",
            placeholder="Search inputs and answers",
            label_visibility="collapsed",
        )
        within = st.selectbox(
            "Slice",
            slices,
            None,
            format_func=": ".join,
            key="within",
            placeholder="Every slice",
            label_visibility="collapsed",
        )
        order = st.selectbox(
            "Order",
            list(_ORDER_LABELS),
            format_func=lambda order: _ORDER_LABELS[order],
            key="order",
            label_visibility="collapsed",
        )
    indexes = _cached_selection(
        a, b, (a.revision, b.revision), kind, within=within, search=search.strip(), order=order
    )
    if indexes:
        # The key holds every filter, so that changing one goes back to the first page.
        page = show.paged(indexes, f"{a.id} {b.id} {kind} {within} {search} {order}")
        cards(a, b, page, names, view)
    else:
        st.info("No case matches.")


def _close_case() -> None:
    st.query_params.pop("case", None)


def one_case(a: Run, b: Run, case_id: str, names: Sequence[answer_cards.Name]) -> None:
    """Show the one case that a link names, in full."""
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Back to the comparison",
            icon=":material/arrow_back:",
            on_click=_close_case,
        )
        view = _choose_view()
    indexes = workspace().analysis.select(a, b, case_id=case_id)
    for pair in workspace().analysis.pairs(a, b, indexes):
        answer_cards.pair_card(pair, names, view, None)
    if not indexes:
        show.warn([f"These two runs share no case “{case_id}”."])
