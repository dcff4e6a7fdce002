"""Reading a list or an object out of a cell, as JSON, Python or NumPy writes it."""

import ast
import json
import re
import warnings

from evalcore.records.text import valid_unicode

_MAX_LITERAL_CHARS = 100_000
"""Python's parser needs about a thousand times a text's size in memory."""
_QUOTED = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"
_NUMPY_ITEM = re.compile(f"{_QUOTED}|{_NUMBER}")
_NUMPY_LIST = re.compile(rf"\[\s*(?:(?:{_QUOTED}|{_NUMBER})(?:\s+|(?=\])))++\]")
"""NumPy prints an array without commas. Python would read `['a' 'b']` as the one text "ab"."""
_NUMPY_CALL = re.compile(
    rf"(?P<text>{_QUOTED})|\b(?:array|np\.\w+)\(|,\s*dtype=(?:\w+|'[^']*')(?=\))"
)
"""Removing these from `array([1], dtype=int32)` leaves `([1])`. A quoted text is kept whole."""
_MESSAGE_KEYS = frozenset(["role", "parts", "content", "text", "type"])


def nested_value(cell: str, *, numbers_as_text: bool = True) -> object:
    """Read the list or the object that a cell holds, or return None. No code is ever run.

    Unless `numbers_as_text` is off, numbers in JSON are kept as the texts that they were written
    as. Those in NumPy's lists always are.
    """
    if not cell[:50].lstrip().startswith(("[", "{", "array([")):
        return None
    try:
        if numbers_as_text:
            return json.loads(cell, parse_int=str, parse_float=str)
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    if len(cell) > _MAX_LITERAL_CHARS:
        return None
    text = cell.strip()
    if _NUMPY_LIST.fullmatch(text):
        items = _NUMPY_ITEM.findall(text)
        return [_literal(item) if item[0] in "'\"" else item for item in items]
    if "array(" in text or "np." in text:
        text = _NUMPY_CALL.sub(_without_call, text)
    return _literal(text)


def _without_call(match: re.Match[str]) -> str:
    if match["text"]:
        return match["text"]
    return "(" if match[0].endswith("(") else ""


def _literal(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):  # LaTeX is full of unknown escapes.
            return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def texts_in(value: object) -> list[str] | None:
    """The items of a list of texts and numbers. For any other value it is None."""
    if not isinstance(value, list):
        return None
    if not all(isinstance(item, str | int | float) for item in value):
        return None
    return [valid_unicode(str(item)) for item in value]


def listed_texts(cell: str) -> list[str] | None:
    """The items of a cell that is a list of texts and numbers. For any other cell it is None."""
    return texts_in(nested_value(cell))


def message_text(cell: str) -> str:
    """The text of a cell that is a provider's message or its parts. Any other cell stays as it is."""
    return _text_of_message(nested_value(cell)) or cell


def _text_of_message(value: object) -> str | None:
    if isinstance(value, dict) and value.keys() <= _MESSAGE_KEYS:
        value = value.get("parts") or value.get("content") or value.get("text")
        if isinstance(value, dict):
            value = [value]
    if isinstance(value, str):
        return valid_unicode(value)
    if not isinstance(value, list) or not all(isinstance(part, dict) for part in value):
        return None
    texts = [part.get("text", part.get("content")) for part in value]
    if not all(isinstance(text, str) for text in texts):
        return None
    return valid_unicode("\n".join(texts))
