"""Asking a model for a verdict in JSON, and reading its reply.

Reading tolerates text around the verdict, and keys in any letter case. It never guesses a value:
a reply without a clear verdict raises `Unreadable`.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Any, TypeVar

from evalcore.guard.caller import Caller
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request
from evalcore.records.hints import Hint
from evalcore.records.messages import Message
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model
from evalcore.records.text import digest, fold, valid_unicode
from evalcore.records.thinking import THINKING_TAG

T = TypeVar("T")

_OBJECT_OR_THINKING_TAG = re.compile(r'\{\s*"|' + THINKING_TAG.pattern, re.IGNORECASE)
_MAX_INVALID_OBJECTS = 200
"""Each attempt to parse may read the rest of the text, so without a limit the time is quadratic."""
_CONFLICTING_VALUES = object()
"""Stands for a key that is given twice with different values, so that neither is taken as meant."""


class Unreadable(Exception):
    """A model's reply holds no verdict that can be relied on.

    The message is a clause, such as "it is empty", for the caller to put into a sentence.

    Attributes:
        reply: The text of the reply. `ask_for_verdict` sets it.
    """

    reply: str = ""


class Refused(Unreadable):
    """The model, or its provider's content filter, declined to give a verdict."""


class _ThinkingTag(Enum):
    """A tag that opens or closes a model's thinking."""

    OPEN = auto()
    CLOSE = auto()


def _object_with_folded_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object whose keys have no letter case, spaces or punctuation."""
    values: dict[str, Any] = {}
    for written_key, value in pairs:
        key = fold(written_key)
        first_value = values.setdefault(key, value)
        if first_value != value:
            values[key] = _CONFLICTING_VALUES
    return values


_DECODER = json.JSONDecoder(object_pairs_hook=_object_with_folded_keys, strict=False)


def _objects_and_tags(text: str) -> Iterator[tuple[dict[str, Any] | _ThinkingTag, int]]:
    """Yield the outermost JSON objects and the thinking tags outside them, each with its end."""
    position = 0
    invalid_objects = 0
    while invalid_objects < _MAX_INVALID_OBJECTS:
        match = _OBJECT_OR_THINKING_TAG.search(text, position)
        if match is None:
            return
        if match[0].startswith("<"):
            position = match.end()
            tag = _ThinkingTag.CLOSE if match[0].startswith("</") else _ThinkingTag.OPEN
            yield tag, position
            continue
        try:
            value, position = _DECODER.raw_decode(text, match.start())
        except (ValueError, RecursionError):
            position = match.start() + 1
            invalid_objects += 1
        else:
            yield value, position


def _objects_in(texts: Sequence[str]) -> list[dict[str, Any]]:
    """The outermost JSON objects in all the texts."""
    objects = []
    for text in texts:
        if "{" not in text:
            continue
        for value, _ in _objects_and_tags(text):
            if isinstance(value, dict):
                objects.append(value)
    return objects


def final_verdict(reply: str, key: str, reviewed: Sequence[str] = ()) -> dict[str, Any]:
    """Find the verdict in a reply: its last JSON object outside the model's thinking.

    Args:
        reply: The model's reply.
        key: A key that the verdict must have, in the form that `fold` gives it.
        reviewed: The texts that the model was asked about. An object that is also in one of them
            is ignored, because a text could plant a verdict for the model to quote.

    Returns:
        The verdict. At every depth, its keys are without letter case, spaces and punctuation.

    Raises:
        Unreadable: If there is no such object, if it lacks the key, or if a broken verdict follows.
    """
    planted_objects = _objects_in(reviewed)
    verdict = None
    unread_from = 0
    is_thinking = False
    for value, end in _objects_and_tags(reply):
        if value is _ThinkingTag.OPEN:
            is_thinking = True
        elif value is _ThinkingTag.CLOSE:
            if not is_thinking:
                verdict = None  # The server dropped the opening tag, so all so far was thinking.
            is_thinking = False
            unread_from = end
        elif is_thinking:
            continue
        elif key in value:
            if value not in planted_objects:
                verdict = value
            unread_from = end
        elif value not in planted_objects:
            verdict = None  # Whatever this later object is, it may be a change of mind.

    if re.search(rf"""["']{key}["']\s*:""", reply[unread_from:], re.IGNORECASE):
        raise Unreadable("its last verdict is unfinished or not valid JSON")
    if not reply.strip():
        raise Unreadable("it is empty")
    if verdict is None:
        raise Unreadable("it holds no final verdict of its own in the JSON asked for")
    return verdict


def reasoning_of(part: dict[str, Any]) -> str:
    """The explanation in a verdict or in an object inside it. It is empty if there is none.

    Prompts ask for an "explanation", because some providers refuse a prompt that demands the
    model's reasoning. Models often use another name all the same.
    """
    for key in ("explanation", "reasoning", "reason"):
        text = part.get(key)
        if isinstance(text, str) and text.strip():
            return valid_unicode(text)
    return ""


async def ask_for_verdict(
    caller: Caller, operation: str, judge: Model, request: Request, read: Callable[[str], T]
) -> tuple[T, str]:
    """Call a model and read its verdict.

    If the reply is unreadable, the model is asked once more. That is not done for a reply that
    was cut off, because the same token cap would cut off the next one. Nor is it done for a
    refusal, which is cached like a verdict so that resuming does not send the request again.

    Args:
        caller: Makes the call.
        operation: The purpose of the call, under which its cost is recorded.
        judge: The model to ask.
        request: The messages, and the schema of the reply.
        read: Turns the text of a reply into a value, or raises `Unreadable`.

    Returns:
        The value that `read` returned, and the text of the reply.

    Raises:
        Unreadable: If the last reply was unreadable or cut off. For a refusal it is `Refused`.
        CallFailed: If a call got no reply.
    """
    # Both the caller and this function ask whether a reply is readable, and it is read only once.
    outcomes: dict[tuple[str, str], T | Unreadable] = {}

    def outcome_of(reply: Reply) -> T | Unreadable:
        if reply.flag == CUT_OFF:
            return _cut_off_error(judge, reply)
        if reply.flag == REFUSAL:
            return Refused("it was a refusal")
        key = (reply.text, reply.flag)
        if key not in outcomes:
            try:
                outcomes[key] = read(reply.text)
            except Unreadable as problem:
                outcomes[key] = problem
        return outcomes[key]

    def is_final(reply: Reply) -> bool:
        return reply.flag == REFUSAL or not isinstance(outcome_of(reply), Unreadable)

    reply = await caller.ask(operation, judge, request, is_final)
    if reply.flag != CUT_OFF and not is_final(reply):
        reply = await caller.ask(operation, judge, request, is_final)
    outcome = outcome_of(reply)
    if isinstance(outcome, Unreadable):
        outcome.reply = reply.text
        raise outcome
    return outcome, reply.text


def _cut_off_error(judge: Model, reply: Reply) -> Unreadable:
    cap = "the judge's token cap"
    if judge.max_tokens:
        cap += f" of {judge.max_tokens:,}"
    problem = f"it was cut off: {cap} was too low ({Hint.JUDGE_MAX_TOKENS})"
    if judge.has_default_cap and reply.tokens and reply.tokens.output < DEFAULT_MAX_TOKENS:
        problem += f", or the server allows only {reply.tokens.output:,} tokens"
    return Unreadable(problem)


def fenced(parts: dict[str, str]) -> str:
    """Put each untrusted text between a pair of tags that is named after its key.

    The tags end in a hash of all the texts, so no text can contain the tag that would close it.
    """
    suffix = digest(*parts.values())[:12]
    blocks = [f"<{tag}-{suffix}>\n{text}\n</{tag}-{suffix}>" for tag, text in parts.items()]
    return "\n\n".join(blocks)


def fenced_request(
    model: Model, instructions: str, texts: dict[str, str], schema: dict[str, Any]
) -> Request:
    """Build a request with the instructions as its system message, and the texts `fenced`."""
    system = f"{model.system}\n\n{instructions}" if model.system else instructions
    messages = (Message(role="system", content=system), Message(role="user", content=fenced(texts)))
    return Request(messages, schema)


def closed_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """The JSON schema of an object that has exactly these properties.

    Every provider accepts this form, as long as the properties set no bounds on their values.
    """
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
