"""The cases of a comparison: filters, and a page of them side by side."""

from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st

from evalcore.analysis.cases import Order
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.pairing import Show
from evalcore.records.runs import Run
from pages.common import answer_cards, show
from pages.common.shell import explained, workspace

_ORDERS: dict[Order, str] = {
    "dataset": "Dataset order",
    "worst first": "B's biggest losses first",
    "best first": "B's biggest gains first",
}


@st.cache_data(max_entries=8, show_spinner="Searching…")
def _selected(_a: Run, _b: Run, revisions: object, kind: Show, **filters: Any) -> list[int]:
    return workspace().analysis.select(_a, _b, kind, **filters)


def cards(
    a: Run,
    b: Run,
    indexes: Sequence[int],
    names: Sequence[answer_cards.Name],
    view: answer_cards.View = "Text",
) -> None:
    """Some cases, each with a link to itself."""
    for pair in workspace().analysis.pairs(a, b, indexes):
        answer_cards.pair_card(pair, names, view, {"a": a.id, "b": b.id, "case": pair.case.id})


def _view() -> answer_cards.View:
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
def browse(a: Run, b: Run, c: Comparison, names: Sequence[answer_cards.Name]) -> None:
    """Filters, then cases."""
    st.session_state.setdefault("show", "all")
    slices = [(s.column, s.value) for s in c.slices]
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind: Show = (
            st.segmented_control(
                "Cases",
                get_args(Show),
                required=True,
                key="show",
                format_func=lambda kind: "No score" if kind == "errors" else kind.capitalize(),
                label_visibility="collapsed",
            )
            or "all"
        )
        view = _view()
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
            list(_ORDERS),
            format_func=_ORDERS.__getitem__,
            key="order",
            label_visibility="collapsed",
        )
    found = _selected(
        a, b, (a.revision, b.revision), kind, within=within, search=search.strip(), order=order
    )
    if found:
        cards(
            a, b, show.paged(found, f"{a.id} {b.id} {kind} {within} {search} {order}"), names, view
        )
    else:
        st.info("No case matches.")


def _close_case() -> None:
    st.query_params.pop("case", None)


def one_case(a: Run, b: Run, case_id: str, names: Sequence[answer_cards.Name]) -> None:
    """The case that a link names, in full."""
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Back to the comparison",
            icon=":material/arrow_back:",
            on_click=_close_case,
        )
        view = _view()
    found = workspace().analysis.pairs(a, b, workspace().analysis.select(a, b, case_id=case_id))
    for pair in found:
        answer_cards.pair_card(pair, names, view, None)
    if not found:
        show.warn([f"These two runs share no case “{case_id}”."])
