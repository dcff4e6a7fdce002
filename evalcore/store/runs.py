"""Runs, and whether their processes still live."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.runs import Run
from evalcore.store.database import Connection, Database, one
from evalcore.store.ledger import Ledger
from evalcore.store.locks import Locks
from evalcore.store.questions import store_questions
from evalcore.store.rescorings import delete_rescorings
from evalcore.store.totals import run_totals

START_TIME = timedelta(seconds=30)
"""How long a new process has to take its lock."""


def lock_name(run_id: str) -> str:
    """The lock that a run's process holds."""
    return f"run-{run_id}"


class RunStore:
    """A run that has ended keeps its totals; those of a live one are added up when asked for."""

    def __init__(self, database: Database, locks: Locks) -> None:
        self._database, self._locks = database, locks

    def add(self, runs: Sequence[Run]) -> list[Run]:
        """Give the runs their ids, and store all or none."""
        with self._database.write() as db:
            stored = [run.replace(id=str(one(db, "SELECT nextval('run_ids')"))) for run in runs]
            for run in stored:
                row = [int(run.id), run.uid, run.model_dump_json()]
                db.execute("INSERT INTO runs VALUES (?, ?, ?)", row)
                store_questions(db, run)
        return stored

    def skip_ids(self, last: int) -> None:
        """Give no new run an id up to `last`: an old link must not come to name another run."""
        with self._database.write() as db:
            if last > (one(db, "SELECT max(id) FROM runs") or 0):
                short = max(0, last - one(db, "SELECT nextval('run_ids')"))
                one(db, "SELECT max(nextval('run_ids')) FROM range(?)", [short])

    def all(self) -> list[Run]:
        """Every run, newest first."""
        return self._select("id > 0")

    def get(self, run_id: str) -> Run:
        """One run."""
        number = str(run_id).strip().removeprefix("#")
        found = self._select(f"id = {int(number)}") if number.isdecimal() else []
        if not found:
            raise EvalcoreError(
                f"There is no run “{run_id}”. Choose one from the list ({Hint.LIST_RUNS})."
            )
        return found[0]

    def update(self, run_id: str, **changes: Any) -> Run:
        """Change some fields of a run, and bring its totals up to date."""
        if changes.get("status") == "starting":
            self._locks.forget_cancel(lock_name(run_id))
        with self._database.write() as db:
            if "status" in changes:  # Its results are about to change, or just have.
                delete_rescorings(db, run_id)
            return _update(db, run_id, changes)

    def delete(self, run_id: str) -> None:
        """Remove a run with its results."""
        with self._database.write() as db:
            delete_rescorings(db, run_id)
            db.execute("DELETE FROM runs WHERE id = ?", [int(run_id)])
            for table in ("results", "result_texts", "scores", "calls", "questions"):
                db.execute(f"DELETE FROM {table} WHERE run_id = ?", [int(run_id)])

    def _select(self, condition: str) -> list[Run]:
        # One lock over it all: a run cannot end between reading its status and trying its lock.
        with self._database.locked():
            with self._database.read() as db:
                rows = db.execute(f"SELECT body FROM runs WHERE {condition} ORDER BY id DESC")
                runs = [Run.model_validate_json(body) for (body,) in rows.fetchall()]
                runs = [
                    run.replace(totals=run_totals(db, run)) if run.live else run for run in runs
                ]
            return [self._interrupt(run) if self._died(run) else run for run in runs]

    def _interrupt(self, run: Run) -> Run:
        """Record what a dead process could not: that it ended, and what it had spent."""
        account = run.spec.calls.account
        with Ledger(self._database.path.parent) as ledger:
            used, leases = ledger.used(account), ledger.leases(account)
        lost = {holder: usd for holder, usd in leases.items() if not self._locks.is_held(holder)}
        late = " Its last calls count in the budget, but enter its cost only once it is resumed."
        return self.update(
            run.id,
            status="interrupted",
            reason="Its process ended before it finished." + late * bool(used.usd),
            budget_used=max(used, run.budget_used),
            lost_usd=run.lost_usd | lost,
        )

    def _died(self, run: Run) -> bool:
        if run.status == "starting" and datetime.now(UTC) - run.updated_at < START_TIME:
            return False
        return run.live and not self._locks.is_held(lock_name(run.id))


def _update(db: Connection, run_id: str, changes: dict[str, Any]) -> Run:
    body = one(db, "SELECT body FROM runs WHERE id = ?", [int(run_id)])
    if body is None:
        raise EvalcoreError(f"Run {run_id} has been deleted.")
    run = Run.model_validate_json(body).replace(**{"updated_at": datetime.now(UTC), **changes})
    if not run.live and "status" in changes:
        run = run.replace(totals=run_totals(db, run))
    if run.status == "completed" and run.totals.incomplete:
        run = run.replace(status="incomplete")
    db.execute("UPDATE runs SET body = ? WHERE id = ?", [run.model_dump_json(), int(run_id)])
    return run
