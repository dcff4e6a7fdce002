"""Proposing which field of an endpoint's reply holds the answer, and which hold its other parts."""

import re
from collections.abc import Sequence

from evalcore.records.call_reading import read_calls
from evalcore.records.endpoint_replies import ReplyField
from evalcore.records.text import fold

_ANSWER_NAMES = (
    "answer output_text generated_text completion reply response output text content result "
    "prediction delta token chunk label message"
).split()
"""The likeliest come first."""
_NOT_THE_ANSWER = re.compile(
    r"(.*_)?(ids?|status|state|type|role|model|version|object|code|reason|time(stamp)?|created|at"
    r"|errors?|warnings?|debug|trace|meta(data)?|usage|request|echo|query|question|input|prompt"
    r"|reasoning|thinking|thoughts?|history|url|event|lang(uage)?|tool_calls|expected)"
)
_STATUS_WORDS = ("ok", "success", "successful", "done", "completed")
_SHORTEST_QUOTE = 8
_SOURCES = re.compile(
    r"context|source|document|docs|passage|chunks|citation|retriev|reference|hits"
)
_NUMBER_NAMES = {
    "input_tokens": r"(input|prompt)tokens?(count)?$|(tokens?|usage)(in|input|prompt)$"
    r"|promptevalcount$",
    "output_tokens": r"(output|completion|candidates|generated)tokens?(count)?$"
    r"|(tokens?|usage)(out|output|completion)$|(?<!prompt)evalcount$",
    "cost": r"(^|usage|meta|metadata|metrics|stats)(total)?(cost(in)?(usd|dollars)?|usd)$",
}
_KEY_IN_PATH = re.compile(r'"((?:\\.|[^"\\])*)"|([A-Za-z_]\w*)')
_ONE_ITEM = re.compile(r"\[-?\d+\]")


def is_echo(text: str, sent: Sequence[str]) -> bool:
    """Whether a text only repeats one of the texts that were sent, apart from case and punctuation."""
    return any(each.strip() and (fold(text) or text) == (fold(each) or each) for each in sent)


def likely_answer(fields: Sequence[ReplyField], sent: Sequence[str]) -> str | None:
    """Return the path that probably holds the answer, or None if no field stands out."""
    # A field that quotes the question is often the filled-in prompt, so any other comes first.
    questions = [fold(each) for each in sent if len(fold(each)) >= _SHORTEST_QUOTE]
    ranks = {}
    for field in fields:
        names = _names(field.path)
        if field.kind not in ("text", "number") or not field.value.strip():
            continue
        if is_echo(field.value, sent) or "[*]" in field.path:
            continue
        if names[-1:] in (["message"], ["result"]) and fold(field.value) in _STATUS_WORDS:
            continue
        if any(_SOURCES.search(name) or _NOT_THE_ANSWER.fullmatch(name) for name in names):
            continue
        if field.kind == "text" or names[-1:] in ([], ["answer"]):
            # The last of several messages is the newest, and the first of other things the best.
            index = "[-1]" if {"messages", "turns", "output"} & set(names) else "[0]"
            quotes = any(each in fold(field.value) for each in questions)
            ranks[field.path] = (quotes, *_answer_rank(names), index not in field.path)
    best = min(ranks.values(), default=None)
    paths = [path for path, rank in ranks.items() if rank == best]
    return paths[0] if len(paths) == 1 else None


def _answer_rank(names: list[str]) -> tuple[int, int]:
    """Rank a field by the likeliest name on its path, and then by its own. Lower is likelier."""
    unknown = len(_ANSWER_NAMES)
    ranks = []
    for name in names:
        spellings = (name, name.rpartition("_")[2])
        found = [_ANSWER_NAMES.index(each) for each in spellings if each in _ANSWER_NAMES]
        ranks.append(min(found, default=unknown))
    if not ranks or ranks[-1] == unknown:
        return unknown, min(ranks, default=unknown)
    return min(ranks), ranks[-1]


def likely_extras(fields: Sequence[ReplyField]) -> dict[str, str]:
    """Return the path that probably holds each optional part, for those that seem to be there."""
    paths: dict[str, str] = {}
    for field in fields:
        if part := _part_in(field):
            paths.setdefault(part, field.path)
    return paths


def _part_in(field: ReplyField) -> str | None:
    names = _names(field.path)
    if not names:
        return None
    whole, own = fold("".join(names)), names[-1]
    if field.kind == "number" and not _ONE_ITEM.search(field.path):
        return next((part for part, name in _NUMBER_NAMES.items() if re.search(name, whole)), None)
    if re.fullmatch(r"(tool|function)_?(calls?|uses?)|calls", own) and not field.path.endswith("]"):
        return "tool_calls" if field.value == "[]" or read_calls(field.value) else None
    if _is_list_of_calls(field, names):
        return "tool_calls"
    if not _SOURCES.search(whole) or _ONE_ITEM.search(field.path) or field.kind == "other":
        return None
    if re.fullmatch(r"(.*_)?ids?", own) and field.kind == "list":
        return "retrieved"
    is_text = re.fullmatch(r"(.*_)?(text|content|snippet|body|contexts?|passages?|chunks?)", own)
    return "context" if is_text and not field.value.startswith("[{") else None


def _is_list_of_calls(field: ReplyField, names: Sequence[str]) -> bool:
    """Whether a field plainly lists calls, and not those of earlier turns or the tools on offer."""
    if field.kind != "list" or "[" in field.path or names[-1] in ("messages", "tools", "functions"):
        return False
    return not any(map(_NOT_THE_ANSWER.fullmatch, names)) and bool(read_calls(field.value))


def _names(path: str) -> list[str]:
    """The keys on a path, in snake case."""
    keys = (in_quotes or bare for in_quotes, bare in _KEY_IN_PATH.findall(path))
    return [re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\s-]+", "_", key).lower() for key in keys]
