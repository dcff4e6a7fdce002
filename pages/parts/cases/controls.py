"""The controls that choose a table's runs, filters and order. All of them are in the address."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.case_table.sorting import orders_of
from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import ALL, ANY_RUN, DIFFERENT, EVERY_RUN, OUTCOMES
from evalcore.analysis.metrics import has_scores
from evalcore.records.runs import Run
from evalcore.records.tags import tag_key
from evalcore.records.text import clip, markdown_text
from pages.common import address, pickers
from pages.common.shell import workspace
from pages.parts.cases import labels

FILTERS = ("show", "of", "search", "outcome", "scorer", "slice", "finding", "tag", "tag_on")
"""The parameters that narrow the table."""
_CLOSES_CASE = ("case",)


def show_only(**filters: str | None) -> None:
    """Open the Cases tab with these filters, and no others."""
    address.update(**{**dict.fromkeys(FILTERS), "tab": "cases", "case": None, **filters})


def further_runs(runs: Sequence[Run], warn_in: DeltaGenerator) -> list[Run]:
    """Draw the choice of runs to list beside those of the page, and return them."""
    own_ids = {run.id for run in runs}
    others = [run for run in workspace().runs.all() if run.id not in own_ids and not run.live]
    others.sort(key=lambda run: run.dataset.name != runs[0].dataset.name)
    by_id = {run.id: run for run in others}
    if own_ids.intersection(linked := st.query_params.get_all("also")):
        st.query_params["also"] = [run_id for run_id in linked if run_id not in own_ids]
    if not others and not linked:
        return []
    with st.popover("Add runs", icon=":material/add:"):
        chosen = address.choices(
            "Further runs",
            "also",
            list(by_id),
            show=lambda run_id: pickers.run_label(by_id[run_id]),
            warn_in=warn_in,
            width=380,
        )
    return [by_id[run_id] for run_id in chosen]


def forget_other_runs(table: CaseTable) -> None:
    """Drop the filters and the order that name a run which the visitor has just taken away."""
    if not address.was_drawn("order"):
        return  # On arrival, each control says so if the link names something that is not here.
    run_ids = [run.id for run in table.runs]
    outcomes = st.query_params.get_all("outcome")
    kept = [outcome for outcome in outcomes if outcome.partition(":")[0] in run_ids]
    if kept != outcomes:
        address.update(outcome=kept or None)
    kind, _, run_id = st.query_params.get("order", "").partition(":")
    if kind in labels.ORDERS_OF_A_RUN and run_id not in run_ids:
        address.update(order=None, descending=None)


def kind_and_search(
    table: CaseTable, kinds: Mapping[str, str] | None, warn_in: DeltaGenerator
) -> dict[str, Any]:
    """Draw the filters that are always in view. `kinds` has the labels of a comparison's kinds."""
    if kinds is None:
        kinds = _kinds_of_outcome(table)
    view: dict[str, Any] = {}
    if len(kinds) > 1:
        view["show"] = address.choice(
            "Cases",
            "show",
            list(kinds),
            ALL,
            show=kinds.__getitem__,
            widget=st.segmented_control,
            clears=_CLOSES_CASE,
            warn_in=warn_in,
            required=True,
            label_visibility="collapsed",
        )
    if len(table.runs) > 1 and not table.is_comparison and view["show"] in OUTCOMES:
        names = {**labels.run_names(table), ANY_RUN: "any run", EVERY_RUN: "every run"}
        view["of"] = address.choice(
            "Run",
            "of",
            list(names),
            table.runs[0].id,
            show=lambda run_id: f"in {names[run_id]}",
            clears=_CLOSES_CASE,
            warn_in=warn_in,
            label_visibility="collapsed",
            width=220,
        )
    view["search"] = address.text(
        "Search",
        "search",
        clears=_CLOSES_CASE,
        type="search",
        placeholder="Search inputs and answers",
        label_visibility="collapsed",
    )
    return view


def _kinds_of_outcome(table: CaseTable) -> dict[str, str]:
    kinds = {ALL: "All"}
    if table.is_comparison:
        return kinds
    if sum(map(has_scores, table.runs)) > 1:
        kinds[DIFFERENT] = "Runs differ"
    return kinds | {kind: kind.capitalize() for kind in ("failed", "passed", "error", "unscored")}


def filter_menu(table: CaseTable, warn_in: DeltaGenerator, chips: DeltaGenerator) -> dict[str, Any]:
    """Draw the menu of further filters, and in `chips` a button that removes each one in use."""
    shared: dict[str, Any] = {"clears": _CLOSES_CASE, "warn_in": warn_in, "width": 380}
    slices = {f"{column}: {value}": (column, value) for column, value in table.slices}
    outcome_label = partial(labels.outcome_label, table=table)
    with st.popover("Filter", icon=":material/filter_list:"):
        outcomes = address.choices(
            "Outcome",
            "outcome",
            [f"{run.id}:{outcome}" for run in table.runs for outcome in OUTCOMES],
            show=outcome_label,
            placeholder="Any outcome",
            **shared,
        )
        scorer = address.choice(
            "Scorer or criterion",
            "scorer",
            table.scorers,
            None,
            show=labels.scorer_label,
            placeholder="All together",
            help="The table's outcomes and scores, and its filters on them, then go by this alone.",
            **shared,
        )
        slice_names = address.choices(
            "Slice", "slice", list(slices), placeholder="Every slice", **shared
        )
        tags = _choose_tags(table, warn_in)
    places = {**labels.run_names(table), "case": "the whole case"}
    tags_on = st.query_params.get("tag_on") if st.query_params.get("tag_on") in places else None
    with chips:
        for tag in tags:
            where = f", on {places[tags_on]}" if tags_on else ""
            _chip("tag", tag, f"Tag: {tag}{where}", clears=["tag_on"])
        for outcome in outcomes:
            _chip("outcome", outcome, outcome_label(outcome))
        if scorer:
            _chip("scorer", scorer, f"Graded by {labels.scorer_label(scorer)}")
        for name in slice_names:
            _chip("slice", name, name)
    return {
        "outcomes": [tuple(outcome.split(":")) for outcome in outcomes],
        "scorer": scorer,
        "slices": [slices[name] for name in slice_names],
        "tags": tags,
        "tags_on": tags_on,
    }


def _choose_tags(table: CaseTable, warn_in: DeltaGenerator) -> list[str]:
    # A tag in the address stays a filter when its last case has lost it, and then matches nothing.
    linked = st.query_params.get_all("tag")
    names = {tag_key(name): name for name in [*workspace().tags.names(table.runs), *linked]}
    if not names:
        return []
    return address.choices(
        "Tag",
        "tag",
        [name for name in names.values() if name],
        clears=[*_CLOSES_CASE, "tag_on"],
        warn_in=warn_in,
        placeholder="Any tag, or none",
        width=380,
    )


def _chip(parameter: str, value: str, label: str, clears: Sequence[str] = ()) -> None:
    """Draw a filter that is in use, as a button that removes it."""

    def remove() -> None:
        others = [each for each in st.query_params.get_all(parameter) if each != value]
        address.update(**dict.fromkeys([*clears, *_CLOSES_CASE]), **{parameter: others or None})

    st.button(
        markdown_text(clip(label, 70)),
        key=f"chip {parameter} {value}",
        icon=":material/close:",
        icon_position="right",
        on_click=remove,
    )


def sort_menu(table: CaseTable, warn_in: DeltaGenerator) -> dict[str, Any]:
    """Draw the menu of orders. A click on a column's heading chooses one of them too."""
    orders = {order: labels.order_label(order, table) for order in orders_of(table)}
    with st.popover("Sort", icon=":material/swap_vert:"):
        order = address.choice(
            "Order",
            "order",
            list(orders),
            "dataset",
            show=orders.__getitem__,
            clears=_CLOSES_CASE,
            warn_in=warn_in,
            width=380,
        )
        descending = address.toggle("Reverse the order", "descending", clears=_CLOSES_CASE)
    return {"order": order, "descending": descending}
