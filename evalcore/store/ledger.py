"""What has been spent, by command and by calendar month, across processes."""

from datetime import UTC, datetime
from typing import NamedTuple

from evalcore.records.calls import Amount, Limit
from evalcore.records.runs import Run
from evalcore.store.sqlite import SqliteFile


class Lease(NamedTuple):
    """The answer to a holder's request."""

    held: Amount
    granted: bool
    """Whether `held` covers what was needed."""
    monthly: bool
    """Whether the month's limit, and not the command's, is in the way."""
    rivals: list[str]
    """Other holders of leases, who may yet give some back."""


def _month() -> str:
    return datetime.now(UTC).strftime("%Y-%m")


class Ledger(SqliteFile):
    """A process holds a lease on what its calls in flight may cost.

    A lease counts as spent until it is given back, so a dead process's counts for good.
    """

    FILE = "ledger.sqlite"
    MIGRATIONS = (
        """CREATE TABLE spending (
            holder TEXT, month TEXT, account TEXT, usd REAL, tokens REAL,
            held_usd REAL DEFAULT 0, held_tokens REAL DEFAULT 0, PRIMARY KEY (holder, month));
        CREATE INDEX spending_by_account ON spending (account)""",
    )

    def used(self, account: str | None = None, *, leases: bool = True) -> Amount:
        """By one command; or else by the workspace this month."""
        column, value = ("account", account) if account else ("month", _month())
        with self._errors():
            return Amount(
                *self._db.execute(
                    "SELECT total(usd + ?1 * held_usd), total(tokens + ?1 * held_tokens) "
                    f"FROM spending WHERE {column} = ?2",
                    (leases, value),
                ).fetchone()
            )

    def used_for(self, run: Run) -> Amount:
        """By the command that a run belongs to. A live command's leases are not yet spent.

        An imported run's spending is in no ledger here, so the run's own record counts too.
        """
        return max(self.used(run.spec.calls.account, leases=not run.live), run.budget_used)

    def leases(self, account: str) -> dict[str, float]:
        """The dollars that each holder of a command has not given back."""
        with self._errors():
            query = "SELECT holder, held_usd FROM spending WHERE account = ? AND held_usd > 0"
            return dict(self._db.execute(query, (account,)).fetchall())

    def lease(
        self,
        holder: str,
        account: str,
        *,
        spent: Amount,
        in_flight: Amount,
        wanted: Amount,
        limits: tuple[Limit, Limit],
    ) -> Lease:
        """Book what was `spent` since the last time, and lease for `in_flight` plus `wanted`.

        `limits` are the command's and the month's. A quarter more is leased where there is room,
        so that most calls need no visit here. `in_flight` stays leased whatever the answer.
        """
        with self._transaction() as db:
            row = (holder, _month())
            db.execute(
                "UPDATE spending SET held_usd = 0, held_tokens = 0 WHERE holder = ?", row[:1]
            )
            db.execute(
                "INSERT INTO spending (holder, month, account, usd, tokens) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (holder, month) DO UPDATE "
                "SET usd = usd + excluded.usd, tokens = tokens + excluded.tokens",
                (*row, account, *spent),
            )
            own, month = limits[0].left(self.used(account)), limits[1].left(self.used())
            need = in_flight.plus(wanted)
            granted = need.within(own) and need.within(month)
            roomy = Amount(*map(min, need.plus(need, 0.25), own, month))
            held = roomy if granted else in_flight
            db.execute(
                "UPDATE spending SET held_usd = ?, held_tokens = ? WHERE holder = ? AND month = ?",
                (*held, *row),
            )
            rivals = db.execute(
                "SELECT holder FROM spending WHERE holder != ? AND month = ? AND held_tokens > 0 "
                "AND (account = ? OR ?)",
                (*row, account, need.within(own)),
            ).fetchall()
        return Lease(held, granted, need.within(own), [name for (name,) in rivals])

    def rows(self) -> list[tuple[object, ...]]:
        """Everything in the ledger, for `merge`."""
        with self._errors():
            return self._db.execute("SELECT * FROM spending").fetchall()

    def merge(self, rows: list[tuple[object, ...]]) -> None:
        """Add the rows of another ledger that this one lacks."""
        with self._transaction() as db:
            db.executemany("INSERT OR IGNORE INTO spending VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
