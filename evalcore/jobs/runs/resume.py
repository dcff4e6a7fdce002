"""Taking up runs that have work left."""

from collections import defaultdict
from collections.abc import Sequence

from evalcore.jobs.current_models import CurrentModels, require_use_of_address
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.endpoint_sources import EndpointSources
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import called_models
from evalcore.jobs.resume import (
    changed_policy,
    mark_starting,
    missing_function,
    new_account_for,
    require_ready,
    with_token_budget,
)
from evalcore.jobs.runs.rescoring import upgrade_in_place
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import SUITE, Job
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.results import PYTHON
from evalcore.records.runs import Run, RunSpec
from evalcore.scorers.functions import load_function
from evalcore.store import Store


def functions_of(specs: Sequence[RunSpec], context: JobContext) -> dict[str, Function]:
    """The Python functions that these runs need, by label: those given, or else from their files."""
    given = context.functions
    functions = {}
    for model in called_models(specs):
        if model.source == "function":
            function = given.get(model.label, given.get(model.name))
            if function is None:
                raise missing_function(model.name)
            functions[model.label] = function
    scorers = {s.name: s for spec in specs for s in spec.scoring.scorers if s.kind == PYTHON}
    for name, scorer in scorers.items():
        if name in given:
            functions[name] = given[name]
        elif "source" in scorer.options and context.inputs.folder is not None:
            functions[name] = load_function(scorer.options["source"])
        else:
            raise missing_function(name)
    return functions


def reopen_runs(runs: Sequence[Run], changes: ProviderOptions, context: JobContext) -> list[Job]:
    """Mark as starting those runs that have work left, and return their jobs, oldest first."""
    return reopen_jobs(_to_resume(context.store, runs), changes, context)


def reopen_jobs(
    unfinished: Sequence[Run], changes: ProviderOptions, context: JobContext
) -> list[Job]:
    """Mark some runs as starting, and return their jobs, oldest first.

    So a run comes before any that scores it again. A new budget is shared by all the jobs.
    """
    store = context.store
    by_job: dict[str, list[Run]] = defaultdict(list)
    suite_jobs = store.jobs.all(SUITE)
    for run in unfinished:
        job = store.jobs.get(run.job_id)
        if job.live or any(other.live and other.id == job.parent_id for other in suite_jobs):
            raise EvalcoreError(f"Run {run.id}, or one that was started with it, is still running.")
        by_job[run.job_id].append(run)
    require_not_imported(unfinished)
    EndpointSources(store, context.inputs).renew_secrets(run.spec.model for run in unfinished)
    current = CurrentModels(store, changes)
    specs = [current.spec(run.spec) for run in unfinished]
    require_use_of_address(called_models(specs), changes)
    require_ready(store, called_models(specs), changes)
    functions_of(specs, context)
    account = new_account_for(changes)
    reopened = []
    for job_id in sorted(by_job, key=int):
        job = store.jobs.get(job_id)
        policy = policy_on_resuming(store, by_job[job_id], changes, account)
        reopened.append(reopen_job_of_runs(store, job, by_job[job_id], policy, changes))
    return reopened


def policy_on_resuming(
    store: Store, runs: Sequence[Run], changes: ProviderOptions, account: str | None
) -> CallPolicy:
    """The policy under which some runs of one job go on."""
    # Another run of the job may have been given a budget since. These go on with their own.
    latest = max(runs, key=lambda run: run.updated_at)
    job = store.jobs.get(latest.job_id)
    as_they_ended = job.replace(policy=latest.spec.calls, budget_used=latest.budget_used)
    return changed_policy(store, as_they_ended, changes, account)


def resume_notes(
    store: Store, inputs: InputResolver, runs: Sequence[Run], changes: ProviderOptions
) -> list[str]:
    """The addresses, prices and endpoints' files that would differ if these runs were resumed now."""
    specs = [run.spec for run in _to_resume(store, runs) if not run.imported]
    edited = EndpointSources(store, inputs).changed_file_notes(called_models(specs))
    return CurrentModels(store, changes).notes_on_specs(specs) + edited


def _to_resume(store: Store, runs: Sequence[Run]) -> list[Run]:
    """The runs that have work left, with their partners."""
    return with_partners(store, [run for run in runs if run.status != "completed"])


def with_partners(store: Store, runs: Sequence[Run]) -> list[Run]:
    """Add the other run of each pair that may stop early, since those advance only together."""
    chosen = {run.id: run for run in runs}
    for run in runs:
        if run.spec.stop_early_seed:
            for partner in store.runs.of_job(store.jobs.get(run.job_id)):
                chosen.setdefault(partner.id, partner)
    return list(chosen.values())


def reopen_job_of_runs(
    store: Store,
    job: Job,
    runs: Sequence[Run],
    policy: CallPolicy,
    changes: ProviderOptions | None = None,
) -> Job:
    """Mark a job as starting, together with those of its runs that it is to work on."""
    changes = changes or ProviderOptions()
    current = CurrentModels(store, changes)
    specs = []
    for run in runs:
        scoring = upgrade_in_place(store, run)
        if changes.judge_max_tokens and scoring.judge:
            judge = scoring.judge.replace(max_tokens=changes.judge_max_tokens)
            scoring = scoring.replace(judge=judge)
        specs.append(current.spec(run.spec.replace(scoring=scoring)))
    models = tuple(dict.fromkeys(called_models(specs)))
    policy = with_token_budget(policy, models)
    specs = [spec.replace(calls=policy) for spec in specs]
    with store.database.locked():
        store.runs.of_job(job)  # Its other runs take the job's last ending now, and so stay out.
        job = mark_starting(store, job.replace(models=models), policy)
        for run, spec in zip(runs, specs, strict=True):
            store.runs.update(
                run.id,
                status="starting",
                reason="",
                spec=spec,
                cases=run.cases,
                planned_results=run.planned_results,
                budget_used=job.budget_used,
            )
    return job


def require_not_imported(runs: Sequence[Run]) -> None:
    """Refuse runs that came in a report, because their settings are never acted on."""
    for run in runs:
        if run.imported:
            raise EvalcoreError(
                f"Run {run.id} was imported from a report. Start a new run instead."
            )
