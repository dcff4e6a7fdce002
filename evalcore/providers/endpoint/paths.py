"""Finding the parts of an endpoint's reply by JMESPath."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import quoted

if TYPE_CHECKING:
    from jmespath.parser import ParsedResult

_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_MAX_OFFERED_DEPTH = 8
_MAX_OFFERED_ITEMS = 3


@lru_cache(maxsize=256)
def compile_path(path: str) -> "ParsedResult":
    """Read a path, and refuse one that is not JMESPath."""
    import jmespath

    try:
        return jmespath.compile(path)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        raise EvalcoreError(
            f"{quoted(path)} is not a JMESPath. Write one such as reply.text or "
            'choices[0].message.content, with double quotes around a key like "final-answer".'
        ) from None


def find(path: str, data: Any) -> Any:
    """The part of some JSON that a path names, or None if there is no such part."""
    expression = compile_path(path)
    try:
        return expression.search(data)
    except (ValueError, TypeError, RecursionError):  # A function was given the wrong type.
        return None


def is_projection(path: str) -> bool:
    """Whether a path goes through a list's items. If none of them matches, it finds an empty list."""
    return re.search(r"\[(\*?\]|\?)", path) is not None


def over_all_items(path: str) -> str:
    """Widen a path from one item of its last list to all, as `actions[0].call` to `actions[*].call`.

    A path to a list's last item, or to a reply's first alternative, is meant as it is.
    """
    found = re.fullmatch(r"([^|]*)(?<!choices)(?<!candidates)\[\d+\]([^\[|]*)", path)
    if found is None:
        return path
    items, rest = found.groups()
    return f"{items}[*]{rest}" if rest else items or "@"


def as_text(value: Any) -> str:
    """A text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def paths_in(data: Any, path: str = "", depth: int = 0) -> Iterator[str]:
    """Yield the paths of the parts of some JSON that a user may want to pick."""
    if depth > _MAX_OFFERED_DEPTH or data is None:
        return
    if isinstance(data, dict):
        for key, value in data.items():
            yield from paths_in(value, _joined(path, key), depth + 1)
    elif isinstance(data, list):
        for index, item in enumerate(data[:_MAX_OFFERED_ITEMS]):
            yield from paths_in(item, f"{path}[{index}]", depth + 1)
        if len(data) > 1:  # A conversation ends in the answer, however long it is.
            yield from paths_in(data[-1], f"{path}[-1]", depth + 1)
        if data and isinstance(data[0], dict) and "[*]" not in path:
            yield from paths_in(data[0], f"{path}[*]", depth + 1)
    yield path or "@"


def _joined(path: str, key: str) -> str:
    step = key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)
    return f"{path}.{step}" if path else step
