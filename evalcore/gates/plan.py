"""Checking a whole gate before any call."""

import uuid
from dataclasses import dataclass

from evalcore.analysis.metrics import PASS_RATE, SCORE, resolve_metric
from evalcore.datasets import Draft
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan, plan
from evalcore.jobs.runs.rescoring import current
from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import load
from evalcore.records.gates import Gate, Stage
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing
from evalcore.reports.importer import import_report, read_report
from evalcore.store import Store

PINNED = "pinned"


@dataclass
class ReadyStage:
    """A stage that can run."""

    stage: Stage
    plan: Plan
    baseline: Run | None


def check(store: Store, inputs: InputResolver, gate: Gate) -> list[ReadyStage]:
    """Plan every stage under one account. An error names its stage."""
    account, ready = uuid.uuid4().hex, []
    for stage in gate.stages:
        try:
            ready.append(_check(store, inputs, gate, stage, account))
        except EvalcoreError as error:
            raise EvalcoreError(f"Stage “{stage.name}”: {error}") from None
    return ready


def _check(
    store: Store, inputs: InputResolver, gate: Gate, stage: Stage, account: str
) -> ReadyStage:
    budget = {
        name: min({getattr(gate, name), getattr(stage, name)} - {None}, default=None)
        for name in ("budget_usd", "budget_tokens")
    }
    if stage.budget_usd is not None and gate.budget_usd is None:
        budget["budget_usd"] = min(stage.budget_usd, DEFAULT_BUDGET_USD)
    options = stage.replace(no_cache=True, tags=(*stage.tags, "gate"), **budget)
    if stage.scanned and _only_scans(inputs, stage):
        options = options.replace(scorers=(f"injection:{stage.scanned}",))
    made = plan(store, inputs, stage.dataset, options)
    if len(made.specs) != 1:
        raise EvalcoreError(
            f"choose one model or output, not {listing(s.model.label for s in made.specs)}."
        )
    spec = made.specs[0]
    made.specs = [spec.replace(calls=spec.calls.replace(account=account))]
    if stage.max_p95_latency_ms is not None and spec.model.source == "recorded":
        raise EvalcoreError("recorded outputs have no latency to hold to max_p95_latency_ms.")
    if stage.max_cost_usd is not None and any(m.paid and not m.price for m in made.models):
        raise EvalcoreError("max_cost_usd needs the model's price.")
    baseline = _baseline(store, inputs, stage, made) if stage.baseline else None
    if baseline:
        run = made.runs()[0].replace(id=f"“{stage.name}”")
        baseline = current(store, baseline, beside=run)
        _require_comparable(stage, baseline, run)
        keys = {case.key for case in store.datasets.cases(baseline.dataset, outputs=False)}
        if not any(case.key in keys for case in made.cases()):
            raise EvalcoreError("the baseline has none of this dataset's cases.")
    return ReadyStage(stage, made, baseline)


def _require_comparable(stage: Stage, baseline: Run, run: Run) -> None:
    """Refuse a scorer that the baseline lacks, unless another condition holds it to a bar."""
    metric, _ = resolve_metric(baseline, run, stage.metric)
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
    bars = (stage.min_pass_rate, stage.min_mean_score, stage.threshold, stage.baseline)
    return not dataset.has_checks and not (dataset.columns.expected and bars != (None,) * 4)


def _baseline(store: Store, inputs: InputResolver, stage: Stage, made: Plan) -> Run:
    written = stage.baseline or ""
    if path := inputs.file(written):
        document = read_report(load(path))
        runs = import_report(store, document)
        stages = {
            s.name: at
            for s in (document.gate.stages if document.gate else ())
            for at, r in enumerate(document.runs)
            if r.id == s.run_id
        }
        if len(runs) == 1 and not stage.baseline_model:
            return runs[0]
        if stage.name in stages and not stage.baseline_model:
            return runs[stages[stage.name]]
        models = [run.model for run in runs]
        found = find_name(stage.baseline_model or made.specs[0].model.label, models)
        if found is None or models.count(found) > 1:
            raise EvalcoreError(f"{written} holds {listing(models)}. Name one with baseline_model.")
        return runs[models.index(found)]
    if written == PINNED:
        written = store.documents.settings().baselines.get(made.dataset.name, "")
        if not written:
            raise EvalcoreError(f"no run is pinned as the baseline of {made.dataset.name}.")
    if not written.isdecimal():
        raise EvalcoreError(f"the baseline “{written}” is neither a report file nor a run's id.")
    return store.runs.get(written)
