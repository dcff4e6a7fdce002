"""A model's output for one case, and its scores."""

from dataclasses import dataclass
from typing import Literal

from evalcore.records.calls import Call

Status = Literal["passed", "failed", "error", "unscored"]
JUDGE = "rubric"
"""The name of the judge's score."""
CHECKS = "checks"
"""The name and the kind of the score of a case's own checks."""
PYTHON = "python"
"""The kind of a scorer that is a user's function."""
NO_LABEL = "(none)"
"""In a confusion matrix, the label of an output that gives none."""
TOOL_CALL = "tool call"
"""The flag of a reply that holds only tool calls. Its output is those calls, as JSON."""


@dataclass(frozen=True, slots=True)
class CriterionScore:
    """The judge's score for one criterion, from 0 to 10."""

    name: str
    score: float
    passed: bool
    reasoning: str = ""


@dataclass(frozen=True, slots=True)
class Score:
    """One scorer's grade of one output. Without a `score`, it could not grade it."""

    score: float | None
    passed: bool | None
    reason: str
    extracted: str | None = None
    """The part of the output that was graded."""
    critical_failure: bool = False
    sampled: bool = False
    """The scorer ran on a sample, so this stays out of the case's score and status."""
    criteria: tuple[CriterionScore, ...] = ()
    judge_prompt: str | None = None
    judge_reply: str | None = None
    flags: tuple[str, ...] = ()
    labels: tuple[str, str] | None = None
    """In classification, the expected label and the one given."""
    undecided: bool = False
    """A rule could not tell whether the output is right, but a judge or a person could."""

    @classmethod
    def of(cls, passed: bool, reason: str, extracted: str | None = None) -> "Score":
        """A plain pass or fail."""
        return cls(float(passed), passed, reason, extracted)

    @classmethod
    def unscored(cls, reason: str) -> "Score":
        """No grade, and why."""
        return cls(None, None, reason)

    @classmethod
    def cannot_tell(cls, reason: str, extracted: str | None) -> "Score":
        """No grade, because the output can be read as right or as wrong."""
        return cls(None, None, reason, extracted, undecided=True)


@dataclass(frozen=True, slots=True)
class Answer:
    """What a model gave for one case. Without an `output`, `error` says why."""

    output: str | None
    error: str | None = None
    reasoning: str = ""
    flags: tuple[str, ...] = ()
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    """What the answer cost when it was generated, even if it now came from the cache."""
    cached: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    """An answer with its scores."""

    position: int
    repeat: int
    case_key: str
    answer: Answer
    scores: dict[str, Score]
    status: Status
    score: float | None
    trace_id: str
    calls: tuple[Call, ...] = ()
    """The calls just made for it. They are stored apart, and not read back."""

    @property
    def complete(self) -> bool:
        """Whether resuming has nothing to add."""
        graded = all(score.score is not None for score in self.scores.values())
        return graded and self.status in ("passed", "failed")

    @property
    def flags(self) -> tuple[str, ...]:
        """What a reader should know about the answer."""
        return (*self.answer.flags, *(f for score in self.scores.values() for f in score.flags))
