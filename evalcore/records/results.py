"""A model's answer to one case, its scores, and people's corrections of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from evalcore.records.call_reading import read_calls, read_output
from evalcore.records.claims import Claim
from evalcore.records.tool_calls import ToolCall, words_and_calls

Status = Literal["passed", "failed", "error", "unscored"]
ScoreSource = Literal["rule", "judge", "function", "file", "person"]
"""What gave a score: a built-in rule, a model, a user's function, a file's column or a person."""

JUDGE = "rubric"
"""The name of the judge's score."""
CHECKS = "checks"
"""The name and the kind of the score of a case's own checks."""
PYTHON = "python"
"""The kind of a scorer that is a user's function."""
TOOL_CALLS = "tool_calls"
"""The kind of the scorer that compares calls with the expected ones."""
FILE = "file"
"""In place of a scorer's name, this has the file's own score decide."""
NO_LABEL = "(none)"
"""In a confusion matrix, the label of an output that gives none."""
TOOL_CALL = "tool call"
"""The flag of a reply that holds only tool calls. Its output is those calls, as JSON."""
CALL_AS_TEXT = "call written as text"
"""The flag of a reply that was offered tools, called none, and wrote a call in its text."""

_ROUNDING = 1e-9


@dataclass(frozen=True, slots=True)
class CriterionScore:
    """The judge's score for one criterion, from 0 to 10.

    For a yes/no question, `answer` is "yes" or "no". The good answer scores 10, and the other 0.
    """

    name: str
    score: float
    passed: bool
    reasoning: str = ""
    answer: Literal["yes", "no"] | None = None
    claims: tuple[Claim, ...] = ()
    """For a criterion of the kind "claims", each claim that the judge found in the answer."""


@dataclass(frozen=True, slots=True)
class Score:
    """One scorer's grade of one answer.

    Attributes:
        score: From 0 to 1, or None if the scorer could not grade the answer.
        passed: Whether the answer passes, or None if it was not graded.
        reason: Why, in a sentence or two.
        extracted: The part of the output that was graded.
        critical_failure: Whether it fails the case whatever the other scores are.
        sampled: Whether the scorer ran on a sample only. Such a score stays out of the case's
            own score and status.
        criteria: The judge's score for each criterion of its rubric.
        judge_prompt: What the judge was sent.
        judge_reply: What the judge replied.
        flags: What a reader should know, such as that the answer addresses its judge.
        labels: In classification, the expected label and the one that was given.
        undecided: Whether a rule could not tell, where a judge or a person could.
        source: What gave the score: "rule", "judge", "function", "file" or "person".
        beside: Whether it is a file's score that is only shown. Such a score stays out of the
            case's own score and status, and may be missing.
        failure_kind: Where tool calls are graded, how the answer failed, such as "wrong tool".

    Example:
        A scorer of your own can return one, to give a grade and a verdict separately.

        >>> from evalcore import Score
        >>> Score(0.6, False, "Three of the five steps are there.").passed
        False
    """

    score: float | None
    passed: bool | None
    reason: str
    extracted: str | None = None
    critical_failure: bool = False
    sampled: bool = False
    criteria: tuple[CriterionScore, ...] = ()
    judge_prompt: str | None = None
    judge_reply: str | None = None
    flags: tuple[str, ...] = ()
    labels: tuple[str, str] | None = None
    undecided: bool = False
    source: ScoreSource = "rule"
    beside: bool = False
    failure_kind: str | None = None

    @classmethod
    def of(cls, passed: bool, reason: str, extracted: str | None = None) -> "Score":
        """A plain pass or fail, with a score of 1 or 0."""
        return cls(float(passed), passed, reason, extracted)

    @classmethod
    def unscored(cls, reason: str) -> "Score":
        """No grade, with the reason why there is none."""
        return cls(None, None, reason)

    @classmethod
    def cannot_tell(cls, reason: str, extracted: str | None) -> "Score":
        """No grade, because the output can be read as right or as wrong."""
        return cls(None, None, reason, extracted, undecided=True)


@dataclass(frozen=True, slots=True)
class Correction:
    """A person's change to one score. It is added beside the score, which is never overwritten."""

    scorer: str
    """The name of the score that it corrects. A criterion is named "rubric.NAME"."""
    score: float | None
    """From 0 to 1. None withdraws the earlier corrections, so that the original stands again."""
    passed: bool | None
    reason: str
    author: str
    created_at: datetime
    subject: str = ""
    """A hash of the question, the answer and the scorer. It holds wherever that is the same."""
    followed: bool = False
    """Whether it was made on the same answer in another place, and followed that answer here."""
    case_rubric: str = ""
    """For a criterion, the rubric that the case names in place of the run's, if it names one."""


@dataclass(frozen=True, slots=True)
class Answer:
    """What a model gave for one case.

    Attributes:
        output: The text, without any thinking, and then any tool calls. None if there is no answer.
        error: Why there is no answer.
        reasoning: The model's thinking, where it showed any.
        flags: What a reader should know: "cut off", "refusal", "tool call" or "empty".
        latency_ms: How long the server took.
        input_tokens: The tokens of the prompt, as the provider counted them.
        output_tokens: The tokens of the reply, with its reasoning.
        cost_usd: What the answer cost when it was generated, even if it now came from the cache.
        cached: Whether it came from the cache.
        columns: The answer's own columns, such as the context that this model retrieved. For
            scorers and judges they take the place of the case's columns of the same name.
    """

    output: str | None
    error: str | None = None
    reasoning: str = ""
    flags: tuple[str, ...] = ()
    latency_ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    cached: bool = False
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def words(self) -> str:
        """The output without its tool calls. A call that the model wrote out as text is words."""
        if self.output is None or TOOL_CALL in self.flags:
            return ""
        words, _ = words_and_calls(self.output)
        return words or self.output

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        """The tools that the answer calls, each as a dict with its "name" and "arguments"."""
        _, calls = read_output(self.output or "")
        if not calls and TOOL_CALL in self.flags:
            return read_calls(self.output) or ()
        return calls


@dataclass(frozen=True, slots=True)
class Result:
    """An answer with its scores.

    Attributes:
        position: The place of the case in its dataset, counted from 0.
        repeat: Which attempt at the case this is, counted from 0.
        case_key: A hash of the case's id, input and expected answer, by which runs are paired.
        answer: What the model gave.
        scores: The grade that stands for each scorer, by the scorer's name. Where a person has
            corrected a score, this is the correction.
        status: "passed", "failed", "error" or "unscored".
        score: The mean of the scores, or None unless every scorer graded the answer.
        trace_id: A random id that names this result in logs and exports.
        original_scores: For each corrected score, what its scorer gave.
        corrections: Every correction that was made on it, and those that stand because they were
            made on the same answer elsewhere, oldest first.

    Example:
        >>> import evalcore
        >>> from evalcore import Criterion, Rubric
        >>> rubric = Rubric(name="right", criteria=[Criterion(name="right", weight=1)])
        >>> def my_judge(prompt):
        ...     return '{"scores": {"right": 9}}'
        >>> result = evalcore.judge("What is 2 + 2?", "4", judge=my_judge, rubric=rubric)
        >>> result.status, result.score
        ('passed', 0.9)
    """

    position: int
    repeat: int
    case_key: str
    answer: Answer
    scores: dict[str, Score]
    status: Status
    score: float | None
    trace_id: str
    original_scores: dict[str, Score] = field(default_factory=dict)
    corrections: tuple[Correction, ...] = ()

    @property
    def complete(self) -> bool:
        """Whether every scorer has graded the answer, so that resuming has nothing to add."""
        for score in self.scores.values():
            if score.score is None and not score.beside:
                return False
        return self.status in ("passed", "failed")

    @property
    def unsupported_claims(self) -> list[Claim]:
        """The answer's claims that a judge found unsupported, unless a person has overruled it."""
        claims = []
        for score in self.scores.values():
            for criterion in score.criteria:
                if not criterion.passed and not score.passed:
                    claims += [claim for claim in criterion.claims if not claim.supported]
        return list(dict.fromkeys(claims))

    @property
    def flags(self) -> tuple[str, ...]:
        """The flags of the answer and of its scores."""
        flags = self.answer.flags
        for score in self.scores.values():
            flags += score.flags
        return flags


def status_and_score(
    answer: Answer, scores: Mapping[str, Score], threshold: float | None
) -> tuple[Status, float | None]:
    """The status and the score that follow from an answer's scores.

    An answer that nobody graded is neither a pass nor a zero. With a `threshold`, an answer passes
    when its mean score reaches it; without one, when every scorer passes it.
    """
    if answer.output is None:
        return "error", None
    values = []
    is_critical = lacks_value = False
    all_passed = True
    for score in scores.values():
        if score.sampled or score.beside:
            continue
        is_critical = is_critical or score.critical_failure
        all_passed = all_passed and bool(score.passed)
        if score.score is None:
            lacks_value = True
        else:
            values.append(score.score)
    mean = sum(values) / len(values) if values and not lacks_value else None
    if is_critical:
        return "failed", mean
    if mean is None:
        return "unscored", None
    passed = all_passed if threshold is None else mean >= threshold - _ROUNDING
    return "passed" if passed else "failed", mean
