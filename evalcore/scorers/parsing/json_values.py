"""Reading the JSON in a text, and comparing it with the expected JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalcore.records.json_size import decode_at, require_few_values
from evalcore.records.results import Score
from evalcore.records.text import listing, quoted
from evalcore.scorers.parsing.normalization import plain

_MAX_DEPTH = 64
_MAX_BROKEN_VALUES = 50
_OPENING = re.compile(r"[{\[]")
_MISSING = object()
FieldPath = tuple[str, ...]
"""The keys that lead to a field in nested objects."""


def _refuse_constant(constant: str) -> None:
    """Refuse NaN and Infinity, which Python's reader would accept."""
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant, strict=False)


def parse_json(text: str) -> Any:
    """The JSON that is the whole text, apart from a code fence around it. Raises ValueError."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = re.sub(r"^```(?i:json)?", "", text[:-3])
    require_few_values(text, "The JSON")
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def json_values(text: str) -> list[Any]:
    """The outermost JSON objects and arrays that stand anywhere in a text, in order."""
    values = []
    position = 0
    broken_count = 0
    while broken_count < _MAX_BROKEN_VALUES and (opening := _OPENING.search(text, position)):
        try:
            value, position = decode_at(_DECODER, text, opening.start())
            values.append(value)
        except json.JSONDecodeError as error:
            # What is inside a broken value is only a part of it, so the search goes on behind it.
            position = max(error.pos, opening.end())
            broken_count += 1
        except (ValueError, RecursionError):
            break
    return values


def match_json(text: str, expected: str) -> Score:
    """The share of the expected JSON's fields that the JSON in `text` has right."""
    try:
        wanted = parse_json(expected)
    except ValueError:
        return Score.unscored(f"The expected answer {quoted(expected)} is not JSON.")
    try:
        fields = right_fields(wanted, text)
    except ValueError as error:
        return Score.of(False, f"Not valid JSON: {error}.")
    wrong = [path for path, is_right in fields.items() if not is_right]
    if not wrong:
        return Score.of(True, "Every field is right.")
    names = [".".join(path) or "the value" for path in wrong]
    return Score(1 - len(wrong) / len(fields), False, f"Wrong or missing: {listing(names)}.")


def right_fields(wanted: Any, text: str) -> dict[FieldPath, bool]:
    """Whether the JSON in a text has each of the wanted fields right. Raises ValueError without JSON."""
    given = _given_json(wanted, text)
    return {path: _matches(value, _value_at(given, path)) for path, value in leaf_fields(wanted)}


def _given_json(wanted: Any, text: str) -> Any:
    """The whole text as JSON, or else the last value of the expected type among its prose."""
    try:
        return parse_json(text)
    except ValueError:
        same_type = [value for value in json_values(text) if type(value) is type(wanted)]
        if not same_type:
            raise
        return same_type[-1]


def leaf_fields(value: Any, path: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Every leaf with its path. A list is one field, so that an extra item makes it wrong."""
    if isinstance(value, dict) and value and len(path) < _MAX_DEPTH:
        for key, item in value.items():
            yield from leaf_fields(item, (*path, key))
    else:
        yield path, value


def _value_at(value: Any, path: FieldPath) -> Any:
    for key in path:
        value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def _matches(wanted: Any, given: Any, depth: int = 0) -> bool:
    """Whether two values are equal, apart from letter case and the extra fields of `given`."""
    if depth > _MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(wanted, dict) and wanted and isinstance(given, dict):
        return all(
            _matches(item, given.get(key, _MISSING), depth + 1) for key, item in wanted.items()
        )
    if isinstance(wanted, list) and isinstance(given, list):
        pairs = zip(wanted, given, strict=False)
        return len(wanted) == len(given) and all(_matches(a, b, depth + 1) for a, b in pairs)
    if isinstance(wanted, str) and isinstance(given, str):
        return plain(wanted) == plain(given)
    # Python takes True for 1, and JSON does not.
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)


def has_repeats(items: list[Any]) -> bool:
    """Whether two of these JSON values are equal. It takes time linear in their size."""
    return len({_identity(item) for item in items}) < len(items)


def _identity(value: Any) -> object:
    """Something hashable that two JSON values share only when they are equal."""
    if isinstance(value, dict):
        return frozenset((key, _identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(_identity(item) for item in value)
    return isinstance(value, bool), value  # In Python, True equals 1.
