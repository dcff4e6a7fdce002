"""Small named records: rubrics, connections, saved models, settings, gates and the like."""

from collections.abc import Callable
from typing import Generic, TypeVar

from evalcore.records.base import Record
from evalcore.records.settings import WorkspaceSettings
from evalcore.store.database import Database
from evalcore.store.sql import one

R = TypeVar("R", bound=Record)


class Collection(Generic[R]):
    """The records of one kind, each under a name and a version."""

    def __init__(self, database: Database, kind: str, record: type[R]) -> None:
        self._database, self._kind, self._record = database, kind, record

    def put(self, name: str, record: R) -> None:
        """Store a record in place of any other of that name."""
        with self._database.write() as db:
            db.execute("DELETE FROM documents WHERE kind = ? AND name = ?", [self._kind, name])
            db.execute(
                "INSERT INTO documents VALUES (?, ?, 1, ?)",
                [self._kind, name, record.model_dump_json()],
            )

    def add_version(self, name: str, record: R, first: int = 1) -> R:
        """Store a record that has a `version` field as the next version of that name."""
        with self._database.write() as db:
            query = "SELECT max(version) FROM documents WHERE kind = ? AND name = ?"
            last = one(db, query, [self._kind, name])
            version = first if last is None else last + 1
            record = record.replace(version=version)
            db.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?)",
                [self._kind, name, version, record.model_dump_json()],
            )
        return record

    def versions(self, name: str) -> list[R]:
        """Every version of a name, oldest first."""
        rows = self._database.rows(
            "SELECT body FROM documents WHERE kind = ? AND name = ? ORDER BY version",
            [self._kind, name],
        )
        return [self._record.model_validate_json(body) for (body,) in rows]

    def get(self, name: str) -> R | None:
        """The latest version of a name."""
        return next(reversed(self.versions(name)), None)

    def all(self) -> dict[str, R]:
        """The latest version of every name, in the order of the names."""
        rows = self._database.rows(
            "SELECT name, arg_max(body, version) FROM documents WHERE kind = ? "
            "GROUP BY name ORDER BY name",
            [self._kind],
        )
        return {name: self._record.model_validate_json(body) for name, body in rows}

    def delete(self, name: str) -> None:
        """Remove every version of a name."""
        with self._database.write() as db:
            db.execute("DELETE FROM documents WHERE kind = ? AND name = ?", [self._kind, name])


class DocumentStore:
    """Hands out shelves."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collection(self, kind: str, record: type[R]) -> Collection[R]:
        """The shelf of a kind. The kind is stored, so it is part of the format."""
        return Collection(self._database, kind, record)

    def settings(self) -> WorkspaceSettings:
        """The workspace's settings."""
        return self.collection("settings", WorkspaceSettings).get("") or WorkspaceSettings()

    def change_settings(self, change: Callable[[WorkspaceSettings], WorkspaceSettings]) -> None:
        """Read, change and write them, with nobody else's change lost in between."""
        with self._database.locked():
            self.collection("settings", WorkspaceSettings).put("", change(self.settings()))
