"""Reading the guidelines in a teacher's reply, which models write in many forms."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from evalcore.guard.verdicts import Unreadable, final_verdict
from evalcore.records.text import clip, fold, valid_unicode
from evalcore.records.thinking import without_thinking

MAX_GUIDELINES = 5
MAX_GUIDELINE_CHARS = 400
_TEXT_KEYS = ("text", "guideline", "rule", "description", "content", "instruction")
_BULLET = re.compile(r"^[ \t]*(?:[-*•–]|\d{1,2}[.)])[ \t]+(.+)$", re.MULTILINE)
_LIST_START = re.compile(r'\[\s*["{]')
_JSON_KEY = re.compile(r'"guidelines"\s*:', re.IGNORECASE)
_MAX_LIST_STARTS = 50


def read_guidelines(reply: str, shown: Sequence[str] = ()) -> tuple[str, ...]:
    """Return the first few distinct guidelines in a reply, each on one line.

    They may be in a JSON object among other text, in a bare JSON list, or on bullet lines. Each may
    be a text, or an object with a text in it.

    Args:
        reply: The teacher's reply.
        shown: The answers that it was shown. A list that is quoted from one is not its proposal.

    Returns:
        The guidelines. There are none only if the reply says so with an empty list.

    Raises:
        Unreadable: If the reply holds no list of guidelines.
    """
    proposed = _proposed(reply, shown)
    distinct: dict[str, str] = {}
    for each in proposed:
        line = _as_line(each)
        if fold(line):
            distinct.setdefault(fold(line), line)
    if proposed and not distinct:
        raise Unreadable("none of its guidelines is a text")
    return tuple(distinct.values())[:MAX_GUIDELINES]


def _proposed(reply: str, shown: Sequence[str]) -> list[object]:
    with suppress(Unreadable):
        value = final_verdict(reply, "guidelines", shown)["guidelines"]
        if isinstance(value, str):
            return [*(_BULLET.findall(value) or value.splitlines())]
        if isinstance(value, list):
            return value
    text = without_thinking(reply)
    if not text.strip():
        raise Unreadable("it is empty")
    found = _first_list(text, shown)
    if found is None and not _JSON_KEY.search(text):
        bullets = _BULLET.findall(text)
        found = [line for line in bullets if not _is_quoted(line, shown)] or None
    if found is None:
        raise Unreadable("it holds no list of guidelines")
    return found


def _first_list(text: str, shown: Sequence[str]) -> list[object] | None:
    """Find the first JSON list of texts, or of objects with a text."""
    decoder = json.JSONDecoder(strict=False)
    for start in list(_LIST_START.finditer(text))[:_MAX_LIST_STARTS]:
        line_so_far = text[text.rfind("\n", 0, start.start()) + 1 : start.end()]
        if _BULLET.match(line_so_far):
            continue  # This list is a part of one guideline.
        with suppress(ValueError, RecursionError):
            found, end = decoder.raw_decode(text, start.start())
            if any(map(_as_line, found)) and not _is_quoted(text[start.start() : end], shown):
                return list(found)
    return None


def _is_quoted(text: str, shown: Sequence[str]) -> bool:
    return any(text in answer for answer in shown)


def _as_line(proposed: object) -> str:
    if isinstance(proposed, dict):
        fields = {fold(key): value for key, value in proposed.items()}
        proposed = next((fields[key] for key in _TEXT_KEYS if fields.get(key)), None)
    if not isinstance(proposed, str):
        return ""
    line = clip(valid_unicode(proposed), MAX_GUIDELINE_CHARS)
    if bullet := _BULLET.match(line):
        line = bullet[1]
    return "".join(character for character in line if character.isprintable())
