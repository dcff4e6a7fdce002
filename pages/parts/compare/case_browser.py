"""The cases of a comparison: filters, and a page of them side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from evalcore.analysis.cases import CaseOrder
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import PREFERENCE_METRIC, has_scores
from evalcore.analysis.paired_values import CaseFilter
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from pages.common import address, answer_cards, show
from pages.common.shell import explained, workspace
from pages.common.vote_lines import vote_lines
from pages.parts.compare import options
from pages.parts.compare.overview import case_filters, filter_label, show_cases, slice_label

_ORDER_LABELS: dict[CaseOrder, str] = {
    "dataset": "Dataset order",
    "worst first": "B's biggest losses first",
    "best first": "B's biggest gains first",
}
_PREFERENCE_ORDER_LABELS: dict[CaseOrder, str] = {
    "dataset": "Dataset order",
    "worst first": "A's wins first",
    "best first": "B's wins first",
}


@st.cache_data(max_entries=8, show_spinner="Searching…")
def _cached_selection(
    _a: Run, _b: Run, revisions: object, kind: CaseFilter, **filters: Any
) -> list[int]:
    """Find the cases. Streamlit does not hash the runs, so their `revisions` stand in for them."""
    return workspace().analysis.select(_a, _b, kind, **filters)


def names_of(a: str, b: str, colours: Mapping[str, str]) -> list[answer_cards.Name]:
    """Return the headings of the two models' answers. `colours` has theirs under "a" and "b"."""
    return [
        answer_cards.Name(f"A: {a}", colours["a"], a),
        answer_cards.Name(f"B: {b}", colours["b"], b),
    ]


def _cards(
    a: Run,
    b: Run,
    indexes: Sequence[int],
    names: Sequence[answer_cards.Name],
    view: answer_cards.View,
    *,
    in_full: bool = False,
) -> None:
    """Show some cases with both answers and their votes. In a list, each has a link to itself."""
    analysis = workspace().analysis
    models, colours = [name.model for name in names], [name.colour for name in names]
    query = {"a": a.id, "b": b.id, **options.in_address(), **address.current("rater", "view")}
    pairs, votes = analysis.pairs(a, b, indexes), analysis.votes_on(a, b, indexes)
    for pair, case_votes in zip(pairs, votes, strict=True):
        answer_cards.pair_card(
            pair,
            names,
            view,
            link=None if in_full else {**query, "case": pair.case.id},
            votes=vote_lines(case_votes, models, colours),
            with_scores=has_scores(a) and has_scores(b),
        )


def first_cases(
    a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name], rater: str | None
) -> None:
    """Show the first three regressions or, for preference, wins. With none, show any three."""
    kind: CaseFilter = "all"
    title = "The first cases"
    if comparison.preference and comparison.improvements > comparison.regressions:
        kind, title = "improvements", f"The first cases that {comparison.b.model} won"
    elif comparison.preference and comparison.regressions:
        kind, title = "regressions", f"The first cases that {comparison.a.model} won"
    elif comparison.regressions:
        kind, title = "regressions", "The first regressions"
    st.subheader(markdown_text(title), anchor=False)
    indexes = workspace().analysis.select(a, b, kind, metric=comparison.metric, rater=rater)
    _cards(a, b, indexes[:3], names, _default_view(a, by_votes=bool(comparison.preference)))
    st.button("See them all", on_click=show_cases, args=(kind,))


def _default_view(run: Run, *, by_votes: bool) -> answer_cards.View:
    """Open-ended answers are read as their users would see them, and others as a scorer did."""
    has_right_answers = run.dataset.columns.expected or run.dataset.has_checks
    return "Text" if has_right_answers and not by_votes else "Markdown"


def _search() -> str:
    return address.text(
        "Search",
        "search",
        type="search",
        placeholder="Search inputs and answers",
        label_visibility="collapsed",
    ).strip()


def _choose_view(default: answer_cards.View) -> answer_cards.View:
    return address.choice(
        "Show as",
        "view",
        answer_cards.VIEWS,
        default,
        widget=st.segmented_control,
        keeps_page=True,
        required=True,
        label_visibility="collapsed",
    )


@st.fragment
@explained()
def browse(
    a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name], rater: str | None
) -> None:
    """Show the filters, and a page of the cases that match them."""
    slices = {slice_label(slice_): (slice_.column, slice_.value) for slice_ in comparison.slices}
    warnings = st.container()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        kind: CaseFilter = address.choice(
            "Cases",
            "show",
            case_filters(comparison),
            "all",
            show=lambda kind: filter_label(kind, comparison),
            widget=st.segmented_control,
            warn_in=warnings,
            required=True,
            label_visibility="collapsed",
        )
        view = _choose_view(_default_view(a, by_votes=bool(comparison.preference)))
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
            show=(_PREFERENCE_ORDER_LABELS if comparison.preference else _ORDER_LABELS).get,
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
        rater=rater,
    )
    if indexes:
        _cards(a, b, show.paged(indexes), names, view)
    else:
        st.info("No case matches.")


def browse_unscored(a: Run, b: Run, names: Sequence[answer_cards.Name]) -> None:
    """Show a search, and a page of the cases that match it. No score is needed."""
    with st.container(horizontal=True):
        search = _search()
        view = _choose_view("Markdown")
    indexes = _cached_selection(
        a, b, (a.revision, b.revision), "all", search=search, metric=PREFERENCE_METRIC
    )
    if indexes:
        _cards(a, b, show.paged(indexes), names, view)
    else:
        st.info("No case matches.")


def one_case(
    a: Run, b: Run, case_id: str, names: Sequence[answer_cards.Name], *, by_votes: bool
) -> None:
    """Show the one case that a link names, in full."""
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        st.button(
            "Back to the comparison",
            icon=":material/arrow_back:",
            on_click=lambda: address.update(case=None),
        )
        view = _choose_view(_default_view(a, by_votes=by_votes))
    metric = PREFERENCE_METRIC if by_votes else st.query_params.get("metric")
    indexes = workspace().analysis.select(a, b, case_id=case_id, metric=metric)
    _cards(a, b, indexes, names, view, in_full=True)
    if not indexes:
        show.warn([f"These two runs share no case “{case_id}”."])
