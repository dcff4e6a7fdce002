"""What calls have used, in all and by operation."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.records.base import Record
from evalcore.records.calls import Amount, CallPolicy, Limit
from evalcore.records.jobs import PAIRWISE, REASONS, Job
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run
from evalcore.records.totals import RunTotals, ScorerTotals
from evalcore.store import Store
from evalcore.store.calls import CallTotals


class Usage(Record):
    """What was paid for. Cached replies add nothing."""

    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    cached_calls: int
    unconfirmed_usd: float
    """The part of `cost_usd` that is the worst case of attempts whose usage never came back."""
    lost_usd: float
    """Beside `cost_usd`, the worst case of the calls that killed processes had in flight."""
    commands: int
    """How many budgets are added up in the figures below."""
    budget_usd: float | None
    budget_usd_used: float
    budget_usd_remaining: float | None
    budget_tokens: int | None
    budget_tokens_used: int
    budget_tokens_remaining: int | None
    budget_calls: int | None = None
    """The limit on calls to endpoints."""
    budget_calls_used: int = 0


class Operation(Record):
    """The calls of one kind. Latency is the server's: our own queueing is left out."""

    count: int
    passed: int
    failed: int
    errors: int
    cached: int
    avg_score: float | None
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None
    mean_ms: float | None
    p50_ms: float | None
    p95_ms: float | None
    p99_ms: float | None


class _Account(NamedTuple):
    """A budget, as the run or the job that spent from it last knew it."""

    policy: CallPolicy
    used: Amount
    is_live: bool


def pairwise_jobs_among(store: Store, runs: Sequence[Run]) -> list[Job]:
    """The jobs in which a judge compared two of these runs, oldest first."""
    if len(runs) < 2:
        return []
    ids = {run.id for run in runs}
    return [job for job in reversed(store.jobs.all(PAIRWISE)) if ids.issuperset(job.run_ids)]


def reasons_jobs_among(store: Store, runs: Sequence[Run]) -> list[Job]:
    """The jobs in which a model looked for themes in one or two of these runs, oldest first."""
    ids = {run.id for run in runs}
    return [job for job in reversed(store.jobs.all(REASONS)) if ids.issuperset(job.run_ids)]


def judging_job(store: Store, run: Run) -> Job | None:
    """The job in which a gate's judge compared one of the gate's runs with its baseline."""
    if "gate" not in run.tags or run.imported:
        return None
    for job in store.jobs.all(PAIRWISE):
        is_of_run = job.parent_id is not None and job.run_ids[-1] == run.id
        if is_of_run and job.parent_id == store.jobs.get(run.job_id).parent_id:
            return job
    return None


def budget_of(
    store: Store, runs: Sequence[Run] = (), jobs: Sequence[Job] = ()
) -> tuple[Amount, Limit]:
    """What the budgets behind these runs and jobs have paid for, and their limits together."""
    accounts = _accounts(runs, jobs)
    used = Amount()
    with store.ledger() as ledger:
        for account in accounts:
            # A live job's leases are not spent yet. An imported run's spending is in no ledger here.
            in_ledger = ledger.used(account.policy.account, leases=not account.is_live)
            used = used.plus(max(in_ledger, account.used))
    usd = _total([account.policy.budget_usd for account in accounts])
    tokens = _total([account.policy.budget_tokens for account in accounts])
    calls = _total([account.policy.budget_calls for account in accounts])
    return used, Limit(usd=usd, tokens=_whole(tokens), calls=_whole(calls))


def usage_and_metrics(store: Store, runs: Sequence[Run]) -> tuple[Usage, dict[str, Operation]]:
    """What the calls of these runs, and of models that judged or explained them, have used."""
    jobs = pairwise_jobs_among(store, runs) + reasons_jobs_among(store, runs)
    for run in runs:
        if (job := judging_job(store, run)) and job not in jobs:
            jobs.append(job)
    totals = store.calls.totals(runs, jobs)
    used, limit = budget_of(store, runs, jobs)
    left = limit.left(used)
    lost_usd: dict[str, float] = {}
    spenders: list[Run | Job] = [*runs, *jobs]
    for spender in spenders:
        lost_usd |= spender.lost_usd
    usage = Usage(
        input_tokens=_whole(_total([each.input_tokens for each in totals])),
        output_tokens=_whole(_total([each.output_tokens for each in totals])),
        cost_usd=_total([each.cost_usd for each in totals]),
        cached_calls=sum(each.cached for each in totals),
        unconfirmed_usd=sum(each.unconfirmed_usd for each in totals),
        lost_usd=sum(lost_usd.values()),
        commands=len(_accounts(runs, jobs)),
        budget_usd=limit.usd,
        budget_usd_used=max(0.0, used.usd),
        budget_usd_remaining=None if limit.usd is None else left.usd,
        budget_tokens=limit.tokens,
        budget_tokens_used=round(used.tokens),
        budget_tokens_remaining=None if limit.tokens is None else round(left.tokens),
        budget_calls=limit.calls,
        budget_calls_used=round(used.calls),
    )
    return usage, {each.operation: _operation(each, runs) for each in totals}


def _accounts(runs: Sequence[Run], jobs: Sequence[Job]) -> list[_Account]:
    accounts = {}
    for run in sorted(runs, key=lambda run: run.updated_at):
        accounts[run.spec.calls.account] = _Account(run.spec.calls, run.budget_used, run.live)
    for job in jobs:
        accounts[job.policy.account] = _Account(job.policy, job.budget_used, job.live)
    return list(accounts.values())


def _total(values: Sequence[float | None]) -> float | None:
    """The sum, which is unknown or unlimited if any part is."""
    if None in values:
        return None
    return sum(value or 0 for value in values)


def _whole(value: float | None) -> int | None:
    return None if value is None else int(value)


def _operation(calls: CallTotals, runs: Sequence[Run]) -> Operation:
    """The calls of one operation, beside the grades of the answers that they made or judged."""
    graded: list[RunTotals | ScorerTotals] = []
    if calls.operation == "generate":
        graded = [run.totals for run in runs if run.spec.model.source != "recorded"]
    elif calls.operation == "judge":
        graded = [run.totals.scorers[JUDGE] for run in runs if JUDGE in run.totals.scorers]
    scored = sum(totals.scores.n for totals in graded)
    p50, p95, p99 = calls.quantiles_ms or (None, None, None)
    return Operation(
        count=calls.calls,
        passed=sum(totals.passed for totals in graded),
        failed=sum(totals.failed for totals in graded),
        errors=calls.errors,
        cached=calls.cached,
        avg_score=sum(totals.scores.total for totals in graded) / scored if scored else None,
        input_tokens=calls.input_tokens,
        output_tokens=calls.output_tokens,
        cost_usd=calls.cost_usd,
        mean_ms=calls.mean_ms,
        p50_ms=p50,
        p95_ms=p95,
        p99_ms=p99,
    )
