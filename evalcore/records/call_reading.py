"""Reading tool calls in any spelling: from a cell, a message, or a provider's whole reply."""

import re
from collections.abc import Collection
from typing import Any

from evalcore.records.bfcl_calls import (
    keyed_by_name,
    lists_values,
    recorded_call,
    with_accepted_values,
)
from evalcore.records.call_spellings import TOOL_NAME, decoded_arguments, one_call
from evalcore.records.call_syntax import (
    calls_in_code,
    decode,
    named_in_tag,
    printed_objects,
    split_tags,
)
from evalcore.records.tool_calls import ToolCall, words_and_calls

Calls = tuple[ToolCall, ...]

_LIST_KEYS = ("tool_calls", "toolCalls", "function_calls", "functionCalls", "invalid_tool_calls")
"""The keys under which a message lists its calls. LangChain lists the malformed ones apart."""
_MESSAGE_KEYS = frozenset(["role", "function_call", *_LIST_KEYS])
_ENVELOPE_KEYS = (
    *"choices candidates generations message messages content parts output".split(),
    *"body response result kwargs data additional_kwargs".split(),
)
_PART_KEYS = ("text", "reasoningContent", "thought")
_RESULT_KEYS = ("functionResponse", "function_response", "toolResult")
_USER_ROLES = ("user", "human", "system", "developer")
_MAX_LEVELS = 12
_SIGN_OF_CALLS = re.compile(
    r"""arg|input|[pP]aram|tool|TOOL|function|python_tag|["']\{|^\s*\[\s*\]"""
)
_CODE_FENCE = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_NAME_IN_BROKEN_JSON = re.compile(r"""["']name["']\s*:\s*["']([^"']+)["']""")


def read_calls(
    value: object, *, certain: bool = False, tool_names: Collection[str] = ()
) -> Calls | None:
    """Read the tool calls in a value, or in a text that holds it as JSON or as a Python literal.

    The value may be one call, a list of calls, a message, a provider's whole reply, or a text with
    <tool_call> tags. Ids are dropped. Some spellings could as well be ordinary answers:
    `search(query="x")`, `{"search": {"query": "x"}}`, `{"name": "search"}` and `["search"]`. They
    are read only with one of the two options.

    Args:
        value: What to read.
        certain: Whether the value is known to hold calls, as a column named "tool_calls" is.
        tool_names: The tools that were offered.

    Returns:
        The calls, which are none for an empty list, or None if the value is not calls at all.
    """
    if isinstance(value, str):
        _, calls = words_and_calls(value)
        if calls:
            return tuple(_with_decoded_arguments(call) for call in calls)
        if printed := _printed_calls(value):
            return printed
        if not (certain or tool_names or _may_hold_calls(value)):
            return None
        text = _without_fence(value)
        decoded = decode(text)
        if decoded is None and (tagged := split_tagged_calls(value)[1]):
            return tagged
        value = text if decoded is None else decoded
    found = _find(value, _MAX_LEVELS)
    if found is not None or not (certain or tool_names):
        return found
    found = _known_calls(value)
    if found and (certain or any(call["name"] in tool_names for call in found)):
        return found
    return None


def read_expected_calls(
    cell: str, *, certain: bool = False, tool_names: Collection[str] = ()
) -> Calls | None:
    """Read an expected answer as `read_calls` does, and also in the form of BFCL's answers.

    BFCL lists the accepted values of each argument, with "" for one that may be left out. Such a
    list becomes a `ONE_OF` object.
    """
    calls = read_calls(cell, certain=certain, tool_names=tool_names)
    value = decode(cell)
    if not calls or not isinstance(value, list):
        return calls
    for item, call in zip(value, calls, strict=False):
        if item != {call["name"]: call["arguments"]} or not lists_values(call["arguments"]):
            return calls
    return tuple(
        ToolCall(name=call["name"], arguments=with_accepted_values(call["arguments"]))
        for call in calls
    )


def read_output(output: str) -> tuple[str, Calls]:
    """Split an answer's output into its words and its calls, however the calls are spelt."""
    words, calls = words_and_calls(output)
    if calls:
        return words, tuple(_with_decoded_arguments(call) for call in calls)
    if not _may_hold_calls(output):
        return output, ()
    value = decode(_without_fence(output))
    if value is None:
        return split_tagged_calls(output)
    if only_calls := _only_calls(value):
        return "", only_calls
    is_message = isinstance(value, dict) and value.get("role") == "assistant"
    if (
        is_message
        and isinstance(value.get("content"), str)
        and (calls := _find(value, _MAX_LEVELS) or ())
    ):
        return value["content"], calls
    return output, ()


def split_tagged_calls(text: str) -> tuple[str, Calls]:
    """Split a text into its words and the calls that it has in tags such as <tool_call>."""
    words, tagged = split_tags(text)
    calls: list[ToolCall] = []
    for written in tagged:
        if found := _known_calls(named_in_tag(written) or decode(written)):
            calls += found
        else:
            name = _NAME_IN_BROKEN_JSON.search(written)
            calls.append(ToolCall(name=name[1] if name else "", arguments=written))
    return words, tuple(calls)


def _printed_calls(text: str) -> Calls | None:
    value = printed_objects(text)
    if value is None:
        return None
    if text.lstrip("[ \n").startswith("ToolCall("):
        return _known_calls(value)  # deepeval prints no arguments for a call that has none.
    return _find(value, _MAX_LEVELS)


def _may_hold_calls(text: str) -> bool:
    """A quick test that spares most answers from being parsed."""
    if text[:50].lstrip().startswith(("{", "[", "```", "array(")):
        return bool(_SIGN_OF_CALLS.search(text))
    return "<" in text or "[TOOL_CALLS]" in text


def _without_fence(text: str) -> str:
    text = text.strip()
    fenced = _CODE_FENCE.fullmatch(text)
    return fenced[1].strip() if fenced else text


def _with_decoded_arguments(call: ToolCall) -> ToolCall:
    arguments = call["arguments"]
    if isinstance(arguments, str):
        arguments = decoded_arguments(arguments)
    return ToolCall(name=str(call["name"]), arguments=arguments)


def _only_calls(value: Any) -> Calls | None:
    """The calls in a value that holds nothing else for a reader to see."""
    if isinstance(value, dict) and "content" in value and isinstance(value["content"], list):
        value = value["content"] or value
    if isinstance(value, list):
        return _every_call(value, certain=False)
    if call := one_call(value, certain=False):
        return (call,)
    filled = {key for key, item in value.items() if item}
    has_other_fields = "content" not in value and not filled <= _MESSAGE_KEYS
    if value.get("content") or has_other_fields:
        return None
    return _find(value, _MAX_LEVELS)


def _every_call(items: list[Any], *, certain: bool) -> Calls | None:
    calls = []
    for item in items:
        call = one_call(item, certain=certain)
        if call is None:
            return None
        calls.append(call)
    return tuple(calls)


def _find(value: object, levels: int) -> Calls | None:
    """Find the calls that are unmistakably calls, at any depth of a provider's envelopes."""
    if levels == 0:
        return None
    if isinstance(value, list):
        return _find_in_list(value, levels)
    if not isinstance(value, dict):
        return None
    listed: list[ToolCall] = []
    for key in _LIST_KEYS:
        if value.get(key):
            listed += _listed_calls(value[key], levels - 1)
    if listed:
        return tuple(listed)
    if call := one_call(value, certain=False):
        return (call,)
    if call := one_call(value.get("function_call"), certain=True):
        return (call,)
    for key in _ENVELOPE_KEYS:
        inner = value.get(key)
        if key in ("choices", "candidates", "generations") and isinstance(inner, list):
            inner = inner[0] if inner else None
        if found := _find(inner, levels - 1):
            return found
    return () if any(value.get(key) == [] for key in _LIST_KEYS) else None


def _listed_calls(listed: object, levels: int) -> Calls:
    """Read what a message has under a key such as "tool_calls", which may be JSON text."""
    if isinstance(listed, str):
        listed = decode(listed) or listed
    return _find(listed, levels) or _known_calls(listed) or ()


def _find_in_list(items: list[Any], levels: int) -> Calls | None:
    """Find the calls in a list of calls, in a message's parts, or in a conversation's last turns."""
    calls: list[ToolCall] = []
    for item in items:
        if not isinstance(item, dict):
            return None
        role = item.get("role") or item.get("type")
        is_part = any(item.get(key) is not None for key in _PART_KEYS)
        if role in _USER_ROLES:
            if not _holds_tool_results(item):
                calls = []
        elif found := _find(item, levels - 1):
            calls += found
        elif not is_part and (call := recorded_call(item)):
            calls.append(call)
        elif not role and not is_part:
            return None
    return tuple(calls) if calls or not items else None


def _holds_tool_results(turn: dict[str, Any]) -> bool:
    """Whether a user's turn only hands back results, as it does for Anthropic, Gemini and Bedrock."""
    parts = turn.get("content") or turn.get("parts")
    return isinstance(parts, list) and any(
        part.get("type") == "tool_result" or any(map(part.get, _RESULT_KEYS))
        for part in parts
        if isinstance(part, dict)
    )


def _known_calls(value: object) -> Calls | None:
    """Read a value that is known to be calls, in whichever spelling."""
    calls: list[ToolCall] = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            found = _known_call_in_text(item, is_listed=isinstance(value, list))
        elif call := one_call(item, certain=True) or keyed_by_name(item):
            found = (call,)
        else:
            found = None
        if found is None:
            return None
        calls += found
    return tuple(calls)


def _known_call_in_text(text: str, *, is_listed: bool) -> Calls | None:
    if is_listed and TOOL_NAME.fullmatch(text):
        return (ToolCall(name=text, arguments=None),)
    if call := one_call(decode(text), certain=True):
        return (call,)
    return calls_in_code(text)
