"""Storing small named records as JSON, such as rubrics, connections, gates and the settings."""

from collections.abc import Callable
from typing import Generic, TypeVar

from evalcore.records.base import Record
from evalcore.records.settings import WorkspaceSettings
from evalcore.store.database import Database
from evalcore.store.sql import one

RecordT = TypeVar("RecordT", bound=Record)


class Collection(Generic[RecordT]):
    """The stored records of one kind. Each has a name, and a name may have several versions."""

    def __init__(self, database: Database, kind: str, record_type: type[RecordT]) -> None:
        self._database = database
        self._kind = kind
        self._record_type = record_type

    def put(self, name: str, record: RecordT) -> None:
        """Store a record as the only version of a name, replacing any that it had."""
        with self._database.write() as db:
            db.execute("DELETE FROM documents WHERE kind = ? AND name = ?", [self._kind, name])
            db.execute(
                "INSERT INTO documents VALUES (?, ?, 1, ?)",
                [self._kind, name, record.model_dump_json()],
            )

    def add_version(self, name: str, record: RecordT, first: int = 1) -> RecordT:
        """Store a record as the next version of a name, or as version `first` of a new name.

        Returns:
            The record as it was stored, with its `version` field set.
        """
        with self._database.write() as db:
            query = "SELECT max(version) FROM documents WHERE kind = ? AND name = ?"
            latest_version = one(db, query, [self._kind, name])
            version = first if latest_version is None else latest_version + 1
            record = record.replace(version=version)
            db.execute(
                "INSERT INTO documents VALUES (?, ?, ?, ?)",
                [self._kind, name, version, record.model_dump_json()],
            )
        return record

    def rewrite_version(self, name: str, version: int, record: RecordT) -> None:
        """Store a record in the place of one version, from which something has to be erased."""
        with self._database.write() as db:
            db.execute(
                "UPDATE documents SET body = ? WHERE kind = ? AND name = ? AND version = ?",
                [record.model_dump_json(), self._kind, name, version],
            )

    def versions(self, name: str) -> list[RecordT]:
        """Every version of a name, oldest first."""
        rows = self._database.rows(
            "SELECT body FROM documents WHERE kind = ? AND name = ? ORDER BY version",
            [self._kind, name],
        )
        return [self._record_type.model_validate_json(body) for (body,) in rows]

    def get(self, name: str) -> RecordT | None:
        """The latest version of a name, or None if nothing is stored under it."""
        versions = self.versions(name)
        return versions[-1] if versions else None

    def all(self) -> dict[str, RecordT]:
        """The latest version of every name, sorted by name."""
        rows = self._database.rows(
            "SELECT name, arg_max(body, version) FROM documents WHERE kind = ? "
            "GROUP BY name ORDER BY name",
            [self._kind],
        )
        return {name: self._record_type.model_validate_json(body) for name, body in rows}

    def names(self) -> list[str]:
        """Every name, without reading its record."""
        query = "SELECT DISTINCT name FROM documents WHERE kind = ? ORDER BY name"
        return [name for (name,) in self._database.rows(query, [self._kind])]

    def rename(self, old: str, new: str) -> None:
        """Move every version of a name to another, and set the `name` field of each."""
        with self._database.write() as db:
            db.execute(
                """UPDATE documents
                SET name = $new, body = json_merge_patch(body, json_object('name', $new))
                WHERE kind = $kind AND name = $old""",
                {"kind": self._kind, "old": old, "new": new},
            )

    def delete(self, name: str) -> None:
        """Remove every version of a name."""
        with self._database.write() as db:
            db.execute("DELETE FROM documents WHERE kind = ? AND name = ?", [self._kind, name])


class DocumentStore:
    """The part of the store that holds the collections of records, and the workspace's settings."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def collection(self, kind: str, record_type: type[RecordT]) -> Collection[RecordT]:
        """The records of one kind. `kind` is stored, so changing it needs a migration."""
        return Collection(self._database, kind, record_type)

    def settings(self) -> WorkspaceSettings:
        """The workspace's settings, or the defaults if none have been stored."""
        return self._settings_collection().get("") or WorkspaceSettings()

    def change_settings(self, change: Callable[[WorkspaceSettings], WorkspaceSettings]) -> None:
        """Apply `change` to the settings, under a lock so that no concurrent change is lost."""
        with self._database.locked():
            self._settings_collection().put("", change(self.settings()))

    def _settings_collection(self) -> Collection[WorkspaceSettings]:
        """The collection for the settings. It holds at most one record, under the empty name."""
        return self.collection("settings", WorkspaceSettings)
