"""The job that answers and grades the cases of some runs, which advance together."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from evalcore.executors.base import SharedFunction
from evalcore.guard import Caller
from evalcore.guard.errors import ModelUnavailable
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.trial_replies import trial_replies
from evalcore.jobs.runs.answers import EMPTY_INPUT, existing_answer, generate_answer
from evalcore.jobs.runs.batch_sizes import BatchSizes
from evalcore.jobs.runs.batches import Batch, MissingResult
from evalcore.jobs.runs.corrections import catch_up
from evalcore.jobs.runs.endpoint_calls import Answered, EndpointCalls, needs_endpoint_calls
from evalcore.jobs.runs.results import BatchScorer, NewResults, answered_case
from evalcore.jobs.runs.resume import functions_of, reopen_runs
from evalcore.jobs.runs.schedule import Schedule
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import RUNS, Job
from evalcore.records.options import ProviderOptions
from evalcore.records.results import Answer, Score
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.scorers.batch import score_batch
from evalcore.scorers.grader import Grader
from evalcore.store.result_rows import ResultRows

_ITEMS_AHEAD = 4000
"""Where models are called, no more items than this are made before their turn."""
_BATCHES_FOR_A_WORKER = 3
"""The spare ones keep it busy while results are saved."""

RunsItem = Batch | MissingResult


class RunsJob(JobKind[RunsItem, NewResults]):
    """An item is one result if it needs a call, and otherwise a batch for the job's executor."""

    name = RUNS

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        all_runs = self.store.runs.of_job(job)
        self._runs = runs = [run for run in all_runs if run.live]
        self._executor = context.executor
        self._leaves_work = any(not run.live and run.status != "completed" for run in all_runs)
        self._replaces_results = any(run.totals.results for run in runs)
        self._calls_nothing = all(
            not run.spec.called_models
            and (run.spec.scoring.needs_only_rules or self._executor.runs_user_code)
            for run in runs
        )
        self.functions = functions_of([run.spec for run in runs], context)
        self._schedule = Schedule(self.store, runs)
        self._corrections_at_start = self.store.corrections.latest()
        self._graders = self._make_graders(runs)
        scorers = {run_id: grader.portable_scorers for run_id, grader in self._graders.items()}
        self._batch_scorer = BatchScorer(runs, scorers, self._corrections_at_start)
        self._score_batch = SharedFunction(self._batch_scorer)
        # Runs that share a grader share this too, so that a worker loads a user's model only once.
        on_cluster = {
            grader: SharedFunction(partial(score_batch, scorers[run_id]))
            for run_id, grader in self._graders.items()
        }
        self._score_answers = {
            run.id: on_cluster[self._graders[run.id]]
            for run in runs
            if self._executor.runs_user_code and run.spec.scoring.scorers
        }
        self._batch_sizes = BatchSizes(
            0 if self._schedule.early_stop else self._executor.batch_seconds
        )
        self._prompts = {run.id: PromptBuilder(run.spec.model, run.dataset) for run in runs}
        # The copies of a question are told apart only for the cache, which only providers use.
        self._copy_numbers = {
            run.id: self.store.queries.copy_numbers(run) if run.spec.model.connection else {}
            for run in runs
        }
        self._trial_replies = trial_replies(self.store, runs[0].spec, runs[0].dataset)
        self._endpoint_calls = {
            run.id: EndpointCalls(self.store, run, self._schedule.positions(run))
            for run in runs
            if needs_endpoint_calls(run)
        }
        self.already_done = self._schedule.already_done
        for run in runs:
            planned = self._schedule.planned(run)
            self.total += planned
            if planned != run.planned:
                cases = self._schedule.cases(run)
                self.store.runs.update(run.id, cases=cases, planned_results=planned)
        self._results_left = self.total - self.already_done
        if self._calls_nothing:
            self._keep_workers_busy()
        elif self._schedule.early_stop:
            self.items_at_once = job.policy.concurrency  # Fewer calls are then made in vain.

    def _make_graders(self, runs: Sequence[Run]) -> dict[str, Grader]:
        """The grader of each run. Runs that are scored alike share one, and so share verdicts."""
        by_scoring: dict[str, Grader] = {}
        graders = {}
        for run in runs:
            scoring = run.spec.scoring
            key = f"{scoring.model_dump_json()} {run.spec.began_as_sample} {run.spec.limit}"
            if key not in by_scoring:
                cases = partial(self.store.datasets.cases, run.dataset, outputs=False)
                sample = self._schedule.judge_samples[run.id]
                by_scoring[key] = Grader(scoring, run.dataset, cases, self.functions, sample)
            graders[run.id] = by_scoring[key]
        return graders

    def pending(self) -> Iterator[Sequence[RunsItem]]:
        for chunk in self._schedule.chunks():
            if self._calls_nothing:
                yield from ([batch] for batch in self._batch_sizes.cut(chunk))
            else:
                missing = chunk.missing(self._runs)
                while items := list(islice(missing, _ITEMS_AHEAD)):
                    yield items

    async def do(self, item: RunsItem, task: Task[NewResults]) -> None:
        if isinstance(item, Batch):
            await self._score(item, task)
        else:
            await self._answer_and_grade(item, task)

    async def _score(self, batch: Batch, task: Task[NewResults]) -> None:
        async with task.guard.unless_stopped():  # Nothing is paid for, so nothing is waited for.
            results, seconds = await self._executor.call(self._score_batch, batch)
        task.keep(self._noted(results))
        self._results_left -= batch.result_count
        self._batch_sizes.note(batch, seconds)
        self._keep_workers_busy()

    def _keep_workers_busy(self) -> None:
        if self._schedule.early_stop:  # It looks at the outcome after each case.
            self.items_at_once = 1
            return
        self._executor.expect(self._score_batch, self._batch_sizes.seconds_for(self._results_left))
        self.items_at_once = max(1, _BATCHES_FOR_A_WORKER * self._executor.workers)

    async def _answer_and_grade(self, missing: MissingResult, task: Task[NewResults]) -> None:
        try:
            ready = await self._answers(missing, task)
        except ModelUnavailable as failure:
            # Like any other error, this one is stored, and is asked again on resuming.
            task.keep(self._outcome(missing, Answer(None, failure.call_error), {}))
            raise
        for each, answer in ready:
            await self._grade(each, answer, task)

    async def _answers(self, missing: MissingResult, task: Task[NewResults]) -> list[Answered]:
        """The answer to this case. `EndpointCalls` may hold it back, or add those that it held."""
        run, case, repeat = missing.run, missing.case, missing.repeat
        prompts = self._prompts[run.id]
        if answer := missing.answer or existing_answer(run, case, repeat):
            return [(missing, answer)]
        if not prompts.has_question(case):
            return [(missing, EMPTY_INPUT)]
        caller = self._caller(missing, task)
        request = prompts.request(case, repeat, self._copy_numbers[run.id].get(case.position, 0))
        if run.id in self._endpoint_calls:
            return await self._endpoint_calls[run.id].ask(caller, missing, request)
        return [(missing, await generate_answer(caller, run.spec.model, request))]

    async def _grade(self, missing: MissingResult, answer: Answer, task: Task[NewResults]) -> None:
        grader, prompts = self._graders[missing.run.id], self._prompts[missing.run.id]
        caller, answered = self._caller(missing, task), answered_case(missing, answer)
        question, on_cluster = prompts.task(missing.case), self._score_answers.get(missing.run.id)
        scores: dict[str, Score] = {}
        try:
            if on_cluster and answer.output is not None:
                (first_pass,), _ = await self._executor.call(on_cluster, [answered])
                await grader.finish(caller, answered, question, first_pass, scores)
            else:
                await grader.grade(caller, answered, question, scores)
        finally:  # The answer is paid for, so it is kept even if the job stops before its scores.
            task.keep(self._outcome(missing, answer, scores or dict(answered.earlier)))

    def _caller(self, missing: MissingResult, task: Task[NewResults]) -> Caller:
        caller = task.caller(f"{missing.case.position}:{missing.repeat}", missing.run)
        caller.known_replies = self._trial_replies
        return caller

    def _outcome(
        self, missing: MissingResult, answer: Answer, scores: dict[str, Score]
    ) -> NewResults:
        results = NewResults()
        results.add(missing, answer, scores, self._batch_scorer.corrections)
        return self._noted(results)

    def _noted(self, results: NewResults) -> NewResults:
        """Note what some results mean for the job's ending."""
        self._leaves_work = self._leaves_work or results.leaves_work
        if early_stop := self._schedule.early_stop:
            for run_id, position, status in results.statuses:
                passed = status == "passed" if status in ("passed", "failed") else None
                early_stop.add(run_id, position, passed)
        return results

    def save(self, outcomes: Sequence[NewResults]) -> None:
        rows = ResultRows()
        for results in outcomes:
            rows.extend(results.rows)
        with self.store.database.write():
            self.store.results.save_rows(rows, replace=self._replaces_results)
            latest = self._batch_scorer.corrections = self.store.corrections.latest()
            if latest != self._corrections_at_start:
                catch_up(self.store, self._runs, rows, latest)

    def count_of(self, outcome: NewResults) -> int:
        return len(outcome.rows)

    def size_of(self, outcome: NewResults) -> int:
        return outcome.rows.chars

    def is_settled(self) -> bool:
        early_stop = self._schedule.early_stop
        return early_stop is not None and early_stop.certain_after is not None

    def finish(self, job: Job) -> Job:
        held = [each for calls in self._endpoint_calls.values() for each in calls.held_as_errors()]
        if held:
            self.save([self._outcome(missing, error, {}) for missing, error in held])
            self.store.jobs.update(job.id, done=job.done + len(held))
        if job.cut_short:
            return job
        job = job.replace(status="incomplete" if self._leaves_work else "completed")
        early_stop = self._schedule.early_stop
        if early_stop and early_stop.certain_after:
            cases = count(early_stop.certain_after, "case")
            return job.replace(reason=f"Stopped early: the winner was certain after {cases}.")
        return job

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        for reopened in reopen_runs(context.store.runs.of_job(job), changes, context):
            return reopened
        raise EvalcoreError(f"Job {job.id} has nothing left to do.")
