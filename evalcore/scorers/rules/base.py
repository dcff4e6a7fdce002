"""The base classes of the built-in rules. `RuleScorer` explains how to write a new one."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol

from pydantic import Field, field_validator

from evalcore.records.base import Record
from evalcore.records.calls import CUT_OFF
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.option_answers import named_letters
from evalcore.records.results import TOOL_CALL, Answer, Score
from evalcore.records.text import listing
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.scorers.answers.candidates import rank
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.options import grade_bare_choice, with_letter_labels
from evalcore.scorers.protocol import ONLY_TOOL_CALLS, Cases
from evalcore.scorers.rules.extraction import extractor


@dataclass(frozen=True, slots=True)
class Attempt:
    """A model's answer to a case, as a rule receives it."""

    case: Case
    answer: Answer
    text: str
    """The answer's words, or the part of them that was extracted."""

    def output(self) -> Output:
        """The text, with the means to find its sentences and the answer that it states."""
        return Output(self.text, cut_off=CUT_OFF in self.answer.flags)


class SavedSettings(Protocol):
    """What a rule may read from the workspace while a run is planned."""

    def injection_rules(self) -> RuleSet | None:
        """The user's own rules against prompt injection, if there are any."""


class RuleScorer(Record):
    """A built-in rule with its settings. It grades an answer without a model, a file or a network.

    To add one:

    1. Write a subclass in this package. Subclass `ExpectedScorer` and write `compare` if the rule
       compares the output with the expected answer. Subclass `AnswerScorer` and write `grade` if it
       reads the output alone. Subclass this class and write `grade` if extracting a part of the
       output first makes no sense, as for a limit on latency.
    2. Set `kind`, `title` and `version`. Users see the first line of the docstring as the rule's
       explanation, so that line must be a whole sentence.
    3. Declare each setting as a pydantic field. A field with a `title` gets a control in the
       dashboard's form, and its `description` is the control's help. A run stores the settings.
    4. Add the class to the list in `evalcore/scorers/registry.py`.
    5. Add a known pass and a known fail to `KNOWN` in `tests/scorers/test_scorers.py`.

    A grade must depend on nothing but the settings and the attempt, and the rule must be picklable,
    because answers are scored in any order and perhaps in another process. If `grade` raises, that
    answer is left unscored and the run goes on.

    The other class variables, and the methods `settings_from_argument`, `prepared`,
    `with_saved_settings` and `notes_without_judge`, have defaults that suit most rules.

    Example:
        Once it is registered, a user chooses this rule as "max_lines" or "max_lines:3".

        >>> class MaxLines(AnswerScorer):
        ...     '''Has no more than a number of lines.'''
        ...
        ...     kind = "max_lines"
        ...     title = "Line limit"
        ...     version = 1
        ...     argument = "limit"
        ...     limit: int = Field(1, title="At most (lines)")
        ...
        ...     def grade(self, attempt: Attempt) -> Score:
        ...         lines = len(attempt.text.splitlines())
        ...         return Score.of(lines <= self.limit, f"Has {lines} lines.")
        >>> MaxLines(limit=3).score(Case("1", "Say hello."), Answer("Hello.")).passed
        True
    """

    kind: ClassVar[str]
    """The name by which users choose the rule, and under which runs store it."""
    title: ClassVar[str]
    """The name that the dashboard shows."""
    version: ClassVar[int]
    """Raise it whenever the same output could get another score. Older runs are then scored again."""
    aliases: ClassVar[tuple[str, ...]] = ()
    """Other names that users may write. Letter case and punctuation are ignored in all names."""
    argument: ClassVar[str | None] = None
    """The setting that the ARGUMENT of NAME:ARGUMENT gives, or several with commas between them."""
    reads_text: ClassVar[bool] = True
    """Whether it needs a reply in words, and so cannot grade one that holds only tool calls."""
    can_be_slow: ClassVar[bool] = False
    """Whether one grade can take seconds, so that it must not hold up the calls in flight."""
    can_abstain: ClassVar[bool] = False
    """Whether it may return `Score.cannot_tell`, which leaves the answer to a judge or a person."""
    counts_overlap: ClassVar[bool] = False
    """Whether it measures shared words and not meaning. A comparison's verdict then says so."""
    form_starts_open: ClassVar[bool] = False
    """Whether the dashboard shows its settings at once, even though none of them is required."""
    multiline_settings: ClassVar[tuple[str, ...]] = ()
    """The settings for which the dashboard offers a box of several lines."""

    @classmethod
    def settings_from_argument(cls, argument: str) -> dict[str, Any]:
        """The settings that the ARGUMENT of NAME:ARGUMENT stands for. They are validated later."""
        if cls.argument is None:
            raise EvalcoreError(f"The {cls.kind} scorer takes no argument.")
        names = cls.argument.split(",")
        values = argument.split(",", maxsplit=len(names) - 1)
        return dict(zip(names, values, strict=False))

    @property
    def needs_expected(self) -> bool:
        """Whether it compares with the expected answer, and so cannot grade a case without one."""
        return False

    def prepared(self, dataset: Dataset, cases: Cases) -> "RuleScorer":
        """This rule, ready to grade the answers to one dataset.

        It is called when a run is planned, and again before the run is scored. Override it to
        refuse a dataset, or to return a copy with what was learned from the cases. Keep that in a
        field with `exclude=True`, so that it is not stored as a setting.

        Raises:
            EvalcoreError: If the rule cannot grade this dataset.
        """
        if self.needs_expected and not dataset.columns.expected:
            message = (
                f"The {self.kind} scorer needs a column of expected answers, and {dataset.name} "
                "has none."
            )
            if dataset.metadata:
                message += f" Choose one of {listing(dataset.metadata)} ({Hint.EXPECTED})."
            raise EvalcoreError(message)
        return self

    def with_saved_settings(self, saved: SavedSettings) -> "RuleScorer":
        """This rule with the settings that it takes from the workspace.

        They are stored with the run, so that it is scored alike when it is resumed.
        """
        return self

    def notes_without_judge(self, cases: Cases) -> list[str]:
        """What to tell the user before a run in which no judge decides what the rule cannot."""
        return []

    def score(self, case: Case, answer: Answer) -> Score | None:
        """The grade, or None if the rule does not apply to this case."""
        if self.needs_expected and not case.answers:
            return Score.unscored("The case has no expected answer.")
        if self.reads_text and TOOL_CALL in answer.flags:
            return ONLY_TOOL_CALLS
        text = answer.words if self.reads_text else answer.output or ""
        return self._extract_and_grade(Attempt(case, answer, text))

    def _extract_and_grade(self, attempt: Attempt) -> Score | None:
        """Grade the whole output. `AnswerScorer` overrides this to grade only a part of it."""
        return self.grade(attempt)

    @abstractmethod
    def grade(self, attempt: Attempt) -> Score | None:
        """Apply the rule.

        Returns:
            `Score.of` for a plain pass or fail, a `Score` from 0 to 1 for partial credit,
            `Score.unscored` if the case lacks what the rule needs, `Score.cannot_tell` if the
            output can be read as right or as wrong, or None if the rule does not apply to the case.
        """


class AnswerScorer(RuleScorer):
    """A rule that can first extract the answer from a longer output."""

    extract: str = Field(
        "",
        title="Extract the answer first",
        description="answer, after:PHRASE, last-line or regex:PATTERN. Empty grades the whole output.",
    )

    @field_validator("extract")
    @classmethod
    def _require_known_extractor(cls, method: str) -> str:
        if method:
            extractor(method)
        return method

    def _extract_and_grade(self, attempt: Attempt) -> Score | None:
        if not self.extract:
            return self.grade(attempt)
        extracted = extractor(self.extract)(attempt.text)
        score = self.grade(replace(attempt, text=extracted or ""))
        if extracted is None:
            # The labels are kept, so that the case counts against the expected label's recall.
            failed = Score.of(False, f"Found no answer to extract ({self.extract}).")
            return replace(failed, labels=score.labels if score else None)
        if score is None:
            return None
        return replace(score, extracted=score.extracted or extracted)


class ExpectedScorer(AnswerScorer):
    """A rule that compares the output with each accepted answer, and keeps the best grade."""

    @property
    def needs_expected(self) -> bool:
        return True

    def grade(self, attempt: Attempt) -> Score:
        if score := self._grade_other_notation(attempt):
            return score
        scores = [self.compare(attempt, expected) for expected in attempt.case.answers]
        return max(scores, key=rank)

    def _grade_other_notation(self, attempt: Attempt) -> Score | None:
        """Grade an output such as "B" by its option, where the file writes "Jupiter" or "1"."""
        case = attempt.case
        right = case.right_letters
        if not right:
            return None
        options = case.options.listed
        if named_letters(attempt.text, options, case.parts.expected_as) and (
            case.parts.expected_as in ("letter", "text", "added")
        ):
            return None
        score = grade_bare_choice(attempt.text, attempt.answer, case, right)
        return score and with_letter_labels(score, right[0], case)

    @abstractmethod
    def compare(self, attempt: Attempt, expected: str) -> Score:
        """Grade the attempt against one accepted answer."""
