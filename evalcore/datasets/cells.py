"""Cells that hold more than one text: accepted answers and conversations."""

import ast
import json

from evalcore.records.datasets import Message
from evalcore.records.text import valid_unicode

_ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "system": "system",
    "developer": "system",
}
_TOOL_CALL_WORDS = ('"tool_calls"', '"function', '"tool_use"')
_TOOL_CALL_TYPES = ("function", "function_call", "tool_use")


def _json_list(cell: str) -> list[object] | None:
    if not cell[:50].lstrip().startswith("["):
        return None
    try:
        value = json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, list) else None


def _python_list(cell: str) -> list[object] | None:
    """A list as pandas writes it, or SQuAD's {"text": […]}. Literals only: nothing is run."""
    if len(cell) > 100_000 or not cell.lstrip().startswith(("[", "{")):
        return None
    try:
        value = ast.literal_eval(cell.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    value = value.get("text") if isinstance(value, dict) else value
    return value if isinstance(value, list) else None


def accepted_answers(cell: str, *, bars: bool) -> tuple[str, ...]:
    """The answers in a JSON list or, with `bars`, between `|` signs."""
    items = _json_list(cell) or _python_list(cell)
    if items is None or not all(isinstance(item, str) for item in items):
        items = [*cell.split("|")] if bars else [cell]
    return tuple(valid_unicode(str(item)).strip() for item in items if str(item).strip())


def conversation(cell: str) -> tuple[Message, ...]:
    """The turns in a list of {"role", "content"}; none if the cell is anything else."""
    turns = []
    for item in _json_list(cell) or ("'role'" in cell and _python_list(cell)) or ():
        if not isinstance(item, dict):
            return ()
        parts = {key.lower(): value for key, value in item.items()}
        role, content = _ROLES.get(str(parts.get("role")).lower()), parts.get("content")
        if isinstance(content, list) and all(isinstance(p, dict) and "text" in p for p in content):
            content = "\n".join(str(part["text"]) for part in content)
        if role is None or not isinstance(content, str):
            return ()
        turns.append(Message(role=role, content=valid_unicode(content)))
    return tuple(turns)


def holds_only_tool_calls(cell: str) -> bool:
    """Whether a recorded output is a provider's message with tool calls, and no text beside them."""
    if not cell.startswith(("{", "[")) or not any(word in cell for word in _TOOL_CALL_WORDS):
        return False
    try:
        value = json.loads(cell)
    except (ValueError, RecursionError):
        return False
    if isinstance(value, dict) and (value.get("tool_calls") or value.get("function_call")):
        return not value.get("content")
    parts = value.get("content") if isinstance(value, dict) else value
    if not isinstance(parts, list) or not parts:
        return False
    return all(isinstance(part, dict) and part.get("type") in _TOOL_CALL_TYPES for part in parts)
