"""Gates: stages with conditions, and what came of them."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import (
    AliasChoices,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    model_validator,
)

from evalcore.records.base import Record
from evalcore.records.entries import DatasetEntry, WrittenConnection
from evalcore.records.sampling import RandomSample
from evalcore.records.scoring import Fraction
from evalcore.records.tuned_cases import TriedCase

CONDITION_FIELDS = (
    "min_pass_rate min_mean_score max_p95_latency_ms max_cost_usd baseline baseline_model margin "
    "metric rater cluster_by check_injection min_mean max_mean max_drop"
).split()
"""The fields of a stage that say what its run is held to."""


class Stage(DatasetEntry):
    """One run, and the conditions that it must meet. With none, every case must pass."""

    name: str = Field(min_length=1)
    label: str | None = Field(None, min_length=1)
    """What reports call the model."""
    connection: WrittenConnection | None = None
    min_pass_rate: Fraction | None = None
    min_mean_score: Fraction | None = Field(
        None, validation_alias=AliasChoices("min_mean_score", "min_avg_score", "min_score")
    )
    min_mean: float | None = None
    """The least mean of a file's own score, on that score's scale."""
    max_mean: float | None = None
    """The greatest mean, for such a score of which lower is better."""
    max_p95_latency_ms: NonNegativeFloat | None = None
    max_cost_usd: NonNegativeFloat | None = None
    baseline: str | None = None
    """A run's id, a JSON report, or "pinned"."""
    baseline_model: str | None = None
    """Which run of a report that holds several: its model, or its id in the report."""
    margin: Fraction = 0.05
    """How much worse than the baseline it may be."""
    max_drop: NonNegativeFloat | None = None
    """The same for a file's own score, on that score's scale."""
    metric: str | None = None
    """What it is held to the baseline on. By default, that is what `compare` would choose."""
    rater: str | None = Field(None, min_length=1)
    """For preference, whose stored votes decide: "people", a reviewer or a judge."""
    criteria: str | None = Field(None, min_length=1)
    """For preference, what the stage's judge is to go by, in the user's own words."""
    cluster_by: str | None = None
    """A metadata column whose cases are related, which widens the interval against the baseline."""
    check_injection: bool | Literal["output", "input", "both"] = False
    """Fail on any prompt injection, whatever the other conditions allow. True scans the outputs."""
    tuned_on: tuple[TriedCase, ...] = ()
    """Hashes of the cases that the prompt was tuned on. The zip for CI writes them."""

    @property
    def scanned(self) -> str | None:
        """Which texts `check_injection` scans."""
        if self.check_injection is True:
            return "output"
        return self.check_injection or None

    @model_validator(mode="before")
    @classmethod
    def _mean_in_units(cls, data: Any) -> Any:
        """Read a least mean score above 1, which cannot be a fraction, as `min_mean`."""
        if not isinstance(data, dict) or "min_mean" in data:
            return data
        limit = data.get("min_mean_score")
        if isinstance(limit, int | float) and limit > 1:
            return data | {"min_mean_score": None, "min_mean": limit}
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.stop_early:
            raise ValueError("a gate scores every case, so it cannot stop early")
        about_baseline = {"margin", "metric", "cluster_by", "baseline_model"}
        if self.min_mean is not None or self.max_mean is not None:
            about_baseline.remove("metric")  # It then also names the score whose mean is held.
        if self.max_drop is not None and (
            self.baseline is None or "margin" in self.model_fields_set
        ):
            raise ValueError("max_drop needs a baseline, and takes the place of margin")
        if self.baseline is None and self.model_fields_set & about_baseline:
            raise ValueError("margin, metric, cluster_by and baseline_model need a baseline")
        if self.baseline is None and (self.rater or self.criteria):
            raise ValueError("rater and criteria need a baseline")
        if self.rater and (self.judge or self.rubric or self.criteria):
            raise ValueError("rater uses stored votes, so it takes no judge, rubric or criteria")
        if (self.label or self.connection) and not self.models:
            raise ValueError("label and connection need a model")
        self.require_consistent_judge()
        if self.base_url and self.connection and (self.judge_connection or not self.judge):
            raise ValueError("base_url would have no effect, as each connection has its own")
        return self


class Gate(Record):
    """Stages that run in order, under one budget."""

    title: str = "Gate"
    stop_on_first_failure: bool = True
    budget_usd: NonNegativeFloat | None = None
    budget_tokens: NonNegativeInt | None = None
    budget_calls: NonNegativeInt | None = None
    stages: tuple[Stage, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [stage.name for stage in self.stages]
        if not names:
            raise ValueError("it needs at least one stage")
        if len(set(names)) < len(names):
            raise ValueError("two stages have the same name")
        return self


class Condition(Record):
    """One condition, as it was met or missed."""

    name: str
    passed: bool
    value: float | None
    limit: float
    text: str


class Spending(Record):
    """What a stage, or a whole gate, took."""

    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost_usd: float | None = 0.0
    seconds: float = 0.0


class StageCorrections(Record):
    """The corrections of scores on which a stage was decided, and its outcome without them."""

    corrected: int
    """How many stood in its run and its baseline."""
    decided: int
    """How many of those are of a score that had no grade, as when a rule could not tell."""
    in_baseline: int
    pass_rate_without: float
    passed_without: bool


class StageOutcome(Spending):
    """What came of one stage. In its rates, errors and unscored cases count as not passed."""

    name: str
    passed: bool
    decided: bool
    """False if it was cut short, and so has neither passed nor failed."""
    run_id: str
    model: str
    cases: int
    errors: int
    unscored: int
    pass_rate: float
    avg_score: float
    conditions: tuple[Condition, ...]
    rival_run_id: str | None = None
    """In a stage on preference, the baseline's run, against whose answers the votes were cast."""
    corrections: StageCorrections | None = None
    sample: RandomSample | None = None
    """The random sample of its dataset that it was decided on, unless that is the whole."""
    dataset: str | None = None
    """Its run's dataset as NAME@VERSION, unless the run has been deleted."""


class GateOutcome(Spending):
    """What came of running a gate.

    Attributes:
        status: "running"; "decided" once it has passed or failed; or "stopped" if a budget, a
            provider or an interrupt ended it before either.
        passed: Whether every stage met its conditions. Only a decided gate can have passed.
        verdict: The outcome in a sentence.
        reason: Why it stopped.
        stages: The outcome of each stage that ran.
        skipped_stages: The names of the stages that did not run.

    Example:
        >>> import evalcore
        >>> stage = {
        ...     "name": "sums",
        ...     "dataset": "examples/tickets.csv",
        ...     "output": "output_a",
        ...     "scorers": ["numeric"],
        ...     "min_pass_rate": 0.5,
        ... }
        >>> outcome = evalcore.gate({"stages": [stage]})
        >>> outcome.passed, outcome.verdict
        (True, 'Passed 1 of 1 stages.')
    """

    id: str
    title: str
    created_at: datetime
    status: Literal["running", "decided", "stopped"] = "running"
    reason: str = ""
    passed: bool = False
    first_failed_stage: str | None = None
    completed_stages: int = 0
    total_stages: int
    stages: tuple[StageOutcome, ...] = ()
    skipped_stages: tuple[str, ...] = ()
    verdict: str = ""

    @property
    def has_several_datasets(self) -> bool:
        """Whether its stages are on different datasets, or on different versions of one."""
        return len({stage.dataset for stage in self.stages if stage.dataset}) > 1
