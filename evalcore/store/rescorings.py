"""The results of old runs as newer rules score them.

A run's own results never change. Its rescoring is stored beside it under a negative id, which no
list shows, and is thrown away when the run is resumed, corrected or deleted.
"""

from collections.abc import Iterable, Sequence

from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.scoring import Scoring
from evalcore.store.database import Database
from evalcore.store.results import ResultStore, RunResult, delete_results
from evalcore.store.sql import Connection, one
from evalcore.store.totals import run_totals


class RescoringStore:
    """Rescorings are rows of `runs` whose `uid` column holds the id of the run that they are of."""

    def __init__(self, database: Database, results: ResultStore) -> None:
        self._database = database
        self._results = results

    def find(self, run: Run, scoring: Scoring) -> Run | None:
        """The run as `scoring` grades it, if that has been worked out."""
        query = "SELECT body FROM runs WHERE id < 0 AND uid = ? AND body IS NOT NULL"
        for (body,) in self._database.rows(query, [run.id]):
            stored = Run.model_validate_json(body)
            if stored.spec.scoring == scoring:
                return run.replace(
                    spec=stored.spec,
                    totals=stored.totals,
                    status=stored.status,
                    rescored_as=stored.rescored_as,
                )
        return None

    def add(self, run: Run, scoring: Scoring, batches: Iterable[Sequence[Result]]) -> Run:
        """Store results, and return the run as they show it. Nobody sees them before all are in."""
        with self._database.write() as db:
            id_ = -int(one(db, "SELECT nextval('rescoring_ids')"))
            db.execute("INSERT INTO runs VALUES (?, ?, NULL)", [id_, run.id])
        view = run.replace(spec=run.spec.replace(scoring=scoring), rescored_as=str(id_))
        for batch in batches:
            self._results.save([RunResult(view, result) for result in batch])
        with self._database.write() as db:
            view = view.replace(totals=run_totals(db, view))
            if run.status in ("completed", "incomplete"):
                view = view.replace(status="incomplete" if view.totals.incomplete else "completed")
            db.execute("UPDATE runs SET body = ? WHERE id = ?", [view.model_dump_json(), id_])
        return view


def delete_rescorings(db: Connection, run_id: str) -> None:
    """Remove every rescoring of a run, whether or not it was finished."""
    for (id_,) in db.execute("SELECT id FROM runs WHERE id < 0 AND uid = ?", [run_id]).fetchall():
        db.execute("DELETE FROM runs WHERE id = ?", [id_])
        delete_results(db, id_)
