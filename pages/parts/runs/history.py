"""The list of runs, and adding to it from a report."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from evalcore.records.runs import Run
from evalcore.records.text import UNKNOWN
from evalcore.reports import tables
from evalcore.reports.tables.table import without_columns
from pages.common.grid import Grid
from pages.common.navigation import go
from pages.common.shell import as_upload, done, explained, workspace

_OPEN_COLUMN = " "
_ROWS_IN_VIEW = 17


def import_button() -> None:
    """Draw the button that imports the runs of a JSON report."""
    with st.popover("Import a report", icon=":material/upload:"):
        file = st.file_uploader("A JSON report from Evalcore", type=["json"])
        if file and st.button("Import", type="primary"):
            with explained(), st.spinner("Importing…"):
                imported = workspace().reports.import_report(as_upload(file))
                done(imported.text)


def show_history(runs: Sequence[Run]) -> None:
    """Show runs as a table in which they can be sorted, opened or ticked."""
    header, rows = _history_cells(runs)
    table = Grid(header)
    indexes = table.sorted_indexes(rows)
    run_ids = [runs[index].id for index in indexes]

    def open_clicked_run() -> None:
        st.query_params["run"] = run_ids[st.session_state["opened"]["row"]]

    actions = st.container(horizontal=True, vertical_alignment="center")
    longest_name = max((len(run.model) for run in runs), default=5)
    column_config: dict[str, Any] = {
        _OPEN_COLUMN: st.column_config.ButtonColumn(
            _OPEN_COLUMN, key="opened", type="tertiary", width=55, on_click=open_clicked_run
        ),
        "Model": st.column_config.TextColumn(width=min(340, 30 + 7 * longest_name)),
    }
    if "Pass rate" in header:
        longest_rate = max(len(row[header.index("Pass rate")]) for row in rows)
        column_config["Pass rate"] = st.column_config.TextColumn(
            width=max(80, 20 + 7 * longest_rate)
        )
    ticked = table.draw(
        [rows[index] for index in indexes],
        row_ids=run_ids,
        height="content" if len(runs) <= _ROWS_IN_VIEW else 600,
        column_config=column_config,
        alt="Runs",
    )
    ticked = sorted(ticked, key=int)
    with actions:
        if st.button(
            "Compare the two", disabled=len(ticked) != 2, icon=":material/compare_arrows:"
        ):
            go("compare", a=ticked[0], b=ticked[1])
        if st.button("Open together", disabled=not ticked):
            go("runs", run=",".join(ticked))
        st.caption("Tick runs to compare, report on or delete them.")


def _history_cells(runs: Sequence[Run]) -> tuple[list[str], list[list[str]]]:
    """Return the header and the rows. A column of blanks, or of no errors, is left out."""
    baselines = set(workspace().settings.baselines.values())
    table = tables.history_table(runs)
    tags_column = table.header.index("Tags")
    for run, row in zip(runs, table.rows, strict=True):
        row[tags_column] = _tags_text(run, baselines)
        row.append(run.notes)
    table = tables.without_empty_columns(table._replace(header=[*table.header, "Notes"]))
    counts = [(name, at) for at, name in enumerate(table.header) if name in ("Errors", "Unscored")]
    zeros = [name for name, at in counts if all(row[at] in ("0", UNKNOWN) for row in table.rows)]
    table = without_columns(table, zeros)
    return [_OPEN_COLUMN, *table.header], [["Open", *row] for row in table.rows]


def _tags_text(run: Run, baselines: set[str]) -> str:
    tags = list(run.tags)
    if run.id in baselines:
        tags.insert(0, "baseline")
    return ", ".join(tags)
