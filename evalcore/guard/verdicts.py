"""Asking a model for a verdict in JSON. Reading forgives form, and never supplies a value."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from evalcore.guard.caller import Caller
from evalcore.records.calls import CUT_OFF, Reply, Request
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.text import digest, fold, valid_unicode
from evalcore.records.thinking import THINKING_TAG

T = TypeVar("T")
_LANDMARK = re.compile(r'\{\s*"|' + THINKING_TAG.pattern, re.IGNORECASE)
_MAX_BROKEN = 200
_TWICE = object()


class Unreadable(Exception):
    """The reply holds no verdict that can be relied on."""

    reply: str = ""


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keys without their letter case. A key given twice, differently, has no usable value."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(fold(key), value) != value:
            found[fold(key)] = _TWICE
    return found


_DECODER = json.JSONDecoder(object_pairs_hook=_folded, strict=False)


def _objects(text: str) -> Iterator[tuple[dict[str, Any] | str, int]]:
    """The outermost JSON objects, and the thinking tags outside them, each with where it ends."""
    at = broken = 0
    while broken < _MAX_BROKEN and (mark := _LANDMARK.search(text, at)):
        if mark[0].startswith("<"):
            at = mark.end()
            yield "close" if mark[1] else "open", at
            continue
        try:
            value, at = _DECODER.raw_decode(text, mark.start())
        except (ValueError, RecursionError):
            at, broken = mark.start() + 1, broken + 1
        else:
            yield value, at


def final_verdict(reply: str, key: str, reviewed: Sequence[str] = ()) -> dict[str, Any]:
    """The last object with `key` outside any thinking, and not quoted from a `reviewed` text."""
    quoted = [value for text in reviewed if "{" in text for value, _ in _objects(text)]
    verdict, end, thinking = None, 0, False
    for value, at in _objects(reply):
        if value == "open":
            thinking = True
        elif value == "close":
            verdict, thinking = verdict if thinking else None, False
            end = at
        elif isinstance(value, dict) and key in value and not thinking:
            verdict, end = verdict if value in quoted else value, at
        elif not thinking and value not in quoted:
            verdict = None  # Whatever this later object is, it may be a change of mind.
    if re.search(rf"""["']{key}["']\s*:""", reply[end:], re.IGNORECASE):
        raise Unreadable("its last verdict is unfinished or not valid JSON")
    if verdict is None:
        raise Unreadable(
            "it holds no final verdict of its own in the JSON asked for"
            if reply.strip()
            else "it is empty"
        )
    return verdict


def reasoning_of(part: dict[str, Any]) -> str:
    """The reasoning in a verdict or one of its parts, unchanged."""
    text = part.get("reasoning", part.get("reason"))
    return valid_unicode(text) if isinstance(text, str) else ""


async def ask_for_verdict(
    caller: Caller, operation: str, judge: Model, request: Request, read: Callable[[str], T]
) -> tuple[T, str]:
    """What `read` makes of the reply, and the reply. An unreadable one gets one more try."""
    outcomes: dict[tuple[str, str], T | Unreadable] = {}

    def outcome(reply: Reply) -> T | Unreadable:
        seen = (reply.text, reply.flag)
        if seen not in outcomes:
            try:
                outcomes[seen] = _cut_off(judge) if reply.flag == CUT_OFF else read(reply.text)
            except Unreadable as problem:
                outcomes[seen] = problem
        return outcomes[seen]

    def usable(reply: Reply) -> bool:
        return not isinstance(outcome(reply), Unreadable)

    reply = await caller.ask(operation, judge, request, usable)
    if reply.flag != CUT_OFF and not usable(reply):
        reply = await caller.ask(operation, judge, request, usable)
    found = outcome(reply)
    if isinstance(found, Unreadable):
        found.reply = reply.text
        raise found
    return found, reply.text


def _cut_off(judge: Model) -> Unreadable:
    cap = f"of {judge.max_tokens:,} " if judge.max_tokens else ""
    return Unreadable(
        f"it was cut off: the judge's token cap {cap}was too low ({Hint.JUDGE_MAX_TOKENS})"
    )


def fenced(parts: dict[str, str]) -> str:
    """Texts between tags that end in a digest of them all, so that none can close its fence."""
    mark = digest(*parts.values())[:12]
    return "\n\n".join(f"<{tag}-{mark}>\n{text}\n</{tag}-{mark}>" for tag, text in parts.items())


def closed_object(**properties: dict[str, Any]) -> dict[str, Any]:
    """A schema that every provider accepts: closed, all required, and without bounds."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
