"""Measuring a phrase that was found in the data. Its key holds its words and its place."""

import re
from functools import cache
from typing import Any

from evalcore.analysis.explanation.traits.answers import UNSPACED
from evalcore.analysis.explanation.traits.measures import KEY_PREFIX, Measure, Pattern, Rank

MAX_PHRASE_CHARS = 240
OPENING, CLOSING, ANYWHERE, WHOLE = "opening", "closing", "phrase", "answer"
PUNCTUATION = ",.:;!?*#()\"'/-–—…“”‘’«»¡¿，。、！？：；"
"""The marks that may stand between the words of a phrase."""

_VERBS = {OPENING: "opens with", CLOSING: "closes with", ANYWHERE: "says", WHOLE: "answers only"}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BETWEEN = f"[ \xa0{PUNCTUATION.replace('-', '')}-]"
# These are written as ranges, because Unicode's own classes take long to compile.
_NOT_LETTER = r"[\x00-/:-@\[-`{-¿\x{2000}-\x{10FFFF}]"
_WORD_END = r"[\x00-&(-/:-@\[-`{-¿\x{2000}-\x{2018}\x{201A}-\x{10FFFF}]|['’](?:\s|$)|$"
_MARKS = r"[\x00-\x19 -/:-@\[-`{-¿\x{2000}-\x{303F}\x{FE00}-\x{FF0F}\x{FF1A}-\x{FF1F}\x{1F000}-\x{1FAFF}]*"


@cache
def token_pattern() -> Any:
    """Return the pattern of a word, a single mark, or a character of a script without spaces."""
    import regex

    letters = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+"
    return regex.compile(rf"{letters}(?:['’]{letters})*|\x1a+|\S|\n", regex.VERSION1)


def is_unspaced(token: str) -> bool:
    """Return whether a token is a character of a script that has no spaces between its words."""
    return _UNSPACED.match(token) is not None


def is_word(token: str) -> bool:
    """Return whether a token is a word or a number, rather than a mark."""
    return token[0].isalnum() or is_unspaced(token)


def words_of(text: str) -> list[str]:
    """Split a text into its words."""
    return [token for token in token_pattern().findall(text) if is_word(token)]


def _expression(place: str, words: list[str]) -> str:
    """Write the expression that finds some words, whatever their case and punctuation."""
    phrase = ""
    for index, word in enumerate(words):
        if index:
            needs_gap = not is_unspaced(word) and not is_unspaced(words[index - 1])
            phrase += _BETWEEN + ("+" if needs_gap else "*")
        # A word holds only letters, digits and apostrophes, so nothing in it needs escaping.
        phrase += re.sub("['’]", "['’]", word)
    phrase = f"((?i:{phrase}))"
    start = "" if is_unspaced(words[0]) else f"(?:^|{_NOT_LETTER})"
    end = "" if is_unspaced(words[-1]) else f"(?:{_WORD_END})"
    if place == OPENING:
        return f"^{_MARKS}{phrase}{end}"
    if place == WHOLE:
        return f"^{_MARKS}{phrase}{_MARKS}$"
    if place == CLOSING:
        ends_answer = f"{start}{phrase}"
        starts_last_sentence = rf"(?:[.!?]\s|[。！？\n]){_MARKS}{phrase}{end}[^.!?。！？\n]*"
        starts_last_paragraph = rf"\n\s*\n{_MARKS}{phrase}{end}[^\n]*"
        return f"(?:{ends_answer}|{starts_last_sentence}|{starts_last_paragraph}){_MARKS}$"
    return f"{start}{phrase}{end}"


def phrase_measure(place: str, phrase: str) -> Measure | None:
    """Return the measure of a phrase in some place, or None if there can be no such phrase."""
    if place not in _VERBS or len(phrase) > MAX_PHRASE_CHARS or not (words := words_of(phrase)):
        return None
    pattern = Pattern(_expression(place, words))
    predicate = f"{_VERBS[place]} “{phrase}”"
    return Measure(
        key=f"{KEY_PREFIX}{place}:{phrase}",
        name=predicate[0].upper() + predicate[1:],
        predicate=predicate,
        rank=Rank.PHRASE,
        compute=pattern.found,
        spans=pattern.spans,
        grows_with="prose" if place == ANYWHERE else None,
        phrase=phrase,
    )
