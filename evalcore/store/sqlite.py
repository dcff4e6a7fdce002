"""The SQLite files, for work that is too frequent for DuckDB's lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from filelock import FileLock

from evalcore.records.errors import StorageError


class SqliteFile:
    """A file in write-ahead mode, whose format is a list of numbered steps."""

    FILE: str
    MIGRATIONS: tuple[str, ...]

    def __init__(self, home: Path) -> None:
        self.path = home / self.FILE
        with self._errors(), FileLock(home / "sqlite.lock"):
            self._db = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > len(self.MIGRATIONS):
                self._db.close()
                raise StorageError(f"{self.path} was written by a newer Evalcore. Upgrade it.")
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            for number, step in enumerate(self.MIGRATIONS[version:], version + 1):
                self._db.executescript(f"BEGIN; {step}; PRAGMA user_version = {number}; COMMIT")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def copy_to(self, path: Path) -> None:
        """A consistent copy, while others write."""
        with self._errors(), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise StorageError(f"Cannot use {self.path}: {error}") from None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._errors(), self._db:
            self._db.commit()
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db
