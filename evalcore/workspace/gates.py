"""Gates in a workspace."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from evalcore.gates.export import portable, with_stage
from evalcore.gates.job import GateJob, create_gate_job, outcome_of
from evalcore.gates.plan import GatePlan, plan_gate
from evalcore.gates.reader import read_gate
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.cost_estimate import estimate
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.worker import execute
from evalcore.records.base import Record, parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.files import Source, Upload
from evalcore.records.gates import Gate, GateOutcome
from evalcore.records.jobs import Job, OnProgress
from evalcore.records.runs import Run
from evalcore.reports.sentences.gates import describe_outcome
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs


class GateText(Record):
    """A gate file as it was written, with its comments."""

    text: str


class Gates:
    """The gates of a workspace, and their outcomes.

    A gate is `read`, checked by `plan`, and then `run` in this process. `start` does the same in a
    process of its own.
    """

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self._saved = store.documents.collection("gate", GateText)

    def read(self, file: Source) -> Gate:
        """The gate in a YAML file."""
        return read_gate(file)

    def plan(self, gate: Gate, folder: Path | None = None) -> GatePlan:
        """Check every stage, without a call. The gate's paths are relative to `folder`."""
        inputs = self._inputs
        if folder is not None and inputs.folder is not None:
            inputs = InputResolver(self._store, folder)
        return plan_gate(self._store, inputs, gate)

    def estimates(self, plan: GatePlan) -> dict[str, CostEstimate]:
        """The calls and the cost of each stage, by its name."""
        return {ready.stage.name: estimate(ready.plan) for ready in plan.stages}

    def run(self, plan: GatePlan, on_progress: OnProgress | None = None) -> GateOutcome:
        """Run to a decision, or until the budget, a provider or Ctrl-C stops the gate."""
        job = create_gate_job(self._store, plan)
        context = JobContext(self._store, self._inputs, on_progress=on_progress)
        with suppress(KeyboardInterrupt):
            execute([job], partial(GateJob, plan=plan), context)
        return self.outcome_of(job)

    def start(self, text: str) -> Job:
        """Save a gate's text, and run it in a process that outlives this one and reads no files."""
        plan = plan_gate(self._store, InputResolver(self._store, None), self._read_text(text))
        self._saved.put(plan.gate.title, GateText(text=text))
        job = create_gate_job(self._store, plan)
        self._jobs.start(job)
        return job

    def plan_text(self, text: str) -> GatePlan:
        """Read and check the text of a gate file."""
        return self.plan(self._read_text(text))

    def _read_text(self, text: str) -> Gate:
        return self.read(Upload("gate.yaml", text.encode()))

    def save(self, text: str) -> Gate:
        """Check a gate's text, and keep it under its title."""
        gate = self.plan_text(text).gate
        self._saved.put(gate.title, GateText(text=text))
        return gate

    def saved(self) -> dict[str, str]:
        """The text of each gate that was saved, by title."""
        return {title: saved.text for title, saved in self._saved.all().items()}

    def with_stage(self, text: str, name: str, run: Run, conditions: Mapping[str, object]) -> str:
        """A gate's text, which may be empty, with a stage added that repeats a run."""
        gate = parse_yaml(text, "The gate") or {}
        if not isinstance(gate, dict) or not isinstance(gate.get("stages") or [], list):
            raise EvalcoreError("The gate must hold a list of “stages”.")
        saved_model = None
        if run.spec.model.source == "provider":
            saved_model = ModelResolver(self._store).saved_models.get(run.model)
        return with_stage(gate, name, run, saved_model, conditions)

    def portable(self, text: str) -> bytes:
        """A zip of the gate and the files that it needs in an empty workspace."""
        plan = self.plan_text(text)
        return portable(self._store, plan.gate, plan.stages)

    def outcome_of(self, job: Job) -> GateOutcome:
        """The outcome of a gate's job, as it is now."""
        with self._store.database.locked():
            return self._as_it_stands(outcome_of(self._store, job))

    def outcomes(self) -> list[GateOutcome]:
        """The outcome of every gate that has run, newest first."""
        with self._store.database.locked():
            outcomes = [
                self._as_it_stands(each) for each in self._store.gate_outcomes.all().values()
            ]
        return sorted(outcomes, key=lambda outcome: outcome.created_at, reverse=True)

    def job_of(self, outcome: GateOutcome) -> Job | None:
        """The job that ran a gate, unless it ran elsewhere or its job has been deleted."""
        jobs = self._jobs.all(GateJob.name)
        return next((job for job in jobs if job.spec["outcome_id"] == outcome.id), None)

    def _as_it_stands(self, outcome: GateOutcome) -> GateOutcome:
        """A gate whose job has died could not store that it stopped."""
        if outcome.status == "running":
            job = self.job_of(outcome)
            if job is None or not job.live:
                reason = job.reason if job else "It did not finish."
                outcome = outcome.replace(status="stopped", reason=reason)
        return describe_outcome(outcome)
