"""Reading a cell of promptfoo's `__expected` columns the way that promptfoo 0.126 reads it."""

import math
import re
from dataclasses import dataclass

SPACE = (
    "\t\n\v\f\r \xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)
"""What JavaScript counts as white space. Python's idea of it is slightly different."""

KINDS = frozenset(
    # Text, structure and limits.
    "equals starts-with regex contains contains-any contains-all icontains icontains-any "
    "icontains-all word-count is-json is-html is-sql is-xml contains-json contains-html "
    "contains-sql contains-xml is-refusal latency cost finish-reason "
    # Code.
    "javascript python ruby webhook "
    # Measures of likeness and likelihood.
    "levenshtein bleu gleu meteor rouge-n rouge-l rouge-s similar similar:cosine similar:dot "
    "similar:euclidean perplexity perplexity-score "
    # Graded by a model.
    "llm-rubric agent-rubric search-rubric g-eval pi factuality model-graded-factuality "
    "model-graded-closedqa answer-relevance conversation-relevance context-faithfulness "
    "context-recall context-relevance classifier moderation guardrails "
    # Tools and traces.
    "is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call tool-call-f1 "
    "skill-used trace-error-spans trace-span-count trace-span-duration trajectory:goal-success "
    "trajectory:step-count trajectory:tool-args-match trajectory:tool-sequence "
    "trajectory:tool-used".split()
)
"""Every kind that a cell can name. To promptfoo, any other cell is the text of the right answer."""

_SHORT_KINDS = ("fn", "eval", "grade")
"""Other names for `javascript` and `llm-rubric`. They take neither `not-` nor a threshold."""

# Longer names come first, so that `similar:dot` is not read as `similar` with the value "dot".
_ANY_KIND = "|".join(sorted(KINDS, key=len, reverse=True))
_CELL = re.compile(
    rf"(?P<negated>not-)?(?P<kind>{_ANY_KIND})"
    r"(?:\((?P<threshold>\d+(?:\.\d+)?)\))?"
    r"(?::(?P<value>.*))?",
    re.ASCII | re.DOTALL,
)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_ITEM = re.compile(
    rf'"(?P<quoted>(?:\\["\\]|""|[^"])*+)"[{SPACE}]*(?:,|\Z)'
    rf"|(?P<plain>[^,{SPACE}][^,]*)"
)
_ESCAPE_IN_ITEM = re.compile(r'\\["\\]|""')
_TEMPLATE_MARKS = ("{{", "{%", "{#", "#}")


class NotRun(Exception):
    """Raised where Evalcore cannot be sure of the verdict that promptfoo would give.

    The message is a clause that can follow "because" or "when".
    """


@dataclass(frozen=True, slots=True)
class Check:
    """The parts of a cell such as `not-contains(0.5): sorry`."""

    kind: str
    value: str | None
    """All that follows the colon, untrimmed; None if there is no colon."""
    negated: bool = False
    threshold: float | None = None


def trim(text: str) -> str:
    """The text without the white space that JavaScript would trim."""
    return text.strip(SPACE)


def read_check(cell: str) -> Check:
    """The check that a cell holds."""
    cell = trim(cell)
    name, colon, value = cell.partition(":")
    if colon and name in _SHORT_KINDS:
        return Check(name, value)
    if cell.startswith("file://"):
        return Check("file", cell)
    parts = _CELL.fullmatch(cell)
    if parts is None:
        return Check("equals", cell)
    threshold = read_number(parts["threshold"] or "")
    return Check(
        kind=parts["kind"],
        value=parts["value"],
        negated=bool(parts["negated"]),
        threshold=threshold,
    )


def read_number(text: str) -> float | None:
    """The decimal number that is the whole text, or None."""
    text = trim(text)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return None


def read_items(value: str) -> list[str]:
    """The items of a list such as `red, "green, blue"`. Empty ones count only when quoted."""
    items = []
    for item in _ITEM.finditer(value):
        if item["quoted"] is not None:
            items.append(_ESCAPE_IN_ITEM.sub(lambda escape: escape.group()[-1], item["quoted"]))
        elif item["plain"].startswith('"'):
            raise NotRun("the list has a misplaced quotation mark")
        else:
            items.append(trim(item["plain"]))
    return items


def require_literal(value: str) -> None:
    """Refuse a value that promptfoo would load or fill in before it compares."""
    if trim(value).startswith(("file://", "package:")):
        raise NotRun("the value names a file or a package")
    if any(mark in value for mark in _TEMPLATE_MARKS):
        raise NotRun("the value holds a template")
