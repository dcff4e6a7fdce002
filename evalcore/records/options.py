"""The options of a run, shared by the command line, gate files, the pages and Python."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    BeforeValidator,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from evalcore.records.base import ONE_OR_MANY
from evalcore.records.calls import MAX_REPEATS, CallOptions
from evalcore.records.endpoints import Endpoint
from evalcore.records.file_options import FileOptions
from evalcore.records.models import Price, Settings
from evalcore.records.rubrics import Rubric
from evalcore.records.scoring import Fraction
from evalcore.records.tool_declarations import names_a_file

Function = Callable[..., Any]
ModelReference = str | Endpoint | Function
"""A model's name, a user's own HTTP service, or a user's function."""


def _read_price(value: object) -> object:
    if isinstance(value, list | tuple):
        value = ",".join(map(str, value))
    return Price.from_text(value) if isinstance(value, str) else value


WrittenPrice = Annotated[Price | None, BeforeValidator(_read_price)]
"""A price, which a user may also write as "IN,OUT" or as a list of the two."""


class ProviderOptions(CallOptions):
    """The options of any command that calls a model."""

    base_url: str | None = None
    price: WrittenPrice = None
    judge_price: WrittenPrice = None
    judge_max_tokens: PositiveInt | None = None


def _refuse_yes_or_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number of cases")
    return value


CaseCount = Annotated[PositiveInt, BeforeValidator(_refuse_yes_or_no)]


class ExtensionOptions(ProviderOptions):
    """The options for extending runs on a sample. Without a `limit`, they get every case."""

    limit: CaseCount | None = None


class RunOptions(Settings, ProviderOptions, FileOptions):
    """All that a user can choose about a run, apart from the dataset."""

    models: Annotated[tuple[ModelReference, ...], ONE_OR_MANY] = Field(
        (), validation_alias=AliasChoices("models", "model")
    )
    scorers: Annotated[tuple[str | dict[str, Any] | Function, ...], ONE_OR_MANY] = Field(
        (), validation_alias=AliasChoices("scorers", "scorer")
    )
    extract: str | None = None
    threshold: Fraction | None = None
    rubric: str | Rubric | None = None
    judge: str | Function | None = None
    judge_sample: PositiveInt | None = None
    judge_unscored: bool = False
    repeats: int = Field(default=1, ge=1, le=MAX_REPEATS)
    limit: CaseCount | None = None
    stop_early: bool = False
    tags: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    tools_file: str | None = None
    """The file that was given as `tools`. It is read when the run is planned."""

    @model_validator(mode="before")
    @classmethod
    def _tools_file(cls, data: Any) -> Any:
        if isinstance(data, dict) and names_a_file(data.get("tools")):
            return data | {"tools": None, "tools_file": str(data["tools"])}
        return data

    @field_validator("models", mode="before")
    @classmethod
    def _models(cls, value: object) -> object:
        """Read each dict as an endpoint. Gates are stored whole, so they take none."""
        models = list(value) if isinstance(value, list | tuple) else [value]
        for position, model in enumerate(models):
            if isinstance(model, dict | Endpoint):
                if cls is not RunOptions:
                    raise ValueError("name an endpoint by its saved name, or as endpoint:FILE.yaml")
                models[position] = Endpoint.parse(model, "The endpoint")
        return models


def asks_for_judge(options: RunOptions) -> bool:
    """Whether any of the options is about a judge."""
    return bool(options.judge or options.rubric or options.judge_sample or options.judge_unscored)
