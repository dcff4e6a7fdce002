"""One DuckDB file, shared between processes by attaching it for each operation under a lock."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from evalcore.records.errors import StorageError
from evalcore.store.migrations import MIGRATIONS
from evalcore.store.sql import Connection, one

DATABASE_FILE = "evalcore.duckdb"
STORAGE_VERSION = "v2.0.0"
"""DuckDB's own file format. Left open, a newer DuckDB would write files that this one cannot read."""
_LOCK_SECONDS = 120
# Detaching rewrites the last row group of each changed table, and attaching lists every row group.
# So row groups should be neither large nor very many.
_WRITE_OPTIONS = "ROW_GROUP_SIZE 4096"


class Database:
    """A workspace's DuckDB file.

    DuckDB lets one process at a time hold a file, so nobody holds it for longer than one operation.
    """

    def __init__(self, home: Path, *, migrate: bool = True) -> None:
        self.path = home / DATABASE_FILE
        if "?" in str(home):  # DuckDB would look for its log in another folder.
            raise StorageError(f"Cannot use {home} as the workspace: its path holds a “?”.")
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot use {home} as the workspace: {error.strerror}.") from None
        self._threads = threading.RLock()
        self._reading = self._writing = False
        self._processes = FileLock(home / "evalcore.lock", _LOCK_SECONDS)
        self._memory = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": "512MB",
                "temp_directory": str(home / "spill"),
            }
        )
        if migrate:
            self.migrate()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other thread and process away from the file."""
        try:
            with self._threads, self._processes.acquire(poll_interval=0.004):
                yield
        except Timeout:
            raise StorageError(f"Another process has held {self.path} for too long.") from None
        except (duckdb.OperationalError, duckdb.FatalException, OSError) as error:
            raise StorageError(f"Cannot use {self.path}: {error}") from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # This is how DuckDB reports Ctrl-C.
                raise KeyboardInterrupt from None
            raise

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection for a few quick queries. Inside another read or write, it shares that one."""
        with self._threads:
            if self._reading or self._writing:
                yield self._memory
                return
            with self._attached("READ_ONLY") as db:
                self._reading = True
                try:
                    yield db
                finally:
                    self._reading = False

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction. Inside another, it is a part of that one."""
        with self._threads:
            if self._writing:
                yield self._memory
                return
            with self._attached(_WRITE_OPTIONS) as db:
                db.begin()
                self._writing = True
                try:
                    yield db
                except BaseException:
                    with suppress(duckdb.Error):
                        db.rollback()
                    raise
                finally:
                    self._writing = False
                db.commit()

    def rows(self, sql: str, parameters: object = None) -> list[tuple[Any, ...]]:
        """The rows of one query."""
        with self.read() as db:
            return db.execute(sql, parameters).fetchall()

    @contextmanager
    def _attached(self, options: str) -> Iterator[Connection]:
        with self.locked():
            path = str(self.path).replace("'", "''")
            try:
                options = f"TYPE duckdb, STORAGE_VERSION '{STORAGE_VERSION}', {options}"
                self._memory.execute(f"ATTACH '{path}' AS store ({options}); USE store")
                yield self._memory
            finally:
                self._memory.execute("USE memory; DETACH DATABASE IF EXISTS store")

    def migrate(self) -> None:
        """Bring the file to today's format: a copy first, then every step or none."""
        with self.locked():
            version = self._version()
            if version > len(MIGRATIONS):
                raise StorageError(
                    f"{self.path} was written by a newer Evalcore (format {version}; this release "
                    f"reads up to {len(MIGRATIONS)}). It is untouched. Upgrade Evalcore to open it."
                )
            if version == len(MIGRATIONS):
                return
            if version:
                self.copy_to(self.path.with_name(f"evalcore.format-{version}.duckdb"))
            try:
                with self.write() as db:
                    db.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER)")
                    for number, step in enumerate(MIGRATIONS[version:], version + 1):
                        step(db)
                        db.execute("INSERT INTO migrations VALUES (?)", [number])
            except (duckdb.Error, ValueError) as error:
                raise StorageError(
                    f"Cannot upgrade {self.path}; it is unchanged: {error}"
                ) from None

    def _version(self) -> int:
        if not self.path.exists():
            return 0
        with self.read() as db:
            tables = {name for (name,) in db.execute("SHOW TABLES").fetchall()}
            if tables and "migrations" not in tables:
                raise StorageError(f"{self.path} is not an Evalcore database.")
            if not tables:
                return 0
            return int(one(db, "SELECT max(version) FROM migrations"))

    def copy_to(self, path: Path) -> None:
        """A whole copy, with anything that a killed writer left in the log folded in."""
        with self.locked():
            with self._attached("READ_WRITE") as db:
                db.execute("CHECKPOINT store")
            shutil.copyfile(self.path, path)
