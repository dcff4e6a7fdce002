"""The job in which a judge chooses between the answers of two runs. Its choices are votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalcore.guard import call_policy
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.resume import mark_starting
from evalcore.records.base import Record
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PAIRWISE, Job
from evalcore.records.models import Model
from evalcore.records.options import ProviderOptions
from evalcore.records.questions import with_own_context
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.reports.sentences.jobs import pairwise_title
from evalcore.safety.injection.detector import addresses_judge
from evalcore.scorers.judges.pairwise import judge_pair
from evalcore.store import Store
from evalcore.store.chunks import in_chunks
from evalcore.store.votes import Pair


class PairwiseSpec(Record):
    """What a pairwise job judges. The job's `run_ids` are runs A and B."""

    sample: int | None
    """How many pairs to judge, from the start of their random order. None is all."""
    last_earlier_vote: int
    """The number of the latest judge's vote when the job began. Later ones need not be repeated."""


@dataclass(frozen=True, slots=True)
class PairToJudge:
    """A case with the first answer of each run."""

    pair: Pair
    case: Case
    answer_a: Answer
    answer_b: Answer


def create_pairwise_job(
    store: Store, a: Run, b: Run, judge: Model, options: ProviderOptions, sample: int | None
) -> Job:
    """Store the job. If the same one was left unfinished, that goes on, under these options."""
    for run in (a, b):
        if not run.has_text:
            raise EvalcoreError(
                f"Run {run.id} has scores and no answers, so a judge has nothing to read."
            )
    require_servers([judge])
    policy = call_policy(options, [judge], store.documents.settings().monthly)
    with store.database.locked():
        for job in pairwise_jobs(store, a, b):
            if job.live and job.models[0].label == judge.label:
                raise EvalcoreError(
                    f"{judge.label} is already judging these runs, as job {job.id}."
                )
            is_same = _is_same_judge(job.models[0], judge) and job.spec.get("sample") == sample
            if is_same and job.status != "completed" and not job.imported:
                return mark_starting(store, job.replace(models=(judge,)), policy)
        spec = PairwiseSpec(sample=sample, last_earlier_vote=store.votes.latest_by_a_judge())
        job = new_job(
            PAIRWISE,
            pairwise_title(judge, a, b),
            policy,
            spec=spec.model_dump(),
            models=[judge],
            run_ids=[a.id, b.id],
        )
        return store.jobs.add(job)


def _is_same_judge(earlier: Model, judge: Model) -> bool:
    """Whether a judge goes on with an earlier one's work, so that no vote is bought twice.

    Its price and its connection's settings may have changed since. So may its token cap, since
    asking again with a higher one is the usual way to mend cut-off verdicts.
    """
    if judge.address_given and earlier.connection != judge.connection:
        return False
    return _identity(earlier) == _identity(judge)


def _identity(judge: Model) -> tuple[object, ...]:
    settings = judge.chosen()
    settings.pop("max_tokens", None)
    connection = judge.connection and (judge.connection.name, judge.connection.kind)
    return judge.label, judge.source, judge.name, connection, settings


def pairwise_jobs(store: Store, a: Run, b: Run) -> list[Job]:
    """The pairwise jobs on two runs, in either order, newest first."""
    return [job for job in store.jobs.all(PAIRWISE) if set(job.run_ids) == {a.id, b.id}]


class PairwiseJob(JobKind[PairToJudge, Vote]):
    """An item is one pair of answers, which the judge sees in both orders."""

    name = PAIRWISE

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        spec = PairwiseSpec.model_validate(job.spec)
        self._a, self._b = (self.store.runs.get(run_id) for run_id in job.run_ids)
        (self._judge,) = job.models
        # A vote belongs to its texts, so the copies of a case with the same two answers need one.
        drawn = self.store.votes.pairs(self._a, self._b)[: spec.sample]
        pairs = {(pair.input_key, pair.a_key, pair.b_key): pair for pair in drawn}
        voted = self.store.votes.judged_after(self._judge.label, spec.last_earlier_vote)
        self._pairs = [pair for keys, pair in pairs.items() if keys not in voted]
        self.total = len(pairs)
        self.already_done = len(pairs) - len(self._pairs)
        self._failures: list[str] = []
        # Where the two models were asked differently, the judge is shown the case's own input.
        same_prompt = self._a.spec.model.prompt == self._b.spec.model.prompt
        asked = self._a.spec.model if same_prompt else self._judge
        self._prompts = PromptBuilder(asked, self._a.dataset)

    def pending(self) -> Iterator[list[PairToJudge]]:
        chars_a = self.store.datasets.long_cases(self._a.dataset, [self._a])
        chars_b = self.store.datasets.long_cases(self._b.dataset, [self._b])
        for pairs in in_chunks(
            self._pairs, lambda pair: chars_a.get(pair.a, 0) + chars_b.get(pair.b, 0)
        ):
            cases = self.store.datasets.at(self._a.dataset, [pair.a for pair in pairs])
            cases_b = cases
            if self._b.dataset.id != self._a.dataset.id:
                positions_b = [pair.b for pair in pairs]
                cases_b = self.store.datasets.at(self._b.dataset, positions_b, outputs=False)
            results_a = self.store.results.at(self._a, [pair.a for pair in pairs])
            results_b = self.store.results.at(self._b, [pair.b for pair in pairs])
            yield [
                PairToJudge(
                    pair=pair,
                    case=case,
                    answer_a=results_a[pair.a][0].answer,
                    answer_b=with_own_context(results_b[pair.b][0].answer, case, case_b),
                )
                for pair, case, case_b in zip(pairs, cases, cases_b, strict=True)
            ]

    async def do(self, item: PairToJudge, task: Task[Vote]) -> None:
        pair, case = item.pair, item.case
        caller = task.caller(str(pair.a))
        question = self._prompts.task(case)
        preference = await judge_pair(
            caller, self._judge, case, question, item.answer_a, item.answer_b
        )
        if preference.choice == "unreadable":
            self._failures.append(preference.reasoning)
        task.keep(
            Vote(
                rater=self._judge.label,
                choice=preference.choice,
                input_key=pair.input_key,
                a_key=pair.a_key,
                b_key=pair.b_key,
                model_a=self._a.model,
                model_b=self._b.model,
                case_id=case.id,
                by_judge=True,
                flipped=preference.flipped,
                note=preference.reasoning,
                flagged=any(
                    addresses_judge(answer.output or "")
                    for answer in (item.answer_a, item.answer_b)
                ),
            )
        )

    def save(self, outcomes: Sequence[Vote]) -> None:
        self.store.votes.add(outcomes)

    def finish(self, job: Job) -> Job:
        if job.cut_short or not self._failures:
            return job
        reason = (
            f"The judge gave no readable verdict on {len(self._failures):,} of the pairs. "
            f"{self._failures[0].removesuffix('.')}."
        )
        return job.replace(status="incomplete", reason=reason)
