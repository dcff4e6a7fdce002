"""The life cycle of every job: start, progress, cost, Cancel, and how it ended."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from evalcore.guard import Guard, Stopped, run_async
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.outcome_writer import OutcomeWriter
from evalcore.records.errors import StorageError
from evalcore.records.jobs import Job, JobStatus, Progress

SAVE_SECONDS = 0.5
GRACE_SECONDS = 2.0
"""After an interrupt, how long the calls in flight, which are paid for, get to come back."""
INTERRUPTED = "It was interrupted."
CANCELLED = "It was cancelled."

KindFactory = Callable[[Job, JobContext], JobKind[Any, Any]]
"""Makes the `JobKind` of a job. Usually it is the class itself."""

_log = logging.getLogger(__name__)


def execute(jobs: Sequence[Job], make_kind: KindFactory, context: JobContext) -> list[Job]:
    """Work on stored jobs in this process, one after another, and return them as they ended.

    On Ctrl-C, all that has arrived is stored, and then `KeyboardInterrupt` is raised again.
    """
    with ExitStack() as locks:
        # A job that waits for its turn must not be taken for dead.
        for job in jobs:
            locks.enter_context(_held(job, context))
        return [run_async(_work_on(job, make_kind, context, [job.id])) for job in jobs]


async def execute_child(job: Job, make_kind: KindFactory, context: JobContext) -> Job:
    """Work on a job from within an item of its parent. Cancelling the parent stops it too."""
    with _held(job, context):
        return await _work_on(job, make_kind, context, [job.id, job.parent_id or job.id])


@contextmanager
def _held(job: Job, context: JobContext) -> Iterator[None]:
    """Hold a job's lock. If an exception leaves the job live, store that it has ended, and why."""
    jobs = context.store.jobs
    with jobs.hold(job):
        try:
            yield
        except BaseException as error:
            with suppress(StorageError):
                if jobs.get(job.id).live:
                    status, reason = _ending_by(error)
                    jobs.update(job.id, status=status, reason=reason)
            raise


def _ending_by(error: BaseException) -> tuple[JobStatus, str]:
    if isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
        return "interrupted", INTERRUPTED
    return "stopped", f"It failed: {error}"


async def _work_on(
    job: Job, make_kind: KindFactory, context: JobContext, watched_ids: Sequence[str]
) -> Job:
    """Work on a job until it ends, or until one of the watched jobs is cancelled."""
    _log.info("Job %s (%s) starts.", job.id, job.kind)
    kind = make_kind(job, context)
    context.store.jobs.update(job.id, status="running", done=kind.already_done, total=kind.total)
    monthly = context.store.documents.settings().monthly
    async with Guard.open(context.store, job.policy, monthly, kind.functions) as guard:
        return await _Worker(kind, guard, context, watched_ids).run()


class _Worker:
    """Does the items of one job, and meanwhile saves their outcomes and watches for Cancel."""

    def __init__(
        self, kind: JobKind[Any, Any], guard: Guard, context: JobContext, watched_ids: Sequence[str]
    ) -> None:
        self._watched_ids = watched_ids
        self._kind = kind
        self._job = kind.job
        self._guard = guard
        self._jobs = context.store.jobs
        self._on_progress = context.on_progress
        self._writer = OutcomeWriter(kind)
        self._interrupted = False
        self._fault: Exception | None = None

    async def run(self) -> Job:
        work = asyncio.create_task(self._do_items())
        try:
            await self._watch(work)
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._interrupt(INTERRUPTED)
            self._jobs.cancel(self._job.id)  # Its children look for this.
            raise
        except StorageError as error:
            self._guard.stop(str(error))
        except Exception as error:
            self._guard.stop(f"It failed: {error}")
            raise
        finally:
            try:
                await asyncio.wait([work], timeout=GRACE_SECONDS)
            finally:
                work.cancel()
                await asyncio.wait([work])
                ended = self._end()
        return ended

    async def _watch(self, work: asyncio.Task[None]) -> None:
        """Return when the work is done or the job is cancelled. A fault in the work is raised."""
        while not self._is_cancelled():
            finished, _ = await asyncio.wait([work], timeout=SAVE_SECONDS)
            if finished:
                work.result()
                return
            await self._writer.flush()
            self._report_progress()
        self._interrupt(CANCELLED)

    def _is_cancelled(self) -> bool:
        return any(self._jobs.is_cancelled(job_id) for job_id in self._watched_ids)

    def _interrupt(self, reason: str) -> None:
        self._interrupted = True
        self._guard.stop(reason)

    async def _do_items(self) -> None:
        """Do the pending items. A fault is raised only once the calls in flight have come back."""
        async with asyncio.TaskGroup() as tasks:
            with self._stopping_on_fault():
                await self._start_items(tasks)
        if self._fault:
            raise self._fault

    async def _start_items(self, tasks: asyncio.TaskGroup) -> None:
        room = asyncio.Semaphore(self._kind.items_at_once)
        chunks = self._kind.pending()
        while (chunk := await asyncio.to_thread(next, chunks, None)) is not None:
            for item in chunk:
                if self._writer.is_full:
                    await self._writer.flush()
                await room.acquire()
                if self._guard.stopped or self._kind.is_settled():
                    return
                tasks.create_task(self._do_item(item, room))

    async def _do_item(self, item: object, room: asyncio.Semaphore) -> None:
        task: Task[object] = Task(self._job, self._guard)
        try:
            with self._stopping_on_fault():
                await self._kind.do(item, task)
        finally:
            self._writer.add(task)
            room.release()

    @contextmanager
    def _stopping_on_fault(self) -> Iterator[None]:
        """Make no more calls after an exception, without cancelling those that are paid for."""
        try:
            yield
        except (Stopped, StorageError) as stop:
            self._guard.stop(str(stop))
        except Exception as fault:
            self._fault = self._fault or fault
            self._guard.stop(f"It failed: {fault}")

    def _end(self) -> Job:
        """Save all that is left, and store how the job ended."""
        self._guard.save()
        self._writer.close()
        self._report_progress()
        ending = self._jobs.get(self._job.id).replace(
            status=self._status(),
            reason=self._guard.stopped or "",
            budget_used=self._guard.budget.used,
        )
        ending = self._kind.finish(ending)
        _log.info("Job %s ended as %s. %s", ending.id, ending.status, ending.reason)
        return self._jobs.update(
            ending.id,
            status=ending.status,
            reason=ending.reason,
            budget_used=ending.budget_used,
            result=ending.result,
        )

    def _status(self) -> JobStatus:
        if self._interrupted:
            return "interrupted"
        if self._guard.stopped:
            return "stopped"
        if self._writer.saved < self._kind.total and not self._kind.is_settled():
            return "incomplete"
        return "completed"

    def _report_progress(self) -> None:
        if self._on_progress:
            used, budget = self._guard.budget.used, self._job.policy.budget
            self._on_progress(Progress(self._writer.done, self._kind.total, used, budget))
