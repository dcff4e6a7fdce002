"""Reading the value that a cell holds, and the parts of it that a JMESPath names."""

import json
import re
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.parser import ParsedResult

from evalcore.datasets.structured import JSON_DECODER
from evalcore.records import cell_values
from evalcore.records.errors import EvalcoreError

WHOLE_CELL = ".@"
"""The end of a path that takes a cell as it is, so that no answer is looked for inside it."""
_PLAIN_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_PLAIN_PATH = re.compile(r"""[^."'`|()?*&{}\[\]]+(?:\.[^."'`|()?*&{}\[\]]+|\[-?\d*\])*""")
"""Keys and indexes only. Such a path may hold keys that JMESPath wants quoted, as "gpt-4" is."""


def decode_cell(cell: str) -> Any:
    """The object or list in a cell, or None. Its numbers are marked, so they are written back as such."""
    if not cell[:50].lstrip().startswith(("{", "[")):
        return None
    try:
        return JSON_DECODER.decode(cell)
    except (ValueError, RecursionError):
        value = cell_values.nested_value(cell)
    return value if isinstance(value, dict | list) else None


def search(path: str, value: object) -> Any:
    """The part of a value that a path names, or None if it has no such part.

    Raises:
        EvalcoreError: The path is not a JMESPath.
    """
    expression = _compile(path)
    try:
        return expression.search(value)
    except (JMESPathError, TypeError):
        return None


@lru_cache(maxsize=1024)
def _compile(path: str) -> ParsedResult:
    try:
        return jmespath.compile(path)
    except (JMESPathError, RecursionError):
        raise EvalcoreError(
            f"“{path}” is not a path. Write one such as “response.choices[0].text”."
        ) from None


def quote_key(key: str) -> str:
    """Write a key as a step of a path."""
    return key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False)


def with_quoted_keys(path: str) -> str:
    """Add the quotes that JMESPath needs around keys such as "gpt-4", if the user left them out."""
    if not _PLAIN_PATH.fullmatch(path):
        return path
    return re.sub(r"(?:^|(?<=\.))[^.\[]+", lambda key: quote_key(key[0]), path)
