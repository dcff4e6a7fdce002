"""Suites: several models on several datasets, run as one job, and again each week."""

from datetime import datetime
from typing import Annotated

from pydantic import AliasChoices, ConfigDict, Field

from evalcore.records.base import ONE_OR_MANY, Record
from evalcore.records.jobs import JobStatus
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.scoring import Fraction

DEFAULT_MARGIN = 0.05


class SuiteDataset(RunOptions):
    """One dataset of a suite, with how it is read and scored."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    dataset: str | tuple[str, ...]
    """A file or a stored dataset, or several files to join."""
    name: str | None = Field(None, min_length=1)
    """What the table calls it, if not by the dataset's name."""
    metric: str | None = None
    """What its cells show. By default, that is what `compare` would choose."""


class Suite(ProviderOptions):
    """Models and datasets. Every model is run on every dataset, under one budget."""

    title: str = Field("Suite", min_length=1, max_length=100)
    models: Annotated[tuple[str | Function, ...], ONE_OR_MANY] = Field(
        (), validation_alias=AliasChoices("models", "model")
    )
    datasets: tuple[SuiteDataset, ...]
    margin: Fraction = DEFAULT_MARGIN
    """How much worse than the best a model may be, and still be recommended."""


class SuiteColumn(Record):
    """One dataset in a round of a suite.

    Attributes:
        name: What the table calls the dataset.
        metric: What its cells show, if the suite names that.
        runs: The id of each model's run. A model that has no run is left out.
    """

    name: str
    metric: str | None = None
    runs: dict[str, str] = Field(default_factory=dict)


class SuiteRound(Record):
    """One time that a suite was run. Its figures are worked out from its runs when they are read.

    Attributes:
        id: Its id in this workspace.
        title: The suite's title. The rounds with one title are one suite's history.
        job_id: The job that makes its runs.
        models: The models' names, in the suite's order.
        columns: The datasets, in the suite's order.
        margin: How much worse than the best a model may be, and still be recommended.
        status: The status of its job.
        reason: Why it did not complete.
    """

    id: str
    title: str
    created_at: datetime
    job_id: str = ""
    models: tuple[str, ...]
    columns: tuple[SuiteColumn, ...]
    margin: Fraction = DEFAULT_MARGIN
    status: JobStatus = "starting"
    reason: str = ""
