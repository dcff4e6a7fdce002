"""JSON and JSON Lines."""

import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.structured import JsonNumber, NumberedRecords, from_records, too_deep
from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.text import skip_space

_DECODER = json.JSONDecoder(
    parse_int=JsonNumber, parse_float=JsonNumber, parse_constant=lambda _: None, strict=False
)


def _read(file: Upload, options: ReadOptions) -> Table:
    return read_text_file(file, options.encoding, _parse)


def _parse(name: str, stream: io.TextIOWrapper) -> Table:
    try:
        table = from_records(name, _records(name, stream.read()))
    except json.JSONDecodeError as error:
        raise EvalcoreError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise too_deep(name) from None
    table.notes.append("JSON records.")
    return table


def _records(name: str, text: str) -> NumberedRecords:
    """Find the records in a list, in values that follow each other, or in a single object."""
    after_byte_order_mark = 1 if text.startswith("\ufeff") else 0
    start = skip_space(text, after_byte_order_mark)
    if start == len(text):
        raise EvalcoreError(f"{name} is empty.")
    if text[start] == "[":
        return _values(text, start + 1, in_list=True)
    first_value, end = _DECODER.raw_decode(text, start)
    if isinstance(first_value, dict) and skip_space(text, end) == len(text):
        return enumerate(_records_in_object(first_value), 1)
    return _values(text, start, in_list=False)


def _records_in_object(document: dict[str, Any]) -> Iterable[object]:
    """Find the records in an object that is the whole file.

    It may hold one list of records, or a column under each key. Otherwise it is the only record.
    """
    record_lists = [value for value in document.values() if _is_list_of_records(value)]
    if len(record_lists) == 1:
        return list(record_lists[0])
    if document and all(isinstance(column, dict) for column in document.values()):
        return _records_of_labelled_columns(document)
    lengths = {len(column) if isinstance(column, list) else 0 for column in document.values()}
    if len(lengths) == 1 and 0 not in lengths and "messages" not in document:
        rows = zip(*document.values(), strict=True)
        return (dict(zip(document, row, strict=True)) for row in rows)
    return [document]


def _is_list_of_records(value: object) -> bool:
    """Whether a value is a list of objects, other than the turns of a conversation."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(item, dict) and "role" not in item for item in value)


def _records_of_labelled_columns(columns: dict[str, dict[str, object]]) -> Iterator[object]:
    """Read {column: {row label: cell}}, which pandas writes by default."""
    row_labels = dict.fromkeys(chain.from_iterable(columns.values()))
    for label in row_labels:
        yield {name: cells.get(label) for name, cells in columns.items()}


def _values(text: str, start: int, *, in_list: bool) -> Iterator[tuple[int, object]]:
    """Yield each value with its line number.

    They are decoded one at a time, so that a limit is met before all of them are in memory.
    """
    line = 1
    lines_counted_to = 0
    position = skip_space(text, start)
    while position < len(text) or in_list:
        if in_list and text.startswith("]", position):
            rest = skip_space(text, position + 1)
            if rest < len(text):
                raise json.JSONDecodeError("more text follows the list", text, rest)
            return
        line += text.count("\n", lines_counted_to, position)
        lines_counted_to = position
        value, position = _DECODER.raw_decode(text, position)
        yield line, value
        position = skip_space(text, position)
        if text.startswith(",", position):
            position = skip_space(text, position + 1)


JSON = Reader(endings=("json", "jsonl", "ndjson"), read=_read)
