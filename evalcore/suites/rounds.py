"""Storing a round of a suite with its job, and making one that has ended ready to go on."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.current_models import CurrentModels, require_use_of_address
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.endpoint_sources import EndpointSources
from evalcore.jobs.planning.plan import called_models
from evalcore.jobs.resume import (
    changed_policy,
    mark_starting,
    new_account_for,
    require_ready,
    with_token_budget,
)
from evalcore.jobs.runs.resume import functions_of, reopen_job_of_runs
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import SUITE, Job
from evalcore.records.models import Connection, Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run, RunSpec
from evalcore.records.suites import SuiteColumn, SuiteRound
from evalcore.records.text import quoted
from evalcore.store import Store
from evalcore.suites.history import has_all_answers, runs_of
from evalcore.suites.plan import SuitePlan

FunctionsByColumn = Mapping[str, Mapping[str, Function]]


class _Servers:
    """Finds the servers at which nothing listens, so that the other models can go ahead."""

    def __init__(self, specs: Sequence[RunSpec]) -> None:
        """Raise an EvalcoreError if none of these runs could get anywhere."""
        self._problems: dict[Connection | None, str] = {}
        for model in {model.connection: model for model in called_models(specs)}.values():
            try:
                require_servers([model])
            except EvalcoreError as error:
                self._problems[model.connection] = str(error)
        problems = [self.problem(spec.called_models) for spec in specs]
        if problems and all(problems):
            raise EvalcoreError(problems[0])

    def problem(self, models: Iterable[Model]) -> str:
        """Say why one of these models cannot be reached, or return "" if all can."""
        problems = (self._problems.get(model.connection) for model in models)
        return next(filter(None, problems), "")


def create_round(store: Store, plan: SuitePlan, *, only_if_idle: bool = False) -> Job:
    """Store a round with its datasets, its runs and its job, which then waits for a process.

    With `only_if_idle`, it is refused while the suite is running, as after a double click.
    """
    servers = _Servers([spec for column in plan.columns for spec in column.plan.specs])
    for column in plan.columns:
        column.plan.store_dataset()
    round_id = uuid.uuid4().hex[:12]
    spec = {"round_id": round_id}
    job = new_job(SUITE, plan.title, plan.policy, spec=spec, models=plan.called_models)
    with store.database.write():
        if only_if_idle:
            _require_idle(store, plan.title)
        job = store.jobs.add(job)
        columns, total = [], 0
        for column in plan.columns:
            part = column.plan.store_runs(parent=job)
            total += part.total
            runs = store.runs.of_job(part)
            _stop_unreachable(store, part, runs, servers)
            columns.append(
                SuiteColumn(
                    name=column.name,
                    metric=column.entry.metric,
                    runs={run.model: run.id for run in runs},
                    job_id=part.id,
                    identity=column.identity,
                )
            )
        suite_round = SuiteRound(
            id=round_id,
            title=plan.title,
            created_at=datetime.now(UTC),
            job_id=job.id,
            models=tuple(plan.models),
            identities=plan.identities,
            columns=tuple(columns),
            margin=plan.suite.margin,
            file=plan.file,
            origin=plan.origin,
        )
        store.suite_rounds.put(round_id, suite_round)
        return store.jobs.update(job.id, total=total)


def _require_idle(store: Store, title: str) -> None:
    for job in store.jobs.all(SUITE):
        if job.live and job.title == title:
            raise EvalcoreError(f"{quoted(title)} is already running, as job {job.id}.")


def _stop_unreachable(store: Store, part: Job, runs: Sequence[Run], servers: _Servers) -> None:
    problems = [servers.problem(run.spec.called_models) for run in runs]
    for run, problem in zip(runs, problems, strict=True):
        if problem:
            store.runs.update(run.id, status="stopped", reason=problem)
    if all(problems):
        store.jobs.update(part.id, status="stopped", reason=problems[0])


def round_of(store: Store, job: Job) -> SuiteRound:
    """Return the stored round that a suite's job makes."""
    suite_round = store.suite_rounds.get(job.spec["round_id"])
    if suite_round is None:
        raise EvalcoreError(f"The suite of job {job.id} has been deleted.")
    return suite_round


def with_status(store: Store, suite_round: SuiteRound, job: Job | None) -> SuiteRound:
    """Return a round as it stands. Its runs may have been finished without its job since."""
    if job and (job.live or job.status == "completed"):
        return suite_round.replace(status=job.status)
    if has_all_answers(runs_of(store, suite_round)):
        if job:
            store.jobs.update(job.id, status="completed", reason="", done=job.total)
        return suite_round.replace(status="completed")
    if job:
        return suite_round.replace(status=job.status, reason=job.reason)
    return suite_round.replace(status="incomplete", reason="Its job has been deleted.")


def reopen_round(
    job: Job,
    changes: ProviderOptions,
    context: JobContext,
    functions: FunctionsByColumn | None = None,
) -> Job:
    """Mark a suite's job as starting, with each of its runs that has work left and can be reached.

    The runs hold their own cases and settings, so the suite and its files are not read again.
    """
    store = context.store
    suite_round = round_of(store, job)
    runs = runs_of(store, suite_round)
    for run in runs:
        if run.live:
            raise EvalcoreError(f"Run {run.id} of {quoted(suite_round.title)} is still running.")
    EndpointSources(store, context.inputs).renew_secrets(run.spec.model for run in runs)
    current = CurrentModels(store, changes)
    specs = {run.id: current.spec(run.spec) for run in runs if run.can_resume}
    if not specs:
        raise EvalcoreError(f"Job {job.id} has nothing left to do.")
    servers = _Servers(list(specs.values()))
    specs = {id_: spec for id_, spec in specs.items() if not servers.problem(spec.called_models)}
    models = called_models(specs.values())
    require_use_of_address(models, changes)
    require_ready(store, models, changes)
    runs_by_part = {}
    for column in suite_round.columns:
        own = [run for run in runs if run.job_id == column.job_id and run.id in specs]
        given = (functions or {}).get(column.name, {})
        functions_of([specs[run.id] for run in own], replace(context, functions=given))
        runs_by_part[column.job_id] = own
    policy = changed_policy(store, job, changes, new_account_for(changes))
    policy = with_token_budget(policy, models).replace(no_cache=True)
    with store.database.locked():
        job = mark_starting(store, job.replace(models=tuple(dict.fromkeys(models))), policy)
        for part_id, own in runs_by_part.items():
            if own:
                reopen_job_of_runs(store, store.jobs.get(part_id), own, policy, changes)
    return job
