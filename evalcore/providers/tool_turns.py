"""What the providers' forms of tools, earlier calls and their results have in common."""

import json
from collections.abc import Iterable
from typing import Any

from evalcore.records.messages import EarlierCall, Message
from evalcore.records.tool_calls import Tool


def schema_of(tool: Tool) -> dict[str, Any]:
    """A tool's parameters, for a provider that demands a schema even where there are none."""
    return tool.get("parameters") or {"type": "object", "properties": {}}


def arguments_text(call: EarlierCall) -> str:
    """A call's arguments as the text of a JSON object. Some servers decode it, and refuse any other."""
    return json.dumps(arguments_object(call), ensure_ascii=False)


def arguments_object(call: EarlierCall) -> dict[str, Any]:
    """A call's arguments as an object, even if they were recorded as broken JSON."""
    arguments = call["arguments"]
    if isinstance(arguments, dict):
        return arguments
    return {} if arguments is None else {"malformed_arguments": arguments}


def result_text(turn: Message) -> str:
    """A tool's result, for a provider that has no field in which to say that the tool failed."""
    text = turn["content"]
    if turn.get("is_error") and not text.lower().startswith("error"):
        return f"Error: {text}"
    return text


def with_results_together(messages: Iterable[Message]) -> list[list[Message]]:
    """Put the results of parallel calls in one group. Every other turn is a group of its own."""
    groups: list[list[Message]] = []
    for turn in messages:
        if groups and turn["role"] == groups[-1][0]["role"] == "tool":
            groups[-1].append(turn)
        else:
            groups.append([turn])
    return groups
