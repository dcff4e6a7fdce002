"""The job that runs a suite. The runs on each dataset are a part of it, and all share its guard."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from evalcore.guard.errors import ModelUnavailable, Stopped
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.runs.batches import Batch, MissingResult
from evalcore.jobs.runs.job import RunsItem, RunsJob
from evalcore.jobs.runs.results import NewResults
from evalcore.jobs.runs.resume import functions_of
from evalcore.jobs.worker import execute_part
from evalcore.records.jobs import SUITE, Job
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.suite_jobs import unfinished_reason
from evalcore.suites.history import has_all_answers, runs_of
from evalcore.suites.rounds import FunctionsByColumn, reopen_round, round_of

_MOST_DATASETS_AT_ONCE = 16


class SuiteJob(JobKind[Job, None]):
    """An item is the part that makes the runs on one dataset.

    A part starts as soon as the one before it has started its last answer. So small datasets keep
    as many calls in flight as a large one does, and a budget that runs out leaves whole columns.
    """

    name = SUITE
    outlasts_failing_models = True

    def __init__(
        self, job: Job, context: JobContext, functions: FunctionsByColumn | None = None
    ) -> None:
        super().__init__(job, context)
        self._context = replace(context, on_progress=None)
        self._turn = asyncio.Lock()
        self._functions_by_part: dict[str, Mapping[str, Function]] = {}
        with self.store.database.locked():
            self._round = round_of(self.store, job)
            runs = runs_of(self.store, self._round)
            self.parts = [part for part in reversed(self.store.jobs.children(job)) if part.live]
        called: dict[str, Function] = {}
        for column in self._round.columns:
            specs = [run.spec for run in runs if run.job_id == column.job_id and run.live]
            given = (functions or {}).get(column.name, context.functions)
            own = functions_of(specs, replace(context, functions=given))
            self._functions_by_part[column.job_id] = own
            labels = {model.label for spec in specs for model in spec.called_models}
            called |= {label: function for label, function in own.items() if label in labels}
        self.functions = called
        self.total = sum(run.planned for run in runs)
        self.already_done = sum(map(_answers_done, runs))
        self.items_at_once = _MOST_DATASETS_AT_ONCE

    def pending(self) -> Iterator[Sequence[Job]]:
        yield self.parts

    async def do(self, item: Job, task: Task[None]) -> None:
        await self._turn.acquire()
        has_turn = True

        def pass_turn() -> None:
            nonlocal has_turn
            if has_turn:
                has_turn = False
                self._turn.release()

        try:
            if task.guard.stopped is None:
                context = replace(self._context, functions=self._functions_by_part[item.id])
                make_kind = partial(_DatasetRuns, suite=self, on_last_start=pass_turn)
                await execute_part(item, make_kind, context, task.guard)
        finally:
            pass_turn()
        if task.guard.stopped is not None:
            raise Stopped(task.guard.stopped)

    def save(self, outcomes: Sequence[None]) -> None:
        """Do nothing, because each part stores its own results."""

    def finish(self, job: Job) -> Job:
        with self.store.database.write():
            for part in self.store.jobs.children(job):
                if part.live:  # Its turn never came.
                    status = job.status if job.cut_short else "interrupted"
                    self.store.jobs.update(
                        part.id, status=status, reason=job.reason, budget_used=job.budget_used
                    )
            runs = runs_of(self.store, self._round)
            done, total = sum(map(_answers_done, runs)), sum(run.planned for run in runs)
            self.store.jobs.update(job.id, done=done, total=total)
        if has_all_answers(runs):
            return job.replace(status="completed", reason="")
        if job.cut_short:
            return job
        return job.replace(status="incomplete", reason=unfinished_reason(self._round, runs))

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        return reopen_round(job, changes, context)


def _answers_done(run: Run) -> int:
    """How many of a run's results need no more work from this job."""
    if run.live:
        return run.totals.results - run.totals.incomplete
    return run.totals.results


class _DatasetRuns(RunsJob):
    """The runs on one dataset. A model that cannot be asked ends its own run, and no other."""

    def __init__(
        self, job: Job, context: JobContext, *, suite: SuiteJob, on_last_start: Callable[[], None]
    ) -> None:
        super().__init__(job, context)
        self._suite = suite
        self._on_last_start = on_last_start
        self._to_start = self._to_keep = self.total - self.already_done
        self._failures: dict[str, str] = {}
        """Why each run that has been given up cannot go on, by its id."""

    async def do(self, item: RunsItem, task: Task[NewResults]) -> None:
        self._to_start -= item.result_count if isinstance(item, Batch) else 1
        if self._to_start <= 0:
            self._on_last_start()
        try:
            if isinstance(item, Batch):
                await super().do(item, task)
            elif item.run.id not in self._failures:
                await self._ask(item, task)
        finally:
            self._to_keep -= sum(map(self.count_of, task.outcomes))

    async def _ask(self, missing: MissingResult, task: Task[NewResults]) -> None:
        try:
            await super().do(missing, task)
        except ModelUnavailable as failure:
            self._failures.setdefault(missing.run.id, str(failure))

    def save(self, outcomes: Sequence[NewResults]) -> None:
        super().save(outcomes)
        self._suite.done_by_parts += sum(map(self.count_of, outcomes))
        done = self._suite.already_done + self._suite.done_by_parts
        self.store.jobs.update(self._suite.job.id, done=min(done, self._suite.total))

    def finish(self, job: Job) -> Job:
        if job.cut_short and not self._to_keep and not self._leaves_work:
            job = job.replace(status="completed", reason="")  # It was another part that stopped.
        for run_id, reason in self._failures.items():
            self.store.runs.update(
                run_id, status="stopped", reason=reason, budget_used=job.budget_used
            )
            self._leaves_work = True
        return super().finish(job)
