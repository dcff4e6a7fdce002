"""Finding and counting words in any script.

Python's own `\\w` takes the vowel signs of Hindi or Thai for punctuation, so text outside ASCII is
matched with the `regex` library.
"""

import re
from collections.abc import Iterable
from typing import Any

from evalcore.scorers.parsing.patterns import unicode_pattern

_IDEOGRAPHIC = r"\p{Han}\p{Hiragana}\p{Katakana}"
UNSPACED = rf"{_IDEOGRAPHIC}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
"""Scripts written without spaces, in which each character stands for a word."""
_LETTER = rf"[^\W{UNSPACED}]"
_SIGNED_NUMBER = rf"(?:(?<![\w-])-)?\d+(?:[.,]\d+)*(?!{_LETTER})"
_PUNCTUATION = r"(?!(?<![\w-])-\d|(?<=\d)\.\d|(?<=\d),\d(?!\d\d\b))[^\w\s]|_"
"""All punctuation apart from the sign and the decimal mark of a number."""
_ASCII_TOKEN = re.compile(r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)*(?!\w)|\w+")
_GAP = r"""[\s*`"'-]+"""
_DENIED_BEFORE = re.compile(
    rf"(?:\b(?:not|cannot|non|no|never|neither|nor|nicht|keine?|pas|не|niet|rather than"
    rf"|no es|non è|não é)|n't){_GAP}"
    rf"(?:(?:an?|the|be|in|very|really|at all|considered|\w+ly|think (?:this is|it is|it's)){_GAP})*\Z"
    r"|(?:不是|并非|不在|ไม่ใช่) ?\Z",
    re.IGNORECASE,
)
_DENIED_AFTER = re.compile(
    r"""[*"']*(?:[:?][ *"']*(?:no|false)\b(?! \w)| is (?:wrong|incorrect)"""
    r"| (?:is|was|did|does)(?:n't| not(?! only| just))"
    r"| नहीं|では(?:な[いく]|ありません)|[이가] 아[니닙])",
    re.IGNORECASE,
)


def tokens(text: str) -> list[str]:
    """The words, without punctuation. A number keeps its sign and its decimal mark."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return list(unicode_pattern(rf"[{UNSPACED}]\p{{M}}*|{_SIGNED_NUMBER}|{_LETTER}+").findall(text))


def occur_in_order(wanted: Iterable[str], words: Iterable[str]) -> bool:
    """Whether all the wanted words occur in this order, with any others between them."""
    # `in` uses up an iterator as far as its match, so each search starts after the previous one.
    remaining = iter(words)
    return all(word in remaining for word in wanted)


def without_punctuation(text: str) -> str:
    """The text with only its words, numbers and spaces."""
    return str(unicode_pattern(_PUNCTUATION).sub("", text))


def word_count(text: str) -> int:
    """The number of words, counted as a word processor does: each ideograph is one."""
    if text.isascii():
        return len(text.split())
    word = rf"[{_IDEOGRAPHIC}]|[^\s{_IDEOGRAPHIC}\u3000-\u303f\uff01-\uff0f]+"
    return len(unicode_pattern(word).findall(text))


def is_denied(before: str, after: str) -> bool:
    """Whether the words between these two texts are denied, as in "not X" or "X: no"."""
    return bool(_DENIED_BEFORE.search(before[-80:]) or _DENIED_AFTER.match(after))


def whole_words(part: str) -> Any:
    """A pattern that finds a text only where it is not part of a longer word or number.

    A Korean word takes its endings without a space, so there anything may follow.
    """
    is_letter = unicode_pattern(_LETTER).match
    before = after = ""
    if is_letter(part[:1]):
        before = rf"(?<!{_LETTER}|\d[.,](?=\d))"
    if is_letter(part[-1:]):
        after = rf"(?!(?!\p{{Hangul}}){_LETTER}|(?<=\d)[.,]\d)"
    return unicode_pattern(before + re.escape(part) + after)


def holds(text: str, part: str, *, as_whole_words: bool = False) -> bool:
    """Whether a text contains a part. Both must already be normalised."""
    if part not in text:
        return False
    if as_whole_words:
        return whole_words(part).search(text) is not None
    return True
