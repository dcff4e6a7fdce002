"""Tools that a model may call, and how an answer's output holds its calls.

The calls are a part of the output. Two answers with the same words and other calls are therefore
different answers wherever texts are compared, voted on, judged or exported.
"""

import json
from collections.abc import Sequence
from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot use the standard one before Python 3.12

_BEFORE_CALLS = "\n\nTool calls: "
"""What separates an answer's words from its calls, which are one line of JSON."""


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
    """An object. If the model wrote anything else, such as broken JSON, it is kept as it came."""


def with_calls(words: str, calls: Sequence[ToolCall]) -> str:
    """Make the output of a reply that has these words and these calls. It may lack either."""
    if not calls:
        return words
    plain_calls = [{"name": call["name"], "arguments": call["arguments"]} for call in calls]
    written = json.dumps(plain_calls, ensure_ascii=False)
    return f"{words}{_BEFORE_CALLS}{written}" if words.strip() else written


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
    if all(isinstance(call, dict) and call.keys() == {"name", "arguments"} for call in calls):
        return words, tuple(calls)
    return output, ()
