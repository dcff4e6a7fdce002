"""A header that states each column's role, as in "rating [score] [1 to 5] [pass at 4] [of gpt]".

A dataset's download has one, so that reading it back takes no guess. The marks hold no comma or
semicolon, and so do not hide the separator with which a spreadsheet saves the file.
"""

import re
from dataclasses import replace
from typing import get_args

from evalcore.datasets import header_names
from evalcore.datasets.table import Table
from evalcore.records.columns import ROLES, ColumnRole, Columns, ExpectedAs
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import free_name

_ACCEPTED = "accepted answers"
"""The mark of an expected column whose cells each list several answers."""
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_MARKED = re.compile(
    rf"(?P<name>.+) \[(?P<role>{'|'.join(ROLES)}|{_ACCEPTED})\]"
    rf"(?: \[(?P<low>{_NUMBER}) to (?P<high>{_NUMBER})\])?"
    rf"(?: \[pass at (?P<passing>{_NUMBER})\])?"
    r"(?P<lower> \[lower is better\])?"
    rf"(?: \[as (?P<notation>{'|'.join(get_args(ExpectedAs))})\])?"
    r"(?: \[from (?P<tool>[^\]]+)\])?"
    r"(?: \[of (?P<of>.+)\])?",
    re.DOTALL,
)


def marked_header(table: Table) -> list[str]:
    """Write the header of a table whose roles are all `known`."""
    return [_marked(table, column) for column in table.columns]


def _marked(table: Table, column: str) -> str:
    columns = table.known
    given, name = columns.role_of(column), columns.name_of(column)
    if header_names.CHECK.fullmatch(column) and column not in columns.named_columns:
        return column
    marks = [_ACCEPTED if given.role == "expected" and columns.several_answers else given.role]
    if given.role in ("score", "grade") and (scale := columns.scales.get(name)):
        marks.append(f"{_number(scale.low)} to {_number(scale.high)}")
        marks.append(f"pass at {_number(scale.passing)}")
        if scale.lower_is_better:
            marks.append("lower is better")
    if given.role == "expected" and columns.expected_as:
        marks.append(f"as {columns.expected_as}")
    if given.role == "id" and table.tool:
        marks.append(f"from {table.tool}")
    if given.of:
        marks.append(f"of {given.of}")
    return name + "".join(f" [{mark}]" for mark in marks)


def _number(value: float | None) -> str:
    return repr(value).removesuffix(".0")


def is_marked(table: Table) -> bool:
    """Whether a table has such a header. It takes "[id]", since any file may say "[seconds]"."""
    return any(
        (marks := _MARKED.fullmatch(header)) and marks["role"] == "id" for header in table.columns
    )


def with_marks_read(table: Table) -> Table:
    """Take the marks out of a header, and make them the table's `known` roles.

    A column without marks was added since, and its role is left to be guessed.
    """
    marks_by_header = {header: _MARKED.fullmatch(header) for header in table.columns}
    unmarked = [header for header, marks in marks_by_header.items() if marks is None]
    columns, tool = Columns(), ""
    names: list[str] = []
    for header, marks in marks_by_header.items():
        if marks is None:
            names.append(header)
            continue
        name, owner = marks["name"], marks["of"] or ""
        column = free_name(f"{name} of {owner}" if owner else name, [*names, *unmarked])
        names.append(column)
        role = "expected" if marks["role"] == _ACCEPTED else marks["role"]
        given = {"role": role, "of": owner, "name": "" if name == column else name}
        columns = columns.with_role(column, ColumnRole.model_validate(given))
        if role == "expected":
            columns = columns.replace(
                several_answers=marks["role"] == _ACCEPTED, expected_as=marks["notation"]
            )
        if marks["high"] or marks["passing"] or marks["lower"]:
            columns = columns.replace(scales=columns.scales | {name: _scale(marks)})
        tool = marks["tool"] or tool
    if all(map(header_names.CHECK.fullmatch, unmarked)):
        columns = _with_nothing_to_guess(columns)
    notes = [*table.notes, "The header states the role of each column."]
    return replace(
        table,
        columns=names,
        notes=notes,
        known=columns,
        tool=tool,
        verbatim=True,
        header_is_unclear=False,
    )


def _scale(marks: re.Match[str]) -> ScaleChoice:
    numbers = {field: float(marks[field]) for field in ("low", "high", "passing") if marks[field]}
    return ScaleChoice(**numbers, lower_is_better=bool(marks["lower"]))


def _with_nothing_to_guess(columns: Columns) -> Columns:
    return columns.replace(
        input=columns.input or "",
        expected=columns.expected or "",
        model=columns.model or "",
        outputs=columns.outputs or (),
        complete=ROLES,
    )
