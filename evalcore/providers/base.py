"""What every provider offers, and how its calls fail."""

from enum import Enum, auto
from typing import Protocol

from evalcore.records.calls import Reply, Request
from evalcore.records.models import Model


class Failure(Enum):
    """What to do about a failed call."""

    TRANSIENT = auto()
    THROTTLED = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    REJECTED = auto()
    """This request will never work; others may."""
    FATAL = auto()
    """No request will work."""


class ProviderError(Exception):
    """One attempt failed. If it `may_be_billed`, the provider could have done the work."""

    def __init__(
        self,
        message: str,
        failure: Failure,
        *,
        retry_after: float | None = None,
        may_be_billed: bool = False,
    ) -> None:
        super().__init__(message)
        self.failure = failure
        self.retry_after = retry_after
        self.may_be_billed = may_be_billed


class Provider(Protocol):
    """One attempt at a call: no retries, cache or budget."""

    async def send(self, model: Model, request: Request) -> Reply:
        """Get a reply, or raise `ProviderError`."""

    async def list_models(self) -> list[str]:
        """The names of the models on offer."""

    async def close(self) -> None:
        """Let go of connections and processes."""
