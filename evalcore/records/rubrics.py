"""Rubrics: the versioned data that a judge applies."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from evalcore.records.base import Record
from evalcore.records.results import CriterionScore, Score
from evalcore.records.text import digest, fold

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
CriterionKind = Literal["score", "yes/no", "claims"]
_ROUNDING = 1e-9


class Criterion(Record):
    """One quality of an answer, which gets a score from 0 to 10.

    Attributes:
        name: The criterion's name, which is unique within its rubric.
        description: What the judge should look for. It may name the case's other columns, as in
            "Agrees with {context}".
        kind: How the score is reached. With "score" the judge gives it. With "yes/no" the
            description is a question, and yes counts 10 and no 0. With "claims" the judge lists
            the answer's claims, and says which of them the answer's context supports.
        weight: The criterion's share of the overall score. A rubric's weights add up to 1.
        critical: Whether a score below the passing score fails the case, whatever the other
            criteria score.
        low: What an answer that deserves 0 to 3 is like.
        middle: What an answer that deserves 4 to 7 is like.
        high: What an answer that deserves 8 to 10 is like.

    Example:
        >>> from evalcore import Criterion
        >>> grounded = Criterion(
        ...     name="grounded", description="Agrees with {context}", weight=0.6, critical=True
        ... )
        >>> grounded.weight
        0.6
    """

    name: Name
    description: str = ""
    kind: CriterionKind = "score"
    weight: float = Field(ge=0)
    critical: bool = False
    low: str = ""
    middle: str = ""
    high: str = ""


class GradedExample(Record):
    """An answer with people's verdict on it, or two answers with their choice, for a judge to read.

    Attributes:
        question: What was asked.
        answer: The answer, or the first of two.
        other_answer: The second answer, if people chose between two.
        verdict: "pass" or "fail" for one answer, and "first", "second" or "tie" for two.
        reason: Why, in a sentence.
    """

    question: str
    answer: str
    other_answer: str | None = None
    verdict: Literal["pass", "fail", "first", "second", "tie"]
    reason: str = ""


class Rubric(Record):
    """The weighted criteria by which a judge grades an answer, and the score that passes.

    Attributes:
        name: The name by which runs and commands find the rubric.
        version: The version's number, which `workspace.rubrics.save` assigns.
        description: What the rubric is for.
        criteria: One or more criteria, with different names and weights that add up to 1.
        passing_score: The lowest weighted score that passes, from 0 to 10.
        guidelines: Short rules that tell the judge how to apply the criteria.
        examples: A few answers with people's verdicts, which the judge is shown.
        tuned_on: A hash of each question whose labels tuned the rubric. Those labels are never
            evidence that the rubric agrees with people.

    Raises:
        pydantic.ValidationError: The criteria or the passing score are not as described above.

    Example:
        >>> from evalcore import Criterion, Rubric, Workspace
        >>> rubric = Rubric(
        ...     name="support",
        ...     criteria=[
        ...         Criterion(name="correct", weight=0.7, critical=True),
        ...         Criterion(name="polite", weight=0.3),
        ...     ],
        ...     passing_score=7,
        ... )
        >>> Workspace().rubrics.save(rubric).version
        1
    """

    name: Name
    version: int = 1
    description: str = ""
    criteria: tuple[Criterion, ...]
    passing_score: float = Field(default=6, ge=0, le=10)
    guidelines: tuple[str, ...] = ()
    examples: tuple[GradedExample, ...] = ()
    tuned_on: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check_criteria(self) -> Self:
        if not self.criteria:
            raise ValueError("it needs at least one criterion")
        names = [fold(criterion.name) for criterion in self.criteria]
        for criterion, name in zip(self.criteria, names, strict=True):
            if names.count(name) > 1:
                raise ValueError(f"two criteria are named “{criterion.name}”")
        total = sum(criterion.weight for criterion in self.criteria)
        if not math.isclose(total, 1, abs_tol=0.0011):
            raise ValueError(f"the weights add up to {total:.4g}, and must add up to 1")
        return self

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for two rubrics that grade alike, whatever their names."""
        return digest(self.model_dump_json(exclude={"name", "version", "tuned_on"}))


def weighted_score(rubric: Rubric, scores: tuple[CriterionScore, ...], reasoning: str) -> Score:
    """The weighted mean of the criteria, from 0 to 1. Failing a critical one fails the answer."""
    pairs = list(zip(rubric.criteria, scores, strict=True))
    weighted_sum = sum(criterion.weight * score.score for criterion, score in pairs)
    mean = weighted_sum / sum(criterion.weight for criterion in rubric.criteria)
    critical_failures = [
        criterion.name for criterion, score in pairs if criterion.critical and not score.passed
    ]
    summary = f"{mean:.3g} of 10; passes at {rubric.passing_score:g}."
    if critical_failures:
        summary += f" Fails on critical {' and '.join(critical_failures)}."
    return Score(
        score=round(mean / 10, 12),
        passed=mean >= rubric.passing_score - _ROUNDING and not critical_failures,
        reason=f"{summary} {reasoning}".strip(),
        critical_failure=bool(critical_failures),
        criteria=scores,
    )


def scale_weights(weights: list[float]) -> list[float]:
    """Scale weights so that they add up to 1. If all are zero, they become equal."""
    if not weights:
        return []
    total = sum(weights)
    if total:
        scaled = [round(weight / total, 4) for weight in weights]
    else:
        scaled = [round(1 / len(weights), 4)] * len(weights)
    # The largest weight takes up what rounding left over.
    largest = scaled.index(max(scaled))
    scaled[largest] = round(scaled[largest] + 1 - sum(scaled), 4)
    return scaled
