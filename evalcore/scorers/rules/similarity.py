"""The rules that measure how close the output is to the expected answer."""

from abc import abstractmethod
from collections import Counter
from decimal import Decimal
from functools import cache
from typing import Any

from pydantic import Field

from evalcore.records.results import Score
from evalcore.records.text import quoted
from evalcore.scorers.parsing.normalization import normalise, plain
from evalcore.scorers.parsing.numbers import read_numbers
from evalcore.scorers.parsing.words import tokens, without_punctuation
from evalcore.scorers.rules.base import Attempt, ExpectedScorer

_MAX_CHARS = 100_000
"""Longer texts are not compared, since edit distance and ROUGE-L take quadratic time."""
_ROUNDING = 1e-9
_ARTICLES = ("a", "an", "the")


def _pass_mark_field(default: float) -> Any:
    return Field(default, ge=0, le=1, title="Passes at", description="From 0 to 1.")


class Similarity(ExpectedScorer):
    """A rule that gives partial credit for closeness, and passes from a pass mark on."""

    version = 2
    counts_overlap = True
    argument = "pass_at"
    pass_at: float = _pass_mark_field(0.5)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        text = attempt.text
        if min(len(text), len(expected)) > _MAX_CHARS:
            return Score.unscored(f"Both texts are longer than {_MAX_CHARS:,} characters.")
        value = 1.0 if text == expected else self.measure(text, expected)
        reason = f"{value:.2f} against {quoted(expected)}; passes at {self.pass_at:g}."
        passed = value >= self.pass_at - _ROUNDING
        if passed and _changes_a_number(text, expected):
            return Score(value, False, f"{reason} But a number has another sign or decimal point.")
        return Score(value, passed, reason)

    @abstractmethod
    def measure(self, text: str, expected: str) -> float:
        """How close the text is to the expected answer, from 0 to 1."""


def _changes_a_number(text: str, expected: str) -> bool:
    """Whether an expected number is there only with another sign or point, as 15 is for 1.5."""
    wanted = {number.value for number in read_numbers(normalise(expected))}
    if not wanted:
        return False
    given = {number.value for number in read_numbers(normalise(text))}
    missing_digits = {_significant_digits(value) for value in wanted - given}
    return any(_significant_digits(value) in missing_digits for value in given - wanted)


def _significant_digits(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits


class Fuzzy(Similarity):
    """Nearly the same characters as the expected answer: forgives typing slips."""

    kind = "fuzzy"
    title = "Fuzzy match"
    pass_at: float = _pass_mark_field(0.8)

    def measure(self, text: str, expected: str) -> float:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.normalized_similarity(plain(text), plain(expected))


class TokenF1(Similarity):
    """Shares its words with the expected answer, in any order (SQuAD's F1)."""

    kind = "token_f1"
    title = "Word overlap (F1)"
    aliases = ("f1",)

    def measure(self, text: str, expected: str) -> float:
        given = Counter(_squad_words(text))
        wanted = Counter(_squad_words(expected))
        total = given.total() + wanted.total()
        if total == 0:
            return float(plain(text) == plain(expected))
        shared = (given & wanted).total()
        return 2 * shared / total


def _squad_words(text: str) -> list[str]:
    """The words that SQuAD's F1 counts: in lower case, and without punctuation or articles."""
    bare = without_punctuation(plain(text))
    return [word for word in tokens(bare) if word not in _ARTICLES]


class RougeL(Similarity):
    """Shares its words with the expected answer, in order (ROUGE-L's F measure)."""

    kind = "rouge_l"
    title = "ROUGE-L"

    def measure(self, text: str, expected: str) -> float:
        from rapidfuzz.distance import LCSseq

        given = tokens(plain(text))
        wanted = tokens(plain(expected))
        total = len(given) + len(wanted)
        if total == 0:
            return 0.0
        return 2 * LCSseq.similarity(given, wanted) / total


class ChrF(Similarity):
    """Shares character sequences with the expected answer (chrF, for translation)."""

    kind = "chrf"
    title = "chrF"

    def measure(self, text: str, expected: str) -> float:
        out_of_100 = _chrf().sentence_score(normalise(text), [normalise(expected)]).score
        return min(1.0, float(out_of_100) / 100)


@cache
def _chrf() -> Any:
    from sacrebleu.metrics.chrf import CHRF

    return CHRF()
