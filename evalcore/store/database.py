"""One DuckDB file, shared between processes by attaching it for each operation under a lock."""

import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout
from pydantic_core import to_json

from evalcore.records.errors import StorageError
from evalcore.store.migrations import MIGRATIONS

Connection = duckdb.DuckDBPyConnection
DATABASE_FILE = "evalcore.duckdb"
_LOCK_SECONDS = 120


class Database:
    """DuckDB lets one process hold a file, so nobody holds it for longer than one operation."""

    def __init__(self, home: Path, *, migrate: bool = True) -> None:
        self.path = home / DATABASE_FILE
        if "?" in str(home):  # DuckDB would look for its log in another folder.
            raise StorageError(f"Cannot use {home} as the workspace: its path holds a “?”.")
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot use {home} as the workspace: {error.strerror}.") from None
        self._threads, self._reading = threading.RLock(), False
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

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection for a few quick queries. Reads within a read share its turn at the file."""
        with self._threads:
            if self._reading:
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
        """A transaction."""
        # Detaching rewrites the last row group of each changed table, and attaching lists them
        # all, so they are neither large nor very many.
        with self._attached("ROW_GROUP_SIZE 4096") as db:
            db.begin()
            try:
                yield db
            except BaseException:
                with suppress(duckdb.Error):
                    db.rollback()
                raise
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
                self._memory.execute(
                    f"ATTACH '{path}' AS store (TYPE duckdb, {options}); USE store"
                )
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
                        if isinstance(step, str):
                            db.execute(step)
                        else:
                            step(db)
                        db.execute("INSERT INTO migrations VALUES (?)", [number])
            except duckdb.Error as error:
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
            return int(one(db, "SELECT max(version) FROM migrations")) if tables else 0

    def copy_to(self, path: Path) -> None:
        """A whole copy, with anything that a killed writer left in the log folded in."""
        with self.locked():
            with self._attached("READ_WRITE") as db:
                db.execute("CHECKPOINT store")
            shutil.copyfile(self.path, path)


def one(db: Connection, sql: str, parameters: object = None) -> Any:
    """The single value that a query gives; None if it gives no row."""
    row = db.execute(sql, parameters).fetchone()
    return None if row is None else row[0]


def insert(db: Connection, table: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
    """Append rows as one JSON value: far quicker than row by row, and it loads no pandas."""
    if rows:
        values = ", ".join(f"cells[{at + 1}]" for at in range(len(rows[0])))
        db.execute(
            f"INSERT INTO {table} ({columns}) SELECT {values} "
            """FROM (SELECT unnest(json_transform_strict(?, '[["VARCHAR"]]')) AS cells)""",
            [to_json(rows).decode()],
        )


def among(positions: Sequence[int], column: str = "position") -> str:
    """A condition for these positions, with a range that lets DuckDB skip the rest."""
    if not positions:
        return "false"
    low, high = int(min(positions)), int(max(positions))
    between = f"{column} BETWEEN {low} AND {high}"
    if len(set(positions)) == high - low + 1:
        return between
    return f"{between} AND {column} IN ({', '.join(str(int(p)) for p in positions)})"
