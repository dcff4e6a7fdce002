"""The options that say how files are read."""

from typing import Annotated

from pydantic import AliasChoices, Field, NonNegativeInt, field_validator

from evalcore.records.base import ONE_OR_MANY, Record
from evalcore.records.columns import EVERY_SCORE, BlankMeans, ColumnRole, Columns, ExpectedAs, Role
from evalcore.records.errors import EvalcoreError
from evalcore.records.scales import ScaleChoice

ColumnNames = Annotated[tuple[str, ...], ONE_OR_MANY]
"""One column's name, or several. The one name "" stands for no column."""
_ROLES_OF_A_MODEL = ("score", "grade", "context", "retrieved ids", "tool calls")
"""The roles whose column may be written as COLUMN=OUTPUT."""


class FileOptions(Record):
    """All that a user can choose about how files are read. What is left out is guessed."""

    input: str | None = None
    expected: str | None = None
    id: str | None = None
    outputs: ColumnNames = Field((), validation_alias=AliasChoices("outputs", "output"))
    model_column: str | None = None
    instruction: ColumnNames = ()
    system_column: ColumnNames = ()
    context: ColumnNames = ()
    tools_column: ColumnNames = ()
    tool_calls: ColumnNames = ()
    retrieved: ColumnNames = ()
    relevant: ColumnNames = ()
    option_columns: ColumnNames = Field(
        (), validation_alias=AliasChoices("option_columns", "option")
    )
    expected_as: ExpectedAs | None = None
    scores: ColumnNames = Field((), validation_alias=AliasChoices("scores", "score"))
    humans: ColumnNames = Field((), validation_alias=AliasChoices("humans", "human"))
    other: ColumnNames = ()
    scale: tuple[float, float] | None = None
    pass_mark: float | None = None
    blank_means: BlankMeans | None = None
    lower_is_better: ColumnNames = ()
    higher_is_better: ColumnNames = ()
    match: str | None = None
    model_names: dict[str, str] = Field(default_factory=dict)
    outputs_file: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header_row: NonNegativeInt | None = None
    """The header's line, counted from 1. With 0 the file has no header."""

    @field_validator("scale", mode="before")
    @classmethod
    def _scale(cls, value: object) -> object:
        return value.split(",") if isinstance(value, str) else value

    @field_validator("model_names", mode="before")
    @classmethod
    def _model_names(cls, value: object) -> object:
        if not isinstance(value, list | tuple):
            return value
        if not all(isinstance(pair, str) and "=" in pair for pair in value):
            raise ValueError("write each as OLD=NEW")
        return dict(pair.rsplit("=", 1) for pair in value)

    @property
    def columns(self) -> Columns:
        """The roles and scales that the user chose."""
        listed: dict[Role, tuple[str, ...]] = {
            "instruction": self.instruction,
            "system": self.system_column,
            "context": self.context,
            "tools": self.tools_column,
            "tool calls": self.tool_calls,
            "retrieved ids": self.retrieved,
            "relevant ids": self.relevant,
            "option": self.option_columns,
            "score": self.scores,
            "grade": self.humans,
            "other": self.other,
        }
        roles: dict[str, ColumnRole] = {}
        for role, columns in listed.items():
            for written in filter(None, columns):
                column, model = written, ""
                if role in _ROLES_OF_A_MODEL and "=" in written:
                    column, _, model = written.rpartition("=")
                if column in roles and roles[column].role != role:
                    raise EvalcoreError(f"The column “{column}” is given two roles. Choose one.")
                roles[column] = ColumnRole(role=role, of=model)
        return Columns(
            input=self.input,
            expected=self.expected,
            id=self.id,
            outputs=tuple(filter(None, self.outputs)) if self.outputs else None,
            model=self.model_column,
            expected_as=self.expected_as,
            blank_means=self.blank_means,
            roles=roles,
            complete=tuple(role for role, names in listed.items() if names and role != "other"),
            scales=self._scales(),
            model_names=self.model_names,
        )

    def _scales(self) -> dict[str, ScaleChoice]:
        scales = {}
        if self.scale or self.pass_mark is not None:
            low, high = self.scale or (None, None)
            scales[EVERY_SCORE] = ScaleChoice(low=low, high=high, passing=self.pass_mark)
        for name in self.higher_is_better:
            scales[name] = ScaleChoice(lower_is_better=False)
        for name in self.lower_is_better:
            scales[name] = ScaleChoice(lower_is_better=True)
        return scales
