"""Undoing what Parquet's fixed types do to the arguments of tool calls.

A struct has a field for every argument that any call in its column has, so each call seems to give
null for all the others. A map comes as a list of pairs.
"""

import re
from typing import Any

from evalcore.records.call_spellings import arguments_key

_HOLDS_ARGUMENTS = re.compile(r"(?:arguments|args|input|parameters|params): (?:struct|map)<", re.I)


def columns_with_calls(schema: Any) -> list[str]:
    """The columns of an Arrow schema whose type has room for the arguments of a call."""
    return [field.name for field in schema if _HOLDS_ARGUMENTS.search(str(field.type))]


def with_given_arguments(value: Any) -> Any:
    """Leave each call in a value with only the arguments that it was given."""
    if isinstance(value, list):
        return [with_given_arguments(item) for item in value]
    if not isinstance(value, dict):
        return value
    key = arguments_key(value)
    return {
        name: _without_nulls(item) if name == key else with_given_arguments(item)
        for name, item in value.items()
    }


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nulls(item) for name, item in value.items() if item is not None}
    if isinstance(value, list) and value and all(isinstance(item, tuple) for item in value):
        return {name: _without_nulls(item) for name, item in value}
    if isinstance(value, list):
        return [_without_nulls(item) for item in value]
    return value
