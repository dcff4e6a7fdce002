"""Jobs, their files, and whether their processes still live."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError, StorageError
from evalcore.records.files import write_whole
from evalcore.records.hints import Hint
from evalcore.records.jobs import TUNING, Job
from evalcore.records.models import Model
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.store.database import Database
from evalcore.store.ledger_repair import open_ledger
from evalcore.store.locks import Locks
from evalcore.store.sql import among, insert, one

LOG_FILE = "worker.log"
"""Where the processes of jobs that the dashboard started write their output."""
START_TIME = timedelta(seconds=30)
"""How long a new process has to take its job's lock."""


class JobStore:
    """The jobs of a workspace.

    A job's process holds a lock, which the system frees however the process ends. So a job that is
    stored as live, and whose lock is free, has died. Whoever reads it next records that.
    """

    def __init__(self, database: Database, locks: Locks) -> None:
        self._database = database
        self._locks = locks
        self._home = database.path.parent

    def add(self, job: Job, texts: Iterable[str] = ()) -> Job:
        """Store a new job, and give it its id. `texts` are those that it reads from no run."""
        text_keys = {digest(text) for text in texts if text}
        with self._database.write() as db:
            job = job.replace(id=str(one(db, "SELECT nextval('job_ids')")))
            row = [int(job.id), job.kind, job.model_dump_json()]
            db.execute("INSERT INTO jobs VALUES (?, ?, ?)", row)
            insert(db, "job_texts", "job_id, text_key", [(int(job.id), key) for key in text_keys])
        self._forget_stopping(job.id)
        return job

    def all(self, kind: str | None = None) -> list[Job]:
        """Every job, or every job of one kind, newest first."""
        return self._select("kind = coalesce(?, kind)", [kind])

    def unfinished(self) -> list[Job]:
        """The jobs that are live or that did not complete, newest first."""
        return self._select("json_extract_string(body, '$.status') != 'completed'", [])

    def get(self, job_id: str) -> Job:
        """One job. Raises `EvalcoreError` if there is none with that id."""
        for job in self._select("id::TEXT = ?", [str(job_id).strip()]):
            return job
        raise EvalcoreError(
            f"There is no job “{job_id}”. Choose one from the list ({Hint.LIST_JOBS})."
        )

    def children(self, job: Job) -> list[Job]:
        """The jobs that are parts of this one, newest first."""
        return self._select("json_extract_string(body, '$.parent_id') = ?", [job.id])

    def reading(self, datasets: Sequence[Dataset], runs: Sequence[Run]) -> dict[str, bool]:
        """For each job with one of these inputs or answers among its texts, whether it has no other."""
        of_datasets = among([dataset.id for dataset in datasets], "dataset_id")
        of_runs = among([int(run.id) for run in runs], "run_id")
        rows = self._database.rows(
            f"""SELECT job_id::TEXT, bool_and(is_theirs) FROM (
                SELECT job_id, text_key IN (
                    SELECT input_key FROM cases WHERE {of_datasets} UNION ALL
                    SELECT output_key FROM results WHERE {of_runs} AND output_key IS NOT NULL
                ) AS is_theirs FROM job_texts)
            GROUP BY job_id HAVING bool_or(is_theirs) ORDER BY job_id"""
        )
        return dict(rows)

    def update(self, job_id: str, **changes: Any) -> Job:
        """Change some fields of a job."""
        if changes.get("status") == "starting":
            self._forget_stopping(job_id)
        with self._database.write() as db:
            body = one(db, "SELECT body FROM jobs WHERE id = ?", [int(job_id)])
            if body is None:
                raise EvalcoreError(f"Job {job_id} has been deleted.")
            job = Job.model_validate_json(body).replace(updated_at=datetime.now(UTC), **changes)
            db.execute(
                "UPDATE jobs SET body = ? WHERE id = ?", [job.model_dump_json(), int(job_id)]
            )
        return job

    def rename(self, job: Job, title: str, models: tuple[Model, ...]) -> None:
        """Store the names that a job shows. That is no work on it, so its time stays as it is."""
        body = job.replace(title=title, models=models).model_dump_json()
        with self._database.write() as db:
            db.execute("UPDATE jobs SET body = ? WHERE id = ?", [body, int(job.id)])

    def delete(self, job: Job) -> None:
        """Remove a job with its calls and its files."""
        self.delete_files(job)
        with self._database.write() as db:
            db.execute("DELETE FROM jobs WHERE id = ?", [int(job.id)])
            db.execute("DELETE FROM documents WHERE kind = ? AND name = ?", [TUNING, job.uid])
            for table in ("calls", "job_texts"):
                db.execute(f"DELETE FROM {table} WHERE job_id = ?", [int(job.id)])
        self._forget_stopping(job.id)
        self._locks.discard(_lock_name(job.id))

    @contextmanager
    def hold(self, job: Job) -> Iterator[None]:
        """Show that this process is working on a job. Raises `EvalcoreError` if another one is."""
        with self._locks.hold(_lock_name(job.id)):
            try:
                yield
            finally:
                self._forget_stopping(job.id)

    def cancel(self, job_id: str) -> None:
        """Ask the job's process to send no more calls, and to end once the others are back."""
        self._locks.cancel(_lock_name(job_id))

    def is_cancelled(self, job_id: str) -> bool:
        """Whether someone has asked the job's process to stop."""
        return self._locks.is_cancelled(_lock_name(job_id))

    def abandon(self, job_id: str) -> None:
        """Ask the job's process to end without waiting for its calls in flight."""
        self.cancel(job_id)
        self._locks.cancel(_calls_name(job_id))

    def is_abandoned(self, job_id: str) -> bool:
        """Whether someone has asked the job's process not to wait for its calls in flight."""
        return self._locks.is_cancelled(_calls_name(job_id))

    def set_calls_awaited(self, job_id: str, calls: int) -> None:
        """Show how many calls a stopping job waits for. A full disk must not end that wait."""
        with suppress(EvalcoreError, OSError), write_whole(self._awaited_file(job_id)) as file:
            file.write(str(calls).encode())

    def calls_awaited(self, job_id: str) -> int:
        """How many calls a job waits for before it ends. It is 0 unless the job is stopping."""
        try:
            return int(self._awaited_file(job_id).read_bytes())
        except (OSError, ValueError):
            return 0

    def _awaited_file(self, job_id: str) -> Path:
        return self._home / "locks" / f"{_calls_name(job_id)}.awaited"

    def _forget_stopping(self, job_id: str) -> None:
        """Withdraw the requests to stop, which the job's next process must not take for its own."""
        self._locks.forget_cancel(_lock_name(job_id))
        self._locks.forget_cancel(_calls_name(job_id))
        with suppress(OSError):
            self._awaited_file(job_id).unlink()

    def write_file(self, job: Job, name: str, data: bytes) -> None:
        """Keep something that is too large for the job's spec. Backups leave such files out."""
        try:
            self._folder(job).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StorageError(f"Cannot write to {self._home}: {error.strerror}.") from None
        with write_whole(self._folder(job) / name) as file:
            file.write(data)

    def read_file(self, job: Job, name: str) -> bytes:
        """A file that `write_file` kept."""
        try:
            return (self._folder(job) / name).read_bytes()
        except FileNotFoundError:
            raise EvalcoreError(
                f"The workspace no longer has the files of job {job.id}. Start it anew."
            ) from None

    def has_files(self, job: Job) -> bool:
        """Whether the workspace keeps any file for a job."""
        return self._folder(job).is_dir()

    def delete_files(self, job: Job) -> None:
        """Remove all that `write_file` kept."""
        shutil.rmtree(self._folder(job), ignore_errors=True)

    def folders_without(self, jobs: Sequence[Job]) -> set[Path]:
        """The folders of files that belong to none of these jobs."""
        return set(self._home.glob("jobs/" + "[0-9a-f]" * 24)) - {self._folder(job) for job in jobs}

    def _folder(self, job: Job) -> Path:
        # A uid can come from an imported report, so it is never used as a path as it is.
        return self._home / "jobs" / digest(job.uid)

    def _select(self, condition: str, parameters: list[object]) -> list[Job]:
        # Under one lock, no job can end between reading its status and trying its lock.
        with self._database.locked():
            query = f"SELECT body FROM jobs WHERE {condition} ORDER BY id DESC"
            rows = self._database.rows(query, parameters)
            jobs = [Job.model_validate_json(body) for (body,) in rows]
            return [self._record_death(job) if self._has_died(job) else job for job in jobs]

    def _has_died(self, job: Job) -> bool:
        if job.status == "starting" and datetime.now(UTC) - job.updated_at < START_TIME:
            return False
        return job.live and not self._locks.is_held(_lock_name(job.id))

    def lost_usd(self, job: Job) -> dict[str, float]:
        """What each ended process of a job had reserved, and could not settle.

        That happens when it is killed, and when the disk is full.
        """
        with open_ledger(self._database) as ledger:
            leases = ledger.leases(job.policy.account)
        lost = {holder: usd for holder, usd in leases.items() if not self._locks.is_held(holder)}
        return job.lost_usd | lost

    def _record_death(self, job: Job) -> Job:
        """Record what a dead process could not: that it ended, and what it had spent."""
        with open_ledger(self._database) as ledger:
            used = ledger.used(job.policy.account)
        reason = "Its process ended before it finished."
        if used.usd:
            reason += (
                " Its last calls count in the budget, but enter its cost only once it is resumed."
            )
        return self.update(
            job.id,
            status="interrupted",
            reason=reason,
            budget_used=max(used, job.budget_used),
            lost_usd=self.lost_usd(job),
        )


def _lock_name(job_id: str) -> str:
    return f"job-{job_id}"


def _calls_name(job_id: str) -> str:
    return f"job-{job_id}-calls"
