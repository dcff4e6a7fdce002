"""Taking the answer out of a longer output, and users' patterns, which run in linear time."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from evalcore.records.errors import EvalcoreError

_OPENS_BLOCK = re.compile(r"\\\[|\$\$|[{\[](?:.*[,{\[])?|(?:[-•]|1[.)]) .*")
"""The first line of a formula, of JSON or of a list."""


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
        return _last_line
    if kind == "after" and argument.strip():
        words, colon = re.escape(argument.strip().removesuffix(":")), argument.strip().endswith(":")
        phrase = re.compile(words + r"\*{0,3}:" * colon, re.IGNORECASE)
        return lambda text: (
            _what_follows(parts[-1]) if len(parts := phrase.split(text)) > 1 else None
        )
    if kind == "regex" and argument:
        compiled = pattern(argument)
        return lambda text: _last_match(compiled, text)
    raise EvalcoreError(
        f"“{rule}” is no way to extract. Use after:PHRASE, last-line or regex:PATTERN."
    )


def _last_line(text: str) -> str | None:
    """Passing over one that only closes a code fence or a formula."""
    lines = (line.strip() for line in reversed(text.split("\n")))
    return next((line for line in lines if line not in ("", "```", "\\]", "$$")), None)


def _what_follows(text: str) -> str:
    """The rest of a sentence such as "**Answer:** Paris.", undressed; or the block that it opens."""
    text = text.replace("\r\n", "\n").lstrip(":* \t\n")
    if text.startswith("```"):
        return text[3:].partition("```")[0].split("\n", 1)[-1].strip()
    line = text.partition("\n")[0].strip()
    if _OPENS_BLOCK.fullmatch(line):
        return text.partition("\n\n")[0].strip()
    return line.removesuffix(".").strip("* ")


def _last_match(compiled: Any, text: str) -> str | None:
    matches = list(compiled.finditer(text))
    return matches[-1].group(min(1, compiled.groups)) if matches else None
