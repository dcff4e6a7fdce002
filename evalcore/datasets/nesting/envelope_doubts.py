"""The questions that are asked when it is not clear which part of an output cell is the answer."""

from collections.abc import Iterator
from typing import Any

from evalcore.datasets.nesting.paths import WHOLE_CELL, quote_key
from evalcore.datasets.nesting.provider_replies import ANSWER_KEYS
from evalcore.records.columns import Columns
from evalcore.records.doubts import Doubt, Reading
from evalcore.records.hints import Flag
from evalcore.records.text import clip, fold

_MAX_OFFERED_PATHS = 8


def which_part(file: str, column: str, start: str, objects: list[dict[Any, Any]]) -> Doubt:
    """Offer the paths to the values in a column's objects, which are at the path `start`."""
    examples: dict[str, str] = {}
    for value in objects:
        for path, text in _leaves(value, start):
            examples.setdefault(path, text)
    paths = sorted(examples, key=lambda path: fold(path.rpartition(".")[2]) not in ANSWER_KEYS)
    readings = [
        _reading(f"{path}, such as “{clip(examples[path], 40)}”", path)
        for path in paths[:_MAX_OFFERED_PATHS]
    ]
    readings.append(_reading("All of it is the answer", column + WHOLE_CELL))
    return Doubt(file, f"Which part of “{column}” is the answer?", tuple(readings))


def what_lists_are(file: str, column: str) -> Doubt:
    """Offer the ways to read a column of lists that differ in length."""
    readings = (
        _reading("Each item is another attempt at the case", f"{column}[]"),
        _reading("The first item is the answer", f"{column}[0]"),
        _reading("The last item is the answer", f"{column}[-1]"),
        _reading("The whole list is the answer", column + WHOLE_CELL),
    )
    return Doubt(file, f"“{column}” holds lists. Which part is the answer?", readings)


def _reading(label: str, path: str) -> Reading:
    return Reading(label=label, choices=Columns(outputs=(path,)), flags=Flag.OUTPUT.set_to(path))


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
