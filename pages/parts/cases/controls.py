"""The controls that choose a table's runs, filters and order. All of them are in the address."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.case_table.sorting import orders_of
from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import (
    ALL,
    ANY_RUN,
    BY_FINDING,
    DIFFERENT,
    EVERY_RUN,
    OUTCOMES,
)
from evalcore.analysis.metrics import has_scores
from evalcore.records.runs import Run
from pages.common import address, pickers
from pages.common.shell import workspace
from pages.parts.cases import labels

FILTERS = (
    "show",
    "of",
    "search",
    "outcome",
    "scorer",
    "slice",
    "finding",
    "finding_of",
    "tag",
    "tag_on",
)
"""The parameters that narrow the table."""
CLOSES_CASE = ("case",)
"""A change of the rows closes the open case, so that the new list is seen from its top."""


def show_only(**filters: str | None) -> None:
    """Open the Cases tab with these filters, and no others."""
    # The choice of a view goes too, because it could hide a finding's highlights.
    address.update(**{**dict.fromkeys([*FILTERS, "case", "view"]), "tab": "cases", **filters})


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
    for name in ("of", "finding_of", "tag_on"):
        if (run_id := st.query_params.get(name, "")).isdigit() and run_id not in run_ids:
            address.update(**{name: None})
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
            clears=CLOSES_CASE,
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
            clears=CLOSES_CASE,
            warn_in=warn_in,
            label_visibility="collapsed",
            width=220,
        )
    view["search"] = address.text(
        "Search",
        "search",
        clears=CLOSES_CASE,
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


def sort_menu(table: CaseTable, warn_in: DeltaGenerator) -> dict[str, Any]:
    """Draw the menu of orders. A click on a column's heading chooses one of them too."""
    orders = {order: labels.order_label(order, table) for order in orders_of(table)}
    for key, name in workspace().case_table.traits(table).items():
        orders[BY_FINDING + key] = f"Trait: {name}"
    with st.popover("Sort", icon=":material/swap_vert:"):
        order = address.choice(
            "Order",
            "order",
            list(orders),
            "dataset",
            show=orders.__getitem__,
            clears=CLOSES_CASE,
            warn_in=warn_in,
            width=380,
        )
        descending = address.toggle("Reverse the order", "descending", clears=CLOSES_CASE)
    return {"order": order, "descending": descending}
