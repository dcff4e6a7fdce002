"""Checking a whole gate before any call."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalcore.analysis.clusters import column_to_group_by
from evalcore.analysis.metrics import PASS_RATE, SCORE, resolve_metric
from evalcore.datasets import Draft
from evalcore.gates.file_scores import baseline_metric, require_fitting_limits
from evalcore.gates.resolvers import StageInputs, StageModels
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.planner import plan_runs
from evalcore.jobs.runs.rescoring import current
from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import load
from evalcore.records.gates import Gate, Stage
from evalcore.records.runs import Run
from evalcore.records.text import digest, find_name, listing
from evalcore.reports.importer import import_report, read_report
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store import Store

PINNED = "pinned"
_MAY_CHANGE: dict[str, Any] = {
    "price": True,
    "price_given": True,
    "address_given": True,
    "paid": True,
    "connection": {"base_url", "requests_per_minute", "tokens_per_minute", "context_tokens"},
}
"""The fields of a model that may change between the start of a gate and its resuming."""


@dataclass
class ReadyStage:
    """A stage that can run."""

    stage: Stage
    plan: Plan
    baseline: Run | None
    injection_rules: RuleSet | None
    """The rules that `check_injection` applies, if it is on and they are not the built-in ones."""

    @property
    def fingerprint(self) -> str:
        """A hash of what the stage's names stood for when it was planned: data, model and baseline."""
        (spec,) = self.plan.specs
        model = spec.model.model_dump_json(exclude=_MAY_CHANGE)
        baseline = ""
        if self.baseline:
            totals = self.baseline.totals
            baseline = f"{self.baseline.uid} {totals.passed} {totals.failed} {totals.corrected}"
        parts = [self.plan.dataset.fingerprint, model, spec.scoring.fingerprint, baseline]
        if self.injection_rules:
            parts.append(self.injection_rules.model_dump_json())
        return digest(*parts)


@dataclass
class GatePlan:
    """A gate whose every stage has been checked."""

    gate: Gate
    stages: list[ReadyStage]
    folder: Path | None
    """The folder to which its paths are relative. None if it may not read the machine's files."""


def plan_gate(store: Store, inputs: InputResolver, gate: Gate) -> GatePlan:
    """Plan every stage. An error names its stage."""
    stages = []
    for stage in gate.stages:
        try:
            stage_inputs = StageInputs(store, inputs.folder, stage)
            stages.append(_plan_stage(store, stage_inputs, gate, stage))
        except EvalcoreError as error:
            raise EvalcoreError(f"Stage “{stage.name}”: {error}") from None
    return GatePlan(gate, stages, inputs.folder)


def _plan_stage(store: Store, inputs: InputResolver, gate: Gate, stage: Stage) -> ReadyStage:
    budget_usd = _lower(gate.budget_usd, stage.budget_usd)
    if stage.budget_usd is not None and gate.budget_usd is None:
        budget_usd = min(stage.budget_usd, DEFAULT_BUDGET_USD)
    options = stage.replace(
        no_cache=True,
        tags=(*stage.tags, "gate"),
        budget_usd=budget_usd,
        budget_tokens=_lower(gate.budget_tokens, stage.budget_tokens),
    )
    rules = inputs.injection_rules()
    if stage.scanned:
        detector(rules)  # It refuses a pattern that does not compile.
    else:
        rules = None
    if stage.scanned and _only_scans(inputs, stage):
        options = options.replace(scorers=(f"injection:{stage.scanned}",))
    plan = plan_runs(store, inputs, stage.dataset, options, StageModels(store, stage))
    if len(plan.specs) != 1:
        labels = listing(spec.model.label for spec in plan.specs)
        raise EvalcoreError(f"choose one model or output, not {labels}.")
    (spec,) = plan.specs
    if spec.scoring.is_empty:
        raise EvalcoreError("a gate needs scores to hold a run to, so choose a scorer or a judge.")
    if (
        stage.max_p95_latency_ms is not None
        and spec.model.source == "recorded"
        and not plan.has_recorded(spec.model.name, "latency_ms")
    ):
        raise EvalcoreError("recorded outputs have no latency to hold to max_p95_latency_ms.")
    if stage.max_cost_usd is not None and any(m.paid and not m.price for m in plan.models):
        raise EvalcoreError("max_cost_usd needs the model's price.")
    run = plan.runs()[0].replace(id=f"“{stage.name}”")  # A message then names the stage.
    require_fitting_limits(stage, run)
    if stage.scanned in ("output", "both") and not run.has_text:
        raise EvalcoreError("the file has scores and no answers, so there is no output to scan.")
    if not stage.baseline:
        return ReadyStage(stage, plan, baseline=None, injection_rules=rules)

    baseline = current(store, _find_baseline(store, inputs, stage, plan), beside=run)
    _require_comparable(stage, baseline, run)
    if stage.cluster_by:
        column_to_group_by(baseline.dataset, stage.cluster_by)
    keys = {case.key for case in store.datasets.cases(baseline.dataset, outputs=False)}
    if not any(case.key in keys for case in plan.cases()):
        raise EvalcoreError("the baseline has none of this dataset's cases.")
    return ReadyStage(stage, plan, baseline=baseline, injection_rules=rules)


def _lower(first: float | None, second: float | None) -> float | None:
    """The lower of two limits. None is no limit."""
    return min((limit for limit in (first, second) if limit is not None), default=None)


def _require_comparable(stage: Stage, baseline: Run, run: Run) -> None:
    """Refuse a scorer that the baseline lacks, unless another condition holds it to a bar."""
    metric, _ = resolve_metric(baseline, run, baseline_metric(stage, baseline, run))
    has_floor = (stage.min_pass_rate, stage.min_mean_score) != (None, None)
    narrowed = metric.name in (PASS_RATE, SCORE) and metric.b.scorers
    unheld = [name for name in run.spec.scoring.deciding if name not in metric.b.scorers]
    if narrowed and unheld and not has_floor:
        raise EvalcoreError(
            f"the baseline was not scored by {listing(unheld)} in the same way, so nothing "
            "would hold that to a bar. Score the baseline again, or add min_pass_rate."
        )


def _only_scans(inputs: InputResolver, stage: Stage) -> bool:
    """Whether the scan is all there is to score by.

    Otherwise it stays out of the scorers, where a clean text would lift the mean score.
    """
    if stage.scorers or stage.judge or stage.rubric:
        return False
    found = inputs.dataset(stage.dataset, stage)
    dataset = found.dataset if isinstance(found, Draft) else found
    if dataset.has_checks:
        return False
    bars: tuple[object, ...] = (
        stage.min_pass_rate,
        stage.min_mean_score,
        stage.threshold,
        stage.baseline,
    )
    bars += (stage.min_mean, stage.max_mean)
    return not (dataset.columns.expected or dataset.scores) or all(bar is None for bar in bars)


def _find_baseline(store: Store, inputs: InputResolver, stage: Stage, plan: Plan) -> Run:
    """The run that a stage's `baseline` names: in a report file, by its id, or as "pinned"."""
    name = stage.baseline or ""
    if path := inputs.file(name):
        return _baseline_in_report(store, path, stage, plan)
    if name == PINNED:
        name = store.documents.settings().baselines.get(plan.dataset.name, "")
        if not name:
            raise EvalcoreError(f"no run is pinned as the baseline of {plan.dataset.name}.")
    if not name.isdecimal():
        raise EvalcoreError(f"the baseline “{name}” is neither a report file nor a run's id.")
    return store.runs.get(name)


def _baseline_in_report(store: Store, path: Path, stage: Stage, plan: Plan) -> Run:
    """The report's only run, the run of its stage of the same name, or the run of a model."""
    document = read_report(load(path))
    runs = import_report(store, document)
    if not stage.baseline_model:
        if len(runs) == 1:
            return runs[0]
        if document.gate:
            run_ids = {earlier.name: earlier.run_id for earlier in document.gate.stages}
            for in_report, run in zip(document.runs, runs, strict=True):
                if in_report.id == run_ids.get(stage.name):
                    return run
    models = [run.model for run in runs]
    model = find_name(stage.baseline_model or plan.specs[0].model.label, models)
    if model is None or models.count(model) > 1:
        raise EvalcoreError(
            f"{stage.baseline} holds {listing(models)}. Name one with baseline_model."
        )
    return runs[models.index(model)]
