"""The turns of a conversation, which may hold earlier calls of tools and their results."""

from collections.abc import Iterable
from textwrap import indent
from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot use the standard one before Python 3.12

from evalcore.records.tool_calls import ToolCall, readable_calls


class EarlierCall(TypedDict):
    """A call that the assistant made earlier in a conversation."""

    id: str
    """It is unique in its conversation, and has a form that every provider takes."""
    name: str
    arguments: Any
    signature: NotRequired[str]
    """The thought signature that Gemini gave with the call, and wants back."""


class Message(TypedDict):
    """One turn of a conversation. Its role is "system", "user", "assistant" or "tool"."""

    role: str
    content: str
    """The words of the turn, or the result of a tool. It may be empty beside calls."""
    tool_calls: NotRequired[list[EarlierCall]]
    """In an assistant's turn, the calls that it makes."""
    tool_call_id: NotRequired[str]
    """In a tool's turn, the id of the call whose result this is."""
    name: NotRequired[str]
    """In a tool's turn, the name of the tool."""
    is_error: NotRequired[bool]
    """In a tool's turn, whether the tool failed."""


def speaker(message: Message) -> str:
    """Who speaks a turn in a transcript, as in "user" or "result of search"."""
    if message["role"] != "tool":
        return message["role"]
    outcome = "error from" if message.get("is_error") else "result of"
    return f"{outcome} {message.get('name') or 'a tool'}"


def readable_content(message: Message) -> str:
    """The words of a turn, followed by a line for each of its calls."""
    lines = [message["content"]] if message["content"] else []
    for call in message.get("tool_calls", ()):
        written = readable_calls([ToolCall(name=call["name"], arguments=call["arguments"])])
        lines.append(f"[calls {written}]")
    return "\n".join(lines)


def written_turns(turns: Iterable[Message]) -> str:
    """Write turns as one text, in which each starts with its speaker."""
    blocks = []
    for turn in turns:
        content = readable_content(turn)
        if turn["role"] == "tool":
            content = indent(
                content, "  "
            ).lstrip()  # No line of a result can then pass for a turn.
        blocks.append(f"{speaker(turn)}: {content}")
    return "\n\n".join(blocks)
