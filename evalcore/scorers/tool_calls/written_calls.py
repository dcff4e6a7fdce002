"""Finding the calls that a model has written in its text, as one does that is prompted to."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from evalcore.records.call_reading import Calls, read_calls
from evalcore.records.call_spellings import TOOL_NAME
from evalcore.records.call_syntax import decode
from evalcore.records.tool_calls import Tool, ToolCall
from evalcore.scorers.parsing.json_values import json_values
from evalcore.scorers.tool_calls.attempts import attempted_tool
from evalcore.scorers.tool_calls.prompted_calls import CallReader, UnclearCallError, bracketed

_START_OF_CALL = re.compile(
    r"""\{\s*["']?name["']?\s*:\s*["']([\w.:/-]{1,128})["']\s*,?\s*["']?(?:arguments|args|parameters)\b"""
)
_CODE_BLOCK = re.compile(r"```\w*\n(.*?)```", re.DOTALL)


class WrittenCalls(NamedTuple):
    """What a text holds.

    Attributes:
        calls: The calls that were read.
        unclear: The name of a tool that the text seems to call in a way that cannot be read.
    """

    calls: Calls = ()
    unclear: str | None = None


def written_calls(text: str, tools: Sequence[Tool], expected: Calls = ()) -> WrittenCalls:
    """Read the calls that are the whole text, or that stand among its words.

    The names of the offered and the expected tools tell the shorter spellings from other JSON and
    code. A call whose JSON is broken is returned with that text in place of its arguments.
    """
    names = [*(tool["name"] for tool in tools), *(call["name"] for call in expected)]
    if text.strip() in names:
        return WrittenCalls((ToolCall(name=text.strip(), arguments=None),))
    whole = read_calls(text, tool_names=names)
    if whole is not None and all(call["name"] for call in whole):
        return WrittenCalls(whole)
    reader = CallReader(tools, expected)
    calls = _json_calls(text, names)
    try:
        prompted, rest = reader.split(text)
    except UnclearCallError as error:
        # Beside a call in JSON, a sentence about the same tool only announces that call.
        if not any(call["name"] == error.name for call in calls):
            return WrittenCalls(unclear=error.name)
        prompted, rest = (), text
    calls = calls or prompted or _calls_in(_CODE_BLOCK.findall(text), names)
    # What seems to be a further call in another spelling may be a text inside an argument.
    arguments = str([call["arguments"] for call in calls])
    for call in prompted:
        if call not in calls and call["name"] not in arguments:
            return WrittenCalls(unclear=call["name"])
    if calls != prompted:
        # The rest of the text still holds these calls, which are no further attempts.
        names = [name for name in names if name not in str(calls)]
    unclear = attempted_tool(rest, names, reader.parameter_names)
    return WrittenCalls(unclear=unclear) if unclear else WrittenCalls(calls)


def _json_calls(text: str, names: Collection[str]) -> Calls:
    """Read the calls that stand among words as JSON, or as Python prints it."""
    calls = _calls_in(json_values(text), names)
    starts = list(_START_OF_CALL.finditer(text))
    if len(starts) <= len(calls):
        return calls
    literals: list[ToolCall] = []
    for start in starts:
        found = _calls_in([decode(bracketed(text, start.start()))], names)
        if not found:
            return (ToolCall(name=start[1], arguments=text[start.start() :]),)
        literals += found
    return tuple(literals)


def _calls_in(values: list[object], names: Collection[str]) -> Calls:
    calls: list[ToolCall] = []
    for value in values:
        calls += _agent_action(value) or read_calls(value, tool_names=names) or ()
    # Among words, a list such as ["search"] only mentions a tool.
    return tuple(call for call in calls if call["name"] and call["arguments"] is not None)


def _agent_action(value: object) -> Calls:
    """Read the {"action": …, "action_input": …} that LangChain's agents are told to write."""
    if not isinstance(value, dict):
        return ()
    name, arguments = value.get("action"), value.get("action_input")
    if isinstance(name, str) and TOOL_NAME.fullmatch(name) and isinstance(arguments, dict):
        return (ToolCall(name=name, arguments=arguments),)
    return ()
