"""Rubrics: the versioned data that a judge applies."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from evalcore.records.base import ONE_OR_MANY, Record
from evalcore.records.question_keys import question_key
from evalcore.records.results import CriterionScore, Score
from evalcore.records.text import digest, first_free, fold
from evalcore.records.yes_no import (
    YesNo,
    names_yes_no_kind,
    opposite,
    read_yes_no,
    seems_to_ask_about_a_fault,
)

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
CriterionKind = Literal["score", "yes/no", "claims"]
_ROUNDING = 1e-9
_NAMES_OF_SCORE_KIND = ("score", "scored", "scale", "number", "numeric", "rating", "010", "0to10")


class Criterion(Record):
    """One quality of an answer, which gets a score from 0 to 10.

    Attributes:
        name: The criterion's name, which is unique within its rubric.
        description: What the judge should look for. It may name the case's other columns, as in
            "Agrees with {context}".
        kind: How the score is reached. With "score" the judge gives it. With "yes/no" the
            description is a question, whose good answer counts 10 and the other 0. With "claims"
            the judge lists the answer's claims, and says which of them the answer's context
            supports.
        good_answer: For a yes/no question, "yes" or "no". It is "yes" if it is left out, but a
            question that seems to ask about a fault, such as "Is it rude?", must give it.
        weight: The criterion's share of the overall score. A rubric's weights add up to 1.
        critical: Whether a score below the passing score, or the bad answer to a yes/no question,
            fails the case whatever the other criteria score.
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
    good_answer: YesNo | None = None
    weight: float = Field(ge=0)
    critical: bool = False
    low: str = ""
    middle: str = ""
    high: str = ""

    @model_validator(mode="before")
    @classmethod
    def _read_kind(cls, data: Any) -> Any:
        """Accept the kind and the good answer as people write them. YAML reads `no` as false."""
        if not isinstance(data, dict):
            return data
        kind, good_answer = data.get("kind", "score"), data.get("good_answer")
        if isinstance(kind, str):
            if names_yes_no_kind(kind):
                kind = "yes/no"
            elif fold(kind) in _NAMES_OF_SCORE_KIND:
                kind = "score"
            else:
                kind = kind.strip().lower()
        if kind == "yes/no" and good_answer is None:
            question = str(data.get("description") or data.get("name"))
            if seems_to_ask_about_a_fault(question):
                raise ValueError(
                    f"“{data.get('name')}” seems to ask about a fault, so say which answer is "
                    "the good one, with “good_answer: no” or “good_answer: yes”"
                )
            good_answer = "yes"
        return data | {"kind": kind, "good_answer": read_yes_no(good_answer) or good_answer}

    @model_validator(mode="after")
    def _check_fields_of_kind(self) -> Self:
        if self.is_yes_no and (self.low or self.middle or self.high):
            raise ValueError(
                f"“{self.name}” is a yes/no question, so it has no low, middle or high score"
            )
        if self.good_answer and not self.is_yes_no:
            raise ValueError(f"“{self.name}” has a good answer, so it needs “kind: yes/no”")
        return self

    @property
    def is_yes_no(self) -> bool:
        """Whether the criterion is a yes/no question."""
        return self.kind == "yes/no"

    @property
    def checks_claims(self) -> bool:
        """Whether the criterion checks the answer's claims against its context."""
        return self.kind == "claims"

    @property
    def is_decisive(self) -> bool:
        """Whether failing it fails the answer. One unsupported claim always does."""
        return self.critical or self.checks_claims

    @property
    def unused_fields(self) -> set[str]:
        """The fields that say nothing about a scored criterion. Hashes leave them out."""
        return {"kind", "good_answer"} if self.kind == "score" else set()

    def answer_of(self, *, passed: bool) -> YesNo:
        """The answer to a yes/no question with which it passes, or the one with which it fails."""
        good_answer = self.good_answer or "yes"
        return good_answer if passed else opposite(good_answer)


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

    @model_validator(mode="after")
    def _check_verdict(self) -> Self:
        if self.is_pair and self.verdict in ("pass", "fail"):
            raise ValueError("with two answers, the verdict is “first”, “second” or “tie”")
        if not self.is_pair and self.verdict not in ("pass", "fail"):
            raise ValueError(f"the verdict “{self.verdict}” needs an “other_answer”")
        return self

    @property
    def is_pair(self) -> bool:
        """Whether people chose between two answers."""
        return self.other_answer is not None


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
    guidelines: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    examples: tuple[GradedExample, ...] = ()
    tuned_on: tuple[str, ...] = ()

    @field_validator("guidelines")
    @classmethod
    def _drop_blank_guidelines(cls, guidelines: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(guideline.strip() for guideline in guidelines if guideline.strip())

    @model_validator(mode="after")
    def _check_criteria(self) -> Self:
        if not self.criteria:
            raise ValueError("it needs at least one criterion")
        names = [fold(criterion.name) for criterion in self.criteria]
        for criterion, name in zip(self.criteria, names, strict=True):
            if names.count(name) > 1:
                raise ValueError(f"two criteria are named “{criterion.name}”")
        weights = [criterion.weight for criterion in self.criteria]
        if not weights_add_up(weights):
            raise ValueError(f"the weights add up to {sum(weights):.4g}, and must add up to 1")
        return self

    def asks_yes_or_no(self, name: str) -> bool:
        """Whether the criterion with this name is a yes/no question."""
        return any(criterion.name == name and criterion.is_yes_no for criterion in self.criteria)

    @property
    def checks_claims(self) -> bool:
        """Whether any criterion checks the answer's claims, and so needs its context."""
        return any(criterion.checks_claims for criterion in self.criteria)

    @property
    def scored_criteria(self) -> tuple[Criterion, ...]:
        """The criteria to which the judge itself gives a score, or a yes or no."""
        return tuple(criterion for criterion in self.criteria if not criterion.checks_claims)

    @property
    def seen_questions(self) -> set[str]:
        """The keys of the questions that tuned the rubric, or whose verdict an example gives away."""
        return {*self.tuned_on, *(question_key(example.question) for example in self.examples)}

    @property
    def fingerprint(self) -> str:
        """A hash that is the same for two rubrics that grade alike, whatever their names."""
        # Features that a rubric does not use stay out, so stored hashes hold when one is added.
        left_out: dict[str, Any] = {"name": True, "version": True, "tuned_on": True}
        left_out["criteria"] = {
            index: criterion.unused_fields for index, criterion in enumerate(self.criteria)
        }
        if not self.guidelines and not self.examples:
            left_out |= {"guidelines": True, "examples": True}
        return digest(self.model_dump_json(exclude=left_out))


def weighted_score(rubric: Rubric, scores: tuple[CriterionScore, ...], reasoning: str) -> Score:
    """The weighted mean of the criteria, from 0 to 1. Failing a critical one fails the answer."""
    pairs = list(zip(rubric.criteria, scores, strict=True))
    weighted_sum = sum(criterion.weight * score.score for criterion, score in pairs)
    mean = weighted_sum / sum(criterion.weight for criterion in rubric.criteria)
    critical_failures = [
        criterion.name for criterion, score in pairs if criterion.is_decisive and not score.passed
    ]
    summary = f"{mean:.3g} of 10; passes at {rubric.passing_score:g}."
    if not rubric.scored_criteria:
        summary = scores[0].reasoning  # The passing score has no say in a check of claims.
    elif critical_failures:
        summary += f" Fails on critical {' and '.join(critical_failures)}."
    for score in scores:
        if score.answer:
            summary += f" “{score.name}”: {score.answer.capitalize()}."
    return Score(
        score=round(mean / 10, 12),
        passed=mean >= rubric.passing_score - _ROUNDING and not critical_failures,
        reason=f"{summary} {reasoning}".strip(),
        critical_failure=bool(critical_failures),
        criteria=scores,
    )


def with_inherited_tuning(rubric: Rubric, others: Iterable[Rubric]) -> Rubric:
    """Add the `tuned_on` of each rubric that grades alike, or shares a guideline or an example.

    What was learned from people's labels is still in the rubric, even if its file has lost the
    list of those labels.
    """
    tuned_on = list(rubric.tuned_on)
    guidance = {*rubric.guidelines, *rubric.examples}
    for other in others:
        shares_guidance = not guidance.isdisjoint([*other.guidelines, *other.examples])
        if other.tuned_on and (shares_guidance or other.fingerprint == rubric.fingerprint):
            tuned_on += other.tuned_on
    return rubric.replace(tuned_on=tuple(dict.fromkeys(tuned_on)))


def free_name(wanted: str, names_in_use: Iterable[str]) -> str:
    """The wanted name, with a number after it if that is needed to tell it from the others."""
    in_use = {fold(name) for name in names_in_use}
    return first_free(
        wanted, lambda name: fold(name) in in_use, lambda number: f"{wanted[:90]} {number}"
    )


def weights_add_up(weights: Iterable[float]) -> bool:
    """Whether weights add up to 1, as nearly as three thirds that are written as 0.333 do."""
    return math.isclose(sum(weights), 1, abs_tol=0.0011)


def scale_weights(weights: list[float]) -> list[float]:
    """Scale weights so that they add up to 1. Equal ones stay equal, even if all are zero."""
    total = sum(weights)
    shares = [weight / total if total else 1 / len(weights) for weight in weights]
    rounded = [round(share, 4) for share in shares]
    return rounded if weights_add_up(rounded) else shares
