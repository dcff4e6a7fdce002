"""The results of old runs as newer rules score them.

A run's own results never change. Its rescoring is stored beside it under a negative id, which no
list shows, and is thrown away when the run is resumed or deleted.
"""

from collections.abc import Iterable, Sequence

from evalcore.records.results import Result
from evalcore.records.runs import Run, Scoring
from evalcore.store.database import Connection, Database, one
from evalcore.store.results import ResultStore
from evalcore.store.totals import run_totals


class RescoringStore:
    """Under its row in `runs`, the `uid` column holds the id of the run that was scored again."""

    def __init__(self, database: Database, results: ResultStore) -> None:
        self._database, self._results = database, results

    def find(self, run: Run, scoring: Scoring) -> Run | None:
        """The run as `scoring` grades it, if that has been worked out."""
        query = "SELECT body FROM runs WHERE id < 0 AND uid = ? AND body IS NOT NULL"
        for (body,) in self._database.rows(query, [run.id]):
            stored = Run.model_validate_json(body)
            if stored.spec.scoring == scoring:
                names = ("spec", "totals", "status", "rescored_as")
                return run.replace(**{name: getattr(stored, name) for name in names})
        return None

    def add(self, run: Run, scoring: Scoring, batches: Iterable[Sequence[Result]]) -> Run:
        """Store results, and return the run as they show it. Nobody sees them before all are in."""
        with self._database.write() as db:
            lowest = (
                "SELECT least(0, (SELECT min(id) FROM runs), (SELECT min(run_id) FROM results))"
            )
            id_ = int(one(db, lowest)) - 1
            db.execute("INSERT INTO runs VALUES (?, ?, NULL)", [id_, run.id])
        for batch in batches:
            self._results.save({str(id_): batch})
        view = run.replace(spec=run.spec.replace(scoring=scoring), rescored_as=str(id_))
        with self._database.write() as db:
            view = view.replace(totals=run_totals(db, view))
            if run.status in ("completed", "incomplete"):
                view = view.replace(status="incomplete" if view.totals.incomplete else "completed")
            db.execute("UPDATE runs SET body = ? WHERE id = ?", [view.model_dump_json(), id_])
        return view


def delete_rescorings(db: Connection, run_id: str) -> None:
    """Remove every rescoring of a run, whole or not."""
    for (id_,) in db.execute("SELECT id FROM runs WHERE id < 0 AND uid = ?", [run_id]).fetchall():
        db.execute("DELETE FROM runs WHERE id = ?", [id_])
        for table in ("results", "result_texts", "scores"):
            db.execute(f"DELETE FROM {table} WHERE run_id = ?", [id_])
