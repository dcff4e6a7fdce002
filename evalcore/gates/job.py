"""Running a gate's stages in order."""

import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

from evalcore.analysis.usage import usage_and_metrics
from evalcore.gates.conditions import conditions, strict_rates
from evalcore.gates.plan import ReadyStage
from evalcore.jobs.planning.plan import require_servers
from evalcore.jobs.runs.job import INTERRUPTED, execute
from evalcore.records.calls import DEFAULT_BUDGET_USD, Amount, CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import OnProgress
from evalcore.records.gates import Gate, GateOutcome, Spending, StageOutcome
from evalcore.records.runs import Run
from evalcore.store import Store


def lock_name(outcome_id: str) -> str:
    """The lock that a running gate's process holds."""
    return f"gate-{outcome_id}"


def new_outcome(store: Store, gate: Gate) -> GateOutcome:
    """Store that a gate is about to run."""
    outcome = GateOutcome(
        id=uuid.uuid4().hex[:12],
        title=gate.title,
        created_at=datetime.now(UTC),
        total_stages=len(gate.stages),
        skipped_stages=tuple(stage.name for stage in gate.stages),
    )
    store.gate_outcomes.put(outcome.id, outcome)
    return outcome


def run_gate(
    store: Store,
    gate: Gate,
    stages: Sequence[ReadyStage],
    outcome: GateOutcome,
    on_progress: OnProgress | None,
) -> GateOutcome:
    """Run to a decision, or until the budget, a provider or an interrupt stops it."""
    used, reason = Amount(), ""
    with store.locks.hold(lock_name(outcome.id)):
        try:
            for ready in stages:
                started = time.perf_counter()
                run = _run(store, gate, ready, used, on_progress)
                used = run.budget_used
                found = _outcome(store, ready, run, time.perf_counter() - started)
                outcome = _with(outcome, found)
                store.gate_outcomes.put(outcome.id, outcome)
                if not found.decided:
                    reason = run.reason + _own_budget(ready, run)
                if not found.decided or (not found.passed and gate.stop_on_first_failure):
                    break
        except EvalcoreError as error:
            reason = str(error)
        except KeyboardInterrupt:
            reason = INTERRUPTED
        failed = outcome.first_failed_stage is not None
        status = "stopped" if reason and not failed else "decided"
        outcome = outcome.replace(status=status, reason=reason, passed=not reason and not failed)
        store.gate_outcomes.put(outcome.id, outcome)
    return outcome


def _run(
    store: Store, gate: Gate, ready: ReadyStage, used: Amount, on_progress: OnProgress | None
) -> Run:
    spec = ready.plan.specs[0]
    require_servers(ready.plan.models)
    ready.plan.specs = [spec.replace(calls=_policy(gate, ready, spec.calls, used))]
    return execute(store, ready.plan.create(), ready.plan.functions, on_progress)[0]


def _policy(gate: Gate, ready: ReadyStage, policy: CallPolicy, used: Amount) -> CallPolicy:
    """The gate's budget, narrowed to the stage's own where it has one."""
    usd = DEFAULT_BUDGET_USD if gate.budget_usd is None else gate.budget_usd
    tokens = gate.budget_tokens
    if ready.stage.budget_usd is not None:
        usd = min(usd, used.usd + ready.stage.budget_usd)
    if ready.stage.budget_tokens is not None:
        own = round(used.tokens) + ready.stage.budget_tokens
        tokens = own if tokens is None else min(tokens, own)
    return policy.replace(
        budget_usd=usd, budget_tokens=policy.budget_tokens if tokens is None else tokens
    )


def _own_budget(ready: ReadyStage, run: Run) -> str:
    """Where a limit that nobody wrote comes from."""
    own = (ready.stage.budget_usd, ready.stage.budget_tokens) != (None, None)
    said = (
        f" Stage “{ready.stage.name}” has a budget of its own, on top of what was used before it."
    )
    return said * (own and run.status == "stopped")


def _outcome(store: Store, ready: ReadyStage, run: Run, seconds: float) -> StageOutcome:
    usage, _ = usage_and_metrics(store, [run])
    decided = run.status in ("completed", "incomplete")
    held = tuple(conditions(store, ready.stage, run, usage, ready.baseline)) if decided else ()
    pass_rate, score = strict_rates(store, run)
    return StageOutcome(
        **usage.model_dump(include={"input_tokens", "output_tokens", "cost_usd"}),
        seconds=seconds,
        name=ready.stage.name,
        passed=decided and all(condition.passed for condition in held),
        decided=decided,
        run_id=run.id,
        model=run.model,
        cases=run.cases,
        errors=run.totals.errors,
        unscored=run.totals.unscored,
        pass_rate=pass_rate,
        avg_score=score,
        conditions=held,
    )


def _with(outcome: GateOutcome, stage: StageOutcome) -> GateOutcome:
    """The outcome with one more stage."""
    totals = {}
    for name in Spending.model_fields:
        so_far, more = getattr(outcome, name), getattr(stage, name)
        totals[name] = None if so_far is None or more is None else so_far + more
    failed = stage.name if stage.decided and not stage.passed else None
    return outcome.replace(
        **totals,
        stages=(*outcome.stages, stage),
        skipped_stages=outcome.skipped_stages[1:],
        completed_stages=outcome.completed_stages + stage.decided,
        first_failed_stage=outcome.first_failed_stage or failed,
    )
