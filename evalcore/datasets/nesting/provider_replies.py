"""The shapes in which providers and libraries wrap a model's answer."""

from collections.abc import Sequence
from typing import Any

from evalcore.datasets.nesting.reply_endings import malformed_call
from evalcore.datasets.recorded_calls import calls_in, recorded_output
from evalcore.datasets.structured import cell_text
from evalcore.records.call_reading import Calls
from evalcore.records.call_spellings import is_marked_as_call, one_call
from evalcore.records.text import fold
from evalcore.records.tool_calls import NO_CALL

Answers = list[str | None]
"""The answers in one cell. None stands for an answer that is missing."""

ANSWER_KEYS = frozenset(
    "answer finalanswer output outputtext response responsetext completion prediction generation "
    "generatedtext text content result reply message solution".split()
)
"""The folded keys under which a script usually puts the answer."""
_ASSISTANT_ROLES = ("assistant", "model", "ai", "gpt", "bot", "chatbot", "aimessage")
_TEXT_PART_TYPES = ("text", "output_text")
_CALLS_KEYS = ("tool_calls", "toolCalls", "function_call")
_THOUGHT_TYPES = ("thinking", "redacted_thinking", "reasoning")


def open_envelope(value: Any) -> Answers | None:
    """The answers in a message, a conversation or a provider's response. None for anything else."""
    if isinstance(value, list):
        return _open_list(value)
    if not isinstance(value, dict):
        return None
    if malformed := malformed_call(value):
        return [malformed]
    if _role(value) in _ASSISTANT_ROLES:
        return [_message_text(value)]
    if is_marked_as_call(value) and (calls := calls_in([value])) and one_call(value, certain=False):
        return [recorded_output("", calls)]
    if isinstance(value.get("error"), dict) and len(value) <= 3 and "message" in value["error"]:
        return [None]
    for key in ("choices", "candidates", "generations"):
        if opened := _open_choices(value.get(key)):
            return opened
    for key in ("body", "response", "result", "output", "message", "messages", "kwargs"):
        if opened := open_envelope(value.get(key)):
            return opened
    if value.get("type") == "ai" and (opened := open_envelope(value.get("data"))):
        return opened  # This is how LangChain stores a message.
    if any(key in value for key in _CALLS_KEYS):
        return _open_beside_calls(value)
    for key in ("content", "parts"):
        if isinstance(value.get(key), list) and (key == "content" or calls_in(value[key])):
            return _open_list(value[key])
    return None


def _open_beside_calls(value: dict[Any, Any]) -> Answers | None:
    """Open an object without a role that lists calls, and has at most one text beside them."""
    keys = [key for key in value if fold(str(key)) in ANSWER_KEYS]
    filled = [value[key] for key in keys if value[key]]
    if len(filled) > 1 or any(isinstance(words, dict) for words in filled):
        return None
    calls = calls_in({key: value[key] for key in value if key not in keys})
    if not calls and not keys:
        return [NO_CALL] if len(value) == 1 else None
    words = _words({"content": filled[0]}) if filled else ""
    return [recorded_output(words, calls)]


def _open_choices(choices: Any) -> Answers | None:
    """Open the alternatives that OpenAI calls choices, and Gemini candidates."""
    if not isinstance(choices, list) or not all(isinstance(each, dict) for each in choices):
        return None
    answers: Answers = []
    for choice in choices:
        message = choice.get("message") or choice.get("content")
        if malformed := malformed_call(choice):
            answers.append(malformed)
        elif isinstance(message, dict):
            answers.append(_message_text(message))
        elif isinstance(choice.get("text"), str) and "label" not in choice:
            answers.append(choice["text"])
        elif "finishReason" in choice or "finish_reason" in choice:
            answers.append(None)
        else:
            return None
    return answers


def open_messages(value: Any) -> Answers | None:
    """Take each of a list of the assistant's messages for an answer. None for any other value."""
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        return None
    if all(_role(item) in _ASSISTANT_ROLES for item in value):
        return [_message_text(item) for item in value]
    return None


def _open_list(items: list[Any]) -> Answers | None:
    if not items or not all(isinstance(item, dict) for item in items):
        return None
    if calls := calls_in(items):
        return _open_list_with_calls(items, calls)
    if opened := open_messages(items):
        return opened
    if _role(items[-1]) in _ASSISTANT_ROLES:
        return [_message_text(items[-1])]
    if any(_is_text_part(item) or item.get("type") in _THOUGHT_TYPES for item in items):
        return [_message_text({"content": items})]
    return None


def _open_list_with_calls(items: list[dict[Any, Any]], calls: Calls) -> Answers | None:
    """Read a message's parts, or the steps of an agent, as one answer: its last words and every call.

    A bare list of calls is left as it is, because a model may have written it as text.
    """
    if messages := [item for item in items if _role(item) in _ASSISTANT_ROLES]:
        return [recorded_output(_words(messages[-1]), calls)]
    is_bare = all(one_call(item, certain=False) and not is_marked_as_call(item) for item in items)
    return None if is_bare else [recorded_output(_joined_parts(items), calls)]


def _role(message: dict[Any, Any]) -> str:
    if not any(key in message for key in ("content", "parts", "value", *_CALLS_KEYS)):
        return ""
    return str(message.get("role") or message.get("from") or message.get("type")).lower()


def _message_text(message: dict[Any, Any]) -> str | None:
    """A message's words, without its reasoning, and the calls that it makes."""
    words = _words(message)
    calls = calls_in(message) if _may_call(message) else ()
    if calls or words.strip():
        return recorded_output(words, calls)
    if refusal := message.get("refusal"):
        return str(refusal)
    return None if message.get("content", "") is None else words


def _may_call(message: dict[Any, Any]) -> bool:
    """A message of nothing but texts makes no call, which is quick to tell."""
    return any(value and isinstance(value, dict | list) for value in message.values()) or any(
        map(message.get, _CALLS_KEYS)
    )


def _words(message: dict[Any, Any]) -> str:
    content = next((message[key] for key in ("content", "parts", "value") if message.get(key)), "")
    if isinstance(content, list):
        content = _joined_parts(content)
    elif isinstance(content, dict):
        content = content.get("answer", content.get("text", content))
    return cell_text("A message", content)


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


def _is_text_part(part: dict[Any, Any]) -> bool:
    return part.get("type") in _TEXT_PART_TYPES and isinstance(part.get("text"), str)


def is_tool_call(value: Any) -> bool:
    """Whether a value is a call of a tool, or holds such calls."""
    return isinstance(value, dict) and ("arguments" in value or bool(calls_in(value)))
