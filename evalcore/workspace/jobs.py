"""Following, cancelling and resuming the slow or paid work of a workspace."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, closing
from typing import Any

from evalcore.executors.base import Executor
from evalcore.executors.local import LocalCores
from evalcore.guard import call_policy
from evalcore.jobs.create import new_job, require_servers, resolve_judges
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.kind import JobContext, JobKind
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.playground.job import PlaygroundJob
from evalcore.jobs.process import become_background_process, start_process
from evalcore.jobs.runs.job import RunsJob
from evalcore.jobs.runs.resume import resume_notes
from evalcore.jobs.worker import execute
from evalcore.records.calls import Amount, Call, Limit
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PLAYGROUND, RUNS, SUITE, Job, OnProgress
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.store import Store

__all__ = ["Executor", "Jobs"]


class Jobs:
    """The jobs of a workspace: runs, gates, suites, pairwise judging, second opinions and benchmarks.

    A job is first stored, by `create` or by the part of the workspace that it belongs to. Then
    `execute` works on it in this process, or `start` in a process of its own. One that has ended
    early is made ready again by `reopen`.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs

    def all(self, kind: str | None = None) -> list[Job]:
        """Every job, or every job of one kind, newest first.

        The playground's trials are many and small, so those that have ended are listed only when
        their kind, "playground", is asked for.
        """
        return [job for job in self._store.jobs.all(kind) if kind or not job.is_ended_trial]

    def unfinished(self) -> list[Job]:
        """The jobs that are at work or that did not complete, newest first."""
        return [job for job in self._store.jobs.unfinished() if not job.is_ended_trial]

    def live(self) -> list[Job]:
        """The jobs that are at work, newest first, without those that are a part of another."""
        return [job for job in self.unfinished() if job.live and not job.parent_id]

    def get(self, job_id: str) -> Job:
        """One job, as it is now. Raises `EvalcoreError` if there is none with that id."""
        return self._store.jobs.get(job_id)

    def live_runs(self, job: Job) -> list[Run]:
        """The runs that a job, or one of its children, is making now."""
        makers = [each for each in (job, *self._store.jobs.children(job)) if each.kind == RUNS]
        runs = [run for maker in makers if maker.live for run in self._store.runs.of_job(maker)]
        return [run for run in runs if run.live]

    def calls(self, job: Job) -> list[Call]:
        """Every call that a job and its children have made."""
        jobs = (job, *self._store.jobs.children(job))
        return [call for each in jobs for call in self._store.calls.of_job(each)]

    def budget(self, job: Job) -> tuple[Amount, Limit]:
        """What a job's budget has paid for, and its limit."""
        from evalcore.analysis.usage import budget_of

        return budget_of(self._store, jobs=[job])

    def create(
        self,
        kind: str,
        title: str,
        spec: Mapping[str, Any],
        *,
        models: Sequence[str] = (),
        run_ids: Sequence[str] = (),
        **options: Any,
    ) -> Job:
        """Store a job of a kind that needs no checking of its own.

        Args:
            kind: The name of its `JobKind`.
            title: What it does, in a few words.
            spec: What the kind needs in order to do the work, as JSON values.
            models: The models that it calls, each as PROVIDER:NAME or a saved model's name.
            run_ids: The runs that it reads. It is deleted when one of them is.
            **options: Its budget and limits, such as `budget_usd`, `concurrency` or `base_url`.
                The models are set up as judges are, so their token cap is `judge_max_tokens`.

        Raises:
            EvalcoreError: The kind, a model or an option is not valid, or a server does not answer.
        """
        _kind_named(kind)
        chosen = ProviderOptions.parse(options, "An option")
        resolved = resolve_judges(self._store, models, chosen).models
        require_servers(resolved)
        policy = call_policy(chosen, resolved, self._store.documents.settings().monthly)
        ids = [self._store.runs.get(run_id).id for run_id in run_ids]
        job = new_job(kind, title, policy, spec=spec, models=resolved, run_ids=ids)
        return self._store.jobs.add(job)

    def execute(
        self,
        *jobs: Job,
        functions: Mapping[str, Function] | None = None,
        on_progress: OnProgress | None = None,
        executor: Executor | None = None,
    ) -> list[Job]:
        """Work on jobs in this process, in order, and return them as they ended.

        `functions` are the user's models and scorers that they need, by name. Ctrl-C does what
        `cancel` does, the first time and the second, and then `KeyboardInterrupt` is raised.
        Answers are scored on this machine's cores, unless another `executor` is given.
        """
        context = JobContext(
            self._store,
            self._inputs,
            functions or {},
            on_progress,
            executor=executor or LocalCores(),
        )
        return execute(jobs, _make_kind, context)

    def check_cluster(
        self, cluster: object, functions: Mapping[str, Function] | None = None
    ) -> None:
        """Raise what `executor` would, and use the cluster for nothing."""
        with self.executor(cluster, functions):
            pass

    def executor(
        self, cluster: object = None, functions: Mapping[str, Function] | None = None
    ) -> AbstractContextManager[Executor]:
        """Make ready the place where `execute` is to score answers, for use in a `with` block.

        Args:
            cluster: The address of a Dask scheduler, or a Dask client. None means this machine.
            functions: The user's models and scorers, which a cluster's workers then call.

        Raises:
            EvalcoreError: The cluster does not answer, has no worker or has other versions, or a
                function cannot be sent to it.
        """
        if cluster is None:
            return closing(LocalCores())
        if self._inputs.folder is None:  # What a cluster sends back can run code here.
            raise EvalcoreError("A workspace that may not read local files cannot use a cluster.")
        from evalcore.executors.connecting import connect

        return closing(connect(cluster, functions or {}))

    def start(self, *jobs: Job) -> None:
        """Hand jobs to a process of their own, which outlives this one."""
        if jobs:
            start_process(self._store.home, jobs)

    def work_in_background(self, job_ids: Sequence[str]) -> None:
        """Be the process that `start` asked for."""
        jobs = [self.get(job_id) for job_id in job_ids]
        become_background_process(jobs)
        self.execute(*jobs)

    def cancel(self, job_id: str, *, abandon: bool | None = None) -> None:
        """Ask one job to stop. What it has done is kept, and it can be resumed.

        The job sends no more calls, and ends when those in flight have come back. This method does
        not wait for that.

        Args:
            job_id: The job.
            abandon: Whether to give up the calls in flight, which are then charged their worst
                case and made again on resuming. By default, a second Cancel gives them up.
        """
        job = self.get(job_id)
        if not job.live:
            return
        if abandon is None:
            abandon = self.is_cancelled(job)
        if abandon:
            self._store.jobs.abandon(job.id)
        else:
            self._store.jobs.cancel(job.id)

    def is_cancelled(self, job: Job) -> bool:
        """Whether a job has been asked to stop, and has not yet."""
        return job.live and self._store.jobs.is_cancelled(job.id)

    def calls_awaited(self, job: Job) -> int:
        """How many calls in flight a stopping job waits for, whatever has stopped it."""
        return self._store.jobs.calls_awaited(job.id) if job.live else 0

    def can_resume(self, job: Job) -> bool:
        """Whether resuming a job could add anything."""
        if job.live or job.status == "completed" or job.imported:
            return False
        if job.kind == RUNS:
            return any(run.can_resume for run in self._store.runs.of_job(job))
        if job.kind == SUITE:
            return any(run.can_resume for run in self._runs_of_parts(job))
        return _kind_named(job.kind).can_resume

    def _runs_of_parts(self, job: Job) -> list[Run]:
        parts = self._store.jobs.children(job)
        return self._store.runs.among([run_id for part in parts for run_id in part.run_ids])

    def resume_notes(self, job_id: str, **changes: Any) -> list[str]:
        """Say which addresses and prices `reopen` would change, given the same arguments."""
        job, options = self.get(job_id), ProviderOptions.parse(changes, "An option")
        if not self.can_resume(job):
            return []
        if job.kind == RUNS:
            return resume_notes(self._store, self._inputs, self._store.runs.of_job(job), options)
        if job.kind == SUITE:
            return resume_notes(self._store, self._inputs, self._runs_of_parts(job), options)
        return CurrentModels(self._store, options).notes_on_judges(job.models)

    def reopen(self, job_id: str, **changes: Any) -> Job:
        """Make an ended job ready for `execute` or `start`. Nothing is paid for twice.

        It goes on with each connection's present address and price: see `resume_notes`.

        Args:
            job_id: The job.
            **changes: New limits. A budget in dollars, tokens or calls counts from here on; without
                one, the job goes on with what its budget has left.

        Raises:
            EvalcoreError: The job is at work or has nothing left to do, or it needs a key, a
                server, a file or a function that this process does not have.
        """
        job = self.get(job_id)
        if job.live:
            raise EvalcoreError(f"Job {job.id} is still running.")
        if job.status == "completed":
            raise EvalcoreError(f"Job {job.id} has nothing left to do.")
        kind = _kind_named(job.kind)
        if job.imported or not kind.can_resume:
            raise EvalcoreError(f"Job {job.id} cannot be resumed. Start it anew.")
        options = ProviderOptions.parse(changes, "An option")
        return kind.reopen(job, options, JobContext(self._store, self._inputs))

    def delete(self, job_id: str) -> None:
        """Remove a job with its calls, its files and its cached replies.

        What it made stays: votes, a benchmark or a gate's outcome. The job of some runs goes only
        when they are deleted.
        """
        job = self.get(job_id)
        if job.live:
            raise EvalcoreError(f"Job {job.id} is running. Cancel it first.")
        if job.kind == RUNS and self._store.runs.of_job(job):
            raise EvalcoreError(f"Job {job.id} goes when its runs are deleted.")
        with self._store.deleting():
            self._store.jobs.delete(job)


def _kind_named(name: str) -> type[JobKind[Any, Any]]:
    # The other kinds load numpy, and a run or a trial starts calling sooner without it.
    if name == RUNS:
        return RunsJob
    if name == PLAYGROUND:
        return PlaygroundJob
    from evalcore.workspace.job_kinds import JOB_KINDS

    for kind in JOB_KINDS:
        if kind.name == name:
            return kind
    raise EvalcoreError(f"There is no kind of job “{name}”.")


def _make_kind(job: Job, context: JobContext) -> JobKind[Any, Any]:
    return _kind_named(job.kind)(job, context)
