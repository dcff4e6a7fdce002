"""A page of rows as an HTML table, and the clicks and keys on it.

`st.dataframe` will not do. Its headings sort only the rows that it was given, and its selection is
a row's number, which then names another case. Here a row names its case, and a heading its order.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from jinja2 import Environment, FileSystemLoader, Template

from evalcore.analysis.case_table.outcomes import RunOutcomes
from evalcore.analysis.case_table.selection import START_CHARS, CaseRow, CaseSelection, RunCell
from evalcore.analysis.cases import MarkedText
from evalcore.analysis.metrics import has_scores
from evalcore.records.text import clip
from evalcore.reports import tag_columns
from evalcore.reports.notation import yes_no_text
from pages.common import address, hints
from pages.common.answer_cards import Name

_FOLDER = Path(__file__).parent
_EVENTS_KEY = "case-events"
_MAX_RUNS_WITH_ROOM = 2
"""With more runs, some columns are left out, and a run's outcome and score share one."""
_MARKS_AND_TONES = {"passed": ("✓", "good"), "failed": ("✕", "bad"), "error": ("", "warning")}


class _Column(NamedTuple):
    """A column's heading, the order that a click on it chooses, and its class in grid.html."""

    title: str
    order: str
    style: str


class _Cell(NamedTuple):
    """A cell's text, the tone of its badge if it is one, and whether a score was corrected."""

    text: str
    tone: str = ""
    corrected: bool = False
    excerpt: Sequence[tuple[str, bool]] = ()
    """What is shown in place of the text: pieces of an answer, each with whether it is marked."""
    fault: str = ""
    """What is wrong with an answer's calls, which is shown under them."""


def show_rows(
    selection: CaseSelection, rows: Sequence[CaseRow], names: Sequence[Name], *, is_short: bool
) -> None:
    """Draw some rows. With `is_short`, they scroll in a low box that leaves room for a case."""
    columns = _case_columns(selection, rows)
    case_columns = len(columns)
    groups = []
    faults = selection.call_faults(rows)
    for number, outcomes in enumerate(selection.table.outcomes(selection.view.scorer)):
        of_run = _run_columns(
            outcomes,
            [row.cells[number] for row in rows],
            selection.excerpts(rows, number),
            faults[number],
            has_room=len(names) <= _MAX_RUNS_WITH_ROOM,
        )
        groups.append((names[number], len(of_run)))
        columns |= of_run
    if any(row.annotations for row in rows):
        columns[_Column("Tags", "tags", "short")] = [
            _annotation_cell(row, selection.table.names_by_id) for row in rows
        ]
    order, descending = selection.view.order, selection.view.descending
    if order == "best first":
        order, descending = "worst first", not descending
    st.html(
        _template().render(
            columns=list(columns),
            case_columns=case_columns,
            groups=groups,
            rows=zip(
                [row.case.id for row in rows], zip(*columns.values(), strict=True), strict=True
            ),
            order=order,
            descending=descending,
            is_short=is_short,
            has_calls=any(run.allows_calls for run in selection.table.runs),
        )
    )


def _case_columns(selection: CaseSelection, rows: Sequence[CaseRow]) -> dict[_Column, list[_Cell]]:
    """Return the columns that describe the cases. One that the rows are sorted by is among them."""
    table, order = selection.table, selection.view.order
    dataset = table.runs[0].dataset
    has_room = len(table.runs) <= _MAX_RUNS_WITH_ROOM
    texts = {
        _Column("Case", "id", "short"): [row.case.id for row in rows],
        _Column("Input", "input", "long"): [row.case.question.foreground for row in rows],
    }
    for name in dataset.metadata:
        if order == f"column:{name}" or (has_room and name in dataset.groups[:1]):
            cells = [row.case.metadata.get(name, "") for row in rows]
            texts[_Column(name, f"column:{name}", "short")] = cells
    if dataset.columns.expected:
        cells = [" or ".join(row.case.readable_answers) for row in rows]
        style = "long" if table.runs[0].allows_calls else "short"
        texts[_Column("Expected", "expected", style)] = cells
    if selection.sorted_by:
        cells = ["yes" if selection.has_sorted_finding(row.case) else "" for row in rows]
        texts[_Column(selection.sorted_by.found.name, order, "short")] = cells
    columns = {
        column: [_Cell(clip(text, START_CHARS)) for text in cells]
        for column, cells in texts.items()
    }
    if table.is_by_votes:
        words = {"A": "A won", "B": "B won", "tie": "tie", "": ""}
        columns[_Column("Choice", "worst first", "fit")] = [
            _Cell(words[row.preferred], "plain") for row in rows
        ]
    return columns


def _run_columns(
    outcomes: RunOutcomes,
    cells: Sequence[RunCell],
    excerpts: Sequence[MarkedText],
    faults: Sequence[str],
    *,
    has_room: bool,
) -> dict[_Column, list[_Cell]]:
    run = outcomes.run
    scores = [_score_text(cell.score, outcomes) for cell in cells]
    columns = {}
    if has_scores(run) and not has_room:
        columns[_Column("Score", f"score:{run.id}", "fit")] = list(map(_badge, cells, scores))
    elif has_scores(run) or any(cell.outcome != "answered" for cell in cells):
        columns[_Column("Outcome", f"outcome:{run.id}", "fit")] = list(map(_badge, cells))
    # Calls need the room more than a score that only repeats the outcome.
    repeats_outcome = run.allows_calls and not outcomes.scale and {*scores} <= {"", "0", "1"}
    if has_scores(run) and has_room and not repeats_outcome:
        columns[_Column("Score", f"score:{run.id}", "fit number")] = list(map(_Cell, scores))
    if run.has_text:
        columns[_Column("Answer", f"answer:{run.id}", "long")] = [
            # Only an error is a message of ours.
            _Cell(
                hints.reworded(cell.start) if cell.is_error else cell.start,
                excerpt=excerpt,
                fault=clip(fault, START_CHARS),
            )
            for cell, excerpt, fault in zip(cells, excerpts, faults, strict=True)
        ]
    return columns


def _badge(cell: RunCell, score: str = "") -> _Cell:
    """Return an outcome as a badge. A `score` takes the place of the word for a pass or a fail."""
    if cell.outcome == "answered":
        return _Cell("")
    mark, tone = _MARKS_AND_TONES.get(cell.outcome, ("", "plain"))
    text = f"{mark} {score or cell.outcome}" if mark else f"{cell.outcome} {score}"
    return _Cell(text.strip(), tone, corrected=cell.corrected)


def _score_text(score: float | None, outcomes: RunOutcomes) -> str:
    if score is None:
        return ""
    if outcomes.scale and outcomes.scale.unit == "yes/no":
        return yes_no_text(outcomes.scale, outcomes.scale.fraction(score))
    if outcomes.scale and outcomes.scale.unit == "percent":
        return f"{round(score, 1):g}%"
    return f"{round(score, 3 if outcomes.scale else 2):g}"


def _annotation_cell(row: CaseRow, names: Mapping[str, str]) -> _Cell:
    text = tag_columns.cell(row.annotations, "tag")
    if notes := tag_columns.cell(row.annotations, "note", names):
        text += f" ✎ {notes}"
    return _Cell(clip(text, START_CHARS))


@cache
def _template() -> Template:
    loader = FileSystemLoader([_FOLDER, _FOLDER.parents[1] / "common"])
    return Environment(loader=loader, autoescape=True).get_template("grid.html")


def listen(open_id: str | None) -> None:
    """Have clicks on rows and headings, and the keys for the next case, change the address."""
    script = (_FOLDER / "grid.js").read_text(encoding="utf-8")
    # Each Streamlit runtime has its own list of components, so this is not done on import.
    events = st.components.v2.component("case_table_events", js=script)
    events(key=_EVENTS_KEY, data={"open": open_id}, on_open_change=_open, on_sort_change=_sort)


def _open() -> None:
    if case_id := st.session_state[_EVENTS_KEY].get("open"):
        address.update(tab="cases", case=str(case_id))


def _sort() -> None:
    if wanted := st.session_state[_EVENTS_KEY].get("sort"):
        descending = "yes" if wanted["descending"] else None
        address.update(tab="cases", order=str(wanted["order"]), descending=descending, case=None)
