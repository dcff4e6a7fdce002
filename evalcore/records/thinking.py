"""Parting a model's thinking from its answer."""

import re

THINKING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)

_NATIVE_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
    "<|channel>thought": "<channel|>",
    "<|channel|>analysis": "<|channel|>final<|message|>",
}
"""The tags in which reasoning models think, each with the tag that closes it."""
_PROMPTED_NAMES = "thought thoughts reasoning reflection scratchpad analysis inner_monologue"
_ALL_TAGS = _NATIVE_TAGS | {f"<{name}>": f"</{name}>" for name in _PROMPTED_NAMES.split()}
"""Also the tags that a prompt may ask a model to think in. Those can be a part of its format."""


def _any_of(*tags: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, tags)), re.IGNORECASE | re.ASCII)


_NATIVE_OPENING, _ANY_OPENING = _any_of(*_NATIVE_TAGS), _any_of(*_ALL_TAGS)
_CLOSING = {opening: _any_of(closing) for opening, closing in _ALL_TAGS.items()}
_CLOSING_ALONE = _any_of("</think>", "[/think]", "◁/think▷", "</seed:think>")
_ANSWER_TAG = _any_of("<answer>")
_SPACE = re.compile(r"\s*")


def _may_hold_tags(text: str) -> bool:
    return "<" in text or "[" in text or "◁" in text


def split_thinking(text: str) -> tuple[str, str]:
    """The answer, and the thinking that came before it.

    Servers may drop the opening tag, and a reply that is cut off lacks the closing one. A tag
    that opens in the middle of an answer is part of that answer.
    """
    if not _may_hold_tags(text):
        return text, ""
    thoughts: list[str] = []
    start = 0
    closing = _CLOSING_ALONE.search(text)
    if closing and not _NATIVE_OPENING.search(text, 0, closing.start()):
        thoughts.append(text[: closing.start()])
        start = closing.end()
    while opening := _NATIVE_OPENING.match(text, _after_space(text, start)):
        closing = _CLOSING[opening[0].lower()].search(text, opening.end())
        thoughts.append(text[opening.end() : closing.start() if closing else None])
        start = closing.end() if closing else len(text)
    return (text[start:].lstrip(), "\n".join(thoughts).strip()) if thoughts else (text, "")


def without_thinking(text: str) -> str:
    """The text without thinking in any usual tags, wherever it stands. An answer is never in it."""
    if not _may_hold_tags(text):
        return text
    text = split_thinking(text)[0]
    kept, start = [], 0
    while opening := _ANY_OPENING.search(text, start):
        kept.append(text[start : opening.start()])
        if closing := _CLOSING[opening[0].lower()].search(text, opening.end()):
            start = closing.end()
        else:
            answer = _ANSWER_TAG.search(text, opening.end())
            start = answer.start() if answer else len(text)
            break
    return "\n".join([*kept, text[start:]])


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start
