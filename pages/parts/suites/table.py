"""A suite's table of models against datasets, as HTML.

`st.table` will not do, because a cell needs several lines and links, and the names of the models
must stay in view while many datasets scroll past.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import streamlit as st
from jinja2 import Environment, FileSystemLoader, Template

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.suites.records import DatasetColumn, Overall, SuiteBoard, SuiteCell
from evalcore.records.text import percent, percent_range, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.tables import when
from evalcore.reports.tables.suites import BEST_MARK, change_text
from pages.common import address

_FOLDER = Path(__file__).parent
_DATASETS_IN_VIEW = 5


class _Text(NamedTuple):
    """Some words, the address that they link to, and what they say when pointed at."""

    words: str = ""
    href: str = ""
    tip: str = ""


class _Cell(NamedTuple):
    """What a cell shows. `tone` is the colour of its change, as cards.html names it."""

    value: _Text = _Text()
    interval: str = ""
    is_best: bool = False
    is_partial: bool = False
    versus: _Text = _Text()
    change: _Text = _Text()
    tone: str = ""
    remark: _Text = _Text()


def show_table(board: SuiteBoard) -> None:
    """Draw the table."""
    cells = {(cell.model, cell.dataset): cell for cell in board.cells}
    headings = []
    rows: dict[str, list[_Cell]] = {model: [] for model in board.models}
    for column in board.datasets:
        in_column = [cells[model, column.name] for model in board.models]
        valued = [cell for cell in in_column if cell.value is not None]
        top = max(
            valued, key=lambda cell: (cell.best, not cell.partial, cell.value or 0), default=None
        )
        headings.append(_heading(column, [cell.run for cell in valued if cell.run]))
        for cell in in_column:
            rows[cell.model].append(_cell(cell, column, top))
    is_running = any(cell.absence == "running" for cell in board.cells)
    overall = {each.model: _overall(each, is_running=is_running) for each in board.overall}
    if len(board.datasets) > _DATASETS_IN_VIEW:
        st.caption(f"The table scrolls sideways through {len(board.datasets):,} datasets.")
    st.html(_template().render(headings=headings, rows=rows, overall=overall, best_mark=BEST_MARK))


def _href(page: str, **query: str | list[str]) -> str:
    """Return a page's address. It starts a new session, so it carries the unsaved drafts along."""
    return f"{page}?{urlencode(query | address.current('draft'), doseq=True)}"


def _heading(column: DatasetColumn, run_ids: list[str]) -> tuple[_Text, str]:
    """Return a dataset's name, with the link to its own leaderboard, and what it measures."""
    if not run_ids:
        return _Text(column.name, tip=column.name), ""
    write = Notation(column.scale)
    if len(run_ids) > 1:
        href = _href("leaderboard", run=run_ids, metric=column.metric)
    else:
        href = _href("runs", run=run_ids)
    name = _Text(column.name, href, f"Open the results on {column.name}")
    return name, metric_title(column.metric) + write.basis


def _cell(cell: SuiteCell, column: DatasetColumn, top: SuiteCell | None) -> _Cell:
    to_run = _href("runs", run=cell.run) if cell.run else ""
    tip = f"Open the run of {cell.model} on {column.name}"
    if cell.value is None or cell.run is None:
        return _Cell(remark=_Text(cell.remark or "No figure", to_run, tip))
    write = Notation(column.scale)
    shown = _Cell(
        value=_Text(write.value(cell.value), to_run, tip),
        interval=write.values(cell.ci) if cell.ci else "",
        is_best=cell.best,
        is_partial=cell.partial,
        remark=_Text(cell.remark),
    )
    if top and top.run and top.run != cell.run:
        href = _href("compare", a=top.run, b=cell.run, metric=column.metric)
        words = "vs best" if top.best else "vs top"
        tip = f"Compare {cell.model} with {top.model} on {column.name}"
        shown = shown._replace(versus=_Text(words, href, tip))
    if (last := cell.marked_change) and last.difference:
        href = _href("compare", a=last.run, b=cell.run, metric=column.metric)
        tip = f"Compare with the run of {when(last.time)}"
        shown = shown._replace(
            change=_Text(change_text(cell, column), href, tip),
            tone="good" if last.difference > 0 else "bad",
        )
    return shown


def _overall(overall: Overall, *, is_running: bool) -> _Cell:
    if overall.value is not None:
        interval = percent_range(overall.ci) if overall.ci else ""
        return _Cell(_Text(percent(overall.value)), interval, is_best=overall.best)
    if is_running:
        return _Cell(remark=_Text("Not yet"))
    names = with_and(overall.lacking)
    lacking = names if len(overall.lacking) < 3 else f"{len(overall.lacking):,} datasets"
    return _Cell(remark=_Text(f"Lacks {lacking}", tip=names))


@cache
def _template() -> Template:
    loader = FileSystemLoader([_FOLDER, _FOLDER.parents[1] / "common"])
    return Environment(loader=loader, autoescape=True).get_template("table.html")
