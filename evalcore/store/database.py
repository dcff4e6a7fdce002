"""One DuckDB file, shared between processes by attaching it for each operation under a lock."""

import shutil
import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout

from evalcore.records.errors import StorageError
from evalcore.store.locks import SCRATCH, Locks
from evalcore.store.migrations import MIGRATIONS
from evalcore.store.sql import ROW_GROUP_ROWS, Connection, one

DATABASE_FILE = "evalcore.duckdb"
STORAGE_VERSION = "v2.0.0"
"""DuckDB's own file format. Left open, a newer DuckDB would write files that this one cannot read."""
_LOCK_SECONDS = 120
_MEMORY_MB = 512
_MOST_MEMORY_MB = 16_384
_WRITE_OPTIONS = f"ROW_GROUP_SIZE {ROW_GROUP_ROWS}"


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
            self.locks = Locks(home)
        except OSError as error:
            raise StorageError(f"Cannot use {home} as the workspace: {error.strerror}.") from None
        self._rewritten_path = home / "rewritten.duckdb"
        self._threads = threading.RLock()
        self._reading = self._writing = False
        self._processes = FileLock(home / "evalcore.lock", _LOCK_SECONDS)
        self._memory = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{_MEMORY_MB}MB",
                "temp_directory": str(home / "spill"),
            }
        )
        if migrate:
            self.migrate()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep every other thread and process away from the file."""
        try:
            with self._threads, self._acquire():
                yield
        except Timeout:
            raise StorageError(f"Another process has held {self.path} for too long.") from None
        except (duckdb.OperationalError, duckdb.FatalException, OSError) as error:
            raise StorageError(f"Cannot use {self.path}: {error}") from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # This is how DuckDB reports Ctrl-C.
                raise KeyboardInterrupt from None
            raise

    def _acquire(self) -> AbstractContextManager[object]:
        while True:
            try:
                return self._processes.acquire(poll_interval=0.004)
            except Timeout:
                # Rewriting a very large file takes longer, and must not make a running job fail.
                if not self._rewritten_path.exists():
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
            try:
                self._memory.execute(f"{_attach(self.path, 'store', options)}; USE store")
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
                self.locks.mark_unfinished("upgrade")  # What older releases deleted is not erased.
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

    def rewrite(self) -> None:
        """Copy the rows into a new file, which takes the old one's place.

        DuckDB leaves a deleted row's bytes where they are, and never gives the space back.
        """
        with self.locked():
            try:
                # DuckDB copies 2,048 rows at once, however long their texts are.
                memory_mb = _MEMORY_MB
                while not self._copy_rows(memory_mb):
                    memory_mb *= 2
                shutil.copymode(self.path, self._rewritten_path)
                self._rewritten_path.replace(self.path)
            finally:
                self._discard_rewritten()

    def _copy_rows(self, memory_mb: int) -> bool:
        """Fill the new file, or return False if that needs more memory, and more can be given."""
        self._discard_rewritten()
        with self._attached("READ_WRITE") as db:
            db.execute("CHECKPOINT store")  # No log may be left to replay on the new file.
            try:
                db.execute(f"SET memory_limit = '{memory_mb}MB'")
                db.execute(_attach(self._rewritten_path, "rewritten", _WRITE_OPTIONS))
                db.execute("COPY FROM DATABASE store TO rewritten; CHECKPOINT rewritten")
            except duckdb.OutOfMemoryException:
                if memory_mb >= _MOST_MEMORY_MB:
                    raise
                return False
            finally:
                db.execute("DETACH DATABASE IF EXISTS rewritten")
                db.execute(f"SET memory_limit = '{_MEMORY_MB}MB'")
        return True

    def _discard_rewritten(self) -> None:
        for file in self.path.parent.glob(f"{self._rewritten_path.name}*"):
            file.unlink()

    @contextmanager
    def scratch_folder(self) -> Iterator[Path]:
        """A temporary folder in the workspace. If its process is killed, a clean-up removes it."""
        name = SCRATCH + uuid.uuid4().hex
        folder = self.path.parent / name
        try:
            with self.locks.hold(name):
                folder.mkdir()
                try:
                    yield folder
                finally:
                    shutil.rmtree(folder, ignore_errors=True)
        except OSError as error:
            raise StorageError(f"Cannot write to {folder.parent}: {error.strerror}.") from None
        finally:
            self.locks.discard(name)


def _attach(path: Path, name: str, options: str) -> str:
    """The statement that attaches a file under a name."""
    quoted = str(path).replace("'", "''")
    return (
        f"ATTACH '{quoted}' AS {name} (TYPE duckdb, STORAGE_VERSION '{STORAGE_VERSION}', {options})"
    )
