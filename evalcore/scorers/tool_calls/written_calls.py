"""Finding the calls that a model has written in its text, as one does that is prompted to."""

import re
from collections.abc import Collection

from evalcore.records.call_reading import Calls, read_calls
from evalcore.records.tool_calls import ToolCall
from evalcore.scorers.parsing.json_values import json_values

_START_OF_CALL = re.compile(
    r"""\{\s*["']?name["']?\s*:\s*["']([\w.:/-]{1,128})["']\s*,?\s*["']?(?:arguments|args|parameters)\b"""
)
_CODE_BLOCK = re.compile(r"```\w*\n(.*?)```", re.DOTALL)


def written_calls(text: str, names: Collection[str]) -> Calls:
    """Return the calls that are the whole text, or that stand as JSON or code among its words.

    `names` are those of the known tools, by which the shorter spellings are told from other JSON.
    A call whose JSON is broken is returned with that text in place of its arguments.
    """
    if text.strip() in names:
        return (ToolCall(name=text.strip(), arguments=None),)
    whole = read_calls(text, tool_names=names)
    if whole is not None:
        return whole
    calls = _calls_in(json_values(text), names) or _calls_in(_CODE_BLOCK.findall(text), names)
    starts = list(_START_OF_CALL.finditer(text))
    if len(starts) > len(calls):
        return (ToolCall(name=starts[0][1], arguments=text[starts[0].start() :]),)
    return calls


def _calls_in(values: list[object], names: Collection[str]) -> Calls:
    calls: list[ToolCall] = []
    for value in values:
        calls += read_calls(value, tool_names=names) or ()
    # Among words, a list such as ["search"] only mentions a tool.
    return tuple(call for call in calls if call["arguments"] is not None)
