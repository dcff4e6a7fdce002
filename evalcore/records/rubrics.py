"""Rubrics: the versioned data that a judge applies."""

import math
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from evalcore.records.base import Record
from evalcore.records.text import digest, fold

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]


class Criterion(Record):
    """One thing that the judge scores from 0 to 10."""

    name: Name
    description: str = ""
    """It may name the case's other columns, as in "Agrees with {context}"."""
    weight: float = Field(ge=0)
    critical: bool = False
    """Below the passing score, it fails the case whatever else holds."""
    low: str = ""
    middle: str = ""
    high: str = ""


class Rubric(Record):
    """Weighted criteria and a passing score."""

    name: Name
    version: int = 1
    description: str = ""
    criteria: tuple[Criterion, ...]
    passing_score: float = Field(default=6, ge=0, le=10)

    @model_validator(mode="after")
    def _check(self) -> Self:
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
        """The same for two rubrics that grade alike, whatever they are called."""
        return digest(self.model_dump_json(exclude={"name", "version"}))


def scale_weights(weights: list[float]) -> list[float]:
    """Weights in the same proportions that add up to 1; equal ones if all are zero."""
    total = sum(weights)
    scaled = [round(w / total if total else 1 / len(weights), 4) for w in weights]
    if scaled:
        largest = scaled.index(max(scaled))
        scaled[largest] = round(scaled[largest] + 1 - sum(scaled), 4)
    return scaled
