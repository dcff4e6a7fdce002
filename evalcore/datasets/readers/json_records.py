"""JSON and JSON Lines."""

import io
import json
from array import array
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.json_text import JsonText
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.structured import NumberedRecords, from_records, too_deep
from evalcore.datasets.table import MAX_ROWS, Table, check_size, unnamed_column
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.text import skip_space


def _read(file: Upload, options: ReadOptions) -> Table:
    return read_text_file(
        file, options.encoding, partial(_parse, has_header=options.header_row != 0)
    )


def _parse(name: str, stream: io.TextIOWrapper, *, has_header: bool) -> Table:
    try:
        records, row_noun = _records(JsonText(name, stream.read()))
        if not has_header:
            records = ((line, _as_record(value)) for line, value in records)
        table = from_records(name, records)
    except json.JSONDecodeError as error:
        raise EvalcoreError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise too_deep(name) from None
    table.row_noun = row_noun
    if len(set(table.lines)) < len(table.lines):  # Records that share a line are counted instead.
        table.lines, table.row_noun = range(1, len(table.rows) + 1), "record"
    table.notes.append("JSON records.")
    return table


def _as_record(value: object) -> object:
    return {unnamed_column(0): value} if isinstance(value, str) else value


def _records(file: JsonText) -> tuple[NumberedRecords, str]:
    """Find the records in a list, in values that follow each other, or in a single object.

    The second value says what their numbers count.
    """
    text = file.text
    after_byte_order_mark = 1 if text.startswith("\ufeff") else 0
    start = skip_space(text, after_byte_order_mark)
    if start == len(text):
        raise EvalcoreError(f"{file.name} is empty.")
    if text[start] == "[":
        return _values(file, start + 1, in_list=True), "line"
    if text[start] == "{":
        members, end = _outline(file, start)
        if end == len(text):
            return enumerate(_records_in_object(file, start, members), 1), "record"
    return _values(file, start, in_list=False), "line"


class _Member:
    """Where the items of one value of the outermost object are. The items themselves are not kept.

    Attributes:
        is_object: Whether the value is an object.
        positions: In a list, the position of each item.
        positions_by_key: In an object, the same.
        only_records: Whether every item is an object, other than a turn of a conversation.
        end: The position after the value.
    """

    def __init__(self, file: JsonText, start: int) -> None:
        self._file = file
        self._start = start
        self.is_object = file.text.startswith("{", start)
        self.positions = array("q")
        self.positions_by_key: dict[str, int] = {}
        self.only_records = True
        if file.text.startswith(("[", "{"), start):
            self.end = file.walk(start, self._note_item)
        else:
            _, self.end = file.decode(start)

    def _note_item(self, key: str, position: int) -> int:
        if len(self.positions) + len(self.positions_by_key) >= MAX_ROWS:
            raise self._file.too_large(self._start)
        if self.is_object:
            self.positions_by_key[key] = position
        else:
            self.positions.append(position)
        item, end = self._file.decode(position)
        if not isinstance(item, dict) or "role" in item:
            self.only_records = False
        return end

    def items(self) -> Iterator[object]:
        """Decode the items of a list, one at a time."""
        for position in self.positions:
            yield self._file.decode(position)[0]

    def get(self, key: str) -> object:
        """Decode an item of an object. It is None if the object lacks the key."""
        position = self.positions_by_key.get(key)
        return None if position is None else self._file.decode(position)[0]


def _outline(file: JsonText, start: int) -> tuple[dict[str, _Member], int]:
    """The members of the object at a position, and the position after it."""
    members: dict[str, _Member] = {}

    def note_member(key: str, position: int) -> int:
        members[key] = _Member(file, position)
        check_size(file.name, line=1, cells=list(members), rows_so_far=0)
        return members[key].end

    return members, file.walk(start, note_member)


def _records_in_object(file: JsonText, start: int, members: dict[str, _Member]) -> Iterable[object]:
    """Find the records in an object that is the whole file.

    It may hold one list of records, or a column under each key. Otherwise it is the only record.
    """
    record_lists = [each for each in members.values() if each.positions and each.only_records]
    if len(record_lists) == 1:
        return record_lists[0].items()
    if members and all(column.is_object for column in members.values()):
        return _records_of_labelled_columns(members)
    lengths = {len(column.positions) for column in members.values()}
    if len(lengths) == 1 and 0 not in lengths and "messages" not in members:
        rows = zip(*(column.items() for column in members.values()), strict=True)
        return (dict(zip(members, row, strict=True)) for row in rows)
    return [file.decode(start)[0]]


def _records_of_labelled_columns(columns: dict[str, _Member]) -> Iterator[object]:
    """Read {column: {row label: cell}}, which pandas writes by default."""
    row_labels = chain.from_iterable(column.positions_by_key for column in columns.values())
    for label in dict.fromkeys(row_labels):
        yield {name: column.get(label) for name, column in columns.items()}


def _values(file: JsonText, start: int, *, in_list: bool) -> Iterator[tuple[int, object]]:
    """Yield each value with its line number."""
    text = file.text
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
        value, position = file.decode(position)
        yield line, value
        if text.startswith(",", position):
            position = skip_space(text, position + 1)


JSON = Reader(endings=("json", "jsonl", "ndjson"), read=_read)
