"""Taking up runs again, or making their like."""

import uuid
from collections.abc import Mapping, Sequence
from itertools import groupby

from evalcore.guard import call_policy
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.plan import Plan, called_models, require_servers
from evalcore.jobs.runs.rescoring import upgrade_in_place
from evalcore.providers.registry import require_usable
from evalcore.records.calls import Amount, CallOptions, CallPolicy, Limit
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.results import PYTHON
from evalcore.records.runs import Run, RunSpec
from evalcore.scorers.functions import function_name, load_function
from evalcore.scorers.versions import up_to_date
from evalcore.store import Store
from evalcore.store.ledger import Ledger


def in_commands(runs: Sequence[Run]) -> list[list[Run]]:
    """Groups that can be executed together, oldest first: a run before those that score it again."""

    def key(run: Run) -> tuple[str, int, str, str]:
        spec = run.spec
        return (
            spec.calls.account,
            run.dataset.id,
            spec.stop_early_seed or "",
            spec.scoring.model_dump_json(),
        )

    groups = [list(group) for _, group in groupby(sorted(runs, key=key), key)]
    return sorted(groups, key=lambda group: min(int(run.id) for run in group))


def functions_of(
    specs: Sequence[RunSpec], given: Sequence[Function], inputs: InputResolver
) -> dict[str, Function]:
    """The Python functions that these runs need, from those `given` or from their files."""
    by_name = {function_name(function): function for function in given}
    needed = {m.label: m.name for m in called_models(specs) if m.source == "function"}
    found = {}
    for scorer in (s for spec in specs for s in spec.scoring.scorers if s.kind == PYTHON):
        if "source" in scorer.options and inputs.folder is not None:
            found[scorer.name] = load_function(scorer.options["source"])
        else:
            needed[scorer.name] = scorer.name
    for label, name in needed.items():
        if name not in by_name:
            raise EvalcoreError(
                f"This run uses the Python function “{name}”, so it can be taken up only where "
                "it was started: on the command line, or in Python with the function given again."
            )
        found[label] = by_name[name]
    return found


def reopen(
    store: Store,
    inputs: InputResolver,
    runs: Sequence[Run],
    changes: Mapping[str, object],
    given: Sequence[Function] = (),
) -> list[Run]:
    """Mark as starting those runs that have work left, with `changes` to their call options.

    A new budget is a new account, shared by all of them. Each keeps what is left of any limit that
    is not given anew. Runs that may stop early are taken up in their pairs.
    """
    seeds = {run.spec.stop_early_seed for run in runs if run.status != "completed"} - {None}
    chosen = {run.id: run for run in runs if run.status != "completed"}
    accounts = {run.spec.calls.account for run in chosen.values()}
    for run in store.runs.all() if seeds else ():
        if run.spec.stop_early_seed in seeds and run.spec.calls.account in accounts:
            chosen.setdefault(run.id, run)
    for run in chosen.values():
        if run.live:
            raise EvalcoreError(f"Run {run.id} is still running.")
    _require_own(list(chosen.values()))
    specs = [run.spec for run in chosen.values()]
    _require_ready(store, specs)
    functions_of(specs, given, inputs)
    new_account = uuid.uuid4().hex if changes.keys() & {"budget_usd", "budget_tokens"} else None
    options = ProviderOptions.parse(changes, "An option")
    call_policy(options, called_models(specs), Limit())  # Refuses dollars that cannot be counted.
    cap = options.judge_max_tokens
    changes = {name: value for name, value in changes.items() if name != "judge_max_tokens"}
    reopened = []
    for run in chosen.values():
        calls = _carried_over(store, run, new_account) if new_account else run.spec.calls
        policy = CallPolicy.parse({**calls.model_dump(), **changes}, "An option")
        scoring = upgrade_in_place(store, run)
        if cap and scoring.judge:
            scoring = scoring.replace(judge=scoring.judge.replace(max_tokens=cap))
        spec = run.spec.replace(calls=policy, scoring=scoring)
        used = Amount() if new_account else run.budget_used
        reopened.append(store.runs.update(run.id, status="starting", spec=spec, budget_used=used))
    return reopened


def _carried_over(store: Store, run: Run, account: str) -> CallPolicy:
    """The run's policy under a new account, whose limits are what the old one has left."""
    calls = run.spec.calls
    with Ledger(store.home) as ledger:
        left = calls.budget.after(ledger.used_for(run))
    return calls.replace(account=account, budget_usd=left.usd, budget_tokens=left.tokens)


def plan_again(
    store: Store, inputs: InputResolver, runs: Sequence[Run], given: Sequence[Function] = ()
) -> Plan:
    """The same runs afresh: nothing comes from the cache, so that a changed model shows."""
    if len(in_commands(runs)) > 1:
        raise EvalcoreError("Only runs that were started together can be run again together.")
    _require_own(runs)
    first = runs[0]
    options = CallOptions(**first.spec.calls.model_dump(exclude={"account"}) | {"no_cache": True})
    seed = uuid.uuid4().hex if first.spec.stop_early_seed and len(runs) == 2 else None
    specs = [
        RunSpec(
            model=r.spec.model,
            scoring=up_to_date(r.spec.scoring),
            calls=r.spec.calls,
            repeats=r.spec.repeats,
            stop_early_seed=seed,
        )
        for r in runs
    ]
    policy = call_policy(options, [], store.documents.settings().monthly)
    _require_ready(store, specs)
    specs = [spec.replace(calls=policy) for spec in specs]
    return Plan(
        store, first.dataset, None, specs, functions_of(specs, given, inputs), [], first.tags
    )


def _require_ready(store: Store, specs: Sequence[RunSpec]) -> None:
    models, keys = called_models(specs), ModelResolver(store).keys
    for model in models:
        if model.connection:
            require_usable(model.connection, keys)
    require_servers(models)


def _require_own(runs: Sequence[Run]) -> None:
    for run in runs:
        if run.imported:
            raise EvalcoreError(
                f"Run {run.id} was imported from a report. Start a new run instead."
            )
