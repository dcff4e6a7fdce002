"""Telling an argument that is a list from BFCL's list of the values that an argument may have."""

from collections.abc import Sequence
from typing import Any

from evalcore.datasets.expected_calls import comparable_name
from evalcore.records.bfcl_calls import lists_values
from evalcore.records.call_reading import Calls, read_calls
from evalcore.records.tool_calls import Tool, ToolCall


def with_literal_lists(cell: str, expected: Calls, tools: Sequence[Tool], given: Calls) -> Calls:
    """Put back each list that was read as accepted values, and is the argument's own value.

    Args:
        cell: The expected answer, such as `[{"tag": {"labels": ["a", "b"]}}]`.
        expected: The calls that it was read as.
        tools: The declarations, which say whether an argument is an array.
        given: The calls of the answer. Where no declaration decides, exactly that list is right too.
    """
    as_written = read_calls(cell, certain=True) or ()
    are_lists = all(lists_values(call["arguments"]) for call in as_written)
    if not are_lists or as_written == expected or len(as_written) != len(expected):
        return expected
    calls = []
    for call, written in zip(expected, as_written, strict=True):
        name = comparable_name(call["name"])
        made = [each["arguments"] for each in given if comparable_name(each["name"]) == name]
        arguments = dict(call["arguments"])
        for key, listed in written["arguments"].items():
            types = _declared_types(tools, name, key)
            is_given = any(isinstance(each, dict) and each.get(key) == listed for each in made)
            is_flat = not any(isinstance(item, list) or item in ("", None) for item in listed)
            if (types == {"array"} and is_flat) or (is_given and (not types or "array" in types)):
                arguments[key] = listed
        calls.append(ToolCall(name=call["name"], arguments=arguments))
    return tuple(calls)


def _declared_types(tools: Sequence[Tool], name: str, argument: str) -> set[str]:
    """The types other than null that a tool allows for an argument. They are none if unknown."""
    for tool in tools:
        properties = tool.get("parameters", {}).get("properties")
        if comparable_name(tool["name"]) == name and isinstance(properties, dict):
            return _types(properties.get(argument)) - {"null"}
    return set()


def _types(schema: Any) -> set[str]:
    if not isinstance(schema, dict):
        return set()
    if isinstance(choices := schema.get("anyOf", schema.get("oneOf")), list):
        return {each for choice in choices for each in _types(choice)}
    declared = schema.get("type", [])
    return set(map(str, declared if isinstance(declared, list) else [declared]))
