"""Calls as the Berkeley Function Calling Leaderboard (BFCL) writes them, under the tool's name."""

from typing import Any

from evalcore.records.call_spellings import TOOL_NAME, decoded_arguments
from evalcore.records.call_syntax import decode
from evalcore.records.tool_calls import ONE_OF, OPTIONAL, ToolCall


def keyed_by_name(item: object) -> ToolCall | None:
    """Read BFCL's {"search": {"query": "x"}}, whose arguments may also be JSON text."""
    if not isinstance(item, dict) or len(item) != 1:
        return None
    [(name, arguments)] = item.items()
    is_object = isinstance(arguments, dict) or str(arguments).startswith("{")
    if is_object and TOOL_NAME.fullmatch(name):
        return ToolCall(name=name, arguments=decoded_arguments(arguments))
    return None


def recorded_call(item: dict[str, Any]) -> ToolCall | None:
    """Read BFCL's record of a model's call. An ordinary answer has no JSON text inside its JSON."""
    is_encoded = all(
        isinstance(value, str) and decode(value) is not None for value in item.values()
    )
    return keyed_by_name(item) if is_encoded else None


def lists_values(arguments: object) -> bool:
    """Whether each argument is a list, as it is where BFCL gives the accepted values."""
    return isinstance(arguments, dict) and all(
        isinstance(each, list) for each in arguments.values()
    )


def with_accepted_values(value: Any) -> Any:
    """Rewrite BFCL's lists of accepted values, which it also uses for the keys of an object."""
    if isinstance(value, list):
        return [with_accepted_values(item) for item in value]
    if not lists_values(value):
        return value
    arguments: dict[str, Any] = {}
    for name, listed in value.items():
        accepted = [with_accepted_values(each) for each in listed if each != ""]
        if "" in listed:
            arguments[name] = {ONE_OF: accepted, OPTIONAL: True}
        elif len(accepted) > 1:
            arguments[name] = {ONE_OF: accepted}
        else:
            arguments[name] = accepted[0] if accepted else []
    return arguments
