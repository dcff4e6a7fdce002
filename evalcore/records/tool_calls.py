"""Tools that a model may call, and how an answer's output holds its calls.

The calls are a part of the output. Two answers with the same words and other calls are therefore
different answers wherever texts are compared, voted on, judged or exported.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NotRequired, TypeGuard

from typing_extensions import TypedDict  # pydantic cannot use the standard one before Python 3.12

from evalcore.records.text import valid_unicode

_BEFORE_CALLS = "\n\nTool calls: "
"""What separates an answer's words from its calls, which are one line of JSON."""
NO_CALL = "[]"
"""The output of an answer that has no words, and says that it calls no tool."""
ONE_OF = "$one_of"
"""In an expected call, `{"$one_of": [1, 2]}` stands for an argument that may have either value."""
OPTIONAL = "$optional"
"""Beside `ONE_OF`, `"$optional": true` says that the argument may also be left out."""
UNSOUND_CALL_REASON = re.compile(
    "malformed_function_call|unexpected_tool_call|schema_enforcement_failed", re.IGNORECASE
)
"""The vendors' finish reasons for a call that is not valid."""
_PLAIN_NAME = re.compile(r"[\w.:/-]+")
_LARGEST_EXACT_INTEGER = 2**53


class Tool(TypedDict):
    """A function that a model is told of. Evalcore never runs it."""

    name: str
    description: NotRequired[str]
    parameters: NotRequired[dict[str, Any]]
    """The JSON Schema of its arguments."""
    strict: NotRequired[bool]


class ToolCall(TypedDict):
    """A model's call of a tool."""

    name: str
    arguments: Any
    """An object. If the model wrote anything else, such as broken JSON, it is kept as it came.
    None if a file names the tool and does not record its arguments."""


def with_calls(words: str, calls: Sequence[ToolCall]) -> str:
    """Make the output of a reply that has these words and these calls. It may lack either.

    Arguments are sorted by name, so that the same call always makes the same output.
    """
    if not calls:
        return words
    written = valid_unicode("[" + ", ".join(map(_as_json, calls)) + "]")
    return f"{words}{_BEFORE_CALLS}{written}" if words.strip() else written


def _as_json(call: ToolCall) -> str:
    name = json.dumps(call["name"], ensure_ascii=False)
    arguments = json.dumps(call["arguments"], ensure_ascii=False, sort_keys=True)
    return f'{{"name": {name}, "arguments": {arguments}}}'


def words_and_calls(output: str) -> tuple[str, tuple[ToolCall, ...]]:
    """Take apart what `with_calls` has made. Any other output is all words."""
    if not output.endswith("}]"):
        return output, ()
    words, _, written = output.rpartition(_BEFORE_CALLS)
    if not written.startswith('[{"name": '):
        return output, ()
    try:
        calls = json.loads(written)
    except (ValueError, RecursionError):
        return output, ()
    if all(map(_is_as_written, calls)):
        return words, tuple(calls)
    return output, ()


def _is_as_written(call: object) -> bool:
    if not isinstance(call, dict) or call.keys() != {"name", "arguments"}:
        return False
    return isinstance(call["name"], str)


def readable_calls(calls: Sequence[ToolCall], width: int | None = None) -> str:
    """Write each call on a line of its own, as in `search(limit=5, query="refunds")`.

    Values are written as JSON, so that "5" and 5 differ. Arguments are in alphabetical order,
    because the order that they came in says more about the provider than about the answer.
    A call that is longer than `width` gets an indented line for each argument.
    """
    lines = []
    for call in calls:
        name, arguments = readable_name(call["name"]), readable_arguments(call)
        line = f"{name}({', '.join(arguments)})"
        if width and len(line) > width and arguments:
            line = f"{name}(\n" + ",\n".join(arguments) + ")"
        # Malformed arguments may hold line breaks too, and no such line may pass for a call.
        lines.append(line.replace("\n", "\n  "))
    return valid_unicode("\n".join(lines))


def readable_name(name: str) -> str:
    """Write the name of a tool or of an argument, in quotes if it could be misread without them."""
    return name if _PLAIN_NAME.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def readable_arguments(call: ToolCall) -> list[str]:
    """Write each of a call's arguments as `name=value`. Malformed ones are shown as they came."""
    arguments = call["arguments"]
    if arguments is None:
        return ["…"]
    if not isinstance(arguments, dict):
        as_it_came = arguments if isinstance(arguments, str) else readable_value(arguments)
        return [f"malformed arguments: {as_it_came}"]
    return [
        f"{readable_name(name)}={readable_value(arguments[name])}" for name in sorted(arguments)
    ]


def readable_value(value: object) -> str:
    """Write an argument's value as JSON, spelt in one way whichever provider sent it."""
    try:
        return _written(value)
    except RecursionError:
        return "(nested too deeply to show)"


def lists_accepted_values(expected: object) -> TypeGuard[dict[str, Any]]:
    """Whether an expected value stands for several, any of which is right."""
    return isinstance(expected, dict) and isinstance(expected.get(ONE_OF), list)


def _written(value: object) -> str:
    if lists_accepted_values(value):
        choices = [_written(choice) for choice in value[ONE_OF]]
        if value.get(OPTIONAL):
            choices.append("left out")
        return " or ".join(choices)
    if isinstance(value, dict):
        pairs = (f"{_written(key)}: {_written(value[key])}" for key in sorted(value))
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_EXACT_INTEGER:
        return str(int(value))
    return json.dumps(value, ensure_ascii=False)
