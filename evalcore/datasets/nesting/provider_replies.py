"""The shapes in which providers and libraries wrap a model's answer."""

from collections.abc import Sequence
from typing import Any

from evalcore.datasets.structured import cell_text

Answers = list[str | None]
"""The answers in one cell. None stands for an answer that is missing."""

ANSWER_KEYS = frozenset(
    "answer finalanswer output outputtext response responsetext completion prediction generation "
    "generatedtext text content result reply message solution".split()
)
"""The folded keys under which a script usually puts the answer."""
_ASSISTANT_ROLES = ("assistant", "model", "ai", "gpt", "bot", "chatbot", "aimessage")
_TEXT_PART_TYPES = ("text", "output_text")
_THOUGHT_TYPES = ("thinking", "redacted_thinking", "reasoning")
_CALL_TYPES = ("tool_use", "function_call", "function", "server_tool_use")


def open_envelope(value: Any) -> Answers | None:
    """The answers in a message, a conversation or a provider's response. None for anything else."""
    if isinstance(value, list):
        return _open_list(value)
    if not isinstance(value, dict):
        return None
    if _role(value) in _ASSISTANT_ROLES:
        return [_message_text(value)]
    if isinstance(value.get("error"), dict) and len(value) <= 3 and "message" in value["error"]:
        return [None]
    for key in ("choices", "candidates", "generations"):
        if opened := _open_choices(value.get(key)):
            return opened
    for key in ("body", "response", "result", "output", "message", "messages", "kwargs"):
        if opened := open_envelope(value.get(key)):
            return opened
    if isinstance(value.get("content"), list):
        return _open_list(value["content"])
    return None


def _open_choices(choices: Any) -> Answers | None:
    """Open the alternatives that OpenAI calls choices, and Gemini candidates."""
    if not isinstance(choices, list) or not all(isinstance(each, dict) for each in choices):
        return None
    answers: Answers = []
    for choice in choices:
        message = choice.get("message") or choice.get("content")
        if isinstance(message, dict):
            answers.append(_message_text(message))
        elif isinstance(choice.get("text"), str) and "label" not in choice:
            answers.append(choice["text"])
        elif "finishReason" in choice or "finish_reason" in choice:
            answers.append(None)
        else:
            return None
    return answers


def _open_list(items: list[Any]) -> Answers | None:
    if not items or not all(isinstance(item, dict) for item in items):
        return None
    if all(_role(item) in _ASSISTANT_ROLES and not _calls(item) for item in items):
        return [_message_text(item) for item in items]
    if _role(items[-1]) in _ASSISTANT_ROLES:
        return [_message_text(items[-1])]
    if any(_is_text_part(item) or item.get("type") in _THOUGHT_TYPES for item in items):
        return [_message_text({"content": items})]
    return None


def _role(message: dict[Any, Any]) -> str:
    if not any(key in message for key in ("content", "parts", "value", "tool_calls")):
        return ""
    return str(message.get("role") or message.get("from") or message.get("type")).lower()


def _message_text(message: dict[Any, Any]) -> str | None:
    """A message's text without its reasoning. If it only calls tools, those calls as JSON."""
    content = next((message[key] for key in ("content", "parts", "value") if message.get(key)), "")
    if isinstance(content, list):
        content = _joined_parts(content)
    elif isinstance(content, dict):
        content = content.get("answer", content.get("text", content))
    text = cell_text("A message", content)
    if text.strip():
        return text
    if calls := _calls(message):
        return cell_text("A message", {"tool_calls": calls})
    if refusal := message.get("refusal"):
        return str(refusal)
    return None if message.get("content", "") is None else text


def _joined_parts(parts: Sequence[Any]) -> str:
    texts = []
    for part in parts:
        if isinstance(part, str):
            texts.append(part)
        elif isinstance(part, dict) and part.get("type") not in _THOUGHT_TYPES:
            text = part.get("text") or part.get("refusal")
            if isinstance(text, str) and not part.get("thought"):
                texts.append(text)
    return "\n".join(texts)


def _calls(message: dict[Any, Any]) -> list[Any]:
    if calls := message.get("tool_calls") or message.get("function_call"):
        return calls if isinstance(calls, list) else [calls]
    parts = message.get("content") or message.get("parts")
    return list(filter(is_tool_call, parts)) if isinstance(parts, list) else []


def _is_text_part(part: dict[Any, Any]) -> bool:
    return part.get("type") in _TEXT_PART_TYPES and isinstance(part.get("text"), str)


def is_tool_call(value: Any) -> bool:
    """Whether a value is a call of a tool, or holds such calls."""
    if not isinstance(value, dict):
        return False
    if value.get("type") in _CALL_TYPES:
        return True
    marks = ("tool_calls", "function_call", "functionCall", "arguments")
    return any(mark in value for mark in marks)
