"""File locks that tell live work from dead: the system frees one however its process ends."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from evalcore.records.errors import EvalcoreError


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
        """Whether any live process holds a lock in this workspace."""
        return any(self.is_held(path.stem) for path in self._folder.glob("*.lock"))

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
        return (self._folder / f"{name}.cancel").exists()
