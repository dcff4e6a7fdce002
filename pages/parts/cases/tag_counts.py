"""The tags of a table's runs: counted by model, put on all listed cases, and saved as a dataset."""

from collections.abc import Mapping, Sequence

import numpy as np
import streamlit as st

from evalcore.analysis.case_table.selection import CaseSelection
from evalcore.records.runs import Run
from evalcore.records.tags import TagCount
from evalcore.records.text import count, markdown_text, quoted
from evalcore.reports.tables.tags import HAND_PICKED
from evalcore.workspace.tags import On
from pages.common import show
from pages.common.replacing import save_or_ask
from pages.common.shell import done, explained, workspace
from pages.parts.cases import controls, labels
from pages.parts.playground.links import link_to_tag

_TAGS_SHOWN_AT_FIRST = 10
_WHOLE_CASE = "case"


def show_tags(selection: CaseSelection) -> None:
    """Draw the section on tags. Nothing is counted while it is closed."""
    runs = selection.table.runs
    with st.container():
        tag = st.query_params.get("tag")
        if tag and tag in workspace().tags.names(runs):
            link_to_tag(runs[0], tag)
    section = st.expander(
        "Tags by model", key="case-tags", icon=":material/sell:", on_change="rerun"
    )
    if not section.open:
        return
    counts = workspace().tags.counts(runs)
    names = labels.run_names(selection.table)
    with section:
        with st.container():  # With it, the menus below keep their place as tags come and go.
            if counts:
                _show_counts(counts, names)
                show.note(HAND_PICKED)
            else:
                st.caption("No case has a tag yet. Open one to tag it, or tag all that are listed.")
        with st.container(horizontal=True):
            _tag_listed_menu(selection, names)
            _save_menu(runs, counts)


def _show_counts(counts: Sequence[TagCount], names: Mapping[str, str]) -> None:
    """Draw a row for each tag, in which each count is a button that lists its cases."""
    titles = ["Anywhere", "Whole case", *(f"Answer of {name}" for name in names.values())]
    widths = [1.5, 1, 1, *[1.5] * len(names)]
    table = st.container(gap=None)
    if len(counts) > _TAGS_SHOWN_AT_FIRST and not st.toggle(f"Show all {len(counts)} tags"):
        counts = counts[:_TAGS_SHOWN_AT_FIRST]
    headings = table.columns(widths, vertical_alignment="bottom")
    for column, title in zip(headings, ["Tag", *titles], strict=True):
        column.caption(markdown_text(title))
    for tag in counts:
        first, *columns = table.columns(widths, vertical_alignment="center")
        first.text(tag.name)
        by_place = [(None, tag.cases), (_WHOLE_CASE, tag.whole_cases), *tag.answers.items()]
        for column, (place, cases) in zip(columns, by_place, strict=True):
            column.button(
                f":primary[{count(cases, 'case')}]" if cases else "0",
                key=f"tag count {place} {tag.name}",
                type="tertiary",
                disabled=not cases,
                on_click=controls.show_only,
                kwargs={"tag": tag.name, "tag_on": place},
            )


def _tag_listed_menu(selection: CaseSelection, names: Mapping[str, str]) -> None:
    tags = workspace().tags
    places = {_WHOLE_CASE: "Each case as a whole"}
    places |= {run_id: f"The answers of {name}" for run_id, name in names.items()}
    with st.popover(f"Tag the {count(len(selection), 'listed case')}", disabled=not len(selection)):
        name = st.selectbox(
            "Tag to add or remove",
            tags.names(),
            index=None,
            key="tag for all",
            accept_new_options=True,
            placeholder="Choose a tag, or type a new one",
            width=380,
        )
        place = st.selectbox("On", list(places), format_func=places.__getitem__, width=380)
        with st.container(horizontal=True):
            adds = st.button("Add to all", type="primary", disabled=not name)
            removes = st.button("Remove from all", disabled=not name)
        if name and (adds or removes):
            with explained():
                done(_tag_listed(selection, name, place, adds=adds))


def _tag_listed(selection: CaseSelection, name: str, place: str, *, adds: bool) -> str:
    """Add a tag to the listed cases or answers, or remove it, and say what was done."""
    table, tags = selection.table, workspace().tags
    listed = np.isin(table.positions[0], selection.positions)
    on: On = "case" if place == _WHOLE_CASE else "answer"
    changed = 0
    for run, positions in zip(table.runs, table.positions, strict=True):
        # A case's tag is added in the first run's dataset, but may have come from any of them.
        is_meant = on == "case" and (not adds or run is table.runs[0])
        if is_meant or run.id == place:
            change = tags.add if adds else tags.remove
            changed += change(name, run, tags.case_ids(run, positions[listed].tolist()), on=on)
    if changed:
        action = f"Added {quoted(name)} to" if adds else f"Removed {quoted(name)} from"
        return f"{action} {count(changed, on)}."
    return f"{'All' if adds else 'None'} of the listed {on}s have the tag {quoted(name)}."


def _save_menu(runs: Sequence[Run], counts: Sequence[TagCount]) -> None:
    cases = {tag.name: tag.cases for tag in counts}
    with st.popover("Save a tag as a dataset", disabled=not counts):
        if not counts:
            return
        filtered = st.query_params.get("tag")
        tag = st.selectbox(
            "The cases tagged",
            list(cases),
            index=list(cases).index(filtered) if filtered in cases else 0,
            width=380,
        )
        name = st.text_input("Name of the dataset", f"{runs[0].dataset.name} {tag}", width=380)
        st.caption(
            f"{count(cases[tag], 'case')}, with all their columns and recorded answers, as version "
            f"{runs[0].dataset.version} of the dataset has them."
        )
        pressed = st.button("Save the dataset", type="primary")

    def save(replace: bool) -> str:
        saved = workspace().tags.save_as_dataset(runs, tag, name, replace=replace)
        return f"Saved {saved.name}, version {saved.version}, with {count(saved.size, 'case')}."

    if pressed:
        save_or_ask(save, "Save as its next version")
