"""The job in which one judge chooses between the answers of each two of several runs."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from evalcore.analysis.pairing import Pairing
from evalcore.guard import Stopped
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.pairwise.job import PairwiseJob
from evalcore.jobs.pairwise.plan import PairwisePlan, create_pairwise_job, plan_pairwise
from evalcore.jobs.resume import mark_starting
from evalcore.jobs.worker import execute_child
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import TOURNAMENT, Job
from evalcore.records.models import Model
from evalcore.records.pairwise import Judging
from evalcore.records.runs import Run
from evalcore.store import Store


def plan_matchups(
    store: Store, runs: Sequence[Run], judge: Model, judging: Judging, policy: CallPolicy
) -> list[PairwisePlan]:
    """Plan the judge's work on each two runs that have answered a case in common."""
    pairings = [Pairing(store, a, b) for a, b in combinations(runs, 2)]
    plans = [plan_pairwise(each, judge, judging, policy) for each in pairings if each.pairs]
    if not plans:
        raise EvalcoreError("No case has an answer in two of these runs.")
    return plans


def create_tournament_job(
    store: Store, runs: Sequence[Run], judge: Model, judging: Judging, policy: CallPolicy
) -> Job:
    """Store the job. If one was left unfinished on these runs, that goes on, as it is now asked."""
    require_servers([judge])
    spec = judging.model_dump(mode="json")
    with store.database.locked():
        for job in tournament_jobs(store, runs):
            if job.live:
                raise EvalcoreError(f"A judge is already judging these runs, as job {job.id}.")
            if job.status != "completed" and job.models[0].label == judge.label:
                job = store.jobs.update(job.id, spec=spec)
                return mark_starting(store, job.replace(models=(judge,)), policy)
        title = f"{judge.label} chooses among {len(runs)} runs"
        run_ids = [run.id for run in runs]
        return store.jobs.add(
            new_job(TOURNAMENT, title, policy, spec=spec, models=[judge], run_ids=run_ids)
        )


def tournament_jobs(store: Store, runs: Sequence[Run]) -> list[Job]:
    """The jobs in which a judge compares exactly these runs, newest first."""
    ids = {run.id for run in runs}
    return [job for job in store.jobs.all(TOURNAMENT) if set(job.run_ids) == ids]


class TournamentJob(JobKind[tuple[Run, Run], Job | None]):
    """An item is two runs. A child job judges them, under this job's budget."""

    name = TOURNAMENT

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        self._context = context
        self._judging = Judging.model_validate(job.spec)
        self._matchups = list(combinations(self.store.runs.of_job(job), 2))
        self._failure = ""
        self.total = len(self._matchups)
        self.items_at_once = 1

    def pending(self) -> Iterator[list[tuple[Run, Run]]]:
        yield self._matchups

    async def do(self, item: tuple[Run, Run], task: Task[Job | None]) -> None:
        try:
            child = self._child_for(Pairing(self.store, *item))
        except EvalcoreError as error:
            raise Stopped(str(error)) from None
        if child:
            child = await execute_child(child, PairwiseJob, self._context)
            if child.cut_short:
                raise Stopped(child.reason)
            if child.status != "completed":
                self._failure = self._failure or child.reason
                return
        task.keep(child)

    def _child_for(self, pairing: Pairing) -> Job | None:
        """Store the job that judges two runs, unless all their pairs have the judge's vote."""
        if not pairing.pairs:
            return None
        plan = plan_pairwise(pairing, self.job.models[0], self._judging, self.job.policy)
        if not plan.queue.pending and not plan.unfinished:
            return None
        return create_pairwise_job(plan, parent=self.job)

    def save(self, outcomes: Sequence[Job | None]) -> None:
        """Do nothing, because each child has stored its own votes."""

    def finish(self, job: Job) -> Job:
        return job.replace(reason=self._failure) if job.status == "incomplete" else job
