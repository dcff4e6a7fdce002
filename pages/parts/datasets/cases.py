"""A dataset's cases as a table to read or edit, and the list of its versions."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from evalcore.records.datasets import Case, Dataset
from evalcore.records.text import clip, count
from evalcore.reports.tables import TextTable, when
from pages.common import show
from pages.common.shell import done, explained, workspace

_CASES_PER_PAGE = 50


def cases_frame(
    dataset: Dataset, cases: Sequence[Case], max_chars: int | None = 300
) -> pd.DataFrame:
    """Return cases as a table of text. With `max_chars`, each cell is shortened to one line."""
    columns = dataset.editable_columns
    rows = []
    for case in cases:
        cells = [dataset.cell(case, column) for column in columns]
        if max_chars:
            cells = [clip(cell, max_chars) for cell in cells]
        rows.append(cells)
    return pd.DataFrame(rows, columns=columns, dtype=str)


def show_cases(dataset: Dataset, *, editing: bool) -> None:
    """Show one page of a dataset's cases, with the choice of a page below it."""
    table_place = st.container()
    pages = math.ceil(dataset.size / _CASES_PER_PAGE)
    page = 1
    if pages > 1:
        page = st.pagination(pages, key=f"dataset page {dataset.id}", disabled=editing)
    start = (page - 1) * _CASES_PER_PAGE
    cases = workspace().datasets.cases(dataset, start, _CASES_PER_PAGE)
    with table_place:
        if editing:
            _show_editor(dataset, cases, start)
        else:
            frame = cases_frame(dataset, cases, max_chars=2000)
            st.dataframe(frame, hide_index=True, alt="The dataset's cases")


def _show_editor(dataset: Dataset, cases: Sequence[Case], start: int) -> None:
    """Let the visitor edit some cases, of which the first is at position `start`."""
    key = f"editor {dataset.id} {start}"
    st.caption(
        "Double-click a cell to change it, add a row at the bottom, or tick rows and "
        "delete them. Saving makes a new version; old runs keep theirs."
    )
    st.data_editor(
        cases_frame(dataset, cases, max_chars=None),
        num_rows="dynamic",
        hide_index=True,
        key=key,
        alt="The cases being edited",
    )
    edits = st.session_state[key]
    changed = {start + int(row): _as_texts(cells) for row, cells in edits["edited_rows"].items()}
    added = [_as_texts(cells) for cells in edits["added_rows"]]
    removed = [start + row for row in edits["deleted_rows"]]
    has_edits = bool(changed or added or removed)
    if st.button("Save as a new version", type="primary", disabled=not has_edits):
        with explained():
            saved = workspace().datasets.edit(dataset, changed, added, removed)
            st.query_params["dataset"] = saved.ref
            done(f"Saved version {saved.version}.")


def _as_texts(cells: Mapping[str, str | None]) -> dict[str, str]:
    """Replace the None that the editor gives for an emptied cell."""
    return {column: text or "" for column, text in cells.items()}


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
