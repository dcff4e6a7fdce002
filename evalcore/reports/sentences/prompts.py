"""The first prompt of a run, as it is shown before any call."""

from collections.abc import Sequence

from evalcore.records.estimates import FirstPrompt
from evalcore.records.messages import Message, readable_content, speaker
from evalcore.records.text import listing
from evalcore.records.tool_declarations import readable_tools

_BRIEF_CHARS = 600


def first_prompt_title(prompt: FirstPrompt) -> str:
    """Say whose prompt it is."""
    return f"The first prompt for {listing(prompt.models)}"


def titled_turns(messages: Sequence[Message]) -> list[tuple[str, str]]:
    """Each turn of a request, with the title that a page gives it."""
    turns = []
    for message in messages:
        name = "system text" if message["role"] == "system" else speaker(message)
        turns.append((name[0].upper() + name[1:], readable_content(message)))
    return turns


def first_prompt_text(prompt: FirstPrompt, *, briefly: bool = False) -> str:
    """Write each turn under its role. With `briefly`, the middle of a long turn is left out."""
    lines = [f"{first_prompt_title(prompt)}:"]
    blocks = [(speaker(message), readable_content(message)) for message in prompt.messages]
    if prompt.tools:
        blocks.insert(0, ("tools", readable_tools(prompt.tools)))
    for title, text in blocks:
        if briefly and len(text) > 2 * _BRIEF_CHARS:
            half = _BRIEF_CHARS // 2
            text = f"{text[:half]}\n[{len(text) - 2 * half:,} more characters]\n{text[-half:]}"
        lines += [f"[{title}]", text]
    return "\n".join([*lines, ""])
