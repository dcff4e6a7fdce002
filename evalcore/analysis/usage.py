"""What calls have used, in all and by operation."""

from collections import ChainMap
from collections.abc import Sequence

from evalcore.records.base import Record
from evalcore.records.calls import Amount, Limit
from evalcore.records.results import JUDGE
from evalcore.records.runs import Run, RunTotals, ScorerTotals
from evalcore.store import Store
from evalcore.store.ledger import Ledger
from evalcore.store.queries import CallTotals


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


def budget_of(store: Store, runs: Sequence[Run]) -> tuple[Amount, Limit]:
    """What the commands behind these runs have used, and their limits together."""
    commands = {run.spec.calls.account: run for run in sorted(runs, key=lambda r: r.updated_at)}
    used = Amount()
    with Ledger(store.home) as ledger:
        for run in commands.values():
            used = used.plus(ledger.used_for(run))
    budgets = [run.spec.calls.budget for run in commands.values()]
    usd, tokens = _total([b.usd for b in budgets]), _total([b.tokens for b in budgets])
    return used, Limit(usd=usd, tokens=None if tokens is None else int(tokens))


def usage_and_metrics(store: Store, runs: Sequence[Run]) -> tuple[Usage, dict[str, Operation]]:
    """What these runs' calls used, in all and by operation."""
    totals = store.queries.call_totals(runs)
    used, limit = budget_of(store, runs)
    left = limit.left(used)
    usage = Usage.model_validate(
        {
            **{
                n: _total([getattr(t, n) for t in totals])
                for n in ("input_tokens", "output_tokens", "cost_usd")
            },
            "cached_calls": sum(t.cached for t in totals),
            "unconfirmed_usd": sum(t.unconfirmed_usd for t in totals),
            "lost_usd": sum(ChainMap(*(run.lost_usd for run in runs)).values()),
            "commands": len({run.spec.calls.account for run in runs}),
            "budget_usd": limit.usd,
            "budget_usd_used": max(0.0, used.usd),
            "budget_usd_remaining": None if limit.usd is None else left.usd,
            "budget_tokens": limit.tokens,
            "budget_tokens_used": round(used.tokens),
            "budget_tokens_remaining": None if limit.tokens is None else round(left.tokens),
        }
    )
    return usage, {t.operation: _operation(t, runs) for t in totals}


def _total(values: Sequence[float | None]) -> float | None:
    return None if None in values else sum(value or 0 for value in values)


def _operation(totals: CallTotals, runs: Sequence[Run]) -> Operation:
    graded: list[RunTotals | ScorerTotals] = [
        r.totals for r in runs if r.spec.model.source != "recorded"
    ]
    if totals.operation != "generate":
        graded = [r.totals.scorers[JUDGE] for r in runs if JUDGE in r.totals.scorers]
    scored = sum(tally.scores.n for tally in graded)
    p50, p95, p99 = totals.quantiles_ms or (None, None, None)
    return Operation(
        count=totals.calls,
        passed=sum(tally.passed for tally in graded),
        failed=sum(tally.failed for tally in graded),
        errors=totals.errors,
        cached=totals.cached,
        avg_score=sum(tally.scores.total for tally in graded) / scored if scored else None,
        input_tokens=totals.input_tokens,
        output_tokens=totals.output_tokens,
        cost_usd=totals.cost_usd,
        mean_ms=totals.mean_ms,
        p50_ms=p50,
        p95_ms=p95,
        p99_ms=p99,
    )
