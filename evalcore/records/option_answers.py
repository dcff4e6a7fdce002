"""Telling which option an answer names, by its letter, its text or its number."""

import re
from collections.abc import Sequence

from evalcore.records.cell_values import listed_texts
from evalcore.records.columns import ExpectedAs
from evalcore.records.option_cells import Option

_WHOLE_NUMBER = re.compile(r"(?:(?:option|choice|answer|ending)[ _]?)?(\d{1,3})(?:\.0+)?", re.I)
_LABEL = re.compile(
    r"(?:(?:option|choice|answer)[ _:]*)?[(\[]?(\w+)(?:[)\].:]+\s*(.*))?", re.I | re.DOTALL
)
"""A letter, perhaps in brackets, and perhaps followed by the text of its option."""
_BETWEEN_LETTERS = re.compile(r"\s*(?:[,;&]|\band\b)\s*|\s+")
_SELECT_ALL = re.compile(r"\b(?:all that apply|select all|choose all|one or more)\b", re.I)


def right_letters(
    answers: Sequence[str], options: Sequence[Option], expected_as: ExpectedAs | None, question: str
) -> tuple[str, ...]:
    """The accepted answers as letters. An entry such as "A, C" needs all of its options chosen.

    An answer that does not follow the column's notation may still be a letter or a text. If any
    answer names no option, there are no letters.
    """
    if not options or expected_as in (None, "none"):
        return ()
    letters: list[str] = []
    if marked := marked_letters(answers, options):
        letters = marked
    else:
        for answer in answers:
            named = named_letters(answer, options, expected_as)
            named = named or _by_label(answer, options) or _by_text(answer, options)
            if not named:
                return ()
            letters += named
    if len(letters) > 1 and _SELECT_ALL.search(question):
        return (", ".join(sorted(set(letters))),)
    return tuple(dict.fromkeys(letters))


def marked_letters(answers: Sequence[str], options: Sequence[Option]) -> list[str]:
    """Read a list that has a 1 for each right option, and a 0 for each wrong one."""
    marks = listed_texts(answers[0]) if len(answers) == 1 else answers
    if marks is None or len(marks) != len(options) or set(marks) != {"0", "1"}:
        return []
    right_places = [place for place, mark in enumerate(marks) if mark == "1"]
    return [option.letter for option in options if option.place in right_places]


def named_letters(answer: str, options: Sequence[Option], notation: ExpectedAs | None) -> list[str]:
    """The letters that an answer names in one notation. Options with one text are all named."""
    answer = answer.strip()
    if notation in ("text", "added"):
        return _by_text(answer, options) or _all_of(listed_texts(answer), options, "text")
    named = (
        _by_label(answer, options)
        if notation == "letter"
        else _by_number(answer, options, notation)
    )
    if named:
        return named
    parts = listed_texts(answer) or _BETWEEN_LETTERS.split(answer)
    if re.fullmatch("[A-Z]{2,}", answer) and list(answer) == sorted(set(answer)):
        parts = list(answer)
    return [] if parts == [answer] else _all_of(parts, options, notation)


def _all_of(
    parts: list[str] | None, options: Sequence[Option], notation: ExpectedAs | None
) -> list[str]:
    """Join the letters of an answer that chooses several options."""
    letters = set()
    for part in filter(None, parts or ()):
        named = named_letters(part, options, notation)
        if not named:
            return []
        letters.add(named[0])
    return [", ".join(sorted(letters))] if letters else []


def _by_text(answer: str, options: Sequence[Option]) -> list[str]:
    """Letter case counts only where it tells options apart, as with the genotypes "Aa" and "aa"."""
    same = [option.letter for option in options if option.text == answer]
    return same or [option.letter for option in options if _loose(option.text) == _loose(answer)]


def _loose(text: str) -> str:
    return " ".join(text.casefold().split()).removesuffix(".")


def _by_label(answer: str, options: Sequence[Option]) -> list[str]:
    match = _LABEL.fullmatch(answer)
    if match is None:
        return []
    label, text = match[1].upper(), match[2]
    named = [option for option in options if option.label.upper() == label]
    if not named and not label.isdecimal():
        named = [option for option in options if option.letter == label]
    if named and (not text or _loose(text) == _loose(named[0].text)):
        return [named[0].letter]
    return []


def _by_number(answer: str, options: Sequence[Option], notation: ExpectedAs | None) -> list[str]:
    number = _WHOLE_NUMBER.fullmatch(answer)
    if number is None:
        return []
    place = int(number[1]) - 1 if notation == "from-1" else int(number[1])
    return [option.letter for option in options if option.place == place]
