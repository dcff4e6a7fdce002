"""The cases of a comparison: filters, and a page of them side by side."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

import streamlit as st

from evalcore.analysis.cases import CaseOrder
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.paired_values import CaseFilter, ScoreFilter
from evalcore.records.runs import Run
from pages.common import address, answer_cards, show
from pages.common.shell import explained, workspace
from pages.parts.compare import options
from pages.parts.compare.overview import filter_label, show_cases, slice_label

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


def names_of(a: str, b: str, colours: Mapping[str, str]) -> list[answer_cards.Name]:
    """Return the headings of the two models' answers. `colours` has theirs under "a" and "b"."""
    return [answer_cards.Name(f"A: {a}", colours["a"]), answer_cards.Name(f"B: {b}", colours["b"])]


def cards(
    a: Run,
    b: Run,
    indexes: Sequence[int],
    names: Sequence[answer_cards.Name],
    view: answer_cards.View = "Text",
) -> None:
    """Show some cases with both answers, each with a link to itself."""
    for pair in workspace().analysis.pairs(a, b, indexes):
        link = {"a": a.id, "b": b.id, "case": pair.case.id, **options.in_address()}
        answer_cards.pair_card(pair, names, view, link | address.current("view"))


def first_cases(a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name]) -> None:
    """Show the first three regressions, or the first three cases if there are none."""
    kind: CaseFilter = "regressions" if comparison.regressions else "all"
    title = "The first cases that A won" if comparison.rater else "The first regressions"
    st.subheader(title if comparison.regressions else "The first cases", anchor=False)
    cards(a, b, workspace().analysis.select(a, b, kind, metric=comparison.metric)[:3], names)
    st.button("See them all", on_click=show_cases, args=(kind,))


def _search() -> str:
    return address.text(
        "Search",
        "search",
        type="search",
        placeholder="Search inputs and answers",
        label_visibility="collapsed",
    ).strip()


def _choose_view() -> answer_cards.View:
    return address.choice(
        "Show as",
        "view",
        answer_cards.VIEWS,
        "Text",
        widget=st.segmented_control,
        keeps_page=True,
        required=True,
        label_visibility="collapsed",
    )


@st.fragment
@explained()
def browse(a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name]) -> None:
    """Show the filters, and a page of the cases that match them."""
    slices = {slice_label(slice_): (slice_.column, slice_.value) for slice_ in comparison.slices}
    warnings = st.container()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind: CaseFilter = address.choice(
            "Cases",
            "show",
            get_args(ScoreFilter),
            "all",
            show=lambda kind: filter_label(kind, comparison),
            widget=st.segmented_control,
            warn_in=warnings,
            required=True,
            label_visibility="collapsed",
        )
        view = _choose_view()
    with st.container(horizontal=True):
        search = _search()
        slice_name = address.choice(
            "Slice",
            "slice",
            list(slices),
            None,
            warn_in=warnings,
            placeholder="Every slice",
            label_visibility="collapsed",
        )
        order: CaseOrder = address.choice(
            "Order",
            "order",
            list(_ORDER_LABELS),
            "dataset",
            show=_ORDER_LABELS.get,
            warn_in=warnings,
            label_visibility="collapsed",
        )
    within = slices[slice_name] if slice_name else None
    indexes = _cached_selection(
        a,
        b,
        (a.revision, b.revision, workspace().reviews.revision()),
        kind,
        within=within,
        search=search,
        order=order,
        metric=comparison.metric,
    )
    if indexes:
        cards(a, b, show.paged(indexes), names, view)
    else:
        st.info("No case matches.")


def browse_unscored(a: Run, b: Run, names: Sequence[answer_cards.Name]) -> None:
    """Show a search, and a page of the cases that match it. No score is needed."""
    with st.container(horizontal=True):
        search = _search()
        view = _choose_view()
    indexes = _cached_selection(a, b, (a.revision, b.revision), "all", search=search)
    if indexes:
        cards(a, b, show.paged(indexes), names, view)
    else:
        st.info("No case matches.")


def one_case(a: Run, b: Run, case_id: str, names: Sequence[answer_cards.Name]) -> None:
    """Show the one case that a link names, in full."""
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Back to the comparison",
            icon=":material/arrow_back:",
            on_click=lambda: address.update(case=None),
        )
        view = _choose_view()
    indexes = workspace().analysis.select(a, b, case_id=case_id)
    for pair in workspace().analysis.pairs(a, b, indexes):
        answer_cards.pair_card(pair, names, view, None)
    if not indexes:
        show.warn([f"These two runs share no case “{case_id}”."])
