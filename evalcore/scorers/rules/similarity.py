"""Scorers that measure how close the output is to the expected answer."""

from abc import abstractmethod
from collections import Counter
from functools import cache
from typing import Any

from pydantic import Field

from evalcore.records.results import Score
from evalcore.records.text import quoted
from evalcore.scorers.normalization import normalise, plain
from evalcore.scorers.numbers import read_numbers
from evalcore.scorers.rules.base import Attempt, ExpectedScorer
from evalcore.scorers.words import tokens, without_punctuation

MAX_CHARS = 100_000
"""Edit distance and common subsequences take quadratic time."""


def _pass_at(default: float) -> Any:
    return Field(default, ge=0, le=1, title="Passes at", description="From 0 to 1.")


class Similarity(ExpectedScorer):
    """A graded score with a pass mark."""

    version = 2
    counts_overlap = True
    argument = "pass_at"
    pass_at: float = _pass_at(0.5)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        text = attempt.text
        if min(len(text), len(expected)) > MAX_CHARS:
            return Score.unscored(f"Both texts are longer than {MAX_CHARS:,} characters.")
        value = 1.0 if text == expected else self.measure(text, expected)
        reason = f"{value:.2f} against {quoted(expected)}; passes at {self.pass_at:g}."
        passed = value >= self.pass_at - 1e-9
        if passed and _changes_a_number(text, expected):
            return Score(value, False, f"{reason} But a number has another sign or decimal point.")
        return Score(value, passed, reason)

    @abstractmethod
    def measure(self, text: str, expected: str) -> float:
        """From 0 to 1."""


def _changes_a_number(text: str, expected: str) -> bool:
    """Whether an expected number is there only with another sign or point, as 15 is for 1.5."""
    wanted = {number.value for number in read_numbers(normalise(expected))}
    given = {number.value for number in read_numbers(normalise(text))} if wanted else set()
    missing = {value.normalize().as_tuple().digits for value in wanted - given}
    return any(value.normalize().as_tuple().digits in missing for value in given - wanted)


class Fuzzy(Similarity):
    """Nearly the same characters as the expected answer: forgives typing slips."""

    kind = "fuzzy"
    title = "Fuzzy match"
    pass_at: float = _pass_at(0.8)

    def measure(self, text: str, expected: str) -> float:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.normalized_similarity(plain(text), plain(expected))


class TokenF1(Similarity):
    """Shares its words with the expected answer, in any order (SQuAD's F1)."""

    kind = "token_f1"
    title = "Word overlap (F1)"

    def measure(self, text: str, expected: str) -> float:
        given, wanted = (Counter(_squad_words(side)) for side in (text, expected))
        total = given.total() + wanted.total()
        return (
            2 * (given & wanted).total() / total if total else float(plain(text) == plain(expected))
        )


def _squad_words(text: str) -> list[str]:
    bare = without_punctuation(plain(text))
    return [word for word in tokens(bare) if word not in ("a", "an", "the")]


class RougeL(Similarity):
    """Shares its words with the expected answer, in order (ROUGE-L's F measure)."""

    kind = "rouge_l"
    title = "ROUGE-L"

    def measure(self, text: str, expected: str) -> float:
        from rapidfuzz.distance import LCSseq

        given, wanted = (tokens(plain(side)) for side in (text, expected))
        return 2 * LCSseq.similarity(given, wanted) / (len(given) + len(wanted) or 1)


class ChrF(Similarity):
    """Shares character sequences with the expected answer (chrF, for translation)."""

    kind = "chrf"
    title = "chrF"

    def measure(self, text: str, expected: str) -> float:
        return min(
            1.0, float(_chrf().sentence_score(normalise(text), [normalise(expected)]).score) / 100
        )


@cache
def _chrf() -> Any:
    from sacrebleu.metrics.chrf import CHRF

    return CHRF()
