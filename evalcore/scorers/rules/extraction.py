"""The ways of taking the answer out of a longer output, which a rule's `extract` setting names."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.thinking import without_thinking
from evalcore.scorers.answers.finding import Output, what_follows
from evalcore.scorers.answers.markup import unwrap
from evalcore.scorers.parsing.normalization import normalise
from evalcore.scorers.parsing.patterns import linear_pattern


@lru_cache(maxsize=64)
def extractor(method: str) -> Callable[[str], str | None]:
    """The function for `answer`, `after:PHRASE`, `last-line` or `regex:PATTERN`.

    It takes an output and returns the answer, or None if there is none. Where there are several,
    the last counts. Only a pattern sees the output's thinking, because it may be meant for that.

    Raises:
        EvalcoreError: If the method is none of these, or its pattern is not usable.
    """
    kind, _, argument = method.partition(":")
    kind = kind.strip().lower().replace("_", "-")
    if kind == "answer":
        return _stated_answer
    if kind == "last-line":
        return _last_line
    if kind == "after" and argument.strip():
        phrase = normalise(argument)
        words = re.escape(phrase.removesuffix(":"))
        if phrase.endswith(":"):
            words += "[*_]{0,3}:"  # Markdown's emphasis may end before the colon.
        return partial(_after_phrase, re.compile(words, re.IGNORECASE))
    if kind == "regex" and argument:
        return partial(_last_match, linear_pattern(argument))
    raise EvalcoreError(
        f"“{method}” is no way to extract. Use answer, after:PHRASE, last-line or regex:PATTERN."
    )


def _last_line(text: str) -> str | None:
    """The last line, passing over those that are empty or only close a code fence or a formula."""
    for line in reversed(without_thinking(text).split("\n")):
        if line.strip() not in ("", "```", "\\]", "$$"):
            return line.strip()
    return None


def _stated_answer(text: str) -> str | None:
    stated = Output(text).stated
    return stated.text if stated else None


def _after_phrase(phrase: re.Pattern[str], text: str) -> str | None:
    """The rest of a line such as "**Answer:** Paris.", unwrapped; or the block that it opens."""
    parts = phrase.split(normalise(without_thinking(text)))
    return unwrap(what_follows(parts[-1])) if len(parts) > 1 else None


def _last_match(compiled: Any, text: str) -> str | None:
    """The first group of the last match, or all of that match if the pattern has no groups."""
    matches = list(compiled.finditer(text))
    if not matches:
        return None
    group = 1 if compiled.groups else 0
    answer: str | None = matches[-1].group(group)
    return answer
