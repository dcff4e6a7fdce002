"""JSON, JSON Lines and Parquet: records whose values become text."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from evalcore.datasets.header_names import METADATA_PREFIX
from evalcore.datasets.table import NULL, Table, check_size, tidy
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import MAX_FILE_BYTES, Upload
from evalcore.records.text import valid_unicode

MAX_DEPTH = 64
_SPREAD = {"metadata": METADATA_PREFIX, "vars": "", "outputs": "output "}
"""Keys whose object becomes a column for each of its keys, and those columns' prefix."""
_SPACE = re.compile(r"\s*")
_Records = Iterable[tuple[int, object]]


class _Number(str):
    """A JSON number as it was written, so that long ids and trailing zeros survive."""

    __slots__ = ()


_DECODER = json.JSONDecoder(
    parse_int=_Number, parse_float=_Number, parse_constant=lambda _: None, strict=False
)


def read_json(name: str, text: str) -> Table:
    """Read a list of objects, an object that holds one, or one object after another."""
    try:
        table = from_records(name, _records(name, text))
    except json.JSONDecodeError as error:
        raise EvalcoreError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise _too_deep(name) from None
    table.notes.append("JSON records.")
    return table


def _records(name: str, text: str) -> _Records:
    start = _skip(text, int(text.startswith("\ufeff")))
    if start == len(text):
        raise EvalcoreError(f"{name} is empty.")
    if text[start] == "[":
        return _values(text, start + 1, in_list=True)
    first, end = _DECODER.raw_decode(text, start)
    if _skip(text, end) < len(text) or not isinstance(first, dict):
        return _values(text, start, in_list=False)
    lists = [
        v
        for v in first.values()
        if isinstance(v, list) and v and all(isinstance(x, dict) and "role" not in x for x in v)
    ]
    if len(lists) == 1:
        return enumerate(lists[0], 1)
    if first and all(isinstance(column, dict) for column in first.values()):  # pandas' default
        keys = dict.fromkeys(chain.from_iterable(first.values()))
        return enumerate(({c: cells.get(k) for c, cells in first.items()} for k in keys), 1)
    lengths = {len(column) if isinstance(column, list) else 0 for column in first.values()}
    if len(lengths) == 1 and 0 not in lengths and "messages" not in first:
        rows = zip(*first.values(), strict=True)
        return enumerate((dict(zip(first, row, strict=True)) for row in rows), 1)
    return [(1, first)]


def _values(text: str, at: int, *, in_list: bool) -> Iterator[tuple[int, object]]:
    """One value at a time, so that a limit is met before the whole file is in memory."""
    line, counted = 1, 0
    while (at := _skip(text, at)) < len(text) or in_list:
        if in_list and text.startswith("]", at):
            if _skip(text, at + 1) < len(text):
                raise json.JSONDecodeError("more text follows the list", text, _skip(text, at + 1))
            return
        line, counted = line + text.count("\n", counted, at), at
        value, at = _DECODER.raw_decode(text, at)
        yield line, value
        at = _skip(text, at)
        at += text.startswith(",", at)


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def read_parquet(file: Upload) -> Table:
    """Read a Parquet file in batches."""
    import pyarrow
    import pyarrow.parquet

    def records(source: Any) -> Iterator[object]:
        size = 0
        for batch in source.iter_batches(batch_size=64):
            size += batch.nbytes
            if size > MAX_FILE_BYTES:
                limit = MAX_FILE_BYTES // 10**6
                raise EvalcoreError(f"{file.name} unpacks to more than the limit of {limit} MB.")
            yield from batch.to_pylist()

    try:
        source = pyarrow.parquet.ParquetFile(io.BytesIO(file.data))
        check_size(file.name, 1, source.schema_arrow.names, source.metadata.num_rows - 1)
        table = from_records(file.name, enumerate(records(source), 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise EvalcoreError(f"{file.name} is not a readable Parquet file: {error}") from None
    table.notes.append("Parquet records.")
    return table


def from_records(name: str, records: _Records) -> Table:
    """A table with a column for every key that any record has, in any letter case."""
    places: dict[str, int] = {}
    lines: list[int] = []
    table = Table(name, [], [], lines)
    lists = set()
    for seen, (line, record) in enumerate(records):
        if not isinstance(record, dict):
            raise EvalcoreError(f"{name}, line {line}: each case must be an object with keys.")
        row: list[str] = [NULL] * len(places)
        for key, value in _spread(record):
            at = places.setdefault(key.casefold(), len(places))
            if at == len(row):
                table.columns.append(key)
                row.append("")
            if row[at]:
                raise EvalcoreError(f"{name}, line {line}: the key “{key}” is there twice.")
            row[at] = _text(name, value)
            if isinstance(value, list):
                lists.add(table.columns[at])
        check_size(name, line, row, seen)
        if any(map(str.strip, row)):
            table.rows.append(row)
            lines.append(line)
    if not table.rows:
        raise EvalcoreError(f"{name} holds no cases.")
    for row in table.rows:
        row.extend([NULL] * (len(places) - len(row)))
    table.list_columns = frozenset(lists)
    return tidy(table)


def _spread(record: dict[Any, Any]) -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        name = valid_unicode(str(key)).strip()
        if isinstance(value, dict) and name.lower() in _SPREAD:
            yield from ((_SPREAD[name.lower()] + valid_unicode(k), v) for k, v in value.items())
        else:
            yield name, value


def _text(name: str, value: object) -> str:
    if value is None or (isinstance(value, float) and value != value):
        return NULL
    if isinstance(value, dict | list | tuple | bool):
        return valid_unicode(_json(name, value, 1))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return valid_unicode(str(value))


def _json(name: str, value: object, depth: int) -> str:
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    if isinstance(value, dict):
        pairs = (f"{_json(name, str(k), 0)}: {_json(name, v, depth + 1)}" for k, v in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_json(name, item, depth + 1) for item in value) + "]"
    if isinstance(value, _Number):
        return str(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _too_deep(name: str) -> EvalcoreError:
    return EvalcoreError(f"{name} nests values deeper than the limit of {MAX_DEPTH} levels.")
