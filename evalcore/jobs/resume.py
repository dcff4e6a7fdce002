"""Making an ended job ready to go on, on what is left of its budget or on a new one."""

import uuid
from collections.abc import Iterable, Mapping

from evalcore.guard import call_policy
from evalcore.guard.policy import with_call_budget
from evalcore.jobs.create import require_servers
from evalcore.jobs.current_models import CurrentModels, require_use_of_address
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.registry import require_usable
from evalcore.records.calls import DEFAULT_BUDGET_TOKENS, Amount, CallOptions, CallPolicy, Limit
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.store import Store


def reopen_job(
    store: Store, job: Job, changes: ProviderOptions, functions: Mapping[str, Function]
) -> Job:
    """Check that a job can go on, and mark it as starting. All its models count as judges."""
    for model in job.models:
        if model.source == "function" and model.label not in functions:
            raise missing_function(model.name)
    require_use_of_address(job.models, changes)
    models = tuple(CurrentModels(store, changes).judges(job.models))
    require_ready(store, models, changes)
    if changes.judge_max_tokens:
        models = tuple(model.replace(max_tokens=changes.judge_max_tokens) for model in models)
    policy = changed_policy(store, job, changes, new_account_for(changes))
    return mark_starting(store, job.replace(models=models), with_token_budget(policy, models))


def missing_function(name: str) -> EvalcoreError:
    """The error for work that needs a user's function, in a process that does not have it."""
    return EvalcoreError(
        f"This uses the Python function “{name}”, so it can be taken up only where it was "
        "started: on the command line, or in Python with the function given again."
    )


def require_ready(store: Store, models: Iterable[Model], changes: CallOptions) -> None:
    """Refuse models that lack their key or their server, or whose dollars cannot be counted."""
    models = list(models)
    resolver = ModelResolver(store)
    for model in models:
        if model.connection:
            require_usable(model.connection, resolver.keys)
        if model.endpoint:
            resolver.endpoint_secrets.of(model.endpoint)  # It refuses one that lacks a secret.
    require_servers(models)
    call_policy(changes, models, Limit())


def new_account_for(changes: CallOptions) -> str | None:
    """A new account, if the changes give a new budget. What was spent before does not count in it."""
    if not changes.has_budget:
        return None
    return uuid.uuid4().hex


def changed_policy(store: Store, job: Job, changes: CallOptions, account: str | None) -> CallPolicy:
    """The job's policy with the options that are set in `changes`.

    Under a new `account`, a limit that is not given anew becomes what was left of it.
    """
    policy = job.policy
    if account:
        with store.ledger() as ledger:
            used = max(ledger.used(policy.account), job.budget_used)
        left = policy.budget.after(used)
        policy = policy.replace(
            account=account, budget_usd=left.usd, budget_tokens=left.tokens, budget_calls=left.calls
        )
    names = changes.model_fields_set & CallOptions.model_fields.keys()
    if changes.concurrency:
        policy = policy.replace(concurrency_is_chosen=True)
    return policy.replace(**changes.model_dump(include=names, exclude_none=True))


def with_token_budget(policy: CallPolicy, models: Iterable[Model]) -> CallPolicy:
    """Add the default budgets that these models need: in calls, and for unknown prices in tokens."""
    models = list(models)
    policy = with_call_budget(policy, models)
    if policy.budget_tokens is None and any(model.has_unknown_price for model in models):
        return policy.replace(budget_tokens=DEFAULT_BUDGET_TOKENS)
    return policy


def mark_starting(store: Store, job: Job, policy: CallPolicy) -> Job:
    """Store that a job is about to go on. Of two who try at once, the second is refused."""
    with store.database.locked():
        stored = store.jobs.get(job.id)
        if stored.live:
            raise EvalcoreError(f"Job {job.id} is still running.")
        old_caps = [model.max_tokens for model in stored.models if model not in job.models]
        connections = {model.connection for model in job.models}
        old_connections = [
            model.connection
            for model in stored.models
            if model.connection and model.connection not in connections
        ]
        same_account = policy.account == stored.policy.account
        return store.jobs.update(
            job.id,
            status="starting",
            reason="",
            resumed=True,
            lost_usd=store.jobs.lost_usd(stored),
            policy=policy,
            models=job.models,
            earlier_caps=tuple(dict.fromkeys([*stored.earlier_caps, *old_caps])),
            earlier_connections=tuple(
                dict.fromkeys([*stored.earlier_connections, *old_connections])
            ),
            budget_used=stored.budget_used if same_account else Amount(),
        )
