"""What a trait is before it is tested: a name, and a way to measure it in any answer."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np

from evalcore.analysis.explanation.traits.answers import OPENING_CHARS, Answers, prose_of
from evalcore.analysis.found_cases import Span
from evalcore.stats.intervals import Floats

KEY_PREFIX = "trait:"
Part = Literal["text", "prose", "opening"]
"""The whole of an answer, the answer without its code, or the start of that."""


class Rank(IntEnum):
    """How much a trait tells a reader. Of two that say the same, the earlier rank is shown."""

    FAILURE = 0
    """The answer is not what was asked for, which explains whatever else is odd about it."""
    FEATURE = 1
    PHRASE = 2
    HABIT = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Measure:
    """A way to measure one trait."""

    key: str
    name: str
    predicate: str
    """What a model with more of the trait does, such as "uses bold text"."""
    rank: Rank
    compute: Callable[[Answers], Floats]
    """Gives 0 or 1 for each answer, or an amount of `unit`. It is NaN where there is no telling."""
    spans: Callable[[str], list[Span]] | None = None
    unit: str | None = None
    min_ratio: float = 1.05
    """The smallest ratio of two models' mean amounts that a reader could notice."""
    grows_with: Literal["text", "prose"] | None = None
    """The part of an answer whose mere length gives it more of the trait, if any does."""
    family: str = ""
    """A name shared by the measures of one thing, of which only one is shown."""
    phrase: str = ""
    """The words of a phrase that was found in the data."""
    reads_words: bool = True
    """Whether it is about an answer's words, and so says nothing of one that only calls tools."""

    def values(self, answers: Answers) -> Floats:
        """Measure the trait in each answer."""
        if self.key not in answers.measured:
            measured = self.compute(answers)
            if self.reads_words and answers.only_calls.any():
                without_words = 0 if self.rank == Rank.FAILURE else np.nan
                measured = np.where(answers.only_calls, without_words, measured)
            answers.measured[self.key] = measured
        values: Floats = answers.measured[self.key]
        return values


@dataclass(frozen=True)
class Pattern:
    """An RE2 expression, which takes linear time, and the part of an answer that it is tried on.

    Where the expression has groups, the one that matched is what is highlighted.
    """

    expression: str
    part: Part = "prose"

    def found(self, answers: Answers) -> Floats:
        """Return 1 for each answer with a match, and 0 for the others."""
        import pyarrow.compute as pc

        found = pc.match_substring_regex(answers.column(self.part), self.expression)
        return np.asarray(found, dtype=float)

    def counts(self, answers: Answers) -> Floats:
        """Return the number of matches in each answer."""
        import pyarrow.compute as pc

        counts = pc.count_substring_regex(answers.column(self.part), self.expression)
        return np.asarray(counts, dtype=float)

    def spans(self, text: str) -> list[Span]:
        """Return where the matches are in one answer."""
        if self.part != "text":
            text = prose_of(text)
        if self.part == "opening":
            text = text[:OPENING_CHARS]
        spans = []
        for match in self._compiled.finditer(text):
            groups = [match.span(group + 1) for group in range(self._compiled.groups)]
            spans.append(max(groups, default=match.span()))
        return [(start, end) for start, end in spans if start < end]

    @cached_property
    def _compiled(self) -> Any:
        import re2

        return re2.compile(self.expression)


def whole_answer(text: str) -> list[Span]:
    """Return one span that covers an answer."""
    return [(0, len(text))] if text else []
