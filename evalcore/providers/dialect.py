"""The part of an HTTP provider that differs from one to the next."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalcore.records.calls import Reply, Request
from evalcore.records.datasets import Message
from evalcore.records.models import Model
from evalcore.records.results import TOOL_CALL

Json = dict[str, Any]


class Dialect(ABC):
    """Pure translation between our records and a provider's JSON."""

    models_path = "/models"

    @abstractmethod
    def headers(self, key: str) -> dict[str, str]:
        """The headers that carry the key."""

    @abstractmethod
    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        """The path and body of a call."""

    @abstractmethod
    def reply(self, body: Json) -> Reply:
        """The answer in a successful response."""

    def models(self, body: Json) -> tuple[list[str], dict[str, str] | None]:
        """The names on one page of the model list, and the query for the next page."""
        return [item["id"] for item in body["data"] or ()], None


def present(**fields: object) -> Json:
    """The fields that have a value."""
    return {name: value for name, value in fields.items() if value not in (None, "", {})}


def with_tool_calls(reply: Reply, calls: Iterable[tuple[object, object]]) -> Reply:
    """The reply, which takes its tool calls as its text if it has no other.

    Each call is a name and its arguments, which may still be a text of JSON.
    """
    if reply.text.strip():
        return reply
    listed = []
    for name, arguments in calls:
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        listed.append({"name": name, "arguments": arguments})
    if not listed:
        return reply
    return replace(reply, text=json.dumps(listed, ensure_ascii=False), flag=TOOL_CALL)


def system_apart(request: Request) -> tuple[str, list[Message]]:
    """The system text, and the other turns."""
    system = "\n\n".join(m["content"] for m in request.messages if m["role"] == "system")
    return system, [m for m in request.messages if m["role"] != "system"]
