"""Stopping a job whose model fails on everything, before it has been paid for every item."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

from evalcore.guard.errors import Stopped

TRIAL_ITEMS = 10
Key = TypeVar("Key", bound=Hashable)


class FailureWatch(Generic[Key]):
    """A job's failed items. It stops the job if the first ten all fail and no other has succeeded.

    Failures come back sooner than answers, so those ten are chosen beforehand, and are not simply
    the first to end.

    Attributes:
        causes: Why each failed item failed.
    """

    def __init__(
        self,
        pending: Sequence[Key],
        describe: Callable[[Sequence[str]], str],
        *,
        has_succeeded: bool = False,
    ) -> None:
        """`describe` turns the causes of the first items into the reason for stopping."""
        self.causes: dict[Key, str] = {}
        self._trial = pending[:TRIAL_ITEMS]
        self._describe = describe
        self._has_succeeded = has_succeeded

    def note_success(self) -> None:
        """Record that the model can do this work."""
        self._has_succeeded = True

    def note_failure(self, key: Key, cause: str) -> None:
        """Record a failure. Raises `Stopped` if there is no use in going on."""
        self.causes[key] = cause
        if self._has_succeeded or not self._trial:
            return
        if all(each in self.causes for each in self._trial):
            raise Stopped(self._describe([self.causes[each] for each in self._trial]))
