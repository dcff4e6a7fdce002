"""Scorers that look for text."""

import re
from typing import Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Score
from evalcore.records.text import count, find_name, listing, quoted
from evalcore.scorers.extraction import pattern
from evalcore.scorers.normalization import plain
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import AnswerScorer, Attempt, ExpectedScorer, RuleScorer
from evalcore.scorers.words import holds, word_count

BREVITY_PASS = 0.7


class Exact(ExpectedScorer):
    """Equal to the expected answer, apart from letter case, spacing and Unicode form."""

    kind = "exact"
    title = "Exact match"
    version = 2

    def compare(self, attempt: Attempt, expected: str) -> Score:
        same = plain(attempt.text) == plain(expected)
        return Score.of(same, f"{'Equals' if same else 'Differs from'} {quoted(expected)}.")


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
        for part in wanted:
            if holds(plain(attempt.text), plain(part), as_whole_words=self.whole_words):
                return Score.of(True, f"Contains {quoted(part)}.")
        return Score.of(False, f"Does not contain {' or '.join(map(quoted, wanted[:5]))}.")


class NotContains(Contains):
    """Does not hold a text, in any letter case."""

    kind = "not_contains"
    title = "Does not contain"
    version = 2

    def grade(self, attempt: Attempt) -> Score:
        found = super().grade(attempt)
        return Score.of(not found.passed, found.reason)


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
    def _from_list(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list | tuple) else value

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        if not _keywords(self.keywords) and not find_name("keywords", dataset.metadata):
            raise EvalcoreError(
                f"The keywords scorer needs keywords (keywords:a,b) or a “keywords” column, and "
                f"{dataset.name} has none."
            )
        return self

    def grade(self, attempt: Attempt) -> Score | None:
        wanted = _keywords(self.keywords) or _keywords(attempt.case.column("keywords"))
        if not wanted:
            return None
        text = plain(attempt.text)
        missing = [word for word in wanted if not holds(text, plain(word))]
        reason = f"Lacks {listing(missing)}." if missing else "Has every keyword."
        return Score(1 - len(missing) / len(wanted), not missing, reason)


def _keywords(cell: str) -> list[str]:
    if re.fullmatch(r"\s*\[.*\]\s*", cell, re.DOTALL):
        words = [word.strip().strip("\"'") for word in cell.strip()[1:-1].split(",")]
    else:
        words = [word.strip() for word in cell.split(next((s for s in ",;|" if s in cell), "\n"))]
    return list(dict.fromkeys(word for word in words if word))


class Regex(AnswerScorer):
    """Matches a regular expression somewhere."""

    kind = "regex"
    title = "Regular expression"
    version = 2
    argument = "pattern"
    pattern: str = Field(title="Pattern", min_length=1, description="Start with (?i) for any case.")

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, text: str) -> str:
        pattern(text)
        return text

    def grade(self, attempt: Attempt) -> Score:
        if found := pattern(self.pattern).search(attempt.text):
            return Score.of(True, f"Matches the pattern at {quoted(found.group())}.")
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
    def _ordered(self) -> Self:
        if self.zero <= self.full:
            raise ValueError(f"zero ({self.zero}) must be more words than full ({self.full})")
        return self

    def grade(self, attempt: Attempt) -> Score:
        words = word_count(attempt.text)
        score = min(1.0, max(0.0, (self.zero - words) / (self.zero - self.full)))
        return Score(score, score >= BREVITY_PASS, f"{count(words, 'word')}.")
