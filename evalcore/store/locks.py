"""File locks that tell live work from dead: the system frees one however its process ends."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evalcore.records.errors import EvalcoreError, StorageError

SCRATCH = "scratch-"
"""How the names of a temporary folder in the workspace, and of its lock, begin."""


class Locks:
    """Named locks in a workspace, and requests that their holders stop."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "locks"
        self._folder.mkdir(exist_ok=True)

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        """Hold a lock while working. It waits a second, since `is_held` takes the lock briefly."""
        lock = FileLock(self._folder / f"{name}.lock", timeout=1, thread_local=False)
        try:
            lock.acquire()
        except Timeout:
            raise EvalcoreError(
                f"Another process is working on {name.replace('-', ' ')}."
            ) from None
        try:
            yield
        finally:
            self.forget_cancel(name)
            lock.release()

    def is_held(self, name: str) -> bool:
        """Whether a live process holds it."""
        try:
            with FileLock(self._folder / f"{name}.lock", timeout=0):
                return False
        except Timeout:
            return True

    def any_held(self) -> bool:
        """Whether any live process holds a lock in this workspace, other than on its own folder."""
        names = [path.stem for path in self._folder.glob("*.lock")]
        return any(self.is_held(name) for name in names if not name.startswith(SCRATCH))

    @contextmanager
    def unfinished(self, name: str) -> Iterator[None]:
        """Hold a lock around work that needs a clean-up if it fails or its process is killed."""
        try:
            with self.hold(name):
                self.mark_unfinished(name)
                yield
                self.mark_finished(name)
        finally:
            self.discard(name)

    def mark_unfinished(self, name: str) -> None:
        """Note that a clean-up is due once nobody holds this lock."""
        try:
            (self._folder / f"{name}.unfinished").touch()
        except OSError as error:
            raise StorageError(f"Cannot write to {self._folder}: {error.strerror}.") from None

    def mark_finished(self, name: str) -> None:
        """Withdraw that note."""
        (self._folder / f"{name}.unfinished").unlink(missing_ok=True)

    def abandoned(self) -> list[str]:
        """The names of the unfinished work that no live process is doing."""
        marks = self._folder.glob("*.unfinished")
        # Work that ends just now removes its mark before it frees its lock.
        return [mark.stem for mark in marks if not self.is_held(mark.stem) and mark.exists()]

    def discard(self, name: str) -> None:
        """Remove the file of a lock that nobody will take again."""
        with suppress(OSError):
            (self._folder / f"{name}.lock").unlink()

    def cancel(self, name: str) -> None:
        """Ask the holder to stop."""
        (self._folder / f"{name}.cancel").touch()

    def forget_cancel(self, name: str) -> None:
        """Withdraw that request, which the next holder must not take for its own."""
        with suppress(OSError):
            (self._folder / f"{name}.cancel").unlink()

    def is_cancelled(self, name: str) -> bool:
        """Whether someone has asked the holder to stop."""
        # It is asked before every call, and a `Path` takes four times as long.
        return os.access(f"{self._folder}/{name}.cancel", os.F_OK)
