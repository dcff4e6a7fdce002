"""What a gate's stage and a suite's dataset have in common: a dataset, and how it is scored."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, PositiveInt, field_validator

from evalcore.records.base import Record
from evalcore.records.models import Settings
from evalcore.records.options import RunOptions
from evalcore.records.rubrics import Rubric


class WrittenConnection(Record):
    """A connection that a gate or a suite writes out. Its name is the PROVIDER of PROVIDER:NAME."""

    kind: str
    base_url: str = ""
    """Left out, it is the provider's usual address."""
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    context_tokens: PositiveInt | None = None


class EntryOptions(RunOptions):
    """The options of a run, and what a file can write out so that it needs nothing of a workspace."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    judge_label: str | None = Field(None, min_length=1)
    judge_connection: WrittenConnection | None = None
    judge_settings: Settings | None = None
    case_rubrics: dict[str, Rubric] = Field(default_factory=dict)
    """The rubrics that single cases name, in place of the workspace's of the same name."""
    injection_rules: dict[str, Any] | None = None
    """A rule set, in place of the workspace's. An empty one stands for the built-in rules."""


class DatasetEntry(EntryOptions):
    """A dataset in a gate or a suite, with how it is read and scored."""

    dataset: str | tuple[str, ...]
    """A file or a stored dataset, or several files to join."""

    @field_validator("dataset", mode="before")
    @classmethod
    def _dataset(cls, value: object) -> object:
        names = value if isinstance(value, list | tuple) else [value]
        if not names or not all(isinstance(name, str | int | float | Path) for name in names):
            raise ValueError("should be a file or a dataset, or a list of them")
        return tuple(map(str, names)) if names is value else str(value)

    @property
    def datasets(self) -> tuple[str, ...]:
        """Each file or stored dataset that it names."""
        return (self.dataset,) if isinstance(self.dataset, str) else self.dataset

    def require_consistent_judge(self) -> None:
        """Raise a ValueError if what is written out for the judge cannot apply."""
        if (self.judge_label or self.judge_connection or self.judge_settings) and not self.judge:
            raise ValueError("judge_label, judge_connection and judge_settings need a judge")
        if self.judge_settings and self.judge_settings.prompt:
            raise ValueError("a judge takes no prompt, so give its instructions as “system”")
