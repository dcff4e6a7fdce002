"""Finding the answers in a column of outputs that are wrapped in messages, envelopes or lists.

Structured output must stay whole. So a cell is opened only if it has a shape that a provider or a
library gives, or if the expected answers show that a text was wanted.
"""

from collections import Counter
from collections.abc import Iterator
from shlex import quote
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.paths import WHOLE_CELL, decode_cell, quote_key
from evalcore.datasets.provider_replies import Answers, is_tool_call, open_envelope
from evalcore.datasets.structured import cell_text
from evalcore.datasets.table import NULL, Table
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.columns import Columns
from evalcore.records.doubts import Doubt, DoubtError, Reading
from evalcore.records.text import clip, fold

_SAMPLE_ROWS = 200
_MAX_OFFERED_PATHS = 8
_ANSWER_KEYS = frozenset(
    "answer finalanswer output outputtext response responsetext completion prediction generation "
    "generatedtext text content result reply message solution".split()
)
_CALL_KEYS = frozenset(
    "usage tokens tokenusage usagemetadata latency latencyms elapsed duration finishreason "
    "stopreason logprobs statuscode requestid responsemetadata sourcedocuments".split()
)
"""Keys that describe a call, which a model's own structured output would not have."""


def answer_texts(table: Table, column: str, expected_column: str | None) -> list[Answers]:
    """For each row, the answers that an output cell holds: one, or several samples.

    Raises:
        DoubtError: The cells are objects, and it is not clear which part is the answer.
    """
    cells = table.values(column)
    answers: list[Answers] = [[None if cell is NULL else cell] for cell in cells]
    # The cells are decoded again when they are needed, so that only one is in memory at a time.
    nested_rows = [row for row, cell in enumerate(cells) if decode_cell(cell) is not None]
    is_unwrapped = column in (table.known.outputs or ()) and column not in table.object_columns
    if not nested_rows or is_unwrapped or column.endswith(WHOLE_CELL):
        return answers
    other_rows = []
    for row in nested_rows:
        if opened := open_envelope(decode_cell(cells[row])):
            answers[row] = opened
        else:
            other_rows.append(row)
    # A model that writes JSON now and then is not a column of wrappers.
    if len(nested_rows) <= sum(1 for cell in cells if cell.strip()) / 2 or not other_rows:
        return answers
    sample = [decode_cell(cells[row]) for row in other_rows[:_SAMPLE_ROWS]]
    wanted = _wanted_shape(table, expected_column)
    if wanted == "structure":
        return answers
    splits_lists = _lists_are_samples(table, column, sample, wanted)
    items = [item for value in sample for item in _items(value, splits_lists=splits_lists)]
    objects = [item for item in items if isinstance(item, dict) and not open_envelope(item)]
    in_lists = any(isinstance(value, list) for value in sample)
    key = _answer_key(table, column, objects, wanted, in_lists=in_lists)
    for row in other_rows:
        value = decode_cell(cells[row])
        if splits_lists if isinstance(value, list) else key:
            parts = _items(value, splits_lists=splits_lists)
            answers[row] = [_text_of(table.name, part, key) for part in parts] or [None]
    return answers


def _wanted_shape(table: Table, expected_column: str | None) -> str:
    """Whether the expected answers are "text", a "structure", or "unknown" since there are none."""
    cells = table.values(expected_column, _SAMPLE_ROWS) if expected_column else []
    values = [decode_cell(cell) for cell in cells if cell.strip()]
    if not values:
        return "unknown"
    lists_accepted_answers = fold(expected_column or "") in header_names.SEVERAL_EXPECTED
    if lists_accepted_answers or sum(value is None for value in values) > len(values) / 2:
        return "text"
    return "structure"


def _lists_are_samples(table: Table, column: str, sample: list[Any], wanted: str) -> bool:
    """Whether each item of a list is an answer, as opposed to the list being one answer."""
    lists = [value for value in sample if isinstance(value, list) and value]
    if not lists or any(len(items) > MAX_REPEATS for items in lists):
        return False
    if any(is_tool_call(item) for items in lists for item in items):
        return False
    lengths = {len(items) for items in lists}
    if lengths == {1}:
        return wanted == "text" or column in table.list_columns
    has_plural_name = fold(column).endswith(("s", "list"))
    if len(lengths) == 1 and wanted == "text":
        return True
    return has_plural_name and (wanted == "text" or column in table.list_columns)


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


def _answer_key(
    table: Table, column: str, objects: list[dict[Any, Any]], wanted: str, *, in_lists: bool
) -> str | None:
    """The key that holds the answer in objects of no known shape. None leaves them whole."""
    if not objects or any(map(is_tool_call, objects)):
        return None
    counts = Counter(key for value in objects for key in value if isinstance(key, str))
    describes_call = any(fold(key) in _CALL_KEYS for key in counts)
    # JSON in a text cell may be what the model wrote, and a scorer finds the answer in that.
    is_files_own = column in table.object_columns or column in table.list_columns
    if not describes_call and not (is_files_own and wanted == "text"):
        return None
    usual = [key for key in counts if fold(key) in _ANSWER_KEYS]
    candidates = usual or (list(counts) if len(counts) == 1 else [])
    if len(candidates) == 1 and all(_is_one_answer(value.get(candidates[0])) for value in objects):
        return candidates[0]
    raise DoubtError([_which_part(table, column, objects, in_lists=in_lists)])


def _is_one_answer(value: Any) -> bool:
    return not isinstance(value, dict | list) or bool(open_envelope(value))


def _which_part(
    table: Table, column: str, objects: list[dict[Any, Any]], *, in_lists: bool
) -> Doubt:
    examples: dict[str, str] = {}
    for value in objects:
        for path, text in _leaves(value, f"{column}[]" if in_lists else column):
            examples.setdefault(path, text)
    paths = sorted(examples, key=lambda path: fold(path.rpartition(".")[2]) not in _ANSWER_KEYS)
    readings = [
        Reading(
            label=f"{path}, such as “{clip(examples[path], 40)}”",
            choices=Columns(outputs=(path,)),
            flags=f"--output {quote(path)}",
        )
        for path in paths[:_MAX_OFFERED_PATHS]
    ]
    whole = f"{column}{WHOLE_CELL}"
    readings.append(
        Reading("All of it is the answer", Columns(outputs=(whole,)), f"--output {quote(whole)}")
    )
    return Doubt(table.name, f"Which part of “{column}” is the answer?", tuple(readings))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each plain value, following the first item of a list."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{quote_key(str(key))}")
    elif isinstance(value, list):
        if value:
            yield from _leaves(value[0], f"{path}[0]")
    elif value is not None:
        yield path, str(value)
