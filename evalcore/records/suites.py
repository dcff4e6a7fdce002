"""Suites: several models on several datasets, run as one job, and again each week."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from evalcore.records.base import ONE_OR_MANY, Record, explain
from evalcore.records.calls import CallOptions
from evalcore.records.endpoints import Endpoint
from evalcore.records.entries import DatasetEntry, EntryOptions
from evalcore.records.gates import CONDITION_FIELDS
from evalcore.records.jobs import JobStatus
from evalcore.records.models import Settings
from evalcore.records.options import ModelReference, WrittenPrice
from evalcore.records.scoring import Fraction
from evalcore.records.text import as_typed, printable, quoted

DEFAULT_MARGIN = 0.05
MAX_TITLE_CHARS = 100

_CONDITIONS = {*CONDITION_FIELDS, "min_avg_score", "min_score", "criteria"} - {"metric", "margin"}
_ONLY_AT_TOP = {*CallOptions.model_fields, "model", "models", "margin"}
_OF_THE_JUDGE = ("judge_label", "judge_connection", "judge_settings", "judge_price")
"""The options that describe one judge, and so do not pass to a dataset that names another."""
_OF_JUDGING = ("judge_max_tokens", "judge_sample", "judge_unscored", "rubric")


def _refuse_keys_of_gates(data: Mapping[str, Any]) -> None:
    for key in data:
        if key in _CONDITIONS or key == "stages":
            raise ValueError(
                f"“{key}” belongs in a gate, which passes or fails. A suite only makes a table, so "
                "leave it out here, and write a gate for it"
            )
    if data.get("stop_early"):
        raise ValueError("a suite scores every case, so it cannot stop early")


class SuiteModel(Settings):
    """A model with settings of its own, which come before those of the suite and of a dataset."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    model: ModelReference
    name: str | None = Field(None, min_length=1, validation_alias=AliasChoices("name", "label"))
    """What the table calls it."""
    base_url: str | None = None
    price: WrittenPrice = None


class SuiteDataset(DatasetEntry):
    """One dataset of a suite, with how it is read and scored."""

    name: str | None = Field(None, min_length=1)
    """What the table calls it, if not by the dataset's name."""
    metric: str | None = None
    """What its cells show. By default, that is what `compare` would choose."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if isinstance(data, cls):
            return data
        if not isinstance(data, Mapping):
            return {"dataset": data}
        _refuse_keys_of_gates(data)
        for key in data:
            if key in _ONLY_AT_TOP:
                raise ValueError(f"“{key}” holds for the whole suite, so move it to the top")
        return data

    @property
    def title(self) -> str:
        """What a message calls it."""
        return self.name or ", ".join(self.datasets)


class Suite(EntryOptions):
    """Models and datasets. Every model is run on every dataset, under one budget.

    Any other option, such as a judge or a limit, holds for each dataset that does not set it.
    """

    title: str = Field("Suite", min_length=1, max_length=MAX_TITLE_CHARS)
    models: Annotated[tuple[ModelReference | SuiteModel, ...], ONE_OR_MANY] = Field(  # type: ignore[assignment]
        (), validation_alias=AliasChoices("models", "model")
    )
    datasets: tuple[SuiteDataset, ...]
    metric: str | None = None
    margin: Fraction = DEFAULT_MARGIN
    """How much worse than the best a model may be, and still be recommended."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            _refuse_keys_of_gates(data)
        return data

    @field_validator("title", mode="before")
    @classmethod
    def _title(cls, value: object) -> object:
        if value is None or isinstance(value, list | dict):
            return value
        return printable(" ".join(as_typed(str(value)).split()))  # YAML reads 2027-01-04 as a date.

    @field_validator("models", mode="before")
    @classmethod
    def _models(cls, value: object) -> object:
        models: list[object] = []
        for number, item in enumerate(value if isinstance(value, list | tuple) else [value], 1):
            if isinstance(item, str | SuiteModel | Endpoint) or callable(item):
                models.append(item)
            elif isinstance(item, Mapping):
                if "url" in item or isinstance(item.get("model"), Mapping):
                    raise ValueError("name an endpoint by its saved name, or as endpoint:FILE.yaml")
                models.append(_validated(SuiteModel, item, f"number {number}"))
            elif value is not None:
                raise ValueError(f"number {number} should be PROVIDER:NAME or a saved model's name")
        return models

    @field_validator("datasets", mode="before")
    @classmethod
    def _datasets(cls, value: object) -> object:
        if not value:
            raise ValueError("it needs at least one")
        datasets = []
        for number, item in enumerate(value if isinstance(value, list | tuple) else [value], 1):
            name = (item.get("name") or item.get("dataset")) if isinstance(item, Mapping) else item
            called = quoted(str(name)) if isinstance(name, str | Path) else f"number {number}"
            datasets.append(_validated(SuiteDataset, item, called))
        return datasets

    @model_validator(mode="after")
    def _check(self) -> Self:
        for noun, entries in (("datasets", self.datasets), ("models", self.model_entries)):
            names = [entry.name for entry in entries if entry.name]
            for name in names:
                if names.count(name) > 1:
                    raise ValueError(f"two {noun} are given the name {quoted(name)}")
        for entry in self.datasets:
            try:
                self.options_for(entry).require_consistent_judge()
            except ValueError as error:
                raise ValueError(f"for the dataset {quoted(entry.title)}, {error}") from None
        return self

    @property
    def has_title(self) -> bool:
        """Whether its title was given, and is not the default one."""
        return "title" in self.model_fields_set

    @property
    def model_entries(self) -> list[SuiteModel]:
        """Its models, each in the long form."""
        return [
            each if isinstance(each, SuiteModel) else SuiteModel(model=each) for each in self.models
        ]

    def with_options(self, options: Mapping[str, Any]) -> "Suite":
        """Return the suite with a command's options in the place of those at its top."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return Suite.parse(given | dict(options), "An option")

    def options_for(self, entry: SuiteDataset) -> SuiteDataset:
        """Return a dataset's options, with those of the whole suite that it does not set itself."""
        inherited = self.model_fields_set & SuiteDataset.model_fields.keys()
        inherited -= entry.model_fields_set
        if "judge" in entry.model_fields_set and entry.judge != self.judge:
            if self.judge:
                inherited.difference_update(_OF_THE_JUDGE)
            if entry.judge is None:
                inherited.difference_update(_OF_THE_JUDGE, _OF_JUDGING)
        options = {name: getattr(self, name) for name in inherited}
        options["models"] = tuple(each.model for each in self.model_entries)
        return entry.replace(**options)


def _validated(record: type[Record], data: object, called: str) -> Record:
    """Check one item of a list, so that an error can name it."""
    try:
        return record.model_validate(data)
    except ValidationError as error:
        raise ValueError(f"in {called}, {explain(error)}") from None


class Identity(Record):
    """What a row or a column stands for, by which it is found again in another round.

    Attributes:
        given_name: The name that the suite gives it, if it gives one.
        sources: The model, or each file and stored dataset, after its kind, as in "file:test.csv".
            Without any, it is found only by its given name.
        variant: Tells it from others with the same sources: its pinned version and its options.
    """

    given_name: str | None = None
    sources: tuple[str, ...] = ()
    variant: str = ""


class SuiteColumn(Record):
    """One dataset in a round of a suite.

    Attributes:
        name: What the table calls the dataset.
        metric: What its cells show, if the suite names that.
        runs: The id of each model's run. A model that has no run is left out.
        job_id: The job that makes those runs, which is a part of the round's.
        identity: What it stands for.
    """

    name: str
    metric: str | None = None
    runs: dict[str, str] = Field(default_factory=dict)
    job_id: str = ""
    identity: Identity = Identity()


class SuiteRound(Record):
    """One time that a suite was run. Its figures are worked out from its runs when they are read.

    Attributes:
        id: Its id in this workspace.
        title: The suite's title. The rounds with one title are one suite's history.
        job_id: The job that makes its runs.
        models: The models' names, in the suite's order.
        identities: What each model that is called stands for. Recorded ones go by their names.
        columns: The datasets, in the suite's order.
        margin: How much worse than the best a model may be, and still be recommended.
        status: The status of its job.
        reason: Why it did not complete.
        file: The name of the file that it was run from, if it was.
        origin: A hash by which that file, or an untitled suite, finds its title again.
    """

    id: str
    title: str
    created_at: datetime
    job_id: str = ""
    models: tuple[str, ...]
    identities: dict[str, Identity] = Field(default_factory=dict)
    columns: tuple[SuiteColumn, ...]
    margin: Fraction = DEFAULT_MARGIN
    status: JobStatus = "starting"
    reason: str = ""
    file: str | None = None
    origin: str = ""

    @property
    def run_ids(self) -> list[str]:
        """The ids of all its runs, some of which may have been deleted."""
        return [run_id for column in self.columns for run_id in column.runs.values()]


class SavedSuite(Record):
    """A suite in a workspace, as its file would write it."""

    definition: dict[str, Any]
