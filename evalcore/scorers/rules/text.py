"""The rules that look for literal text or a pattern in the output, or count its words."""

import re
from typing import Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Score
from evalcore.records.text import count, find_name, listing, quoted
from evalcore.scorers.parsing.normalization import plain
from evalcore.scorers.parsing.patterns import linear_pattern
from evalcore.scorers.parsing.words import holds, word_count
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import AnswerScorer, Attempt, ExpectedScorer, RuleScorer

_BREVITY_PASS_AT = 0.7


class Exact(ExpectedScorer):
    """Equal to the expected answer, apart from letter case, spacing and Unicode form."""

    kind = "exact"
    title = "Exact match"
    version = 2

    def compare(self, attempt: Attempt, expected: str) -> Score:
        if plain(attempt.text) == plain(expected):
            return Score.of(True, f"Equals {quoted(expected)}.")
        return Score.of(False, f"Differs from {quoted(expected)}.")


class Contains(AnswerScorer):
    """Holds the expected answer, or a text of your choice, in any letter case."""

    kind = "contains"
    title = "Contains"
    version = 2
    argument = "text"
    text: str = Field("", title="Text", description="Empty uses each case's expected answer.")
    whole_words: bool = Field(
        False, title="Whole words only", description="“ice” is not in “nice”."
    )

    @property
    def needs_expected(self) -> bool:
        return not self.text.strip()

    def grade(self, attempt: Attempt) -> Score:
        wanted = attempt.case.answers if self.needs_expected else (self.text,)
        output = plain(attempt.text)
        for text in wanted:
            if holds(output, plain(text), as_whole_words=self.whole_words):
                return Score.of(True, f"Contains {quoted(text)}.")
        alternatives = " or ".join(quoted(text) for text in wanted[:5])
        return Score.of(False, f"Does not contain {alternatives}.")


class NotContains(Contains):
    """Does not hold a text, in any letter case."""

    kind = "not_contains"
    title = "Does not contain"
    version = 2
    form_starts_open = True  # The default, the expected answer, is seldom the text to forbid.

    def grade(self, attempt: Attempt) -> Score:
        contains = super().grade(attempt)
        return Score.of(not contains.passed, contains.reason)


class Keywords(AnswerScorer):
    """The share of keywords present, in any letter case. It passes with all of them."""

    kind = "keywords"
    title = "Keywords"
    version = 2
    argument = "keywords"
    keywords: str = Field(
        "", title="Keywords", description="Separated by commas. Empty uses the “keywords” column."
    )

    @field_validator("keywords", mode="before")
    @classmethod
    def _join_list(cls, value: object) -> object:
        if isinstance(value, list | tuple):
            return ",".join(str(keyword) for keyword in value)
        return value

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        if not _split_keywords(self.keywords) and not find_name("keywords", dataset.metadata):
            raise EvalcoreError(
                f"The keywords scorer needs keywords (keywords:a,b) or a “keywords” column, and "
                f"{dataset.name} has none."
            )
        return self

    def grade(self, attempt: Attempt) -> Score | None:
        wanted = _split_keywords(self.keywords) or _split_keywords(attempt.case.column("keywords"))
        if not wanted:
            return None
        text = plain(attempt.text)
        missing = [word for word in wanted if not holds(text, plain(word))]
        reason = f"Lacks {listing(missing)}." if missing else "Has every keyword."
        return Score(1 - len(missing) / len(wanted), not missing, reason)


def _split_keywords(cell: str) -> list[str]:
    """The distinct keywords in a text such as "red, blue" or "['red', 'blue']"."""
    if re.fullmatch(r"\s*\[.*\]\s*", cell, re.DOTALL):
        words = [word.strip().strip("\"'") for word in cell.strip()[1:-1].split(",")]
    else:
        words = [word.strip() for word in cell.split(_separator_in(cell))]
    return list(dict.fromkeys(word for word in words if word))


def _separator_in(cell: str) -> str:
    for separator in ",;|":
        if separator in cell:
            return separator
    return "\n"


class Regex(AnswerScorer):
    """Matches a regular expression somewhere."""

    kind = "regex"
    title = "Regular expression"
    version = 2
    argument = "pattern"
    pattern: str = Field(title="Pattern", min_length=1, description="Start with (?i) for any case.")

    @field_validator("pattern")
    @classmethod
    def _require_valid_pattern(cls, text: str) -> str:
        linear_pattern(text)
        return text

    def grade(self, attempt: Attempt) -> Score:
        match = linear_pattern(self.pattern).search(attempt.text)
        if match:
            return Score.of(True, f"Matches the pattern at {quoted(match.group())}.")
        return Score.of(False, f"Does not match {quoted(self.pattern)}.")


class Brevity(RuleScorer):
    """Full marks up to a number of words, then falling evenly to zero. It passes at 0.7."""

    kind = "brevity"
    title = "Brevity"
    version = 2
    argument = "full,zero"
    full: PositiveInt = Field(80, title="Full marks up to (words)")
    zero: PositiveInt = Field(280, title="Zero from (words)")

    @model_validator(mode="after")
    def _require_zero_after_full(self) -> Self:
        if self.zero <= self.full:
            raise ValueError(f"zero ({self.zero}) must be more words than full ({self.full})")
        return self

    def grade(self, attempt: Attempt) -> Score:
        words = word_count(attempt.text)
        score = min(1.0, max(0.0, (self.zero - words) / (self.zero - self.full)))
        return Score(score, score >= _BREVITY_PASS_AT, f"{count(words, 'word')}.")
