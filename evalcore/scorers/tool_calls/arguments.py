"""Comparing a call's arguments with the expected ones, by value and by type."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evalcore.records.text import quoted
from evalcore.records.tool_calls import (
    ONE_OF,
    OPTIONAL,
    Tool,
    lists_accepted_values,
    readable_value,
)
from evalcore.scorers.parsing.normalization import plain

Schema = dict[str, Any]
_MAX_VALUE_CHARS = 80
_ABSENT = object()


@dataclass(frozen=True)
class ArgumentComparer:
    """Compares the arguments of calls to one tool.

    Attributes:
        tool: The tool's declaration, if it is known. It says what an optional argument defaults to.
        loose_text: Whether texts are equal apart from letter case, spacing and kinds of dash.
    """

    tool: Tool | None = None
    loose_text: bool = False

    def differences(self, expected: dict[str, Any], given: dict[str, Any]) -> list[str]:
        """Describe each argument that is wrong, missing or extra, in a clause of its own."""
        schema = _as_schema(self.tool.get("parameters") if self.tool else None)
        return list(self._compare(expected, given, schema, ""))

    def _compare(self, expected: Any, given: Any, schema: Schema, path: str) -> Iterator[str]:
        if lists_accepted_values(expected):
            if not any(self._is_equal(value, given, schema) for value in expected[ONE_OF]):
                yield _wrong_value(path, expected, given)
        elif isinstance(expected, dict) and isinstance(given, dict):
            yield from self._compare_objects(expected, given, self._resolved(schema), path)
        elif isinstance(expected, list) and isinstance(given, list) and len(expected) == len(given):
            item_schema = _as_schema(self._resolved(schema).get("items"))
            for index, (wanted, item) in enumerate(zip(expected, given, strict=True)):
                yield from self._compare(wanted, item, item_schema, f"{path}[{index}]")
        elif not self._is_same_plain_value(expected, given):
            yield _wrong_value(path, expected, given)

    def _is_equal(self, expected: Any, given: Any, schema: Schema) -> bool:
        return next(self._compare(expected, given, schema, ""), None) is None

    def _is_same_plain_value(self, expected: Any, given: Any) -> bool:
        if isinstance(expected, str) and isinstance(given, str):
            return self._comparable(expected) == self._comparable(given)
        # Python takes True for 1, and JSON does not.
        return bool(expected == given) and isinstance(expected, bool) == isinstance(given, bool)

    def _comparable(self, text: str) -> str:
        if self.loose_text:
            return " ".join(plain(text).split())
        return unicodedata.normalize("NFC", text)

    def _compare_objects(
        self, expected: dict[str, Any], given: dict[str, Any], schema: Schema, path: str
    ) -> Iterator[str]:
        for name in {**expected, **given}:
            wanted, value = expected.get(name, _ABSENT), given.get(name, _ABSENT)
            inner_path = f"{path}.{name}" if path else str(name)
            is_left_out = value is _ABSENT or (
                value is None and self._null_is_no_value(schema, name)
            )
            if wanted is _ABSENT:
                if not is_left_out and not self._is_default(value, schema, name):
                    yield f"{quoted(inner_path)} is extra (given {_written(value)})"
            elif is_left_out and self._may_be_left_out(wanted, schema, name):
                continue
            elif value is _ABSENT:
                yield f"{quoted(inner_path)} is missing (expected {_written(wanted)})"
            else:
                yield from self._compare(wanted, value, _property(schema, name), inner_path)

    def _is_default(self, value: Any, schema: Schema, name: str) -> bool:
        declared = _property(schema, name)
        return "default" in declared and self._is_equal(value, declared["default"], {})

    def _may_be_left_out(self, wanted: Any, schema: Schema, name: str) -> bool:
        """Whether a call without this argument does the same as the expected call."""
        required = schema.get("required")
        # A strict schema lists every argument as required, and marks optional ones by allowing null.
        if isinstance(required, list) and name in required and not self._is_strict:
            return False
        if lists_accepted_values(wanted) and wanted.get(OPTIONAL):
            return True
        values = wanted[ONE_OF] if lists_accepted_values(wanted) else [wanted]
        return any(value is None or self._is_default(value, schema, name) for value in values)

    def _null_is_no_value(self, schema: Schema, name: str) -> bool:
        """Whether null stands for an argument that is left out. It does unless the tool forbids it."""
        properties = _as_schema(schema.get("properties"))
        if not properties:
            return True
        return name in properties and (self._is_strict or _allows_null(_property(schema, name)))

    @property
    def _is_strict(self) -> bool:
        return bool(self.tool and self.tool.get("strict"))

    def _resolved(self, schema: Schema) -> Schema:
        """The schema of an object or a list that may be optional, or defined under `$defs`."""
        choices = [choice for choice in _choices(schema) if choice.get("type") != "null"]
        if len(choices) == 1:
            schema = choices[0]
        reference = schema.get("$ref")
        if not isinstance(reference, str) or self.tool is None:
            return schema
        target = _as_schema(self.tool.get("parameters"))
        for key in reference.split("/")[1:]:
            target = _as_schema(target.get(key))
        return target


def _as_schema(value: object) -> Schema:
    return value if isinstance(value, dict) else {}


def _property(schema: Schema, name: str) -> Schema:
    return _as_schema(_as_schema(schema.get("properties")).get(name))


def _choices(schema: Schema) -> list[Schema]:
    choices = schema.get("anyOf", schema.get("oneOf"))
    return [_as_schema(choice) for choice in choices] if isinstance(choices, list) else []


def _allows_null(schema: Schema) -> bool:
    if schema.get("nullable") or schema.get("default", _ABSENT) is None:
        return True
    if choices := _choices(schema):
        return any(map(_allows_null, choices))
    types = schema.get("type", "null")
    return "null" in types if isinstance(types, list) else bool(types == "null")


def _wrong_value(path: str, expected: Any, given: Any) -> str:
    wanted, value = _written(expected), _written(given)
    if isinstance(expected, str) and isinstance(given, str) and wanted == value:
        # Both are shortened alike, so the reader is shown the place where they part.
        pairs = enumerate(zip(expected, given, strict=False))
        start = next((index for index, (a, b) in pairs if a != b), min(len(expected), len(given)))
        start = max(0, start - 20)
        wanted, value = _written("…" + expected[start:]), _written("…" + given[start:])
    return f"{quoted(path)} should be {wanted}, and is {value}"


def _written(value: Any) -> str:
    """A value as JSON, so that "5" and 5 look different."""
    text = readable_value(value)
    return text if len(text) <= _MAX_VALUE_CHARS else text[: _MAX_VALUE_CHARS - 1] + "…"
