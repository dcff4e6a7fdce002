"""Gates in a workspace."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from evalcore.executors.base import Executor
from evalcore.executors.local import LocalCores
from evalcore.gates import editing
from evalcore.gates.endpoints import as_saved_endpoint
from evalcore.gates.estimate import stage_estimate
from evalcore.gates.export import portable
from evalcore.gates.job import GateJob, create_gate_job, outcome_of
from evalcore.gates.judging import StageJudging
from evalcore.gates.plan import GatePlan, plan_gate
from evalcore.gates.reader import read_gate
from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.worker import execute
from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.estimates import CostEstimate
from evalcore.records.files import Source, Upload
from evalcore.records.gates import Gate, GateOutcome
from evalcore.records.jobs import Job, OnProgress
from evalcore.records.runs import Run
from evalcore.records.text import free_name, quoted
from evalcore.reports.sentences.gates import describe_outcome
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs

_FIRST_TITLE = "Release checks"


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
        return {ready.stage.name: stage_estimate(ready) for ready in plan.stages}

    def run(
        self,
        plan: GatePlan,
        on_progress: OnProgress | None = None,
        executor: Executor | None = None,
    ) -> GateOutcome:
        """Run to a decision, or until the budget, a provider or Ctrl-C stops the gate."""
        job = create_gate_job(self._store, plan)
        context = JobContext(
            self._store, self._inputs, on_progress=on_progress, executor=executor or LocalCores()
        )
        with suppress(KeyboardInterrupt):
            execute([job], partial(GateJob, plan=plan), context)
        return self.outcome_of(job)

    def start(self, text: str) -> Job:
        """Run a gate's text in a process that outlives this one and reads no files.

        The text is saved too, unless that would replace another gate of the same title.
        """
        plan = plan_gate(self._store, InputResolver(self._store, None), self._read_text(text))
        with suppress(NameTakenError):
            self._store_text(plan.gate.title, text, replace=False)
        job = create_gate_job(self._store, plan)
        self._jobs.start(job)
        return job

    def plan_text(self, text: str) -> GatePlan:
        """Read and check the text of a gate file."""
        return self.plan(self._read_text(text))

    def _read_text(self, text: str) -> Gate:
        return self.read(Upload("gate.yaml", text.encode()))

    def save(self, text: str, *, replace: bool = False) -> Gate:
        """Check a gate's text, and keep it under its title.

        Raises:
            NameTakenError: A different gate has that title, and `replace` is false.
        """
        gate = self.plan_text(text).gate
        self._store_text(gate.title, text, replace=replace)
        return gate

    def _store_text(self, title: str, text: str, *, replace: bool) -> None:
        text = self.without_tokens(text)
        with self._store.database.locked():
            earlier = self._saved.get(title)
            if earlier and earlier.text.strip() != text.strip() and not replace:
                raise NameTakenError(
                    f"A different gate is already saved as {quoted(title)}. Replacing it cannot be "
                    "undone. To keep both, give this one another title."
                )
            self._saved.put(title, GateText(text=text))

    def without_tokens(self, text: str) -> str:
        """A gate's text as it may be stored or handed on, with any token in an address hidden."""
        return ModelResolver(self._store).hide_addresses(text)

    def delete(self, title: str) -> None:
        """Remove a saved gate. Its outcomes and their runs stay."""
        with self._store.database.locked():
            if self._saved.get(title) is None:
                raise EvalcoreError(f"There is no saved gate {quoted(title)}.")
            self._saved.delete(title)

    def saved(self) -> dict[str, str]:
        """The text of each gate that was saved, by title."""
        return {title: saved.text for title, saved in self._saved.all().items()}

    def with_stage(
        self,
        text: str,
        name: str,
        run: Run,
        conditions: Mapping[str, object],
        judging: StageJudging | None = None,
    ) -> str:
        """A gate's text with a stage added that repeats a run.

        The text may be empty. The new gate then gets a title that no saved gate has. A stage
        on preference asks the judge in `judging`, if there is one. An endpoint that is not saved
        yet is saved, because the stage must name it.
        """
        if run.spec.model.endpoint:
            model = as_saved_endpoint(self._store, run.spec.model)
            run = run.replace(spec=run.spec.replace(model=model))
        title = free_name(_FIRST_TITLE, set(self.saved()))
        return editing.with_stage(text, name, run, conditions, title, judging)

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
        # The dataset is read from the run, so that it follows a renaming.
        stages = []
        for stage in outcome.stages:
            run = self._store.runs.find(stage.run_id)
            stages.append(stage.replace(dataset=run.dataset.ref if run else None))
        return describe_outcome(outcome.replace(stages=tuple(stages)))
