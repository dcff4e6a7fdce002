"""Making a column of any path that a user names, such as "response.choices[0].text"."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.nesting.object_columns import keep_from_guesses, note_shapes
from evalcore.datasets.nesting.paths import (
    WHOLE_CELL,
    decode_cell,
    quote_key,
    search,
    with_quoted_keys,
)
from evalcore.datasets.structured import cell_text
from evalcore.datasets.table import NULL, Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name

_PATH_SIGN = re.compile(r"\S\[|\.[@\"]")
"""A name with one of these is a path, even if it spells a column once its signs are removed."""


def add_path_columns(table: Table, names: Iterable[str]) -> None:
    """Add a column for each name that is not a column yet, but a path into the table's cells.

    Raises:
        EvalcoreError: A path starts at a column, and leads to nothing in any row.
    """
    for name in map(str.strip, names):
        if name in table.columns:
            continue
        if whole := find_name(name, table.spread_columns):
            if whole not in table.columns:
                keep_from_guesses(table, [c for c in table.columns if c.startswith(f"{whole}.")])
                _append_column(table, whole, table.spread_columns[whole])
            continue
        is_column = find_name(name, table.columns) and not _PATH_SIGN.search(name)
        if not is_column and not _add_path_of_records(table, name):
            _add_path_column(table, name)


def _add_path_of_records(table: Table, path: str) -> bool:
    """In a tool's file, follow a path in the tool's own records. Return whether it led anywhere."""
    if table.source_records is None:
        return False
    try:
        values = [search(with_quoted_keys(path), record) for record in table.source_records()]
    except EvalcoreError:  # It is no path, and is later reported as a column that is not there.
        return False
    if len(values) != len(table.rows) or all(value is None for value in values):
        return False
    note_shapes(table, path, values)
    _append_column(table, path, [cell_text(table.name, value) for value in values])
    return True


def _add_path_column(table: Table, path: str) -> None:
    starts = [
        (column, written)
        for column in (*table.columns, *table.spread_columns)
        for written in _spellings(column)
        if f"{path}.".startswith((f"{written}.", f"{written}["))
    ]
    if not starts:
        return
    column, written = max(starts, key=lambda start: len(start[1]))
    inner_path = with_quoted_keys("cell" + path.removeprefix(written))
    cells = table.spread_columns.get(column) or table.values(column)
    if path in (written, written + WHOLE_CELL):
        values: list[Any] = [None if cell is NULL else cell for cell in cells]
    else:
        values = [search(inner_path, {"cell": _comparable(cell, path)}) for cell in cells]
    if all(value is None for value in values):
        raise EvalcoreError(f"{table.name} has nothing at “{path}” in any row.")
    note_shapes(table, path, values)
    if column in table.columns:
        keep_from_guesses(table, [column])
    _append_column(table, path, [cell_text(table.name, value) for value in values])


def _spellings(column: str) -> set[str]:
    """The ways in which a path can start at a column, including the key that it had in the file."""
    spellings = {column, quote_key(column), with_quoted_keys(column), f"vars.{column}"}
    for prefix, key in ((header_names.METADATA_PREFIX, "metadata."), ("output ", "outputs.")):
        if column.startswith(prefix):
            spellings.add(key + column.removeprefix(prefix))
    return spellings


def _comparable(cell: str, path: str) -> Any:
    """A cell's value. Numbers are otherwise kept as text, which a filter could not compare."""
    if "`" in path:
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return decode_cell(cell)


def _append_column(table: Table, name: str, cells: Sequence[str]) -> None:
    table.columns.append(name)
    for row, cell in zip(table.rows, cells, strict=True):
        row.append(cell)
