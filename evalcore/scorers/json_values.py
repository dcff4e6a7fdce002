"""Reading the JSON in a text, and comparing it with the expected JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

from evalcore.records.results import Score
from evalcore.records.text import listing, quoted
from evalcore.scorers.normalization import plain

MAX_DEPTH = 64
_MAX_BROKEN_VALUES = 50
_OPENING = re.compile(r"[{\[]")
_MISSING = object()
Path = tuple[str, ...]


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(parse_constant=_refuse, strict=False)


def parse_json(text: str) -> Any:
    """The JSON that is the whole text, apart from a code fence around it. Raises ValueError."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = re.sub(r"^```(?i:json)?", "", text[:-3])
    try:
        return json.loads(text, parse_constant=_refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def json_values(text: str) -> list[Any]:
    """The outermost JSON objects and arrays that stand anywhere in a text, in order."""
    values, position, broken = [], 0, 0
    while broken < _MAX_BROKEN_VALUES and (opening := _OPENING.search(text, position)):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
            values.append(value)
        except json.JSONDecodeError as error:
            # What is inside a broken value is only a part of it, so the search goes on behind it.
            position, broken = max(error.pos, opening.end()), broken + 1
        except (ValueError, RecursionError):
            break
    return values


def match_json(text: str, expected: str) -> Score:
    """The share of the expected JSON's fields that the JSON in `text` has right."""
    try:
        wanted = parse_json(expected)
        fields = dict(_fields(wanted))
    except ValueError:
        return Score.unscored(f"The expected answer {quoted(expected)} is not JSON.")
    try:
        given = _json_like(wanted, text)
        wrong = [path for path, value in fields.items() if not _same(value, _at(given, path))]
    except ValueError as error:
        return Score.of(False, f"Not valid JSON: {error}.")
    names = (".".join(path) or "the value" for path in wrong)
    reason = f"Wrong or missing: {listing(names)}." if wrong else "Every field is right."
    return Score(1 - len(wrong) / len(fields), not wrong, reason)


def _json_like(wanted: Any, text: str) -> Any:
    """The whole text as JSON, or else the last value of the expected type among its prose."""
    try:
        return parse_json(text)
    except ValueError:
        alike = [value for value in json_values(text) if type(value) is type(wanted)]
        if not alike:
            raise
        return alike[-1]


def _fields(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every leaf by its path. A list is one field, so that an extra item makes it wrong."""
    if isinstance(value, dict) and value and len(path) < MAX_DEPTH:
        for key, item in value.items():
            yield from _fields(item, (*path, key))
    else:
        yield path, value


def _at(value: Any, path: Path) -> Any:
    for key in path:
        value = value.get(key, _MISSING) if isinstance(value, dict) else _MISSING
    return value


def _same(wanted: Any, given: Any, depth: int = 0) -> bool:
    """Whether two values are equal, apart from letter case and the extra fields of `given`."""
    if depth > MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if isinstance(wanted, dict) and wanted and isinstance(given, dict):
        return all(_same(item, given.get(key, _MISSING), depth + 1) for key, item in wanted.items())
    if isinstance(wanted, list) and isinstance(given, list):
        pairs = zip(wanted, given, strict=False)
        return len(wanted) == len(given) and all(_same(a, b, depth + 1) for a, b in pairs)
    if isinstance(wanted, str) and isinstance(given, str):
        return plain(wanted) == plain(given)
    return bool(wanted == given) and isinstance(wanted, bool) == isinstance(given, bool)
