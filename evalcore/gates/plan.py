"""Checking a whole gate before any call."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalcore.analysis.baseline_votes import newly_unanswered
from evalcore.analysis.clusters import column_to_group_by
from evalcore.analysis.metrics import PASS_RATE, PREFERENCE_METRIC, SCORE, resolve_metric
from evalcore.analysis.pairing import Pairing
from evalcore.datasets import Draft
from evalcore.gates.baselines import find_baseline, require_shared_cases
from evalcore.gates.file_scores import baseline_metric, require_fitting_limits
from evalcore.gates.judging import (
    StageJudging,
    options_without_judge,
    pairwise_judge,
    stage_judging,
)
from evalcore.gates.preference_checks import (
    asks_for_preference,
    defaults_to_preference,
    require_votable,
)
from evalcore.gates.resolvers import StageInputs, StageModels
from evalcore.guard import call_policy
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.planner import plan_runs
from evalcore.jobs.planning.tuning_notes import with_tuning_notes
from evalcore.jobs.runs.rescoring import current
from evalcore.records.calls import DEFAULT_BUDGET_CALLS, DEFAULT_BUDGET_USD
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Gate, Stage
from evalcore.records.models import Model
from evalcore.records.results import FILE
from evalcore.records.runs import Run
from evalcore.records.text import digest, listing
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store import Store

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
    injection_rules: RuleSet | None = None
    """The rules that `check_injection` applies, if it is on and they are not the built-in ones."""
    judging: StageJudging | None = None
    """How a judge is to choose between the stage's answers and the baseline's, if one is."""

    @property
    def is_on_preference(self) -> bool:
        """Whether the stage is held against its baseline by votes, and not by scores."""
        return self.stage.metric == PREFERENCE_METRIC

    @property
    def models(self) -> list[Model]:
        """Every model that will be called, with either kind of judge."""
        return [*self.plan.models, self.judging.judge] if self.judging else self.plan.models

    def needs_judge(self, store: Store, run: Run) -> bool:
        """Whether a judge's votes could change the outcome, now that the stage's run has ended."""
        if self.judging is None or self.baseline is None:
            return False
        pairing = Pairing(store, self.baseline, run)
        has_differences = not all(pair.is_identical for pair in pairing.pairs)
        return has_differences and not newly_unanswered(pairing)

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
        if spec.limit:
            parts.append(str(spec.limit))
        if self.injection_rules:
            parts.append(self.injection_rules.model_dump_json())
        if self.judging:
            parts.append(self.judging.model_dump_json(exclude={"judge": _MAY_CHANGE}))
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
    budget_calls = _lower(gate.budget_calls, stage.budget_calls)
    if stage.budget_calls is not None and gate.budget_calls is None:
        budget_calls = min(stage.budget_calls, DEFAULT_BUDGET_CALLS)
    options = stage.replace(
        no_cache=True,
        tags=(*stage.tags, "gate"),
        budget_usd=budget_usd,
        budget_tokens=_lower(gate.budget_tokens, stage.budget_tokens),
        budget_calls=budget_calls,
    )
    rules = inputs.injection_rules()
    if stage.scanned:
        detector(rules)  # It refuses a pattern that does not compile.
    else:
        rules = None
    ready = None
    if not asks_for_preference(stage):
        ready = _plan_on_scores(store, inputs, stage, options)
    ready = ready or _plan_on_preference(store, inputs, stage, options)
    ready.injection_rules = rules
    _require_measurable(ready)
    if ready.baseline:
        if stage.cluster_by:
            column_to_group_by(ready.baseline.dataset, stage.cluster_by)
        require_shared_cases(ready.plan, ready.baseline)
    return ready


def _plan_on_scores(
    store: Store, inputs: InputResolver, stage: Stage, options: Stage
) -> ReadyStage | None:
    """Plan a stage that is held to its scores. Return None if it turns out to be about preference."""
    if stage.scanned and _only_scans(inputs, stage):
        options = options.replace(scorers=(f"injection:{stage.scanned}",))
    plan = _plan_one_run(store, inputs, stage, options)
    if _holds_only_retrieval(stage, plan):
        options = options.replace(scorers=(f"{FILE}:{stage.metric}",))
        plan = _plan_one_run(store, inputs, stage, options)
    run = _planned_run(stage, plan)
    require_fitting_limits(stage, run)
    baseline = find_baseline(store, inputs, stage, plan) if stage.baseline else None
    if baseline and defaults_to_preference(stage, plan, baseline):
        return None
    if plan.specs[0].scoring.is_empty:
        raise EvalcoreError("a gate needs scores to hold a run to, so choose a scorer or a judge.")
    if baseline:
        baseline = current(store, baseline, beside=run)
        _require_comparable(stage, baseline, run)
    return ReadyStage(stage, plan, baseline)


def _holds_only_retrieval(stage: Stage, plan: Plan) -> bool:
    """Whether a stage names a retrieval figure, and asks nothing of answers that are not graded."""
    scoring = plan.specs[0].scoring
    has_floor = (stage.min_pass_rate, stage.min_mean_score) != (None, None)
    return bool(stage.metric and scoring.retrieval_scores) and scoring.is_empty and not has_floor


def _plan_on_preference(
    store: Store, inputs: InputResolver, stage: Stage, options: Stage
) -> ReadyStage:
    """Plan a stage whose judge grades nothing, and only chooses between two runs' answers."""
    stage = stage.replace(metric=PREFERENCE_METRIC)
    judge = pairwise_judge(store, stage, options)
    plan = _plan_one_run(store, inputs, stage, options_without_judge(options, judge))
    baseline = find_baseline(store, inputs, stage, plan, by_stored_votes=judge is None)
    if baseline.spec.limit:
        require_shared_cases(plan, baseline)
    run = _planned_run(stage, plan)
    require_votable(stage, plan, run, baseline, has_judge=judge is not None)
    require_fitting_limits(stage, run)
    if judge is None:
        return ReadyStage(stage, plan, baseline)
    policy = call_policy(options, [*plan.models, judge], store.documents.settings().monthly)
    plan.specs = [plan.specs[0].replace(calls=policy)]
    judging = stage_judging(inputs, stage, run.spec.model, baseline, judge)
    return ReadyStage(stage, plan, baseline, judging=judging)


def _plan_one_run(store: Store, inputs: InputResolver, stage: Stage, options: Stage) -> Plan:
    plan = plan_runs(store, inputs, stage.dataset, options, StageModels(store, stage))
    if len(plan.specs) != 1:
        labels = listing(spec.model.label for spec in plan.specs)
        raise EvalcoreError(f"choose one model or output, not {labels}.")
    plan.tried_elsewhere = stage.tuned_on
    return with_tuning_notes(plan)


def _planned_run(stage: Stage, plan: Plan) -> Run:
    """The stage's run as it will be. A message about it names the stage in place of an id."""
    return plan.runs()[0].replace(id=f"“{stage.name}”")


def _require_measurable(ready: ReadyStage) -> None:
    """Refuse a condition on a latency, a cost or a text that the run will not have."""
    stage, plan = ready.stage, ready.plan
    model = plan.specs[0].model
    if stage.limit and model.source == "recorded":
        drawn = plan.cases_at(plan.positions(plan.specs[0]))
        if not any(case.recorded(model.name) for case in drawn):
            raise EvalcoreError(f"the sample holds no answer of {model.label}. Raise the limit.")
    if (
        stage.max_p95_latency_ms is not None
        and model.source == "recorded"
        and not plan.has_recorded(model.name, "latency_ms")
    ):
        raise EvalcoreError("recorded outputs have no latency to hold to max_p95_latency_ms.")
    if stage.max_cost_usd is not None and model.endpoint and not (model.paid or model.price):
        raise EvalcoreError(
            f"{model.label} reports no cost to hold to max_cost_usd. Give the endpoint the path "
            "of its cost, or those of its tokens and a price."
        )
    if stage.max_cost_usd is not None and any(m.has_unknown_price for m in ready.models):
        raise EvalcoreError("max_cost_usd needs the model's price.")
    if stage.scanned in ("output", "both") and not _planned_run(stage, plan).has_text:
        raise EvalcoreError("the file has scores and no answers, so there is no output to scan.")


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
    return not (dataset.columns.expected or dataset.scores or dataset.retrieval) or all(
        bar is None for bar in bars
    )
