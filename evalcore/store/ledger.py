"""What has been spent, by command and by calendar month, across processes."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from evalcore.records.calls import Amount, Limit
from evalcore.store.sqlite import DamagedFileError, SqliteFile

_REBUILT = "rebuilt"
"""The holder of the row that marks a rebuilt ledger, and the start of those of its estimates."""
_ESTIMATES = f"holder LIKE '{_REBUILT} %'"
_TOTALS = "account, total(usd + held_usd) AS usd, total(tokens + held_tokens) AS tokens"


class Lease(NamedTuple):
    """The answer to a holder's request."""

    held: Amount
    granted: bool
    """Whether `held` covers what was needed."""
    monthly: bool
    """Whether the month's limit, and not the command's, is in the way."""
    rivals: list[str]
    """Other holders of leases, who may yet give some back."""


def _month(moment: datetime | None = None) -> str:
    return (moment or datetime.now(UTC)).strftime("%Y-%m")


class Ledger(SqliteFile):
    """The spending of a workspace. Each command, with all its jobs, spends from one account.

    A process holds a lease on what its calls in flight may cost. A lease counts as spent until
    it is given back, so a dead process's counts for good.

    Open it with `Store.ledger`, which first rebuilds a file that is damaged or missing.
    """

    FILE = "ledger.sqlite"
    MIGRATIONS = (
        """CREATE TABLE spending (
            holder TEXT, month TEXT, account TEXT, usd REAL, tokens REAL,
            held_usd REAL DEFAULT 0, held_tokens REAL DEFAULT 0, PRIMARY KEY (holder, month));
        CREATE INDEX spending_by_account ON spending (account)""",
        """ALTER TABLE spending ADD COLUMN calls REAL DEFAULT 0;
        ALTER TABLE spending ADD COLUMN held_calls REAL DEFAULT 0""",
    )

    def used(self, account: str | None = None, *, leases: bool = True) -> Amount:
        """What an account has spent, or without one, what the workspace has spent this month.

        With `leases`, that includes what calls in flight may yet cost.
        """
        if account:
            column, value = "account", account
        else:
            column, value = "month", _month()
        with self._errors():
            return Amount(
                *self._db.execute(
                    "SELECT total(usd + ?1 * held_usd), total(tokens + ?1 * held_tokens), "
                    "total(calls + ?1 * held_calls) "
                    f"FROM spending WHERE {column} = ?2",
                    (leases, value),
                ).fetchone()
            )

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
            month = _month()
            db.execute(
                "UPDATE spending SET held_usd = 0, held_tokens = 0, held_calls = 0 WHERE holder = ?",
                (holder,),
            )
            db.execute(
                "INSERT INTO spending (holder, month, account, usd, tokens, calls) "
                "VALUES (?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (holder, month) DO UPDATE "
                "SET usd = usd + excluded.usd, tokens = tokens + excluded.tokens, "
                "calls = calls + excluded.calls",
                (holder, month, account, *spent),
            )
            budget, monthly_budget = limits
            left = budget.left(self.used(account))
            left_this_month = monthly_budget.left(self.used())
            needed = in_flight.plus(wanted)
            fits_budget = needed.within(left)
            granted = fits_budget and needed.within(left_this_month)
            held = in_flight
            if granted:
                held = needed.plus(needed, 0.25).at_most(left).at_most(left_this_month)
                held = held._replace(calls=int(held.calls))
            db.execute(
                "UPDATE spending SET held_usd = ?, held_tokens = ?, held_calls = ? "
                "WHERE holder = ? AND month = ?",
                (*held, holder, month),
            )
            # If only the month is in the way, any account's lease could free enough.
            rivals = db.execute(
                "SELECT holder FROM spending WHERE holder != ? AND month = ? "
                "AND (held_tokens > 0 OR held_calls > 0) AND (account = ? OR ?)",
                (holder, month, account, fits_budget),
            ).fetchall()
        return Lease(
            held=held, granted=granted, monthly=fits_budget, rivals=[name for (name,) in rivals]
        )

    def rows(self) -> list[tuple[object, ...]]:
        """Everything in the ledger, for `merge`."""
        with self._errors():
            return self._db.execute("SELECT * FROM spending").fetchall()

    def merge(self, rows: list[tuple[object, ...]]) -> None:
        """Add the rows of another ledger that this one lacks.

        Where either was rebuilt, its estimate stands in for rows that the other may have. So the
        estimate is cut to what those rows leave unexplained, and nothing counts twice.
        """
        with self._transaction() as db:
            db.execute("CREATE TEMP TABLE theirs AS SELECT * FROM spending WHERE false")
            db.executemany("INSERT INTO theirs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            larger_totals = db.execute(
                f"""SELECT account, max(usd), max(tokens) FROM (
                    SELECT {_TOTALS} FROM spending GROUP BY account
                    UNION ALL SELECT {_TOTALS} FROM theirs GROUP BY account) GROUP BY account"""
            ).fetchall()
            db.execute("INSERT OR IGNORE INTO spending SELECT * FROM theirs")
            db.execute("DROP TABLE theirs")
            db.executemany(
                f"""UPDATE spending SET (usd, tokens) = (
                    SELECT max(0, ?2 - usd), max(0, ?3 - tokens) FROM (
                        SELECT {_TOTALS} FROM spending WHERE account = ?1 AND NOT {_ESTIMATES}))
                WHERE account = ?1 AND {_ESTIMATES}""",
                larger_totals,
            )

    def check(self) -> None:
        """Raise `DamagedFileError` unless the whole file reads, and every figure is an amount."""
        with self._errors():
            (structure,) = self._db.execute("PRAGMA integrity_check(1)").fetchone()
            (bad_rows,) = self._db.execute(
                "SELECT count(*) FROM spending WHERE typeof(usd) != 'real' "
                "OR typeof(tokens) != 'real' OR month NOT GLOB '[0-9][0-9][0-9][0-9]-[0-9][0-9]'"
            ).fetchone()
        if structure != "ok" or bad_rows:
            raise DamagedFileError(f"{self.path} is damaged.")

    def rebuild(self, spending: Mapping[str, tuple[Amount, datetime]]) -> None:
        """Fill a new ledger with what each account spent and when, and mark it as rebuilt."""
        rows = [(_REBUILT, _month(), "", *Amount())]
        for account, (amount, moment) in spending.items():
            rows.append((f"{_REBUILT} {account}", _month(moment), account, *amount))
        with self._transaction() as db:
            db.executemany("INSERT INTO spending VALUES (?, ?, ?, ?, ?, 0, 0, ?, 0)", rows)

    def was_rebuilt_this_month(self) -> bool:
        """Whether this month's figure is an estimate."""
        with self._errors():
            query = "SELECT 1 FROM spending WHERE holder = ? AND month = ?"
            return bool(self._db.execute(query, (_REBUILT, _month())).fetchall())
