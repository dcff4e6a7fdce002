"""Planning new runs from earlier ones: the same runs afresh, or another scoring by the same judge."""

import uuid
from collections.abc import Sequence

from evalcore.guard import call_policy
from evalcore.jobs.current_models import CurrentModels, require_use_of_address
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.endpoint_sources import EndpointSources
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan, called_models
from evalcore.jobs.planning.planner import plan_rescoring
from evalcore.jobs.resume import missing_function, require_ready, with_token_budget
from evalcore.jobs.runs.resume import functions_of, require_not_imported
from evalcore.providers.registry import takes_base_url
from evalcore.records.calls import CallOptions, CallPolicy
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import ProviderOptions, RunOptions
from evalcore.records.runs import Run, RunSpec
from evalcore.reports.sentences.resuming import model_changes
from evalcore.scorers.versions import up_to_date
from evalcore.store import Store


def plan_again(runs: Sequence[Run], changes: ProviderOptions, context: JobContext) -> Plan:
    """The same runs afresh. Nothing comes from the cache, so that a changed model shows."""
    if len({run.job_id for run in runs}) > 1:
        raise EvalcoreError("Only runs that were started together can be run again together.")
    require_not_imported(runs)
    first = runs[0]
    seed = None
    if first.spec.stop_early_seed and len(runs) == 2:
        seed = uuid.uuid4().hex
    stored = [
        RunSpec(
            model=run.spec.model,
            scoring=up_to_date(run.spec.scoring),
            calls=run.spec.calls,
            repeats=run.spec.repeats,
            stop_early_seed=seed,
        ).on_sample_of(run.spec)
        for run in runs
    ]
    plan = plan_from_specs(
        first.dataset, stored, first.spec.calls, changes.replace(no_cache=True), context
    )
    plan.tags = first.tags
    return plan


def plan_from_specs(
    dataset: Dataset,
    stored: Sequence[RunSpec],
    calls: CallPolicy,
    changes: ProviderOptions,
    context: JobContext,
) -> Plan:
    """Plan runs with earlier settings, at today's addresses and prices and under a new budget."""
    store = context.store
    endpoints = EndpointSources(store, context.inputs)
    endpoints.renew_secrets(called_models(stored))
    current = CurrentModels(store, changes)
    specs = [current.spec(spec) for spec in stored]
    models = called_models(specs)
    require_use_of_address(models, changes)
    require_ready(store, models, CallOptions())

    new_limits = changes.model_dump(include=set(CallOptions.model_fields), exclude_unset=True)
    if concurrency := new_limits.pop("concurrency", None):
        new_limits |= {"concurrency": concurrency, "concurrency_is_chosen": True}
    options = calls.replace(**new_limits)
    policy = with_token_budget(call_policy(options, [], store.documents.settings().monthly), models)
    return Plan(
        store=store,
        dataset=dataset,
        unstored_cases=None,
        specs=[spec.replace(calls=policy) for spec in specs],
        functions=functions_of(specs, context),
        notes=model_changes(called_models(stored), models) + endpoints.changed_file_notes(models),
    )


def plan_with_own_judge(
    store: Store, inputs: InputResolver, runs: Sequence[Run], options: RunOptions, judged: Run
) -> Plan:
    """Score runs again by the judge of the run `judged`, with the settings that it had there."""
    require_not_imported([judged])
    stored = judged.spec.scoring.judge
    if stored is None:
        raise EvalcoreError(f"Run {judged.id} had no judge.")
    (judge,) = CurrentModels(store, options).judges([stored])
    connection = judge.connection
    if connection is None:
        raise missing_function(judge.name)
    if options.judge_max_tokens:
        judge = judge.replace(max_tokens=options.judge_max_tokens)
    # The planner takes a judge by name, so it checks a plain one with the same address and price.
    by_name = options.replace(
        judge=f"{connection.name}:{judge.name}",
        base_url=connection.base_url if takes_base_url(connection.name) else None,
        judge_price=judge.price,
    )
    plan = plan_rescoring(store, inputs, runs, by_name)
    plan.specs = [spec.replace(scoring=spec.scoring.replace(judge=judge)) for spec in plan.specs]
    plan.notes += model_changes([stored], [judge])
    return plan
