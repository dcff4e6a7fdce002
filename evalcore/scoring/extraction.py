"""Taking the answer out of a longer output, and users' patterns, which run in linear time."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from evalcore.records.errors import EvalcoreError


@lru_cache(maxsize=256)
def pattern(text: str) -> Any:
    """A user's regular expression, compiled by RE2."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(text, options)
    except re2.error as error:
        detail = error.args[0].decode(errors="replace")
        raise EvalcoreError(
            f"“{text}” is not a usable pattern: {detail}. Patterns follow RE2, which has no "
            "look-around and no back-references."
        ) from None


@lru_cache(maxsize=64)
def extractor(rule: str) -> Callable[[str], str | None]:
    """The function for `after:PHRASE`, `last-line` or `regex:PATTERN`. The last match counts."""
    kind, _, argument = rule.partition(":")
    kind = kind.strip().lower().replace("_", "-")
    if kind == "last-line":
        return lambda text: text.strip().rpartition("\n")[2].strip() or None
    if kind == "after" and argument.strip():
        phrase = re.compile(re.escape(argument.strip()), re.IGNORECASE)
        return lambda text: _first_line(parts[-1]) if len(parts := phrase.split(text)) > 1 else None
    if kind == "regex" and argument:
        compiled = pattern(argument)
        return lambda text: _last_match(compiled, text)
    raise EvalcoreError(
        f"“{rule}” is no way to extract. Use after:PHRASE, last-line or regex:PATTERN."
    )


def _first_line(text: str) -> str:
    """The rest of a sentence such as "**Answer:** Paris.", without its dressing."""
    return text.lstrip(":* \t\r\n").partition("\n")[0].strip().removesuffix(".").strip("* ")


def _last_match(compiled: Any, text: str) -> str | None:
    matches = list(compiled.finditer(text))
    return matches[-1].group(min(1, compiled.groups)) if matches else None
