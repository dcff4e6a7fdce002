"""Replies, kept so that nobody pays twice."""

import json
import time

from pydantic_core import to_json

from evalcore.records.calls import Reply, Tokens
from evalcore.store.sqlite import SqliteFile

REUSE_SECONDS = 24 * 3600
KEEP_SECONDS = 30 * 24 * 3600


class ReplyCache(SqliteFile):
    """Each reply is stored with the slot of the run that paid for it.

    That run finds it again for 30 days, cache on or off, which is what makes resuming free. Other
    runs may reuse it for 24 hours.
    """

    FILE = "cache.sqlite"
    MIGRATIONS = (
        """CREATE TABLE replies (key TEXT, slot TEXT, created REAL, reply BLOB);
        CREATE INDEX replies_by_key ON replies (key, created);
        CREATE INDEX replies_by_age ON replies (created)""",
    )

    def get(self, key: str, slot: str, reuse_before: float | None) -> Reply | None:
        """This slot's own reply; else, marked as cached, the newest from before that time."""
        with self._errors():
            if not self._db.in_transaction:  # One read until the next write spares a lock a call.
                self._db.execute("BEGIN")
            rows = self._db.execute(
                "SELECT slot = ?2, created, reply FROM replies WHERE key = ?1 "
                "AND (slot = ?2 OR created BETWEEN ?3 AND ?4)",
                (key, slot, time.time() - REUSE_SECONDS, reuse_before or 0),
            ).fetchall()
        if not rows:
            return None
        own, _, reply = max(rows)
        fields = json.loads(reply)
        tokens = fields["tokens"] and Tokens(*fields["tokens"])
        return Reply(**fields | {"tokens": tokens, "cached": not own})

    def put(self, replies: list[tuple[str, str, Reply]]) -> None:
        """Store replies under their keys and slots."""
        now = time.time()
        with self._transaction() as db:
            db.executemany(
                "INSERT INTO replies VALUES (?, ?, ?, ?)",
                [(key, slot, now, to_json(reply)) for key, slot, reply in replies],
            )

    def prune(self) -> None:
        """Forget what is too old for anyone."""
        with self._transaction() as db:
            db.execute("DELETE FROM replies WHERE created < ?", (time.time() - KEEP_SECONDS,))

    def forget(self, run_uid: str) -> None:
        """Forget the replies of a deleted run."""
        with self._transaction() as db:
            db.execute("DELETE FROM replies WHERE slot LIKE ?", (f"{run_uid}:%",))
