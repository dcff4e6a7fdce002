"""The claims that an answer makes, and where in the answer it makes them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_WORD = re.compile(r"[^\W_]+")
_OMISSION = re.compile(r"\.{3}|…")
_MAX_QUOTE_WORDS = 500


@dataclass(frozen=True, slots=True)
class Claim:
    """One thing that an answer states, with a judge's finding on it.

    Attributes:
        text: The claim, in the judge's words.
        quote: The words of the answer that make it, as the judge copied them. It may be empty.
        supported: Whether the answer's own context supports it.
        reason: Why the judge thinks so.
    """

    text: str
    quote: str
    supported: bool
    reason: str = ""


def claim_spans(answer: str, claims: Iterable[Claim]) -> list[tuple[int, int]]:
    """The start and end of the words that make some claims, in order and without overlaps.

    A claim whose words are not in the answer has no span.
    """
    found = []
    for claim in claims:
        quote = claim.quote or claim.text
        spans = [_find(quote, answer)]
        if spans == [None]:
            # A judge may shorten a long quotation with dots.
            spans = [_find(piece, answer) for piece in _OMISSION.split(quote)]
        found += [span for span in spans if span]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _find(quote: str, answer: str) -> tuple[int, int] | None:
    """Find a quotation, even if its letter case, spacing, punctuation or Markdown has changed."""
    quote = quote.strip()
    words = _WORD.findall(quote)
    if not words:
        return None
    patterns = [re.escape(quote)]
    if len(words) <= _MAX_QUOTE_WORDS:
        patterns.append(r"[\W_]+".join(map(re.escape, words)))
    for pattern in patterns:
        # "30" must not be found inside "130". Languages without spaces have no such edges.
        if match := re.search(rf"(?<![a-z\d]){pattern}(?![a-z\d])", answer, re.IGNORECASE):
            return match.span()
    return None
