"""Reading the tool calls in a provider's reply, so that no broken call passes for a sound one."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

from evalcore.records.calls import CUT_OFF, Reply
from evalcore.records.tool_calls import ToolCall

_MAX_LEVELS = 100
"""Arguments that are nested more deeply could not be stored."""


class SentCall(NamedTuple):
    """A model's call of a tool, as the provider sent it."""

    name: object
    arguments: object
    """The arguments, which may still be a text of JSON."""

    def spoiled(self, cause: str) -> "SentCall":
        """The call with arguments that are no object, for one that the provider says is unsound."""
        written = self.arguments or ""
        if not isinstance(written, str):
            written = json.dumps(written, ensure_ascii=False)
        return SentCall(self.name, f"{written} ({cause})".lstrip())


def with_tool_calls(reply: Reply, calls: Iterable[SentCall]) -> Reply:
    """Give a reply its tool calls, with their arguments decoded where they are a JSON object."""
    sent = list(calls)
    if sent and reply.flag == CUT_OFF and sent[-1].arguments in ("", None):
        sent[-1] = sent[-1].spoiled(CUT_OFF)  # It would otherwise be a call without arguments.
    decoded = (
        ToolCall(name=str(name or ""), arguments=_decoded(written)) for name, written in sent
    )
    return replace(reply, tool_calls=tuple(decoded))


def _decoded(arguments: object) -> Any:
    if arguments is None:
        return {}
    if not isinstance(arguments, str):
        return arguments
    if arguments.strip() in ("", "null"):
        return {}
    try:
        value = json.loads(arguments, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        return arguments
    return value if isinstance(value, dict) else arguments


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON.")


def cleaned_call(call: ToolCall, clean: Callable[[str], str]) -> ToolCall:
    """Apply `clean`, which masks keys, to a call's name and to every text in its arguments."""
    try:
        arguments = _cleaned(call["arguments"], clean, _MAX_LEVELS)
    except RecursionError:
        arguments = "(nested too deeply)"
    return ToolCall(name=clean(call["name"]), arguments=arguments)


def _cleaned(value: Any, clean: Callable[[str], str], levels: int) -> Any:
    if levels == 0:
        raise RecursionError
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, list):
        return [_cleaned(item, clean, levels - 1) for item in value]
    if isinstance(value, dict):
        return {clean(str(key)): _cleaned(item, clean, levels - 1) for key, item in value.items()}
    return value
