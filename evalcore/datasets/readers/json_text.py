"""Walking through a JSON file one value at a time, so that a limit is met before memory is used."""

import json
from collections.abc import Callable

from evalcore.datasets.structured import JSON_DECODER
from evalcore.records.json_size import JsonTooLargeError, decode_at, too_many_values
from evalcore.records.text import skip_space


class JsonText:
    """The text of a JSON file. Its methods raise `json.JSONDecodeError` where it is not valid."""

    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = text

    def decode(self, start: int) -> tuple[object, int]:
        """The value at a position, and the position after it and any white space."""
        try:
            value, end = decode_at(JSON_DECODER, self.text, start)
        except JsonTooLargeError:
            raise self.too_large(start) from None
        return value, skip_space(self.text, end)

    def too_large(self, start: int) -> JsonTooLargeError:
        """Make the error for the value at a position."""
        line = self.text.count("\n", 0, start) + 1
        return too_many_values(f"{self.name}, line {line}: a list or an object")

    def walk(self, start: int, visit: Callable[[str, int], int]) -> int:
        """Go through the list or the object at a position, and return the position after it.

        `visit` is given each item's key, which is empty in a list, and the position of its value.
        It returns the position after that value.
        """
        closing = "]" if self.text[start] == "[" else "}"
        position = skip_space(self.text, start + 1)
        is_first = True
        while not self.text.startswith(closing, position):
            if not is_first:
                position = self._skip(",", position)
            is_first = False
            key = ""
            if closing == "}":
                key, position = self._key(position)
            position = visit(key, position)
        return skip_space(self.text, position + 1)

    def _key(self, start: int) -> tuple[str, int]:
        if not self.text.startswith('"', start):
            raise json.JSONDecodeError("Expecting a key in double quotes", self.text, start)
        key, end = self.decode(start)
        return str(key), self._skip(":", end)

    def _skip(self, mark: str, position: int) -> int:
        if not self.text.startswith(mark, position):
            raise json.JSONDecodeError(f"Expecting '{mark}' delimiter", self.text, position)
        return skip_space(self.text, position + 1)
