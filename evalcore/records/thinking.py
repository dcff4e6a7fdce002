"""Separating a model's thinking from its answer."""

import re

from evalcore.records.text import skip_space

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
"""The native tags, and those that a prompt may ask for, which can be part of an answer's format."""


def _any_of(*tags: str) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, tags)), re.IGNORECASE | re.ASCII)


_NATIVE_OPENING = _any_of(*_NATIVE_TAGS)
_ANY_OPENING = _any_of(*_ALL_TAGS)
_CLOSING = {opening: _any_of(closing) for opening, closing in _ALL_TAGS.items()}
_CLOSING_ALONE = _any_of("</think>", "[/think]", "◁/think▷", "</seed:think>")
"""The closing tags that can come without their opening tag."""
_ANSWER_TAG = _any_of("<answer>")
_START_OF_ANGLED_TAG = re.compile(r"<[/|]?[A-Za-z]")
_START_OF_SQUARE_TAG = re.compile(r"\[/?[Tt]")


def _may_hold_tags(text: str) -> bool:
    """A quick test that spares most texts the search for each tag."""
    if "<" in text and _START_OF_ANGLED_TAG.search(text):
        return True
    return "◁" in text or ("[" in text and bool(_START_OF_SQUARE_TAG.search(text)))


def split_thinking(text: str) -> tuple[str, str]:
    """Split a reply into its answer and the thinking that came before it.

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
    while opening := _NATIVE_OPENING.match(text, skip_space(text, start)):
        closing = _CLOSING[opening[0].lower()].search(text, opening.end())
        if closing:
            thoughts.append(text[opening.end() : closing.start()])
            start = closing.end()
        else:
            thoughts.append(text[opening.end() :])
            start = len(text)
    if not thoughts:
        return text, ""
    return text[start:].lstrip(), "\n".join(thoughts).strip()


def without_thinking(text: str) -> str:
    """Remove the thinking in any of the usual tags, wherever in the text it stands.

    Thinking that is never closed runs up to an <answer> tag, or else to the end.
    """
    if not _may_hold_tags(text):
        return text
    text, _ = split_thinking(text)
    kept = []
    start = 0
    while opening := _ANY_OPENING.search(text, start):
        kept.append(text[start : opening.start()])
        if closing := _CLOSING[opening[0].lower()].search(text, opening.end()):
            start = closing.end()
        else:
            answer = _ANSWER_TAG.search(text, opening.end())
            start = answer.start() if answer else len(text)
            break
    kept.append(text[start:])
    return "\n".join(kept)
