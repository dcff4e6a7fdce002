"""Grading a few answers without making a run, as in trying out a rubric."""

from collections.abc import Iterator, Sequence
from functools import partial

from evalcore.guard import call_policy
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.scoring import resolve_scoring
from evalcore.jobs.worker import execute
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import Job
from evalcore.records.options import RunOptions
from evalcore.records.results import Result, Score, status_and_score
from evalcore.records.text import count
from evalcore.scorers.batch import AnsweredCase
from evalcore.scorers.grader import Grader
from evalcore.scorers.protocol import Cases
from evalcore.store import Store


class GradingJob(JobKind[int, None]):
    """Its answers and scores stay in the caller's memory. Only the account of its calls is stored."""

    name = "grading"
    can_resume = False

    def __init__(
        self,
        job: Job,
        context: JobContext,
        grader: Grader,
        answers: Sequence[AnsweredCase],
        scores: Sequence[dict[str, Score]],
    ) -> None:
        """`scores` has an empty dict for each of the `answers`, which the job fills."""
        super().__init__(job, context)
        self._grader = grader
        self._answers = answers
        self._scores = scores
        self.total = len(answers)

    def pending(self) -> Iterator[range]:
        yield range(self.total)

    async def do(self, item: int, task: Task[None]) -> None:
        answered, caller = self._answers[item], task.caller(str(item))
        await self._grader.grade(caller, answered, answered.case.question, self._scores[item])
        task.keep(None)

    def save(self, outcomes: Sequence[None]) -> None:
        """There is nothing to store."""


def grade_without_run(
    store: Store,
    inputs: InputResolver,
    dataset: Dataset,
    cases: Cases,
    answers: Sequence[AnsweredCase],
    options: RunOptions,
) -> list[Result]:
    """The results that these answers would get. Raises `EvalcoreError` if the job is stopped."""
    settings = store.documents.settings()
    scoring, functions, _ = resolve_scoring(
        options, dataset, cases, inputs, ModelResolver(store), settings
    )
    grader = Grader(scoring, dataset, cases, functions)
    if scoring.needs_only_rules:
        all_scores = grader.grade_by_rules(answers)
    else:
        judges = [scoring.judge] if scoring.judge else []
        require_servers(judges)
        policy = call_policy(options, judges, settings.monthly)
        title = f"Grading {count(len(answers), 'answer')}"
        # By these, deleting the dataset or the rubric finds the job, and with it its replies.
        spec = {"cases_fingerprint": dataset.cases_fingerprint}
        if scoring.rubric:
            spec["rubric"] = scoring.rubric.name
        job = new_job(GradingJob.name, title, policy, spec=spec, models=judges)
        job = store.jobs.add(job, texts=(answered.case.identity for answered in answers))
        all_scores = [{} for _ in answers]
        make_kind = partial(GradingJob, grader=grader, answers=answers, scores=all_scores)
        (job,) = execute([job], make_kind, JobContext(store, inputs, functions))
        if job.cut_short:
            raise EvalcoreError(job.reason)

    results = []
    for answered, scores in zip(answers, all_scores, strict=True):
        status, score = status_and_score(answered.answer, scores, scoring.threshold)
        results.append(
            Result(
                position=answered.case.position,
                repeat=0,
                case_key=answered.case.key,
                answer=answered.answer,
                scores=scores,
                status=status,
                score=score,
                trace_id="",
            )
        )
    return results
