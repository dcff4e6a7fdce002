"""Turning records, from JSON, Parquet or Python, into a table of text."""

import io
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from evalcore.datasets.header_names import METADATA_PREFIX
from evalcore.datasets.table import MAX_CELL_CHARS, NULL, Table, check_size, tidy_columns
from evalcore.records.call_spellings import one_call
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import valid_unicode

MAX_DEPTH = 64
_FLATTENED_KEYS = {"metadata": METADATA_PREFIX, "vars": "", "outputs": "output "}
"""The keys whose object becomes a column for each of its own keys, with those columns' prefix."""

NumberedRecords = Iterable[tuple[int, object]]
"""Records, each with the line number or position that messages give for it."""


class JsonNumber(str):
    """A JSON number as it was written, so that long ids and trailing zeros survive."""

    __slots__ = ()


JSON_DECODER = json.JSONDecoder(
    parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=lambda _: None, strict=False
)


def from_records(name: str, records: NumberedRecords) -> Table:
    """Make a table with a column for every key that any record has, ignoring letter case."""
    columns: list[str] = []
    column_indexes: dict[str, int] = {}
    rows: list[list[str]] = []
    lines: list[int] = []
    list_columns, object_columns = set(), set()
    for records_so_far, (line, record) in enumerate(records):
        if not isinstance(record, dict):
            raise EvalcoreError(f"{name}, line {line}: each case must be an object with keys.")
        row: list[str] = [NULL] * len(columns)
        for key, value in _flatten(record):
            index = column_indexes.setdefault(key.casefold(), len(columns))
            if index == len(columns):
                columns.append(key)
                row.append("")
                check_size(name, line=line, cells=columns, rows_so_far=0)
            if row[index]:
                raise EvalcoreError(f"{name}, line {line}: the key “{key}” is there twice.")
            row[index] = cell_text(name, value)
            if isinstance(value, list):
                list_columns.add(columns[index])
            elif isinstance(value, dict):
                object_columns.add(columns[index])
        check_size(name, line=line, cells=row, rows_so_far=records_so_far)
        if any(map(str.strip, row)):
            rows.append(row)
            lines.append(line)
    if not rows:
        raise EvalcoreError(f"{name} holds no cases.")
    for row in rows:
        row.extend([NULL] * (len(columns) - len(row)))
    table = Table(name, columns, rows, lines=lines)
    table.list_columns, table.object_columns = frozenset(list_columns), frozenset(object_columns)
    return tidy_columns(table)


def _flatten(record: dict[Any, Any]) -> Iterator[tuple[str, object]]:
    """Yield the name and the value of each column of a record."""
    for key, value in record.items():
        name = valid_unicode(str(key)).strip()
        if (
            isinstance(value, dict)
            and name.lower() in _FLATTENED_KEYS
            and not _is_call(name, value)
        ):
            prefix = _FLATTENED_KEYS[name.lower()]
            for inner_key, inner_value in value.items():
                yield prefix + valid_unicode(inner_key), inner_value
        else:
            yield name, value


def _is_call(name: str, value: object) -> bool:
    return name.lower() == "outputs" and one_call(value, certain=False) is not None


def cell_text(name: str, value: object) -> str:
    """Write a value as a cell: a text as it is, a list or an object as JSON, and a null as `NULL`."""
    if isinstance(value, str):
        return valid_unicode(str(value))
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return NULL
    if isinstance(value, dict | list | tuple | bool):
        return valid_unicode(_json_text(name, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return valid_unicode(str(value))


def _json_text(name: str, value: object) -> str:
    """Write a value as JSON. It stops once it is too long for a cell, and is then refused as that."""
    text = io.StringIO()
    for piece in _json_pieces(name, value, depth=1):
        text.write(piece)
        if text.tell() > MAX_CELL_CHARS:
            break
    return text.getvalue()


def _json_pieces(name: str, value: object, depth: int) -> Iterator[str]:
    """Unlike `json.dumps`, this keeps numbers as they were written."""
    if depth > MAX_DEPTH:
        raise too_deep(name)
    if isinstance(value, dict):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            separator = ", " if index else ""
            yield f"{separator}{json.dumps(str(key), ensure_ascii=False)}: "
            yield from _json_pieces(name, item, depth + 1)
        yield "}"
    elif isinstance(value, list | tuple):
        yield "["
        for index, item in enumerate(value):
            if index:
                yield ", "
            yield from _json_pieces(name, item, depth + 1)
        yield "]"
    elif isinstance(value, JsonNumber):
        yield value
    else:
        yield json.dumps(value, ensure_ascii=False, default=str)


def too_deep(name: str) -> EvalcoreError:
    """Make the error for a file whose values are nested too deeply."""
    return EvalcoreError(f"{name} nests values deeper than the limit of {MAX_DEPTH} levels.")
