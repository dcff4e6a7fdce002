"""Finding the answers in a column of outputs that are wrapped in messages, envelopes or lists.

Structured output must stay whole. So a cell is opened only if it has a shape that a provider or a
library gives, or if the expected answers show that a text was wanted.
"""

import re
from collections import Counter
from typing import Any, Literal

from evalcore.datasets import header_names
from evalcore.datasets.nesting.envelope_doubts import what_lists_are, which_part
from evalcore.datasets.nesting.paths import WHOLE_CELL, decode_cell, search
from evalcore.datasets.nesting.provider_replies import (
    ANSWER_KEYS,
    Answers,
    is_tool_call,
    open_envelope,
    open_messages,
)
from evalcore.datasets.structured import cell_text
from evalcore.datasets.table import NULL, Table
from evalcore.records.call_reading import read_calls
from evalcore.records.call_syntax import printed_objects
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.doubts import DoubtError
from evalcore.records.text import fold
from evalcore.records.tool_calls import NO_CALL

_SAMPLE_ROWS = 200
_CALL_KEYS = frozenset(
    "usage tokenusage usagemetadata latencyms finishreason stopreason donereason logprobs "
    "responsemetadata sourcedocuments generatedtext".split()
)
"""Keys that a library writes around an answer, and a model's structured output would not have."""
_WRAPPER_KEYS = frozenset(
    "text content output outputtext response completion model tokens latency elapsed cost sources "
    "contexts citations".split()
)
"""Keys that suggest a wrapper, in an object that a script wrote and that has an answer's key."""
_SAMPLES_NAME = re.compile(r"(?:response|generation|completion|sample|output|attempt|pred\w*)s$")
_EACH_ITEM = re.compile(r"\[\*?\]")

Wanted = Literal["text", "list", "object", "unknown"]
"""What the expected answers are. It is unknown if there are none."""


def answer_texts(table: Table, column: str, expected_column: str | None) -> list[Answers]:
    """For each row, the answers that an output cell holds: one, or several samples.

    Raises:
        DoubtError: The cells are objects or lists, and it is not clear which part is the answer.
    """
    cells = table.values(column)
    answers: list[Answers] = [[None if cell is NULL else cell] for cell in cells]
    is_tools_text = table.tool and column in (table.known.outputs or ())
    if column.endswith(WHOLE_CELL):
        return answers
    if is_tools_text and column not in table.object_columns:
        return [
            _with_calls_opened(cell) or answer for cell, answer in zip(cells, answers, strict=True)
        ]
    lists_samples = bool(_SAMPLES_NAME.search(fold(column)))
    envelopes = 0
    other_rows = []
    for row, cell in enumerate(cells):
        if (value := decode_cell(cell)) is None:
            answers[row] = open_envelope(printed_objects(cell)) or answers[row]
            continue
        if opened := (lists_samples and open_messages(value)) or open_envelope(value):
            answers[row] = opened
            envelopes += 1
        elif not read_calls(cell) or _EACH_ITEM.search(column):
            other_rows.append(row)
    if any(read_calls(cell) for cell in cells[:_SAMPLE_ROWS]):
        # Among calls, an empty list says that none was made.
        other_rows = [row for row in other_rows if cells[row].strip() != NO_CALL]
    if not other_rows:
        return answers
    shapes = _OtherShapes(table, column, expected_column, other_rows[:_SAMPLE_ROWS])
    # A model that writes JSON now and then does not make a column of wrappers.
    is_usual = envelopes + len(other_rows) > sum(1 for cell in cells if cell.strip()) / 2
    if not is_usual and column not in table.list_columns | table.object_columns:
        return answers
    splits_lists = shapes.lists_are_samples()
    key = shapes.answer_key(splits_lists=splits_lists)
    for row in other_rows:
        value = decode_cell(cells[row])
        if splits_lists if isinstance(value, list) else key:
            parts = _items(value, splits_lists=splits_lists)
            answers[row] = [_text_of(table.name, part, key) for part in parts] or [None]
    return answers


def _with_calls_opened(cell: str) -> Answers | None:
    """Open a tool's output only if it makes calls. Any other JSON there is the model's own."""
    return open_envelope(decode_cell(cell)) if read_calls(cell) else None


class _OtherShapes:
    """A sample of a column's lists and objects that are in no provider's shape."""

    def __init__(
        self, table: Table, column: str, expected_column: str | None, rows: list[int]
    ) -> None:
        self._table = table
        self._column = column
        cells = table.values(column, rows[-1] + 1)
        self._values = [decode_cell(cells[row]) for row in rows]
        self._lists = [value for value in self._values if isinstance(value, list) and value]
        # JSON in a text cell may be what the model wrote. A model does not write as Python prints.
        self._is_by_script = column in table.list_columns | table.object_columns or all(
            cells[row].startswith(("{'", "[{'")) for row in rows
        )
        expected = table.values(expected_column, rows[-1] + 1) if expected_column else []
        self._expected = [expected[row] for row in rows if expected and expected[row].strip()]
        self._wanted = _wanted(expected_column or "", self._expected)

    def lists_are_samples(self) -> bool:
        """Whether each item of a list is an answer, as opposed to the list being one answer."""
        lengths = {len(items) for items in self._lists}
        if not lengths or max(lengths) > MAX_REPEATS:
            return False
        if _EACH_ITEM.search(self._column):
            return True
        items = [item for items in self._lists for item in items]
        if self._wanted == "object" or any(map(is_tool_call, items)):
            return False
        is_named_samples = bool(_SAMPLES_NAME.search(fold(self._column)))
        if self._wanted == "list":
            # The expected lists are accepted answers, or else the outputs would be as long.
            expected_lengths = {len(decode_cell(cell) or ()) for cell in self._expected}
            is_like_samples = lengths == {1} or (len(lengths) == 1 and is_named_samples)
            return self._is_by_script and is_like_samples and expected_lengths != lengths
        if self._wanted == "unknown":
            is_wrapped = self._is_by_script or any(map(_has_call_key, items))
            return is_wrapped and (lengths == {1} or is_named_samples)
        if lengths == {1} or is_named_samples:
            return True
        if {len(cell.split(",")) for cell in self._expected} & (lengths - {1}):
            return False  # The expected answers are lists too, with commas between their items.
        if len(lengths) > 1 and self._is_by_script:
            raise DoubtError([what_lists_are(self._table.name, self._column)])
        return len(lengths) == 1

    def answer_key(self, *, splits_lists: bool) -> str | None:
        """The key that holds the answer in the objects. None leaves them whole."""
        items = [item for each in self._values for item in _items(each, splits_lists=splits_lists)]
        objects = [item for item in items if isinstance(item, dict) and not open_envelope(item)]
        if not objects or self._wanted == "object" or any(map(is_tool_call, objects)):
            return None
        keys = list(dict.fromkeys(str(key) for value in objects for key in value))
        usual = [key for key in keys if fold(key) in ANSWER_KEYS]
        is_like_wrapper = bool(usual) and not _WRAPPER_KEYS.isdisjoint(map(fold, keys))
        is_wrapper = self._is_by_script and (self._wanted != "unknown" or is_like_wrapper)
        if not is_wrapper and not any(map(_has_call_key, objects)):
            return None
        candidates = usual or keys
        if len(candidates) == 1 and all(
            _is_one_answer(each.get(candidates[0])) for each in objects
        ):
            return candidates[0]
        start = f"{self._column}[]" if splits_lists else self._column
        raise DoubtError([which_part(self._table.name, self._column, start, objects)])


def _wanted(expected_column: str, cells: list[str]) -> Wanted:
    if not cells:
        return "unknown"
    if fold(expected_column) in header_names.SEVERAL_EXPECTED:
        return "text"
    commonest, _ = Counter(type(decode_cell(cell)) for cell in cells).most_common(1)[0]
    if commonest is list:
        holds_objects = any(isinstance(search("[0]", decode_cell(cell)), dict) for cell in cells)
        return "object" if holds_objects else "list"
    return "object" if commonest is dict else "text"


def _has_call_key(value: object) -> bool:
    return isinstance(value, dict) and any(fold(str(key)) in _CALL_KEYS for key in value)


def _items(value: Any, *, splits_lists: bool) -> list[Any]:
    return value if splits_lists and isinstance(value, list) else [value]


def _text_of(name: str, item: Any, key: str | None) -> str | None:
    if key and isinstance(item, dict) and not open_envelope(item):
        item = item.get(key)
    while isinstance(item, list) and len(item) == 1 and not isinstance(item[0], dict):
        item = item[0]
    if opened := open_envelope(item):
        return opened[0]
    return None if item is None else cell_text(name, item)


def _is_one_answer(value: Any) -> bool:
    return not isinstance(value, dict | list) or bool(open_envelope(value))
