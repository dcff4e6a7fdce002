"""Sending tools under names that a provider allows, and reading its calls under their own."""

import re
from dataclasses import replace

from evalcore.records.calls import Request
from evalcore.records.messages import Message
from evalcore.records.text import first_free
from evalcore.records.tool_calls import ToolCall

STRICT_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
"""The names that OpenAI and Anthropic allow."""
_MAX_CHARS = 60
"""This leaves room for a number that tells two names apart."""


class ToolNames:
    """The name under which each tool of one request is sent. An allowed name stays as it is."""

    def __init__(self, request: Request, allowed: re.Pattern[str]) -> None:
        self._request = request
        names = [tool["name"] for tool in request.tools]
        names += [call["name"] for turn in request.messages for call in turn.get("tool_calls", ())]
        taken = set(filter(allowed.fullmatch, names))
        self._sent_names: dict[str, str] = {}
        for name in names:
            if not allowed.fullmatch(name) and name not in self._sent_names:
                self._sent_names[name] = _free_name(name, taken)
                taken.add(self._sent_names[name])
        self._own_names = {sent: own for own, sent in self._sent_names.items()}

    def request(self) -> Request:
        """The request with the names that are sent, in its tools and in its earlier turns."""
        if not self._sent_names:
            return self._request
        tools = tuple(tool | {"name": self._sent(tool["name"])} for tool in self._request.tools)
        messages = tuple(map(self._renamed_turn, self._request.messages))
        return replace(self._request, tools=tools, messages=messages)

    def restored(self, call: ToolCall) -> ToolCall:
        """A model's call under its tool's own name."""
        return call | {"name": self._own_names.get(call["name"], call["name"])}

    def _sent(self, name: str) -> str:
        return self._sent_names.get(name, name)

    def _renamed_turn(self, turn: Message) -> Message:
        renamed = turn.copy()
        if "tool_calls" in turn:
            renamed["tool_calls"] = [
                call | {"name": self._sent(call["name"])} for call in turn["tool_calls"]
            ]
        if "name" in turn:
            renamed["name"] = self._sent(turn["name"])
        return renamed


def _free_name(name: str, taken: set[str]) -> str:
    """Make a name that every provider allows, and that no other tool has."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", name)
    if not re.match("[A-Za-z_]", plain):
        plain = f"_{plain}"
    plain = plain[:_MAX_CHARS]
    return first_free(plain, taken.__contains__, lambda number: f"{plain}_{number}")
