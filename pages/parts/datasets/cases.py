"""A dataset's cases as a table to read or edit, and the list of its versions."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import streamlit as st

from evalcore.records.datasets import Case, Dataset
from evalcore.records.output_calls import readable_output
from evalcore.records.text import clip, count
from evalcore.reports.tables import TextTable, when
from evalcore.reports.tables.sorting import COMPARED_CHARS, sorted_indexes
from pages.common import address, show
from pages.common.grid import Grid, Order, order_in_address
from pages.common.shell import workspace
from pages.parts.datasets import editor, reading

_CASES_PER_PAGE = 50
_MAX_CELL_CHARS = 2000
_CASES_READ_AT_ONCE = 2000


def _columns(dataset: Dataset, cases: Sequence[Case]) -> dict[str, list[str]]:
    """Return the cells of some cases by column. A model's scores and own columns follow its answer."""
    columns: dict[str, list[str]] = {}

    def add(name: str, cells: Iterable[str]) -> None:
        while name in columns:  # Streamlit refuses two columns of one name.
            name += " "
        columns[name] = list(cells)

    for column in dataset.editable_columns:
        if column not in dataset.without_text:
            texts = (dataset.cell(case, column) for case in cases)
            holds_answers = column in (dataset.columns.expected, *dataset.outputs)
            add(column, map(readable_output, texts) if holds_answers else texts)
        if column in dataset.outputs:
            own_cells = [_own_cells(case, column) for case in cases]
            for name in dict.fromkeys(name for cells in own_cells for name in cells):
                add(f"{column}: {name}", (cells.get(name, "") for cells in own_cells))
    return columns


def _sorted_positions(dataset: Dataset, positions: Sequence[int], order: Order) -> list[int]:
    """Sort all the cases that are listed, and not only those of one page."""
    cells: list[str] = []
    for start in range(0, len(positions), _CASES_READ_AT_ONCE):
        cases = workspace().datasets.at(dataset, positions[start : start + _CASES_READ_AT_ONCE])
        column = _columns(dataset, cases).get(order.column, [""] * len(cases))
        cells += [cell[:COMPARED_CHARS] for cell in column]
    return [positions[index] for index in sorted_indexes(cells, descending=order.descending)]


def _show_page(dataset: Dataset, page: Sequence[int]) -> None:
    columns = _columns(dataset, workspace().datasets.at(dataset, page))
    rows = [
        [clip(cell, _MAX_CELL_CHARS) for cell in row] for row in zip(*columns.values(), strict=True)
    ]
    Grid(list(columns)).draw(
        rows, column_config=_narrow_answers(dataset), alt="The dataset's cases"
    )


def _own_cells(case: Case, model: str) -> dict[str, str]:
    """The scores, columns and error of the answer that is shown, which is a model's first."""
    samples = case.recorded(model)
    if not samples:
        return {}
    shown = next((sample for sample in samples if sample.output is not None), samples[0])
    cells = dict((*shown.scores, *shown.grades, *shown.columns))
    if shown.error:
        cells["error"] = shown.error
    return cells


def _narrow_answers(dataset: Dataset) -> dict[str, Any]:
    """Narrow the long texts of a dataset with scores, so that the scores come into view."""
    if not dataset.scores and not dataset.grades:
        return {}
    texts = [dataset.columns.input or "", *dataset.outputs]
    return {name: st.column_config.Column(width="medium") for name in texts}


def show_cases(dataset: Dataset, search: str, *, editing: bool) -> None:
    """Show one page of the cases that hold the text `search`, with the choice of a page below."""
    datasets = workspace().datasets
    positions: Sequence[int] = range(dataset.size)
    if search:
        positions = reading.remembered(
            "found cases", (dataset, search), lambda: datasets.find(dataset, search)
        )
    if order := order_in_address():
        unsorted = positions
        positions = reading.remembered(
            "sorted cases",
            (dataset, search, order),
            lambda: _sorted_positions(dataset, unsorted, order),
        )
    table_place = show.excerpt("cases")
    pages = math.ceil(len(positions) / _CASES_PER_PAGE)
    with st.container(horizontal=True, vertical_alignment="center"):
        caption_place = st.container(width="content")
        number = address.page_number(pages, width="stretch") if pages > 1 else 1
    start = (number - 1) * _CASES_PER_PAGE
    page = positions[start : start + _CASES_PER_PAGE]
    if page:
        matching = " that match" if search else ""
        caption_place.caption(
            f"Cases {start + 1:,} to {start + len(page):,} of {len(positions):,}{matching}"
        )
    else:
        caption_place.caption("No saved case holds that text.")
    with table_place:
        if editing:
            editor.show_editor(dataset, page)
        elif page:
            _show_page(dataset, page)


def show_versions(versions: Sequence[Dataset]) -> None:
    """Show the versions of a dataset, if there are several."""
    if len(versions) < 2:
        return
    rows = [
        [
            str(dataset.version),
            when(dataset.created_at),
            count(dataset.size, "case"),
            " ".join(dataset.reading),
        ]
        for dataset in versions
    ]
    table = TextTable("Versions", ["Version", "Saved", "Size", "Source"], rows)
    show.table(table, message_columns=["Source"])
