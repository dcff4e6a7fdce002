"""What every rule-based scorer has in common."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

from pydantic import Field, field_validator

from evalcore.records.base import Record
from evalcore.records.calls import CUT_OFF
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.results import TOOL_CALL, Answer, Score
from evalcore.records.text import listing
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.extraction import extractor
from evalcore.scorers.protocol import ONLY_TOOL_CALLS, Cases


@dataclass(frozen=True, slots=True)
class Attempt:
    """What a scorer grades."""

    case: Case
    answer: Answer
    text: str
    """The output, or the part of it that was extracted."""

    def output(self) -> Output:
        """The text, read for its answer."""
        return Output(self.text, cut_off=CUT_OFF in self.answer.flags)


class RuleScorer(Record):
    """A rule with its settings. The first line of its docstring explains it to the user."""

    kind: ClassVar[str]
    title: ClassVar[str]
    argument: ClassVar[str | None] = None
    """The setting that NAME:ARGUMENT gives."""
    version: ClassVar[int]
    """Raise it whenever the same output could get another score. Older runs are then scored again."""
    reads_text: ClassVar[bool] = True
    """Whether it needs a reply in words, and so cannot grade one that holds only tool calls."""
    can_be_slow: ClassVar[bool] = False
    """Whether one grade can take seconds, so that it must not hold up the calls in flight."""
    can_abstain: ClassVar[bool] = False
    """Whether it leaves an output to a judge or a person when it cannot tell."""
    counts_overlap: ClassVar[bool] = False
    """Whether it measures shared words and not meaning, which a verdict then says."""

    @property
    def needs_expected(self) -> bool:
        """Whether it compares with the expected answer."""
        return False

    def prepared(self, dataset: Dataset, cases: Cases) -> "RuleScorer":
        """This scorer with what it learns from the dataset; it refuses one that it cannot grade."""
        if self.needs_expected and not dataset.columns.expected:
            others = f" Choose one of {listing(dataset.metadata)} ({Hint.EXPECTED})." * bool(
                dataset.metadata
            )
            raise EvalcoreError(
                f"The {self.kind} scorer needs a column of expected answers, and {dataset.name} "
                f"has none.{others}"
            )
        return self

    def score(self, case: Case, answer: Answer) -> Score | None:
        """The grade; None if the scorer does not apply to this case."""
        if self.needs_expected and not case.answers:
            return Score.unscored("The case has no expected answer.")
        if self.reads_text and TOOL_CALL in answer.flags:
            return ONLY_TOOL_CALLS
        return self._score(Attempt(case, answer, answer.output or ""))

    def _score(self, attempt: Attempt) -> Score | None:
        return self.grade(attempt)

    @abstractmethod
    def grade(self, attempt: Attempt) -> Score | None:
        """Apply the rule."""


class AnswerScorer(RuleScorer):
    """A scorer that can first extract the answer from a longer output."""

    extract: str = Field(
        "",
        title="Extract the answer first",
        description="answer, after:PHRASE, last-line or regex:PATTERN. Empty grades the whole output.",
    )

    @field_validator("extract")
    @classmethod
    def _known(cls, rule: str) -> str:
        if rule:
            extractor(rule)
        return rule

    def _score(self, attempt: Attempt) -> Score | None:
        if not self.extract:
            return self.grade(attempt)
        text = extractor(self.extract)(attempt.text)
        score = self.grade(replace(attempt, text=text or ""))
        if text is None:  # It still counts against the expected label's recall.
            failed = Score.of(False, f"Found no answer to extract ({self.extract}).")
            return replace(failed, labels=score.labels if score else None)
        return score and replace(score, extracted=score.extracted or text)


class ExpectedScorer(AnswerScorer):
    """A scorer that compares with each accepted answer, and keeps the best grade."""

    @property
    def needs_expected(self) -> bool:
        return True

    def grade(self, attempt: Attempt) -> Score:
        scores = [self.compare(attempt, expected) for expected in attempt.case.answers]
        # An answer that may equal one accepted answer has not failed by differing from another.
        return max(scores, key=lambda score: (bool(score.passed), score.score is None, score.score))

    @abstractmethod
    def compare(self, attempt: Attempt, expected: str) -> Score:
        """Grade against one expected answer."""
