"""The part of the workspace in which a judge chooses between the answers of two runs."""

from evalcore.jobs.pairwise import create_pairwise_job, pairwise_jobs
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs


class PairwiseJudging:
    """The pairwise judge, as `Workspace.pairwise`."""

    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store = store
        self._jobs = jobs

    def judge(self, judge: str | Function, options: ProviderOptions) -> Model:
        """Resolve a judge's name."""
        return ModelResolver(self._store).judge(judge, options)

    def create_job(
        self,
        a: Run,
        b: Run,
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
    ) -> Job:
        """Store the job in which a judge chooses between two runs' answers, in both orders.

        It judges every pair, or a random `sample`. If the same job was left unfinished, that one
        is made ready again, so that nothing is paid for twice.
        """
        return create_pairwise_job(self._store, a, b, self.judge(judge, options), options, sample)

    def judge_pairs(
        self,
        a: Run,
        b: Run,
        judge: str | Function,
        options: ProviderOptions,
        sample: int | None = None,
    ) -> Job:
        """Create that job, work on it in this process, and return it as it ended."""
        job = self.create_job(a, b, judge, options, sample)
        functions = {job.models[0].label: judge} if callable(judge) else {}
        return self._jobs.execute(job, functions=functions)[0]

    def jobs(self, a: Run, b: Run) -> list[Job]:
        """The jobs in which judges compare two runs, newest first."""
        return pairwise_jobs(self._store, a, b)
