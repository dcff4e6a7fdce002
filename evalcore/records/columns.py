"""The roles that the columns of a file have."""

from typing import Any, Literal, get_args

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.scales import ScaleChoice

Role = Literal[
    "input",
    "expected",
    "accepted",
    "id",
    "output",
    "tool calls",
    "model",
    "variant",
    "instruction",
    "system",
    "context",
    "tools",
    "retrieved ids",
    "relevant ids",
    "option",
    "score",
    "grade",
    "choice",
    "error",
    "seconds",
    "milliseconds",
    "cost",
    "input tokens",
    "output tokens",
    "other",
]
"""What a column is for.

- "accepted": one more right answer, beside the expected one.
- "tool calls": the calls that an answer made, beside the column of its words.
- "variant": a setting, such as a prompt's version, that is added to the model's name.
- "tools": the declarations of the tools that a model may call.
- "retrieved ids", "relevant ids": the documents that a system found, best first, and those that it
  should have found.
- "option": one option of a multiple-choice question, or a list of them.
- "score", "grade": a tool's or a judge's mark of an answer, and a person's.
- "choice": a rater's choice between two answers.
- "seconds", "milliseconds": an answer's latency.
"""
ROLES: tuple[Role, ...] = get_args(Role)
SINGLE_ROLES: tuple[Role, ...] = ("input", "expected", "id", "model")
"""The roles that one column at most has. Each is a field of `Columns`."""
MEASURE_ROLES: tuple[Role, ...] = (
    "seconds",
    "milliseconds",
    "cost",
    "input tokens",
    "output tokens",
)
ID_ROLES: tuple[Role, ...] = ("retrieved ids", "relevant ids")
ANSWER_ROLES: tuple[Role, ...] = ("score", "grade", "error", *MEASURE_ROLES)
"""The roles that describe an answer, and never a case."""
ExpectedAs = Literal["letter", "text", "from-0", "from-1", "added", "none"]
"""How expected answers name the right option: by its letter, by its text, or by its number counted
from 0 or from 1. With "added" the option columns hold only wrong answers, and the expected one is
put among them. With "none" it names no option.
"""
BlankMeans = Literal["no", "yes", "missing"]
EVERY_SCORE = ""
"""In `Columns.scales`, the name whose choice applies to each score that has none of its own."""


class ColumnRole(Record):
    """What one column is for.

    Attributes:
        role: The role.
        of: In a file with a column for each model, the output column whose answers this one
            describes. For scores without any answer text it is the model's name. It is empty if
            the column describes the case, or the only answer in its row.
        name: What the column is called without its model, so that "gpt_score" and "claude_score"
            are one score. If it is empty, the column's own name is used.
    """

    role: Role
    of: str = ""
    name: str = ""


class Columns(Record):
    """What each column of a file is for. What is None is guessed; an empty name means none.

    The same record holds a user's choices, which may be few, and the settled roles of a dataset.
    """

    input: str | None = None
    expected: str | None = None
    id: str | None = None
    outputs: tuple[str, ...] | None = None
    model: str | None = None
    """In the long layout, the column that names the model of each row."""
    several_answers: bool | None = None
    """Whether an expected cell lists several accepted answers."""
    expected_as: ExpectedAs | None = None
    """How the expected answers name the right option, where there are options."""
    blank_means: BlankMeans | None = None
    """What a blank is in a score that otherwise has only ticks. A tick is then the opposite."""
    roles: dict[str, ColumnRole] = Field(default_factory=dict)
    """The roles of the remaining columns, by column."""
    complete: tuple[Role, ...] = ()
    """The roles that `roles` lists in full, so that no further column is guessed to have them."""
    scales: dict[str, ScaleChoice] = Field(default_factory=dict)
    """The scale of each score and grade, by its name."""
    model_names: dict[str, str] = Field(default_factory=dict)
    """The name that a model is to have, by the name that it has in the file."""

    def having(self, *roles: Role) -> list[str]:
        """The columns in `roles` that have one of these roles."""
        return [column for column, given in self.roles.items() if given.role in roles]

    def names_of(self, *roles: Role) -> list[str]:
        """The names under which cases and answers keep the columns that have these roles."""
        return list(dict.fromkeys(self.name_of(column) for column in self.having(*roles)))

    def name_of(self, column: str) -> str:
        """What a column is called without its model."""
        return self.role_of(column).name or column

    def role_of(self, column: str) -> ColumnRole:
        """The role of any column."""
        for role in SINGLE_ROLES:
            if column == getattr(self, role):
                return ColumnRole(role=role)
        if column in (self.outputs or ()):
            return ColumnRole(role="output")
        return self.roles.get(column) or ColumnRole(role="other")

    def with_role(self, column: str, new: ColumnRole) -> "Columns":
        """Give a column a role in place of the one that it had."""
        changes: dict[str, Any] = {
            field: "" for field in SINGLE_ROLES if getattr(self, field) == column
        }
        if new.role == "expected" and self.expected not in (None, column):
            changes["expected_as"] = None  # It described the earlier column.
        roles = {name: given for name, given in self.roles.items() if name != column}
        if self.outputs is not None:
            changes["outputs"] = tuple(name for name in self.outputs if name != column)
        if new.role == "output":
            changes["outputs"] = (*changes.get("outputs", ()), column)
        elif new.role in SINGLE_ROLES and not new.of:
            changes[new.role] = column
        else:
            roles[column] = new
        return self.replace(**changes, roles=roles)

    def updated(self, later: "Columns") -> "Columns":
        """Lay later choices over these. A column that they name loses its earlier role."""
        merged = self
        if self.expected and later.expected not in (None, self.expected):
            # What was known of one column of expected answers does not hold for another.
            merged = self.replace(several_answers=None, expected_as=None)
            for column in self.having("accepted"):
                merged = merged.with_role(column, ColumnRole(role="other"))
        for column in later.named_columns:
            merged = merged.with_role(column, later.role_of(column))
        fields = later.model_dump(
            include={*SINGLE_ROLES, "outputs", "several_answers", "expected_as", "blank_means"}
        )
        roles = {
            column: given
            for column, given in merged.roles.items()
            if given.role not in later.complete or column in later.roles
        }
        scales = dict(self.scales)
        if EVERY_SCORE in later.scales:
            # It would otherwise lose to the scale that the file's format gives its main score.
            for name in merged.replace(roles=roles).names_of("score")[:1]:
                if name in scales:
                    scales[name] = scales[name].updated(later.scales[EVERY_SCORE])
        for name, choice in later.scales.items():
            scales[name] = scales.get(name, ScaleChoice()).updated(choice)
        return merged.replace(
            **{field: value for field, value in fields.items() if value is not None},
            roles=roles,
            complete=tuple(dict.fromkeys([*self.complete, *later.complete])),
            scales=scales,
            model_names=self.model_names | later.model_names,
        )

    @property
    def has_pairs(self) -> bool:
        """Whether each row names its own two models, so that no model answers every case."""
        return bool(self.having("model"))

    @property
    def named_columns(self) -> list[str]:
        """Every column that is given a role here."""
        single = [getattr(self, field) for field in SINGLE_ROLES]
        return [name for name in (*single, *(self.outputs or ()), *self.roles) if name]
