"""The account of every call. Each belongs to a job, and to a run if it was made for one."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.records.calls import Call
from evalcore.records.jobs import Job, JobCall
from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.sql import among, fetch, insert

_CALL_COLUMNS = ", ".join(Call._fields)


class CallTotals(NamedTuple):
    """The calls of one operation. A cached reply keeps its latency, and has no tokens or cost."""

    operation: str
    calls: int
    errors: int
    cached: int
    unconfirmed_usd: float
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    mean_ms: float | None
    quantiles_ms: list[float] | None


class CallStore:
    """The calls of a workspace's jobs."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job: Job, calls: Sequence[JobCall]) -> None:
        """Add calls to a job's account. A cached reply that the job reads again counts only once."""
        with self._database.write() as db:
            read_again = [call.reply_id for call in calls if not call.sent]
            known = set()
            if job.resumed and read_again:
                query = "SELECT reply_id FROM calls WHERE job_id = ? AND reply_id IN ?"
                rows = db.execute(query, [int(job.id), read_again]).fetchall()
                known = {reply_id for (reply_id,) in rows}
            new = [
                (int(job.id), int(each.run_id) if each.run_id else None, each.reply_id, *each.call)
                for each in calls
                if each.sent or each.reply_id not in known
            ]
            insert(db, "calls", f"job_id, run_id, reply_id, {_CALL_COLUMNS}", new)

    def of_run(self, run: Run) -> list[Call]:
        """Every call that was made for a run."""
        return self._select(f"run_id = {int(run.id)}")

    def of_job(self, job: Job) -> list[Call]:
        """Every call that a job made."""
        return self._select(f"job_id = {int(job.id)}")

    def totals(self, runs: Sequence[Run] = (), jobs: Sequence[Job] = ()) -> list[CallTotals]:
        """The calls of some runs and some jobs, by operation.

        A sum is unknown if it is unknown for any call that was answered. The cost is also unknown
        if it is known for no call, as when every call to an endpoint has failed.
        """
        sums = ", ".join(
            f"CASE WHEN bool_and({name} IS NOT NULL OR NOT ok) THEN coalesce(sum({name}), 0) END"
            for name in ("input_tokens", "output_tokens")
        )
        sums += ", CASE WHEN bool_and(cost_usd IS NOT NULL OR NOT ok) THEN sum(cost_usd) END"
        of_runs = among([int(run.id) for run in runs], "run_id")
        of_jobs = among([int(job.id) for job in jobs], "job_id")
        rows = self._database.rows(
            f"""SELECT operation, count(*), count(*) FILTER (NOT ok), count(*) FILTER (cached),
                sum(unconfirmed_usd), {sums},
                avg(latency_ms), quantile_cont(latency_ms, [0.5, 0.95, 0.99])
            FROM calls WHERE ({of_runs}) OR ({of_jobs}) GROUP BY operation ORDER BY operation"""
        )
        return [CallTotals(*row) for row in rows]

    def _select(self, condition: str) -> list[Call]:
        with self._database.read() as db:
            rows = fetch(db, f"SELECT {_CALL_COLUMNS} FROM calls WHERE {condition}")
        return [Call(*row) for row in rows]
