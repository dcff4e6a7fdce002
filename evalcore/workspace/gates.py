"""Gates in a workspace."""

from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from evalcore.gates.export import portable, with_stage
from evalcore.gates.job import lock_name, new_outcome, run_gate
from evalcore.gates.plan import ReadyStage, check
from evalcore.gates.reader import read_gate
from evalcore.jobs.planning.cost_estimate import estimate
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.process import start_worker
from evalcore.records.base import Record, parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate, OnProgress
from evalcore.records.files import Source, Upload
from evalcore.records.gates import Gate, GateOutcome
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.store.runs import START_TIME


class GateText(Record):
    """A gate file as it was written."""

    text: str

    @property
    def file(self) -> Upload:
        """As a file to read."""
        return Upload("gate.yaml", self.text.encode())


class Gates:
    """A gate goes `read`, `check`, and `run` here; or `start` in a process of its own."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store, self._inputs = store, inputs
        self._saved = store.documents.collection("gate", GateText)
        self._started = store.documents.collection("gate of outcome", GateText)

    def read(self, file: Source) -> Gate:
        """The gate in a YAML file."""
        return read_gate(file)

    def check(self, gate: Gate, folder: Path | None = None) -> list[ReadyStage]:
        """Check every stage, with no call. Paths are relative to `folder`."""
        own_files = folder is not None and self._inputs.folder is not None
        return check(
            self._store, InputResolver(self._store, folder) if own_files else self._inputs, gate
        )

    def run(
        self, gate: Gate, stages: list[ReadyStage], on_progress: OnProgress | None = None
    ) -> GateOutcome:
        """Run checked stages in this process."""
        return run_gate(self._store, gate, stages, new_outcome(self._store, gate), on_progress)

    def saved(self) -> dict[str, str]:
        """The text of each gate that was saved, by title."""
        return {title: saved.text for title, saved in self._saved.all().items()}

    def with_stage(self, text: str, name: str, run: Run, conditions: Mapping[str, object]) -> str:
        """A gate's text, which may be empty, with a stage that repeats a run."""
        gate = parse_yaml(text, "The gate") or {}
        if not isinstance(gate, dict) or not isinstance(gate.get("stages") or [], list):
            raise EvalcoreError("The gate must hold a list of “stages”.")
        called = run.spec.model.source == "provider"
        saved = ModelResolver(self._store).saved_models.get(run.model) if called else None
        return with_stage(gate, name, run, saved, conditions)

    def preview(self, text: str) -> tuple[Gate, dict[str, CostEstimate]]:
        """Check a gate's text, and estimate each stage."""
        gate = self.read(GateText(text=text).file)
        return gate, {ready.stage.name: estimate(ready.plan) for ready in self.check(gate)}

    def portable(self, text: str) -> bytes:
        """A zip of the gate and the files that it needs in an empty workspace."""
        gate = self.read(GateText(text=text).file)
        return portable(self._store, gate, self.check(gate))

    def save(self, text: str) -> Gate:
        """Check a gate's text, and keep it under its title."""
        gate, _ = self.preview(text)
        self._saved.put(gate.title, GateText(text=text))
        return gate

    def start(self, text: str) -> GateOutcome:
        """Save a gate, and hand it to a process that outlives this one."""
        outcome = new_outcome(self._store, self.save(text))
        self._started.put(outcome.id, GateText(text=text))
        start_worker(self._store.home, "gate", [outcome.id])
        return outcome

    def work(self, outcome_id: str) -> None:
        """Be the process that `start` asked for."""
        text, outcome = self._started.get(outcome_id), self._store.gate_outcomes.get(outcome_id)
        if text is None or outcome is None:
            raise EvalcoreError(f"No gate was started as {outcome_id}.")
        gate = self.read(text.file)
        run_gate(self._store, gate, self.check(gate), outcome, None)

    def outcomes(self) -> list[GateOutcome]:
        """Newest first. One whose process has died is stopped."""
        with self._store.database.locked():
            found = [self._checked(outcome) for outcome in self._store.gate_outcomes.all().values()]
        return sorted(found, key=lambda outcome: outcome.created_at, reverse=True)

    def _checked(self, outcome: GateOutcome) -> GateOutcome:
        settled = outcome.status != "running" or datetime.now(UTC) - outcome.created_at < START_TIME
        if settled or self._store.locks.is_held(lock_name(outcome.id)):
            return outcome
        return outcome.replace(status="stopped", reason="Its process ended before it finished.")
