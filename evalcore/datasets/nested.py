"""Giving nested values columns of their own, named by their paths.

An object is spread over columns such as "small.solution", unless it is one value: an expected
answer, an output, a context or a message. Any other path becomes a column when a user names it.
"""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.paths import WHOLE_CELL, decode_cell, quote_key, search, with_quoted_keys
from evalcore.datasets.structured import cell_text
from evalcore.datasets.table import MAX_CELLS, MAX_COLUMNS, NULL, Table
from evalcore.records.columns import ColumnRole
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, fold, valid_unicode

_MAX_KEYS = 100
"""An object with more keys than this is data, and not a group of columns."""
_MAX_LEVELS = 4
_SAMPLE_ROWS = 200
_WHOLE = re.compile(
    r"contexts?$|documents?$|passages?$|schema|tool|function|arguments$|parameters$|kwargs$"
    r"|errors?$|exception$|targets$|targetscores$"
)
"""The folded names of objects that mean something only as a whole."""
_GROUP = re.compile("meta|score|metric|rating|grade|label|result|eval|usage|info|detail|attribute")
"""The folded names of objects that gather several facts about a case or an answer."""
_SEVERAL_OUTPUTS = re.compile(r"(?:output|response|completion|prediction|generation|answer)s$")
_QUESTION_PARTS = frozenset(
    "stem choices options context contexts passage document documents system systemprompt".split()
)
_MESSAGE_KEYS = ({"role", "content"}, {"role", "parts"}, {"choices", "usage"}, {"candidates"})
_JSON_SCALAR = re.compile(r"-?\d+(?:\.\d+)?|true|false|null")


def spread_objects(table: Table) -> Table:
    """Decode the columns that were encoded twice, and spread objects over dotted columns."""
    settled = set(table.known.named_columns)
    pending = [name for name in table.columns if name not in settled]
    for name in pending:
        _decode_texts(table, name)
    expected_keys = _keys_of_expected(table)
    for _ in range(_MAX_LEVELS):
        pending = [part for name in pending for part in _spread(table, name, expected_keys)]
    return table


def _filled_cells(table: Table, column: str) -> Iterable[str]:
    index = table.columns.index(column)
    return (row[index] for row in table.rows if row[index].strip() not in ("", "null"))


def _decode_texts(table: Table, column: str) -> None:
    """Remove the JSON quotes from a column in which every text has them."""
    texts: dict[str, str] = {}
    for cell in _filled_cells(table, column):
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            try:
                texts[cell] = valid_unicode(json.loads(cell, strict=False))
            except ValueError:
                return
        elif not texts or not (_JSON_SCALAR.fullmatch(cell) or decode_cell(cell) is not None):
            return
    if not texts:
        return
    index = table.columns.index(column)
    for row in table.rows:
        row[index] = texts.get(row[index], row[index])
    table.notes.append(f"Removed the JSON quotes around each text in “{column}”.")


def _object_keys(table: Table, column: str) -> list[str]:
    """The keys of a column's first objects. There are none if the keys vary from row to row."""
    keys: dict[str, None] = {}
    sizes = []
    for cell in islice(_filled_cells(table, column), _SAMPLE_ROWS):
        value = decode_cell(cell)
        if not isinstance(value, dict):
            return []
        keys.update(dict.fromkeys(map(str, value)))
        sizes.append(len(value))
    if not keys or len(keys) > min(_MAX_KEYS, 2 * max(sizes)):
        return []
    return list(keys)


def _keys_of_expected(table: Table) -> set[str]:
    expected = header_names.first_match(table.columns, header_names.EXPECTED)
    return set(_object_keys(table, expected)) if expected else set()


def _stays_whole(column: str, keys: Sequence[str], expected_keys: set[str]) -> bool:
    """Whether the objects in a column are each one value."""
    name = fold(column.rpartition(".")[2])
    if header_names.CHECK.fullmatch(column) or _WHOLE.search(name):
        return True
    if any(marks <= set(keys) for marks in _MESSAGE_KEYS) or expected_keys.intersection(keys):
        return True
    if name in header_names.INPUT:
        # Every part of a question must be sent, so it is spread only if each part will get a role.
        return not all(
            fold(key) in header_names.INPUT or fold(key) in _QUESTION_PARTS for key in keys
        )
    if name in header_names.EXPECTED or name in ("choices", "options"):
        return name not in ("choices", "options") or not {"text", "label"} <= set(keys)
    return header_names.is_output(column.rpartition(".")[2]) and not _SEVERAL_OUTPUTS.search(name)


def _spread(table: Table, column: str, expected_keys: set[str]) -> list[str]:
    """Add a column for each key of a column's objects, and return the new columns' names."""
    keys = _object_keys(table, column)
    if not keys or _stays_whole(column, keys, expected_keys):
        return []
    has_usual_name = any(map(_has_usual_name, [column, *keys]))
    # JSON in a text cell is often just the cell's value. A path still reaches its parts.
    if not (has_usual_name or column in table.object_columns or _GROUP.search(fold(column))):
        return []
    index = table.columns.index(column)
    parts = _cells_by_key(table, index)
    names = [f"{column}.{key}" for key in parts]
    width = len(table.columns) + len(names)
    is_too_large = width > MAX_COLUMNS or width * len(table.rows) > MAX_CELLS
    if not parts or is_too_large or not set(names).isdisjoint(table.columns):
        return []
    for name, cells in zip(names, parts.values(), strict=True):
        _note_shapes(table, name, map(decode_cell, cells[:_SAMPLE_ROWS]))
    table.columns[index + 1 : index + 1] = names
    for row, *cells in zip(table.rows, *parts.values(), strict=True):
        row[index + 1 : index + 1] = cells
    if has_usual_name:
        table.columns.pop(index)
        table.spread_columns[column] = [row.pop(index) for row in table.rows]
    else:
        # It describes the case, so a prompt or a scorer may want it whole.
        _keep_from_guesses(table, [column])
    return names


def _cells_by_key(table: Table, index: int) -> dict[str, list[str]]:
    """The cells under each key of a column's objects. There are none if a row holds anything else."""
    parts: dict[str, list[str]] = {}
    for number, row in enumerate(table.rows):
        if row[index].strip() in ("", "null"):
            continue
        value = decode_cell(row[index])
        if not isinstance(value, dict):
            return {}
        for key, item in value.items():
            name = valid_unicode(str(key))
            if name not in parts:
                if len(parts) == _MAX_KEYS or len(parts) * len(table.rows) > MAX_CELLS:
                    return {}
                parts[name] = [NULL] * len(table.rows)
            parts[name][number] = cell_text(table.name, item)
    return parts


def _note_shapes(table: Table, column: str, values: Iterable[object]) -> None:
    types = set(map(type, values))
    if list in types:
        table.list_columns |= {column}
    if dict in types:
        table.object_columns |= {column}


def _has_usual_name(name: str) -> bool:
    return header_names.is_known(name) or fold(name) in _QUESTION_PARTS


def _keep_from_guesses(table: Table, columns: Iterable[str]) -> None:
    for column in columns:
        if column not in table.known.named_columns:
            table.known = table.known.with_role(column, ColumnRole(role="other"))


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
                _keep_from_guesses(table, [c for c in table.columns if c.startswith(f"{whole}.")])
                _append_column(table, whole, table.spread_columns[whole])
            continue
        is_column = find_name(name, table.columns) and not name.endswith((WHOLE_CELL, "]"))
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
    _note_shapes(table, path, values)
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
    _note_shapes(table, path, values)
    if column in table.columns:
        _keep_from_guesses(table, [column])
    _append_column(table, path, [cell_text(table.name, value) for value in values])


def _spellings(column: str) -> set[str]:
    """The ways in which a path can start at a column, including the key that it had in the file."""
    spellings = {column, quote_key(column), f"vars.{column}"}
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
