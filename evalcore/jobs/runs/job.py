"""The job that answers and grades the cases of some runs, which advance together."""

import random
from collections.abc import Iterator, Sequence
from functools import partial

from evalcore.guard import Caller
from evalcore.guard.errors import ModelUnavailable
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.stored_verdicts import verdicts_on
from evalcore.jobs.planning.trial_replies import trial_replies
from evalcore.jobs.runs.answers import (
    EMPTY_INPUT,
    existing_answer,
    generate_answer,
    is_in_dataset,
    recorded_scores,
)
from evalcore.jobs.runs.corrections import follow, may_apply
from evalcore.jobs.runs.endpoint_calls import Answered, EndpointCalls, needs_endpoint_calls
from evalcore.jobs.runs.resume import functions_of, reopen_runs
from evalcore.jobs.runs.schedule import MissingResult, Schedule
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import RUNS, Job
from evalcore.records.options import ProviderOptions
from evalcore.records.results import Answer, Result, Score, status_and_score
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.file_scores import scores_from_file
from evalcore.scorers.grader import Grader
from evalcore.scorers.retrieval import retrieval_scores
from evalcore.store.results import RunResult

_CASES_IN_BATCH = 25
"""Where nothing is called, this many cases are one item. Cancel is noticed between items."""
_random = random.Random()


class RunsJob(JobKind[list[MissingResult], RunResult]):
    """An item is one result if it needs a call, and otherwise a batch that rules alone score."""

    name = RUNS

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        all_runs = self.store.runs.of_job(job)
        runs = [run for run in all_runs if run.live]
        self._leaves_work = any(not run.live and run.status != "completed" for run in all_runs)
        self._replaces_results = any(run.totals.results for run in runs)
        self._calls_nothing = all(
            not run.spec.called_models and run.spec.scoring.needs_only_rules for run in runs
        )
        self.functions = functions_of([run.spec for run in runs], context)
        self._schedule = Schedule(self.store, runs)
        self._corrections = self._corrections_at_start = self.store.corrections.latest()
        self._graders = self._make_graders(runs)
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
        if self._calls_nothing:
            self.items_at_once = 1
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

    def pending(self) -> Iterator[list[list[MissingResult]]]:
        size = 1 if self._schedule.early_stop else _CASES_IN_BATCH
        for cases in self._schedule.missing():
            if self._calls_nothing:
                batches = (cases[start : start + size] for start in range(0, len(cases), size))
                yield [[missing for case in batch for missing in case] for batch in batches]
            else:
                yield [[missing] for case in cases for missing in case]

    async def do(self, item: list[MissingResult], task: Task[RunResult]) -> None:
        if self._calls_nothing:
            self._score_by_rules(item, task)
        else:
            (missing,) = item
            await self._answer_and_grade(missing, task)

    def _score_by_rules(self, item: list[MissingResult], task: Task[RunResult]) -> None:
        for run_id, grader in self._graders.items():
            own = [missing for missing in item if missing.run.id == run_id]
            batch = []
            for missing in own:
                answer = missing.answer or existing_answer(
                    missing.run, missing.case, missing.repeat
                )
                assert answer, "A run that calls nothing has all its answers."
                batch.append(_answered(missing, answer))
            graded = grader.grade_by_rules(batch)
            for missing, answered, scores in zip(own, batch, graded, strict=True):
                task.keep(self._outcome(missing, answered.answer, scores))

    async def _answer_and_grade(self, missing: MissingResult, task: Task[RunResult]) -> None:
        try:
            ready = await self._answers(missing, task)
        except ModelUnavailable as failure:
            # Like any other error, this one is stored, and is asked again on resuming.
            task.keep(self._outcome(missing, Answer(None, failure.call_error), {}))
            raise
        for each, answer in ready:
            await self._grade(each, answer, task)

    async def _answers(self, missing: MissingResult, task: Task[RunResult]) -> list[Answered]:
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

    async def _grade(self, missing: MissingResult, answer: Answer, task: Task[RunResult]) -> None:
        grader, prompts = self._graders[missing.run.id], self._prompts[missing.run.id]
        caller, answered = self._caller(missing, task), _answered(missing, answer)
        scores: dict[str, Score] = {}
        try:
            await grader.grade(caller, answered, prompts.task(missing.case), scores)
        finally:  # The answer is paid for, so it is kept even if the job stops before its scores.
            task.keep(self._outcome(missing, answer, scores or dict(answered.earlier)))

    def _caller(self, missing: MissingResult, task: Task[RunResult]) -> Caller:
        caller = task.caller(f"{missing.case.position}:{missing.repeat}", missing.run)
        caller.known_replies = self._trial_replies
        return caller

    def _outcome(
        self, missing: MissingResult, answer: Answer, scores: dict[str, Score]
    ) -> RunResult:
        """Make the result to store, and note what it means for the job's ending."""
        run, case, earlier = missing.run, missing.case, missing.earlier
        if run.spec.scoring.file_scores and answer.output is not None:
            scores = scores | _file_scores(missing, answer)
        status, score = status_and_score(answer, scores, run.spec.scoring.threshold)
        result = Result(
            position=case.position,
            repeat=missing.repeat,
            case_key=case.key,
            answer=answer,
            scores=scores,
            status=status,
            score=score,
            trace_id=earlier.trace_id if earlier else f"{_random.getrandbits(128):032x}",
            original_scores=earlier.original_scores if earlier else {},
            corrections=earlier.corrections if earlier else (),
        )
        if may_apply(self._corrections, run, result):
            result = follow(self._corrections.by_subject, run, case, result)
        if not result.complete and (answer.output is None or not run.spec.scoring.is_empty):
            self._leaves_work = True
        if self._schedule.early_stop:
            passed = result.status == "passed" if result.status in ("passed", "failed") else None
            self._schedule.early_stop.add(run.id, case.position, passed)
        return RunResult(run, result, is_in_dataset(run, case, missing.repeat, answer))

    def save(self, outcomes: Sequence[RunResult]) -> None:
        catch_up = partial(self._catch_up_with_corrections, outcomes)
        self.store.results.save(outcomes, replace=self._replaces_results, before_commit=catch_up)

    def _catch_up_with_corrections(self, saved: Sequence[RunResult]) -> None:
        """Apply what people have corrected or withdrawn since these answers were graded."""
        latest = self._corrections = self.store.corrections.latest()
        if latest == self._corrections_at_start:
            return
        concerned = [each for each in saved if may_apply(latest, each.run, each.result)]
        if not concerned:
            return
        positions = [each.result.position for each in concerned]
        cases = self.store.datasets.at(concerned[0].run.dataset, positions, outputs=False)
        for (run, result, _), case in zip(concerned, cases, strict=True):
            followed = follow(latest.by_subject, run, case, result)
            if followed is not result:
                self.store.results.save_corrections(run, followed)

    def size_of(self, outcome: RunResult) -> int:
        return len(outcome.result.answer.output or "")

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


def _file_scores(missing: MissingResult, answer: Answer) -> dict[str, Score]:
    """The file's scores of an answer. One that a person has corrected stays as it is."""
    run, earlier = missing.run, missing.earlier
    scores = scores_from_file(run.spec.scoring, recorded_scores(run, missing.case, missing.repeat))
    scores |= retrieval_scores(run, missing.case, answer)
    if earlier:
        for name in scores.keys() & earlier.original_scores.keys():
            scores[name] = earlier.scores[name]
    return scores


def _answered(missing: MissingResult, answer: Answer) -> AnsweredCase:
    known = missing.earlier.scores if missing.earlier else {}
    if missing.judged and not known:
        known = verdicts_on(answer, missing.judged)
    return AnsweredCase(missing.case, answer, known, model_tools=missing.run.spec.model.tools)
