"""Replies, kept so that nobody pays twice."""

import json
import time

from pydantic_core import to_json

from evalcore.records.calls import Reply, Tokens
from evalcore.store.sqlite import SqliteFile

REUSE_SECONDS = 24 * 3600
KEEP_SECONDS = 30 * 24 * 3600


class ReplyCache(SqliteFile):
    """The cached replies of a workspace.

    Each is stored with a slot that names who paid for it: the `uid` of a job, or of one of its
    runs, then a colon and the item. That job finds the reply again for 30 days, with the cache on
    or off, which is what makes resuming free. Other jobs may reuse it for 24 hours.
    """

    FILE = "cache.sqlite"
    MIGRATIONS = (
        """CREATE TABLE replies (key TEXT, slot TEXT, created REAL, reply BLOB);
        CREATE INDEX replies_by_key ON replies (key, created);
        CREATE INDEX replies_by_age ON replies (created)""",
    )

    def get(self, key: str, slot: str, reuse_before: float | None) -> Reply | None:
        """The slot's own reply to a request, or else another's, which is marked as cached.

        Another's must date from before `reuse_before`. With None, only the slot's own is used.
        """
        with self._errors():
            if not self._db.in_transaction:
                # Reading on in one transaction, until the next write, spares a lock for each call.
                self._db.execute("BEGIN")
            rows = self._db.execute(
                "SELECT slot = ?2, created, reply FROM replies WHERE key = ?1 "
                "AND (slot = ?2 OR created BETWEEN ?3 AND ?4)",
                (key, slot, time.time() - REUSE_SECONDS, reuse_before or 0),
            ).fetchall()
        if not rows:
            return None
        is_own, _, reply = max(rows)  # The slot's own if there is one, and the newest of them.
        fields = json.loads(reply)
        if fields["tokens"]:
            fields["tokens"] = Tokens(*fields["tokens"])
        fields["cached"] = not is_own
        return Reply(**fields)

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

    def forget(self, uid: str) -> None:
        """Forget the replies that a deleted job or run paid for."""
        with self._transaction() as db:
            db.execute("DELETE FROM replies WHERE instr(slot, ?) = 1", (f"{uid}:",))
