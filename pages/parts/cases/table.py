"""The table of cases: a row for each case, with each run's outcome, score and answer."""

import math
from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from evalcore.analysis.case_table.selection import CaseSelection
from evalcore.analysis.case_table.table import CaseTable
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.case_export import ExportFormat
from evalcore.reports.colours import model_colours
from evalcore.reports.formats import FORMATS
from pages.common import address, answer_cards, downloads, show
from pages.common.shell import explained, workspace
from pages.parts.cases import controls, filter_menu, grid, labels, panel, tag_counts

PAGE_SIZE = 50


@st.fragment
@explained()
def show_table(
    runs: Sequence[Run],
    *,
    compare: bool = False,
    kinds: Mapping[str, str] | None = None,
    metric: str | None = None,
    rater: str | None = None,
) -> None:
    """Show the table of some runs with its controls, and the case that the address names.

    Args:
        runs: The page's own runs, to which the visitor can add others.
        compare: Whether they are A and B of a comparison.
        kinds: The label of each kind of case that the comparison has, if it has a verdict.
        metric: What it compares them on.
        rater: For preference, whose votes it goes by.
    """
    warnings = st.container()
    top = st.container(horizontal=True, vertical_alignment="center")
    bar = st.container(horizontal=True, vertical_alignment="center")
    menus = bar.container(horizontal=True, width="content")
    with bar.container(width="content"):
        further = controls.further_runs(runs, warnings)
    chips = st.container(horizontal=True)
    tables = workspace().case_table
    table = tables.of([*runs, *further], compare=compare, metric=metric, rater=rater)
    controls.forget_other_runs(table)
    with top:
        view = controls.kind_and_search(table, kinds, warnings)
    with menus:
        view |= filter_menu.show_filters(table, warnings, chips)
        view |= controls.sort_menu(table, warnings)
    selection = tables.select(table, **view)
    case_id = st.query_params.get("case") or None
    with bar:
        _export_menu(selection, warnings)
        st.caption(count(len(selection), "case"), width="stretch", text_alignment="right")
        page = _choose_page(selection, case_id)

    names = _names(table)
    with st.container():  # With it, what follows keeps its place whatever is said here.
        for note in _notes(selection):
            show.verbatim_note(note)
    if rows := selection.rows((page - 1) * PAGE_SIZE, page * PAGE_SIZE):
        grid.show_rows(selection, rows, names, is_short=case_id is not None)
    else:
        st.info("No case matches.")
    grid.listen(case_id)
    with st.container():
        if case_id:
            with st.container(key="open-case"):
                panel.show_case(selection, case_id, names, page)
        elif rows:
            st.caption("Click a row to read its answers, or a heading to sort.")
    tag_counts.show_tags(selection)


def _names(table: CaseTable) -> list[answer_cards.Name]:
    colours = model_colours(workspace().runs.all())
    headings = labels.run_names(table)
    return [
        answer_cards.Name(headings[run.id], colours.get(run.model), name)
        for run, name in zip(table.runs, table.names, strict=True)
    ]


def _choose_page(selection: CaseSelection, case_id: str | None) -> int:
    """Draw the choice of a page. By default, it is the page of the open case."""
    pages = math.ceil(len(selection) / PAGE_SIZE)
    if pages <= 1:
        return 1
    before = selection.locate(case_id)[0] if case_id else 0
    width = 130 + 42 * min(pages, 7)  # Left to choose its own width, it hides pages.
    return address.page_number(pages, before // PAGE_SIZE + 1, width=width)


def _notes(selection: CaseSelection) -> list[str]:
    """Say which cases the table could not list."""
    table = selection.table
    notes = []
    for name, unshared in zip(table.names, table.unshared, strict=True):
        if unshared:
            notes.append(
                f"The rows are the cases of {table.runs[0].dataset.ref}. That leaves out "
                f"{count(unshared, 'case')} of {name}, whose dataset differs."
            )
    for found in (selection.found, selection.sorted_by and selection.sorted_by.found):
        if found and found.sample_size is not None:
            notes.append(
                f"Only a random sample of {count(found.sample_size, 'case')} was looked through "
                f"for “{found.name}”, so other cases may have it too."
            )
    return list(dict.fromkeys(notes))


def _export_menu(selection: CaseSelection, deliver_in: DeltaGenerator) -> None:
    title = f"{selection.table.runs[0].dataset.name} cases"
    formats: dict[ExportFormat, str] = {"csv": "CSV", "xlsx": "Excel"}
    chosen = None
    with st.popover("Export", icon=":material/download:", disabled=not len(selection)):
        st.caption(f"The {count(len(selection), 'listed case')}, in order, with whole answers.")
        for file_format, label in formats.items():
            if st.button(f"Cases as {label}", width="stretch"):
                chosen = file_format
    # This is outside the menu, which the visitor may close while a large file is being built.
    if chosen:
        with deliver_in:
            downloads.deliver(
                lambda: workspace().case_table.export(selection, chosen),
                downloads.file_name(title, f".{chosen}"),
                FORMATS[chosen].mime,
            )
