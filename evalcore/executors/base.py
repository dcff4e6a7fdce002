"""The one interface through which a job has its batches worked on."""

import pickle
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from evalcore.executors.tasks import TaskResult
from evalcore.records.errors import WorkersError

Argument = TypeVar("Argument")
Value = TypeVar("Value")


class SharedFunction(Generic[Argument, Value]):
    """A function that is called many times, and so is pickled once, with all that it holds."""

    def __init__(self, function: Callable[[Argument], Value]) -> None:
        self.function = function
        self.key = uuid.uuid4().hex

    @cached_property
    def pickled(self) -> bytes:
        """The function as bytes."""
        from evalcore.executors.pickling import pickled

        return pickled(self.function)


class Executor(ABC):
    """Calls functions that need nothing but their argument: no key, no store and no shared disk."""

    batch_seconds: ClassVar[float]
    """How long a batch should take, so that sending it costs little beside working on it."""
    runs_user_code: ClassVar[bool]
    """Whether the user's own models and scorers are called here too, and not in the job's process."""

    workers = 0
    """How many calls other processes can work on at once."""

    @abstractmethod
    async def call(
        self, function: SharedFunction[Argument, Value], argument: Argument
    ) -> tuple[Value, float]:
        """Return what the function returns, and the seconds that it took.

        Raises:
            WorkersError: The workers cannot go on.
        """

    @abstractmethod
    def expect(self, function: SharedFunction[Any, Any], seconds: float) -> None:
        """Say how long the remaining calls of a function would take on one core."""

    @abstractmethod
    def close(self) -> None:
        """Give up what is still being worked on, and let the workers go."""


def unpacked(reply: bytes) -> tuple[Any, float]:
    """The value and the seconds in what `run_task` returned."""
    result: TaskResult = pickle.loads(reply)
    if result.problem:
        raise WorkersError(result.problem)
    return result.value, result.seconds
