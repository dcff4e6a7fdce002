"""The first prompt of a run, as it is shown before any call."""

from evalcore.records.estimates import FirstPrompt
from evalcore.records.text import listing

_BRIEF_CHARS = 600


def first_prompt_title(prompt: FirstPrompt) -> str:
    """Say whose prompt it is."""
    return f"The first prompt for {listing(prompt.models)}"


def first_prompt_text(prompt: FirstPrompt, *, briefly: bool = False) -> str:
    """Write each turn under its role. With `briefly`, the middle of a long turn is left out."""
    lines = [f"{first_prompt_title(prompt)}:"]
    for message in prompt.messages:
        text = message["content"]
        if briefly and len(text) > 2 * _BRIEF_CHARS:
            half = _BRIEF_CHARS // 2
            text = f"{text[:half]}\n[{len(text) - 2 * half:,} more characters]\n{text[-half:]}"
        lines += [f"[{message['role']}]", text]
    return "\n".join([*lines, ""])
