"""Runs, with the totals that they keep once their job has ended."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.jobs import JobStore
from evalcore.store.questions import store_questions
from evalcore.store.rescorings import delete_rescorings
from evalcore.store.results import delete_results
from evalcore.store.sql import Connection, among, one
from evalcore.store.totals import run_totals


@lru_cache(maxsize=2000)
def _parsed(body: str) -> Run:
    """A stored run. A page lists all the runs several times, and few of them ever change."""
    return Run.model_validate_json(body)


class RunStore:
    """The runs of a workspace. The totals of a live run are added up each time that it is read."""

    def __init__(self, database: Database, jobs: JobStore) -> None:
        self._database = database
        self._jobs = jobs

    def add(self, job: Job, runs: Sequence[Run]) -> tuple[Job, list[Run]]:
        """Store a new job with the runs that it makes, all or none, and give each its id."""
        with self._database.write() as db:
            runs = [run.replace(dataset=_stored_dataset(db, run.dataset)) for run in runs]
            ids = [str(one(db, "SELECT nextval('run_ids')")) for _ in runs]
            job = self._jobs.add(job.replace(run_ids=tuple(ids)))
            stored = [
                run.replace(id=id_, job_id=job.id) for id_, run in zip(ids, runs, strict=True)
            ]
            for run in stored:
                row = [int(run.id), run.uid, run.model_dump_json()]
                db.execute("INSERT INTO runs VALUES (?, ?, ?)", row)
            store_questions(db, stored)
        return job, stored

    def all(self) -> list[Run]:
        """Every run, newest first."""
        return self._select("id > 0")

    def find(self, run_id: str) -> Run | None:
        """The run with this id, if there is one."""
        number = str(run_id).strip().removeprefix("#")
        runs = self._select(f"id = {int(number)}") if number.isdecimal() else []
        return runs[0] if runs else None

    def get(self, run_id: str) -> Run:
        """One run. Raises `EvalcoreError` if there is none with that id."""
        if run := self.find(run_id):
            return run
        raise EvalcoreError(
            f"There is no run “{run_id}”. Choose one from the list ({Hint.LIST_RUNS})."
        )

    def of_job(self, job: Job) -> list[Run]:
        """The runs that a job makes or reads, in its order, without those that were deleted."""
        return self.among(job.run_ids)

    def among(self, run_ids: Sequence[str]) -> list[Run]:
        """The runs with these ids, in their order, without those that were deleted."""
        if not run_ids:
            return []
        listed = ", ".join(str(int(run_id)) for run_id in run_ids)
        by_id = {run.id: run for run in self._select(f"id IN ({listed})")}
        return [by_id[run_id] for run_id in run_ids if run_id in by_id]

    def sharing_answers(self, runs: Sequence[Run]) -> set[str]:
        """The ids of the runs that share an answer with one of these by way of the cache.

        A cached reply keeps its latency, which tells it from another in the same words.
        """
        of_runs = among([int(run.id) for run in runs], "run_id")
        rows = self._database.rows(
            f"""SELECT DISTINCT other.run_id::TEXT FROM results other
            JOIN (SELECT output_key, latency_ms, cached FROM results WHERE {of_runs}) own
                USING (output_key, latency_ms)
            WHERE other.run_id > 0 AND (other.cached OR own.cached)"""
        )
        return {run_id for (run_id,) in rows}

    def update(self, run_id: str, **changes: Any) -> Run:
        """Change some fields of a run.

        A new `status` means that its results are about to change, or just have. So its rescorings
        are dropped, and a run that has ended gets its totals, which decide if it is complete.
        """
        with self._database.write() as db:
            body = one(db, "SELECT body FROM runs WHERE id = ?", [int(run_id)])
            if body is None:
                raise EvalcoreError(f"Run {run_id} has been deleted.")
            changes.setdefault("updated_at", datetime.now(UTC))
            run = Run.model_validate_json(body).replace(**changes)
            if "status" in changes:
                delete_rescorings(db, run_id)
                if not run.live:
                    run = _with_totals(db, run)
            db.execute(
                "UPDATE runs SET body = ? WHERE id = ?", [run.model_dump_json(), int(run_id)]
            )
        return run

    def delete(self, run_id: str) -> None:
        """Remove a run with its results and its calls."""
        with self._database.write() as db:
            delete_rescorings(db, run_id)
            delete_results(db, int(run_id))
            db.execute("DELETE FROM runs WHERE id = ?", [int(run_id)])
            for table in ("calls", "questions"):
                db.execute(f"DELETE FROM {table} WHERE run_id = ?", [int(run_id)])

    def rename(self, run: Run) -> None:
        """Store a run whose dataset, model or rubric has a new name.

        Its rescorings hold the old name, and are worked out again when they are next needed.
        """
        with self._database.write() as db:
            delete_rescorings(db, run.id)
            self.update(run.id, dataset=run.dataset, spec=run.spec)

    def _select(self, condition: str) -> list[Run]:
        # Under one lock, no job can end or be resumed between reading a run and reading its job.
        with self._database.locked():
            query = f"SELECT body FROM runs WHERE {condition} ORDER BY id DESC"
            runs = [_parsed(body) for (body,) in self._database.rows(query)]
            job_ids = {run.job_id for run in runs if run.live}
            jobs = {job_id: self._jobs.get(job_id) for job_id in job_ids}
            for index, run in enumerate(runs):
                if not run.live:
                    continue
                job = jobs[run.job_id]
                runs[index] = self._in_progress(run, job) if job.live else self._end(run, job)
        return runs

    def _in_progress(self, run: Run, job: Job) -> Run:
        """A live run, with its job's status and the totals of its results so far."""
        if job.status == "starting" and not job.resumed:
            return run
        with self._database.read() as db:
            return run.replace(status=job.status, totals=run_totals(db, run))

    def _end(self, run: Run, job: Job) -> Run:
        """Store that a run has ended as its job did. Whoever reads it first after that does so."""
        with self._database.write():
            run = self.update(
                run.id,
                status=job.status,
                reason=job.reason,
                updated_at=job.updated_at,
                budget_used=job.budget_used,
                lost_usd=job.lost_usd,
            )
            is_whole = run.totals.results == run.planned and not run.totals.incomplete
            if job.cut_short and is_whole:
                run = self.update(run.id, status="completed", reason="")
        return run


def _with_totals(db: Connection, run: Run) -> Run:
    run = run.replace(totals=run_totals(db, run))
    if run.status in ("completed", "incomplete"):
        return run.replace(status="incomplete" if run.totals.incomplete else "completed")
    return run


def _stored_dataset(db: Connection, dataset: Dataset) -> Dataset:
    """A dataset under the name that it has now, which may have changed since a run was planned."""
    body = one(db, "SELECT body FROM datasets WHERE id = ?", [dataset.id])
    if body is None:
        raise EvalcoreError(f"The dataset “{dataset.name}” has been deleted.")
    stored = Dataset.model_validate_json(body)
    if stored.outputs != dataset.outputs:
        raise EvalcoreError(f"A model of “{stored.name}” has just been renamed. Start again.")
    return dataset.replace(name=stored.name)
