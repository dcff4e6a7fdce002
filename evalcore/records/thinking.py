"""Parting a model's thinking from its answer."""

import re

THINKING_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """The answer, and the thinking that came before it.

    Servers may drop the opening tag, and a reply that is cut off lacks the closing one. A tag
    that opens in the middle of an answer is part of that answer.
    """
    thoughts: list[str] = []
    start = 0
    while tag := THINKING_TAG.search(text, start):
        if tag[1] and not thoughts and tag[0].lower() == "</think>":
            thoughts.append(text[: tag.start()])
            start = tag.end()
        elif tag[1] or text[start : tag.start()].strip() or "think" not in tag[0].lower():
            break
        else:
            end = re.compile(re.escape("</" + tag[0][1:]), re.IGNORECASE).search(text, tag.end())
            thoughts.append(text[tag.end() : end.start() if end else None])
            start = end.end() if end else len(text)
    return (text[start:].lstrip(), "\n".join(thoughts).strip()) if thoughts else (text, "")
