"""The table's Filter menu. Each filter that is in use also stands above the table, as a chip."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import OUTCOMES
from evalcore.records.errors import EvalcoreError
from evalcore.records.tags import tag_key
from evalcore.records.text import clip, markdown_text
from pages.common import address, show
from pages.common.shell import workspace
from pages.parts.cases import labels
from pages.parts.cases.controls import CLOSES_CASE


def show_filters(
    table: CaseTable, warn_in: DeltaGenerator, chips: DeltaGenerator
) -> dict[str, Any]:
    """Draw the menu, and the chips in `chips`. Return the fields of the view that they set."""
    menu = _Menu(table, warn_in, chips)
    with st.popover("Filter", icon=":material/filter_list:"):
        return menu.outcomes() | menu.scorer() | menu.slices() | menu.finding() | menu.tags()


class _Menu:
    """Each public method draws one filter, and returns the fields of the view that it sets."""

    def __init__(self, table: CaseTable, warn_in: DeltaGenerator, chips: DeltaGenerator) -> None:
        self._table = table
        self._warn_in = warn_in
        self._chips = chips
        self._run_names = labels.run_names(table)

    def outcomes(self) -> dict[str, Any]:
        names = {
            f"{run_id}:{outcome}": f"{name} · {outcome}"
            for run_id, name in self._run_names.items()
            for outcome in OUTCOMES
        }
        chosen = address.choices(
            "Outcome", "outcome", list(names), show=names.__getitem__, **self._settings("Any")
        )
        for each in chosen:
            self._chip("outcome", each, names[each])
        return {"outcomes": [tuple(each.split(":")) for each in chosen]}

    def scorer(self) -> dict[str, Any]:
        if not self._table.scorers:
            return {}
        scorer = address.choice(
            "Scorer or criterion",
            "scorer",
            self._table.scorers,
            None,
            show=labels.scorer_label,
            help="The table's outcomes and scores, and its filters on them, then go by this alone.",
            **self._settings("All together"),
        )
        if scorer:
            self._chip("scorer", scorer, f"Graded by {labels.scorer_label(scorer)}")
        return {"scorer": scorer}

    def slices(self) -> dict[str, Any]:
        slices = {f"{column}: {value}": (column, value) for column, value in self._table.slices}
        chosen = address.choices("Slice", "slice", list(slices), **self._settings("Any"))
        for name in chosen:
            self._chip("slice", name, name)
        return {"slices": [slices[name] for name in chosen]}

    def finding(self) -> dict[str, Any]:
        """Offer the standard traits, and whatever finding the address names."""
        names = workspace().case_table.traits(self._table)
        run_id = self._linked_run("finding_of")
        linked_name = self._name_of_linked_finding(run_id)
        if linked_name:
            names.setdefault(st.query_params["finding"], linked_name)
        if not names:
            return {}
        key = address.choice(
            "Trait",
            "finding",
            list(names),
            None,
            show=names.__getitem__,
            help="Topics, reasons and phrases found in the data open from the Why tab of Compare.",
            **self._settings("Any", clears=["finding_of", "view"]),
        )
        if not key:
            return {}
        if key.startswith("trait:") and len(self._run_names) > 1:
            address.choice(
                "In the answers of",
                "finding_of",
                list(self._run_names),
                None,
                show=self._run_names.__getitem__,
                **self._settings("Any run"),
            )
        whose = f", in {self._run_names[run_id]}" if run_id else ""
        label = f"{key.partition(':')[0].capitalize()}: {linked_name}{whose}"
        self._chip("finding", key, label, clears=["finding_of"])
        return {"finding": key, "finding_of": run_id}

    def tags(self) -> dict[str, Any]:
        # A tag in the address stays a filter when its last case loses it, and then matches nothing.
        known = [*workspace().tags.names(self._table.runs), *st.query_params.get_all("tag")]
        names = {tag_key(name): name for name in known if tag_key(name)}
        if not names:
            return {}
        settings = self._settings("Any", clears=["tag_on"])
        chosen = address.choices("Tag", "tag", list(names.values()), **settings)
        place = "case" if st.query_params.get("tag_on") == "case" else self._linked_run("tag_on")
        where = f", on {self._run_names.get(place, 'the whole case')}" if place else ""
        for tag in chosen:
            self._chip("tag", tag, f"Tag: {tag}{where}", clears=["tag_on"])
        return {"tags": chosen, "tags_on": place}

    def _name_of_linked_finding(self, run_id: str | None) -> str | None:
        """Look up the finding in the address. If these runs lack it, say so and go on without it."""
        key = st.query_params.get("finding")
        if not key:
            return None
        try:
            with self._warn_in, st.spinner("Looking through the cases…"):
                return workspace().case_table.finding(self._table, key, run_id).found.name
        except EvalcoreError as error:
            with self._warn_in:
                show.warn([f"{error} The table goes on without that filter."])
            address.update(finding=None, finding_of=None)
            return None

    def _linked_run(self, parameter: str) -> str | None:
        run_id = st.query_params.get(parameter)
        return run_id if run_id in self._run_names else None

    def _settings(self, placeholder: str, clears: Sequence[str] = ()) -> dict[str, Any]:
        return {
            "placeholder": placeholder,
            "clears": [*CLOSES_CASE, *clears],
            "warn_in": self._warn_in,
            "width": 380,
        }

    def _chip(self, parameter: str, value: str, label: str, clears: Sequence[str] = ()) -> None:
        """Draw a filter that is in use, as a button that removes it."""

        def remove() -> None:
            others = [each for each in st.query_params.get_all(parameter) if each != value]
            address.update(**dict.fromkeys([*CLOSES_CASE, *clears]), **{parameter: others or None})

        self._chips.button(
            markdown_text(clip(label, 90)),
            key=f"chip {parameter} {value}",
            icon=":material/close:",
            icon_position="right",
            on_click=remove,
        )
