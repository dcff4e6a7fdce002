"""Taking runs to their end: cases from the store, through engines, and results back to it."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

from evalcore.guard import Guard, Stopped, run_async
from evalcore.jobs.runs.answers import Engine, Job
from evalcore.jobs.writer import Writer
from evalcore.records.calls import Call
from evalcore.records.datasets import Case
from evalcore.records.errors import StorageError
from evalcore.records.estimates import OnProgress, Progress
from evalcore.records.options import Function
from evalcore.records.results import Result
from evalcore.records.runs import Run, RunStatus
from evalcore.records.text import count
from evalcore.scorers.grader import Grader
from evalcore.store import Store
from evalcore.store.runs import lock_name

SAVE_SECONDS = 0.5
GRACE_SECONDS = 2.0
"""After an interrupt, how long the calls in flight, which are paid for, get to come back."""
INTERRUPTED = "The run was interrupted."
_CHUNK = 2000
_SAMPLE_SEED = "judge sample"


def execute(
    store: Store,
    runs: Sequence[Run],
    functions: Mapping[str, Function],
    on_progress: OnProgress | None = None,
) -> list[Run]:
    """Do what these runs lack. They share a dataset, a yardstick and a budget.

    On an interrupt, all that arrived is stored before `KeyboardInterrupt` is raised again.
    """
    with ExitStack() as locks:
        for run in runs:
            locks.enter_context(store.locks.hold(lock_name(run.id)))
        running = [store.runs.update(run.id, status="running", reason="") for run in runs]
        run_async(_Session(store, running, functions, on_progress).run())
    return [store.runs.get(run.id) for run in runs]


class _Session:
    def __init__(
        self,
        store: Store,
        runs: list[Run],
        functions: Mapping[str, Function],
        on_progress: OnProgress | None,
    ) -> None:
        self._store, self._runs, self._functions = store, runs, functions
        self._on_progress = on_progress
        self._spec, self._dataset = runs[0].spec, runs[0].dataset
        self._complete = {run.id: store.results.complete(run.id) for run in runs}
        self._done = sum(map(len, self._complete.values()))
        self._resuming = any(run.totals.results for run in runs)
        self._writer = Writer(store, replace=self._resuming)
        self._interrupted = False
        size = self._spec.scoring.judge_sample
        self._sample = (
            set(store.datasets.shuffled(self._dataset, _SAMPLE_SEED)[:size]) if size else None
        )
        self._order = self._positions()
        # Copies are told apart only for the cache, which holds only providers' replies.
        self._copies = {
            run.id: store.queries.copy_numbers(run) if run.spec.model.connection else {}
            for run in runs
        }
        self._sample_counts = {
            run.id: store.datasets.sample_counts(self._dataset, run.spec.model.name)
            for run in runs
            if run.spec.model.source == "recorded" and run.spec.repeats > 1
        }
        self._runs = [self._with_planned_results(run) for run in runs]
        self._early = None
        if self._spec.stop_early_seed and len(runs) == 2:
            from evalcore.jobs.runs.early_stop import EarlyStop

            self._early = EarlyStop(store, runs, self._order, self._repeats_of)
            self._order = self._early.order
            for run_id, results in self._complete.items():
                for (position, _), passed in results.items():
                    self._early.add(run_id, position, passed)

    def _repeats_of(self, run: Run, position: int) -> int:
        """A recorded model has as many as its file has samples of that case."""
        if run.id in self._sample_counts:
            return self._sample_counts[run.id].get(position, 1)
        return run.spec.repeats

    def _with_planned_results(self, run: Run) -> Run:
        if run.id not in self._sample_counts:
            return run
        planned = sum(self._repeats_of(run, position) for position in self._order)
        return self._store.runs.update(run.id, planned_results=planned)

    def _positions(self) -> Sequence[int]:
        seed = self._spec.stop_early_seed
        order = (
            self._store.datasets.shuffled(self._dataset, seed)
            if seed
            else range(self._dataset.size)
        )
        if self._sample is not None and not self._spec.scoring.scorers:
            return [position for position in order if position in self._sample]
        return order

    async def run(self) -> None:
        monthly = self._store.documents.settings().monthly
        async with Guard.open(self._store, self._spec.calls, monthly, self._functions) as guard:
            work = asyncio.create_task(self._work(guard))
            try:
                await self._watch(guard, work)
            except asyncio.CancelledError:
                self._interrupted = True
                raise
            except StorageError as error:
                guard.stop(str(error))
            finally:
                await self._wind_down(guard, work)

    async def _watch(self, guard: Guard, work: asyncio.Task[None]) -> None:
        while not (await asyncio.wait([work], timeout=SAVE_SECONDS))[0]:
            await self._writer.flush()
            self._report(guard)
            if any(self._store.locks.is_cancelled(lock_name(run.id)) for run in self._runs):
                self._interrupted = True
                return
        work.result()

    async def _wind_down(self, guard: Guard, work: asyncio.Task[None]) -> None:
        if not work.done() or work.exception():
            guard.stop(f"It failed: {work.exception()}" if work.done() else INTERRUPTED)
        try:
            await asyncio.wait([work], timeout=GRACE_SECONDS)
        finally:
            work.cancel()
            await asyncio.wait([work])
            guard.save()
            self._writer.close()
            self._report(guard)
            self._finish(guard)

    def _finish(self, guard: Guard) -> None:
        status: RunStatus = "completed"
        reason = guard.stopped or ""
        if guard.stopped:
            status = "interrupted" if self._interrupted else "stopped"
        elif self._early and self._early.certain_after:
            reason = (
                "Stopped early: the winner was certain after "
                f"{count(self._early.certain_after, 'case')}."
            )
        for run in self._runs:
            ended = self._store.runs.update(
                run.id, status=status, reason=reason, budget_used=guard.budget.used
            )
            if (
                guard.stopped
                and ended.totals.results == run.planned
                and not ended.totals.incomplete
            ):
                self._store.runs.update(run.id, status="completed", reason="")

    async def _work(self, guard: Guard) -> None:
        cases = partial(self._store.datasets.cases, self._dataset, outputs=False)
        grader = Grader(self._spec.scoring, self._dataset, cases, self._functions, self._sample)
        engines = [Engine(run, grader, guard, self._take) for run in self._runs]
        # Twice as many jobs as calls: one that waits to retry leaves no slot idle.
        room = asyncio.Semaphore(guard.policy.concurrency * (1 if self._early else 2))

        async def do(engine: Engine, job: Job) -> None:
            with suppress(Stopped):
                await engine.work(job)
            room.release()

        try:
            async with asyncio.TaskGroup() as tasks:
                for start in range(0, len(self._order), _CHUNK):
                    chunk = await asyncio.to_thread(self._jobs, self._order[start : start + _CHUNK])
                    for jobs in chunk:
                        if guard.stopped or (self._early and self._early.certain_after):
                            return
                        if self._writer.is_full:
                            await self._writer.flush()
                        for at, job in jobs:
                            await room.acquire()
                            tasks.create_task(do(engines[at], job))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    def _jobs(self, positions: Sequence[int]) -> list[list[tuple[int, Job]]]:
        """For each case that needs work, the jobs of every run, so that runs advance together."""
        needs = {
            position: [
                (at, repeat)
                for at, run in enumerate(self._runs)
                for repeat in range(self._repeats_of(run, position))
                if (position, repeat) not in self._complete[run.id]
            ]
            for position in positions
        }
        wanted = [position for position in positions if needs[position]]
        earlier = [self._earlier(run, wanted) for run in self._runs]
        return [
            [
                (at, self._job(self._runs[at], case, repeat, earlier[at]))
                for at, repeat in needs[case.position]
                if not self._runs[at].spec.outputs_from
                or (case.position, repeat) in earlier[at]
                or not self._spec.stop_early_seed
            ]
            for case in self._store.datasets.at(self._dataset, wanted)
        ]

    def _job(
        self, run: Run, case: Case, repeat: int, earlier: dict[tuple[int, int], Result]
    ) -> Job:
        copy = self._copies[run.id].get(case.position, 0)
        return Job(case, repeat, earlier.get((case.position, repeat)), copy)

    def _earlier(self, run: Run, positions: list[int]) -> dict[tuple[int, int], Result]:
        found: dict[tuple[int, int], Result] = {}
        for results in self._store.results.at(run.id, positions).values() if self._resuming else ():
            found |= {(r.position, r.repeat): r for r in results}
        if run.spec.outputs_from:  # That run may have been resumed since this one looked.
            answered = {place for place, own in found.items() if own.answer.output is not None}
            for results in self._store.results.at(run.spec.outputs_from, positions).values():
                fresh = (r for r in results if (r.position, r.repeat) not in answered)
                found |= {(r.position, r.repeat): replace(r, scores={}) for r in fresh}
        return found

    def _take(self, run: Run, result: Result | None, calls: list[Call]) -> None:
        self._writer.add(run, result, calls)
        if result:
            self._done += 1
            if self._early:
                passed = {"passed": True, "failed": False}.get(result.status)
                self._early.add(run.id, result.position, passed)

    def _report(self, guard: Guard) -> None:
        if self._on_progress:
            total = sum(run.planned for run in self._runs)
            self._on_progress(Progress(self._done, total, guard.budget.used, guard.policy.budget))
