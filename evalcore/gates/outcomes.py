"""From the runs of a gate's stages to its outcome."""

from collections.abc import Iterable

from evalcore.analysis.usage import Usage, judging_job, usage_and_metrics
from evalcore.gates.conditions import conditions, strict_rates
from evalcore.gates.plan import ReadyStage
from evalcore.jobs.runs.rescoring import current
from evalcore.records.gates import Condition, GateOutcome, StageCorrections, StageOutcome
from evalcore.records.jobs import Job
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.store import Store


def stage_outcome(store: Store, ready: ReadyStage, run: Run, seconds: float) -> StageOutcome:
    """Hold a run to its stage's conditions. A run or a judge that was cut short decides nothing."""
    judging = judging_job(store, run) if ready.judging else None
    usage, _ = usage_and_metrics(store, [run])
    decided = run.status in ("completed", "incomplete")
    if decided and ready.needs_judge(store, run):
        decided = judging is not None and judging.status in ("completed", "incomplete")
    checked: tuple[Condition, ...] = ()
    corrections = None
    if decided:
        baseline = None
        if ready.baseline:  # It may have been corrected or resumed while the stage ran.
            baseline = current(store, store.runs.get(ready.baseline.id), beside=run)
        checked = tuple(conditions(store, ready, run, usage, baseline, judging))
        corrections = _corrections(store, ready, run, usage, baseline, judging)
    pass_rate, score = strict_rates(store, run)
    return StageOutcome(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cost_usd=usage.cost_usd,
        seconds=seconds,
        name=ready.stage.name,
        passed=decided and all(condition.passed for condition in checked),
        decided=decided,
        run_id=run.id,
        model=run.model,
        cases=run.cases,
        errors=run.totals.errors,
        unscored=run.totals.unscored,
        pass_rate=pass_rate,
        avg_score=score,
        conditions=checked,
        rival_run_id=ready.baseline.id if ready.baseline and ready.is_on_preference else None,
        corrections=corrections,
        sample=sample_of(run),
    )


def _corrections(
    store: Store,
    ready: ReadyStage,
    run: Run,
    usage: Usage,
    baseline: Run | None,
    judging: Job | None,
) -> StageCorrections | None:
    """Decide a stage once more without people's corrections, if its runs have any."""
    runs = [run, baseline] if baseline else [run]
    corrected = sum(each.totals.corrected for each in runs)
    if not corrected:
        return None
    first_baseline = baseline.uncorrected if baseline else None
    checked = conditions(store, ready, run.uncorrected, usage, first_baseline, judging)
    return StageCorrections(
        corrected=corrected,
        decided=sum(each.totals.decided for each in runs),
        in_baseline=corrected - run.totals.corrected,
        pass_rate_without=run.uncorrected.totals.passed / run.planned,
        passed_without=all(condition.passed for condition in checked),
    )


def with_stage(outcome: GateOutcome, stage: StageOutcome) -> GateOutcome:
    """The outcome with a stage added, in place of an earlier try of that stage."""
    stages = [earlier for earlier in outcome.stages if earlier.name != stage.name] + [stage]
    failed = [each.name for each in stages if each.decided and not each.passed]
    return outcome.replace(
        input_tokens=_total(each.input_tokens for each in stages),
        output_tokens=_total(each.output_tokens for each in stages),
        cost_usd=_total(each.cost_usd for each in stages),
        seconds=sum(each.seconds for each in stages),
        stages=tuple(stages),
        skipped_stages=tuple(name for name in outcome.skipped_stages if name != stage.name),
        completed_stages=sum(each.decided for each in stages),
        first_failed_stage=failed[0] if failed else None,
    )


def _total(values: Iterable[float | None]) -> float | None:
    """The sum, which is unknown if any part is."""
    total: float = 0
    for value in values:
        if value is None:
            return None
        total += value
    return total
