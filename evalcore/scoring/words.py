"""Words in any script. Python's own `\\w` takes the vowel signs of Hindi or Thai for punctuation."""

import re
from functools import lru_cache
from typing import Any

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
"""Scripts written without spaces, in which each character counts as a word."""
_LETTER = rf"[^\W{_UNSPACED}]"
_GAP = r"""[\s*`"'“”‘-]+"""
_NEGATION = (
    rf"(?:\b(?:not|non|no|never|neither|nor)|n't){_GAP}"
    rf"(?:(?:an?|very|really|at all|considered|think (?:this is|it is|it's)){_GAP})*"
)
_DENIAL = r"""[*"']*[:?][ *"']*(?:no|false)\b(?! \w)"""


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


def tokens(text: str) -> list[str]:
    """The words, without punctuation."""
    return list(_compiled(f"[{_UNSPACED}]|{_LETTER}+").findall(text))


def without_punctuation(text: str) -> str:
    """The text with only its words and spaces."""
    return str(_compiled(r"[^\w\s]|_").sub("", text))


def word_count(text: str) -> int:
    """As a word processor counts."""
    if text.isascii():
        return len(text.split())
    word = rf"[{_UNSPACED}]|[^\s{_UNSPACED}\u3000-\u303f\uff01-\uff0f]+"
    return len(_compiled(word).findall(text))


def holds(text: str, part: str, *, whole_words: bool = False, affirmed: bool = False) -> bool:
    """Whether the text holds the part; if `affirmed`, other than as in "not X" or "X: no"."""
    text, part = text.replace("’", "'"), part.replace("’", "'")
    if not whole_words or part not in text:
        return part in text
    letter = _compiled(_LETTER).match
    before = f"(?<!{_LETTER})" * bool(letter(part[:1])) + f"(?<!{_NEGATION})" * affirmed
    after = f"(?!{_LETTER})" * bool(letter(part[-1:])) + f"(?!{_DENIAL})" * affirmed
    return _compiled(before + re.escape(part) + after).search(text) is not None
