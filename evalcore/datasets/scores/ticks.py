"""Scores that hold only a tick or a blank, where a blank may be a grade and not a missing one."""

from collections import defaultdict
from dataclasses import replace

from evalcore.datasets.table import Table
from evalcore.records.columns import BlankMeans, Columns
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.hints import Flag
from evalcore.records.text import listing

_MARKS = frozenset("x×✓✔✅☑✗✘❌")
_LABELS: dict[BlankMeans, str] = {
    "no": "A mark means yes, and a blank means no",
    "yes": "A mark means no, and a blank means yes",
    "missing": "A blank was not graded",
}


def _ticked_columns(table: Table, columns: Columns) -> list[str]:
    """The columns of the scores that have blanks, and one kind of mark over all their models."""
    by_name = defaultdict(list)
    for column in columns.having("score", "grade"):
        by_name[columns.name_of(column)].append(column)
    ticked = []
    for headers in by_name.values():
        cells = {cell for header in headers for cell in table.values(header)}
        values = {cell.strip().casefold().removesuffix("\ufe0f") for cell in cells}
        has_blanks = len(values) == 2 and "" in values and not _MARKS.isdisjoint(values)
        if has_blanks or values == {"x"}:
            ticked += headers
    return ticked


def doubt_about_blanks(table: Table, columns: Columns) -> Doubt | None:
    """Ask what a blank means. Taken as missing, it would give every model the same score."""
    ticked = [] if columns.blank_means else _ticked_columns(table, columns)
    if not ticked:
        return None
    readings = tuple(
        Reading(label, Columns(blank_means=meaning), Flag.BLANK_MEANS.set_to(meaning))
        for meaning, label in _LABELS.items()
    )
    question = f"There are only marks and blanks under {listing(ticked)}. What do they mean?"
    return Doubt(table.name, question, readings)


def with_ticks_spelled_out(table: Table, columns: Columns) -> Table:
    """Write "yes" and "no" in place of the marks and the blanks, as the user explained them."""
    if columns.blank_means not in ("yes", "no"):
        return table
    blank, mark = ("no", "yes") if columns.blank_means == "no" else ("yes", "no")
    indexes = [table.columns.index(name) for name in _ticked_columns(table, columns)]
    rows = [list(row) for row in table.rows]
    for row in rows:
        for index in indexes:
            row[index] = mark if row[index].strip() else blank
    return replace(table, rows=rows)
