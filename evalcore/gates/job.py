"""The job that runs a gate. Each stage's run is a child job, and all spend from one budget."""

import json
import math
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic_core import PydanticSerializationError

from evalcore.analysis.pairing import Pairing
from evalcore.analysis.usage import judging_job
from evalcore.gates.outcomes import stage_outcome, with_stage
from evalcore.gates.plan import GatePlan, ReadyStage, plan_gate
from evalcore.guard import Stopped
from evalcore.guard.policy import with_call_budget
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.current_models import CurrentModels
from evalcore.jobs.files import require_local_files
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.pairwise.job import PairwiseJob
from evalcore.jobs.pairwise.plan import create_pairwise_job, plan_pairwise
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.resume import changed_policy, mark_starting, new_account_for, require_ready
from evalcore.jobs.runs.job import RunsJob
from evalcore.jobs.runs.resume import reopen_job_of_runs
from evalcore.jobs.worker import execute_child
from evalcore.records.base import Record
from evalcore.records.calls import DEFAULT_BUDGET_USD, Amount, CallOptions, CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Gate, GateOutcome, Stage
from evalcore.records.jobs import CUT_SHORT, GATE, Job
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.store import Store


class GateSpec(Record):
    """What a gate job runs."""

    outcome_id: str
    gate: dict[str, object] | None
    """The gate as its file writes it. None if it holds Python functions, which cannot be stored."""
    folder: str | None
    """The folder to which its paths are relative. None if it may not read the machine's files."""
    fingerprints: tuple[str, ...]
    """Of each stage. A gate's stages must all be decided on the inputs with which it started."""


def create_gate_job(store: Store, plan: GatePlan) -> Job:
    """Store the job, and an outcome that says that the gate is running."""
    gate = plan.gate
    try:
        as_json = gate.model_dump_json(exclude_unset=True)
        definition = json.loads(ModelResolver(store).hide_addresses(as_json))
    except PydanticSerializationError:
        definition = None
    folder = str(plan.folder.absolute()) if plan.folder else None
    spec = GateSpec(
        outcome_id=uuid.uuid4().hex[:12],
        gate=definition,
        folder=folder,
        fingerprints=tuple(ready.fingerprint for ready in plan.stages),
    )
    policy = CallPolicy(
        account=uuid.uuid4().hex,
        budget_usd=DEFAULT_BUDGET_USD if gate.budget_usd is None else gate.budget_usd,
        budget_tokens=gate.budget_tokens,
        budget_calls=gate.budget_calls,
    )
    models = [model for ready in plan.stages for model in ready.models]
    policy = with_call_budget(policy, models)
    job = new_job(GateJob.name, gate.title, policy, spec=spec.model_dump(), models=models)
    with store.database.write():
        job = store.jobs.add(job.replace(total=len(gate.stages)))
        outcome = GateOutcome(
            id=spec.outcome_id,
            title=gate.title,
            created_at=datetime.now(UTC),
            total_stages=len(gate.stages),
            skipped_stages=tuple(stage.name for stage in gate.stages),
        )
        store.gate_outcomes.put(outcome.id, outcome)
    return job


def outcome_of(store: Store, job: Job) -> GateOutcome:
    """The stored outcome of a gate job."""
    outcome = store.gate_outcomes.get(job.spec["outcome_id"])
    if outcome is None:
        raise EvalcoreError(f"The outcome of job {job.id} has been deleted.")
    return outcome


def _plan_again(job: Job, context: JobContext) -> GatePlan:
    """Check the stored gate again, and refuse it if what it names is not what it was."""
    spec = GateSpec.model_validate(job.spec)
    if spec.gate is None:
        raise EvalcoreError(
            "This gate holds Python functions, so it cannot be resumed. Run it anew."
        )
    folder = None
    if spec.folder:
        require_local_files(context.inputs)
        folder = Path(spec.folder)
    inputs = InputResolver(context.store, folder)
    plan = plan_gate(context.store, inputs, Gate.parse(spec.gate, "The gate"))
    for ready, fingerprint in zip(plan.stages, spec.fingerprints, strict=True):
        if ready.fingerprint != fingerprint:
            raise EvalcoreError(
                f"The dataset, model, scoring, rules or baseline of stage “{ready.stage.name}” has changed "
                "since the gate started, so it cannot be resumed. Run it anew."
            )
    return plan


class GateJob(JobKind[ReadyStage, GateOutcome]):
    """An item is a stage. Each decided stage gives the gate's outcome so far."""

    name = GATE

    def __init__(self, job: Job, context: JobContext, plan: GatePlan | None = None) -> None:
        """A process that has just checked the gate passes its `plan`. Any other checks it again."""
        super().__init__(job, context)
        self._context = context
        self._plan = plan or _plan_again(job, context)
        self._outcome = outcome_of(self.store, job)
        self.total = len(self._plan.stages)
        self.already_done = self._outcome.completed_stages
        self.items_at_once = 1

    def pending(self) -> Iterator[Sequence[ReadyStage]]:
        yield self._plan.stages[self.already_done :]

    async def do(self, item: ReadyStage, task: Task[GateOutcome]) -> None:
        started = time.perf_counter()
        context = replace(self._context, functions=item.plan.functions)
        try:
            run = await self._run_stage(item, context)
            judging = await self._judge_stage(item, run, context)
            stage = stage_outcome(self.store, item, run, time.perf_counter() - started)
        except EvalcoreError as error:
            raise Stopped(str(error)) from None
        except BaseException:
            self._record_unfinished_stage(item, started)
            raise
        self._outcome = with_stage(self._outcome, stage)
        if not stage.decided:
            raise Stopped(_stop_reason(item.stage, judging or run))
        task.keep(self._outcome)

    async def _run_stage(self, ready: ReadyStage, context: JobContext) -> Run:
        """Make the stage's run, or finish the one that an earlier try left."""
        run = self._run_of(ready)
        if run is None:
            require_servers(ready.models)
            (spec,) = ready.plan.specs
            ready.plan.specs = [spec.replace(calls=self._stage_policy(ready.stage, spec.calls))]
            child = ready.plan.create(parent=self.job)
            self._note_run(ready, child.run_ids[0])
        elif run.status in ("completed", "incomplete"):
            return run
        else:
            child = self.store.jobs.get(run.job_id)
            child = reopen_job_of_runs(self.store, child, [run], child.policy)
        await execute_child(child, RunsJob, context)
        return self.store.runs.get(child.run_ids[0])

    async def _judge_stage(self, ready: ReadyStage, run: Run, context: JobContext) -> Job | None:
        """Have the stage's judge choose between its answers and the baseline's, if it must."""
        if run.status in CUT_SHORT or not ready.needs_judge(self.store, run):
            return None
        assert ready.judging
        assert ready.baseline
        earlier = judging_job(self.store, run)
        if earlier and earlier.status == "completed":
            return earlier
        # The run's job holds the stage's share of the gate's budget, also after a resume.
        policy = self.store.jobs.get(run.job_id).policy
        function = ready.stage.judge if callable(ready.stage.judge) else None
        pairing = Pairing(self.store, ready.baseline, run)
        plan = plan_pairwise(pairing, ready.judging.judge, ready.judging.asked, policy, function)
        child = create_pairwise_job(plan, parent=self.job)
        return await execute_child(child, PairwiseJob, replace(context, functions=plan.functions))

    def _run_of(self, ready: ReadyStage) -> Run | None:
        run_id = self.store.jobs.get(self.job.id).result.get(ready.stage.name)
        return self.store.runs.find(run_id) if run_id else None

    def _note_run(self, ready: ReadyStage, run_id: str) -> None:
        """Store at once which run is the stage's, so that it is found after a kill too."""
        runs = self.store.jobs.get(self.job.id).result
        self.store.jobs.update(self.job.id, result=runs | {ready.stage.name: run_id})

    def _record_unfinished_stage(self, ready: ReadyStage, started: float) -> None:
        """Count what a stage has spent, although it was interrupted before it could return."""
        if run := self._run_of(ready):
            stage = stage_outcome(self.store, ready, run, time.perf_counter() - started)
            self._outcome = with_stage(self._outcome, stage)

    def _stage_policy(self, stage: Stage, planned: CallPolicy) -> CallPolicy:
        """The gate's budget, narrowed to the stage's own on top of what has been used."""
        gate = self.job.policy
        with self.store.ledger() as ledger:
            used = ledger.used(gate.account)
        usd_limits = [gate.budget_usd]
        token_limits = [gate.budget_tokens]
        if stage.budget_usd is not None:
            usd_limits.append(used.usd + stage.budget_usd)
        if stage.budget_tokens is not None:
            token_limits.append(round(used.tokens) + stage.budget_tokens)
        budget_calls = gate.budget_calls
        if budget_calls is not None and stage.budget_calls is not None:
            budget_calls = min(budget_calls, math.ceil(used.calls) + stage.budget_calls)
        return planned.replace(
            budget_calls=budget_calls,
            account=gate.account,
            budget_usd=min(limit for limit in usd_limits if limit is not None),
            budget_tokens=min(
                (limit for limit in token_limits if limit is not None),
                default=planned.budget_tokens,
            ),
        )

    def save(self, outcomes: Sequence[GateOutcome]) -> None:
        self.store.gate_outcomes.put(self._outcome.id, outcomes[-1])

    def is_settled(self) -> bool:
        has_failed = self._outcome.first_failed_stage is not None
        return has_failed and self._plan.gate.stop_on_first_failure

    def finish(self, job: Job) -> Job:
        outcome = self._outcome
        if outcome.completed_stages == outcome.total_stages or self.is_settled():
            job = job.replace(status="completed", reason="")
        has_failed = outcome.first_failed_stage is not None
        outcome = outcome.replace(
            status="stopped" if job.cut_short and not has_failed else "decided",
            reason=job.reason,
            passed=not job.cut_short and not has_failed,
        )
        self.store.gate_outcomes.put(outcome.id, outcome)
        return job

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        if changes.model_fields_set - {"budget_usd", "budget_tokens", "budget_calls"}:
            raise EvalcoreError(
                "A gate can be resumed with a new budget, and takes its other settings from its stages."
            )
        store = context.store
        plan, outcome = _plan_again(job, context), outcome_of(store, job)
        remaining = plan.stages[outcome.completed_stages :]
        job = job.replace(models=tuple(CurrentModels(store, changes).judges(job.models)))
        _require_known_servers(job, remaining)
        require_ready(store, [model for ready in remaining for model in ready.models], changes)
        with store.database.locked():
            account = new_account_for(changes)
            policy = changed_policy(store, job, changes, account)
            job = mark_starting(store, job, policy)
            if account and remaining:
                _give_stage_new_budget(store, job, remaining[0].stage, changes)
            store.gate_outcomes.put(outcome.id, outcome.replace(status="running", reason=""))
        return job


def _require_known_servers(job: Job, stages: Sequence[ReadyStage]) -> None:
    """Refuse to send cases to a vendor's own address, just because a variable is not set here."""
    addresses = {model.connection.base_url for model in job.models if model.connection}
    for ready in stages:
        for model in ready.models:
            if model.connection and model.connection.base_url not in addresses:
                raise EvalcoreError(
                    f"Stage “{ready.stage.name}” began with an address from an environment variable "
                    "that is not set in the same way here. Set it again, or run the gate anew."
                )


def _give_stage_new_budget(store: Store, job: Job, stage: Stage, changes: CallOptions) -> None:
    """Move the run of the stage that was cut short to the gate's new account.

    A limit that is given anew is narrowed to the stage's own. Any other keeps what was left of it.
    """
    run = store.runs.find(job.result.get(stage.name, ""))
    if run is None or run.live:
        return
    if changes.budget_usd is not None and stage.budget_usd is not None:
        changes = changes.replace(budget_usd=min(changes.budget_usd, stage.budget_usd))
    if changes.budget_tokens is not None and stage.budget_tokens is not None:
        changes = changes.replace(budget_tokens=min(changes.budget_tokens, stage.budget_tokens))
    if changes.budget_calls is not None and stage.budget_calls is not None:
        changes = changes.replace(budget_calls=min(changes.budget_calls, stage.budget_calls))
    child = store.jobs.get(run.job_id)
    policy = changed_policy(store, child, changes, job.policy.account)
    store.jobs.update(child.id, policy=policy, budget_used=Amount())


def _stop_reason(stage: Stage, work: Run | Job) -> str:
    """Why a stage's run or judge ended early, and where a limit that nobody wrote comes from."""
    if stage.has_budget and work.status == "stopped":
        return (
            f"{work.reason} Stage “{stage.name}” has a budget of its own, on top of what was used "
            "before it."
        )
    return work.reason
