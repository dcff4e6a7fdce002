"""The words after a unit that are part of an answer, as in "$20 per month" and "10 km north"."""

import re

from evalcore.scorers.answers.candidates import Candidate
from evalcore.scorers.answers.passages import content_words
from evalcore.scorers.parsing.numbers import Number

_PERIODS = {
    "hour": "hour hr hourly",
    "day": "day night daily nightly",
    "week": "week wk weekly",
    "month": "month mo monthly",
    "quarter": "quarter quarterly",
    "year": "year yr annum yearly annually",
}
_PERIOD_OF = {word: period for period, words in _PERIODS.items() for word in words.split()}
_PERIOD_WORD = "|".join(_PERIOD_OF)
PERIOD = re.compile(rf"(?:/ ?|\b(?:per|an?|each|every) |\b(?=\w+ly\b))({_PERIOD_WORD})\b")
"""As in "per month", "a month", "/mo" and "monthly"."""
_TIMES = re.compile(r"\b(?:once|twice|(?:three|four|five|six) times)\b")
_END_OF_CLAUSE = re.compile(r"[,;(]|\b(?:or|and|but)\b")
_UNIT = re.compile(r"\A[ -]?[^\s/]+")


def with_qualifiers(by_value: Candidate, given: Number, wanted: Number) -> Candidate:
    """The outcome once the words after both units count too. An output may leave them out."""
    wanted_words = _END_OF_CLAUSE.split(wanted.after.casefold())[0]
    given_words = _END_OF_CLAUSE.split(given.after.casefold())[0]
    shown = f"{given.spelling}{given_words}".strip()
    for pattern in (PERIOD, _TIMES):
        wanted_match = pattern.search(wanted_words)
        given_match = pattern.search(given_words)
        if wanted_match and given_match and _meaning(wanted_match) != _meaning(given_match):
            if by_value.right:
                return Candidate(shown, False)
            return Candidate(shown, None, "is for another period")
    if not by_value.right or PERIOD.search(wanted_words):
        return by_value
    needed = content_words(_UNIT.sub("", wanted_words))
    has_qualifier = bool(content_words(_UNIT.sub("", given_words)))
    if has_qualifier and not needed <= content_words(given.text):
        return Candidate(shown, None, "has other words after its unit")
    return by_value


def _meaning(match: re.Match[str]) -> str:
    return _PERIOD_OF[match[1]] if match.lastindex else match[0]
