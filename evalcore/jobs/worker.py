"""The life cycle of every job: start, progress, cost, Cancel, and how it ended."""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import Any

from evalcore.guard import Guard, Stopped, run_async
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.outcome_writer import OutcomeWriter
from evalcore.jobs.remote_models import RemoteFunctionProvider, with_cluster_concurrency
from evalcore.jobs.stopping import INTERRUPTED, StopRequests
from evalcore.records.calls import Amount
from evalcore.records.errors import StorageError, WorkersError
from evalcore.records.jobs import Job, JobStatus, Progress
from evalcore.reports.sentences.stopping import abandoned_text

SAVE_SECONDS = 0.5

KindFactory = Callable[[Job, JobContext], JobKind[Any, Any]]
"""Makes the `JobKind` of a job. Usually it is the class itself."""

_log = logging.getLogger(__name__)


def execute(jobs: Sequence[Job], make_kind: KindFactory, context: JobContext) -> list[Job]:
    """Work on stored jobs in this process, one after another, and return them as they ended.

    On Ctrl-C, no more calls are sent, and those in flight are awaited. A second Ctrl-C abandons
    them. Then all that has arrived is stored, and `KeyboardInterrupt` is raised.
    """
    with context.interrupts.deferred(), closing(context.executor), ExitStack() as locks:
        # A job that waits for its turn must not be taken for dead.
        for job in jobs:
            locks.enter_context(_held(job, context))
        return [run_async(_work_on(job, make_kind, context, [job.id])) for job in jobs]


async def execute_child(job: Job, make_kind: KindFactory, context: JobContext) -> Job:
    """Work on a job from within an item of its parent. Cancelling the parent stops it too."""
    with _held(job, context):
        return await _work_on(job, make_kind, context, [job.id, job.parent_id or job.id])


async def execute_part(job: Job, make_kind: KindFactory, context: JobContext, guard: Guard) -> Job:
    """Work on one of a job's `parts`, beside the others, through the guard of that job.

    They then share its limits on calls as well as its budget, and whatever stops one stops all.
    """

    def start() -> JobKind[Any, Any]:
        with context.store.database.write():  # The database is then opened once for all of it.
            return _start(job, make_kind, context)

    # On the event loop, this would hold up the other parts' calls, and add to their latency.
    kind = await asyncio.to_thread(start)
    return await _Worker(
        kind, guard, context, [job.id, job.parent_id or job.id], is_part=True
    ).run()


def _start(job: Job, make_kind: KindFactory, context: JobContext) -> JobKind[Any, Any]:
    """Make a job's kind, and store that the job is running."""
    _log.info("Job %s (%s) starts.", job.id, job.kind)
    kind = make_kind(job, context)
    context.store.jobs.update(job.id, status="running", done=kind.already_done, total=kind.total)
    return kind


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
    job = with_cluster_concurrency(job, context.executor)
    kind = _start(job, make_kind, context)
    monthly = context.store.documents.settings().monthly
    with ExitStack() as locks:
        # A part that waits for its turn must not be taken for dead, nor outlive a killed process.
        for part in kind.parts:
            locks.enter_context(_held(part, context))
        if kind.parts:
            with context.store.database.write():
                for part in kind.parts:
                    context.store.jobs.update(part.id, status="running")
        async with Guard.open(context.store, job.policy, monthly, kind.functions) as guard:
            if context.executor.runs_user_code:
                guard.open_function = partial(RemoteFunctionProvider, context.executor)
            return await _Worker(kind, guard, context, watched_ids).run()


class _Worker:
    """Does the items of one job, and meanwhile saves their outcomes and watches for Cancel."""

    def __init__(
        self,
        kind: JobKind[Any, Any],
        guard: Guard,
        context: JobContext,
        watched_ids: Sequence[str],
        *,
        is_part: bool = False,
    ) -> None:
        self._is_part = is_part
        self._kind = kind
        self._job = kind.job
        self._guard = guard
        self._jobs = context.store.jobs
        self._on_progress = context.on_progress
        self._requests = StopRequests(watched_ids, context)
        self._writer = OutcomeWriter(kind)
        self._items_at_work = 0
        self._item_ended = asyncio.Event()
        self._interrupted = False
        self._left_items = False
        self._abandoned_calls = 0
        self._fault: Exception | None = None
        if not is_part:
            guard.before_call = self._notice_cancel
            guard.outlasts_failing_models = kind.outlasts_failing_models

    async def run(self) -> Job:
        """Work until every item that was started has ended, or until the user abandons them."""
        work = asyncio.create_task(self._do_items())
        try:
            self._notice_cancel()
            while not work.done() and not self._requests.should_abandon():
                await asyncio.wait([work], timeout=SAVE_SECONDS)
                await self._look_after_work()
        except (asyncio.CancelledError, KeyboardInterrupt):
            self._left_items = True
            self._interrupt(INTERRUPTED)
            raise
        finally:
            if not work.done():
                self._notice_cancel()
                self._left_items = True
                self._abandoned_calls = self._guard.calls_in_flight
                work.cancel()
            try:
                await asyncio.wait([work])
            finally:
                ended = await self._end()
        if not work.cancelled():
            work.result()
        if self._fault:
            raise self._fault
        return ended

    async def _look_after_work(self) -> None:
        """Save what has arrived, look for Cancel, and show how far the work has come."""
        self._notice_cancel()
        if not self._is_part and (self._guard.stopped or self._kind.is_settled()):
            self._requests.show_wait(self._guard.calls_in_flight)
        with self._stopping_on_fault():
            await self._writer.flush()
            self._report_progress()

    def _notice_cancel(self) -> None:
        if not self._interrupted and (reason := self._requests.reason_to_stop()):
            self._interrupt(reason)

    def _interrupt(self, reason: str) -> None:
        self._interrupted = True
        self._guard.stop(reason)

    async def _do_items(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            with self._stopping_on_fault():
                await self._start_items(tasks)

    async def _start_items(self, tasks: asyncio.TaskGroup) -> None:
        chunks = self._kind.pending()
        while (chunk := await asyncio.to_thread(next, chunks, None)) is not None:
            for item in chunk:
                if self._writer.is_full:
                    await self._writer.flush()
                while self._items_at_work >= self._kind.items_at_once:
                    self._item_ended.clear()
                    await self._item_ended.wait()
                if self._kind.is_settled():
                    return
                if self._guard.stopped:
                    self._left_items = True
                    return
                self._items_at_work += 1
                tasks.create_task(self._do_item(item))

    async def _do_item(self, item: object) -> None:
        task: Task[object] = Task(self._job, self._guard)
        try:
            with self._stopping_on_fault():
                await self._kind.do(item, task)
        finally:
            self._writer.add(task)
            self._items_at_work -= 1
            self._item_ended.set()

    @contextmanager
    def _stopping_on_fault(self) -> Iterator[None]:
        """Make no more calls after an exception, without cancelling those that are paid for."""
        try:
            yield
        except (Stopped, StorageError, WorkersError) as stop:
            self._left_items = True
            self._guard.stop(str(stop))
        except Exception as fault:
            self._left_items = True
            self._fault = self._fault or fault
            self._guard.stop(f"It failed: {fault}")

    async def _end(self) -> Job:
        """Save all that is left, and store how the job ended."""
        self._guard.save()
        used = self._guard.budget.used
        if self._is_part and not self._left_items:  # Other parts may have calls in flight.
            return await asyncio.to_thread(self._store_ending, used)
        return self._store_ending(used)

    def _store_ending(self, used: Amount) -> Job:
        self._writer.close()
        self._requests.show_wait(0)
        self._report_progress()
        status, reason = self._ending()
        ending = self._jobs.get(self._job.id).replace(
            status=status, reason=reason, budget_used=used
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

    def _ending(self) -> tuple[JobStatus, str]:
        """The job's status and the reason. A Cancel that came after the last call changes nothing."""
        reason = self._guard.stopped or ""
        if self._abandoned_calls:
            reason += f" {abandoned_text(self._abandoned_calls)}"
        if self._interrupted and self._left_items:
            return "interrupted", reason
        if self._guard.stopped and not self._interrupted:
            return "stopped", reason
        if self._writer.saved < self._kind.total and not self._kind.is_settled():
            return "incomplete", ""
        return "completed", ""

    def _report_progress(self) -> None:
        if self._on_progress:
            used, budget = self._guard.budget.used, self._job.policy.budget
            done = self._writer.done + self._kind.done_by_parts
            self._on_progress(Progress(done, self._kind.total, used, budget))
