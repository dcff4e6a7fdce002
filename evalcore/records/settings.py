"""What a workspace remembers between commands."""

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.calls import Limit
from evalcore.records.models import Price


class WorkspaceSettings(Record):
    """Defaults, the monthly budget, prices and baselines."""

    model: str | None = None
    judge: str | None = None
    rubric: str | None = None
    monthly: Limit = Limit()
    prices: dict[str, Price] = Field(default_factory=dict)
    """The user's prices, by PROVIDER:NAME. They take the place of list prices."""
    baselines: dict[str, str] = Field(default_factory=dict)
    """The pinned run of each dataset name."""
