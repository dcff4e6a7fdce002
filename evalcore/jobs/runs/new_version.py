"""Planning runs that score the stored answers of others on another version of their dataset."""

from collections.abc import Iterator, Sequence

from evalcore.jobs.kind import JobContext
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.stored_answers import asked_alike
from evalcore.jobs.runs.again import plan_from_specs
from evalcore.jobs.runs.resume import require_not_imported
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run, RunSpec
from evalcore.records.text import count, quoted
from evalcore.scorers.versions import up_to_date
from evalcore.store import Store
from evalcore.store.counterparts import counterparts
from evalcore.store.samples import drawn_positions


def plan_on_version(
    runs: Sequence[Run], dataset: Dataset, changes: ProviderOptions, context: JobContext
) -> Plan:
    """A new run for each of these, with its answers and its scoring. No model is asked again."""
    _require_scorable_together(runs, dataset)
    require_not_imported([run for run in runs if not run.spec.scoring.needs_only_rules])
    stored = [_on_same_cases(context.store, run, dataset) for run in runs]
    calls = runs[0].spec.calls.replace(no_cache=False)
    plan = plan_from_specs(dataset, stored, calls, changes, context)
    plan.tags = runs[0].tags
    plan.notes += _missing_answer_notes(plan, runs)
    return plan


def _require_scorable_together(runs: Sequence[Run], dataset: Dataset) -> None:
    for run in runs:
        if run.live:
            raise EvalcoreError(f"Run {run.id} is running. Score it again once it has ended.")
        if run.dataset.name != dataset.name:
            raise EvalcoreError(f"Run {run.id} is not a run on {quoted(dataset.name)}.")
    if len({(run.spec.stop_early_seed, run.spec.scoring.judge_sample) for run in runs}) > 1:
        raise EvalcoreError(
            "These runs cover different samples of the cases, so score each of them on its own."
        )


def _on_same_cases(store: Store, run: Run, dataset: Dataset) -> RunSpec:
    """The new run's settings. A sample keeps its cases, although an edit moves one in the order."""
    spec = _spec_on(run, dataset)
    if not run.spec.began_as_sample:
        return spec
    drawn = drawn_positions(store.datasets, run)
    moved = counterparts(store.database, run.dataset, drawn, dataset)
    kept = tuple(dict.fromkeys(moved[position] for position in drawn if position in moved))
    if not kept:
        raise EvalcoreError(f"{dataset.ref} has none of the cases of run {run.id}.")
    spec = spec.replace(earlier_limits=run.spec.earlier_limits)
    if run.spec.limit and len(kept) < dataset.size:
        return spec.replace(limit=len(kept), carried_sample=kept)
    return spec.replace(carried_sample=kept[: run.spec.scoring.judge_sample or 0])


def _spec_on(run: Run, dataset: Dataset) -> RunSpec:
    model, repeats = run.spec.model, run.spec.repeats
    outputs_from: str | None = run.id
    if model.source == "recorded":
        if model.name not in dataset.outputs:
            raise EvalcoreError(f"{dataset.ref} no longer has the answers of {quoted(model.name)}.")
        outputs_from, repeats = None, dataset.repeats.get(model.name, 1)
    return RunSpec(
        model=model,
        scoring=up_to_date(run.spec.scoring),
        calls=run.spec.calls,
        repeats=repeats,
        stop_early_seed=run.spec.stop_early_seed,
        outputs_from=outputs_from,
        verdicts_from=run.id if run.spec.scoring.judge else None,
    )


def _missing_answer_notes(plan: Plan, runs: Sequence[Run]) -> Iterator[str]:
    store, dataset = plan.store, plan.dataset
    for run, spec in zip(runs, plan.specs, strict=True):
        if run.spec.model.source == "recorded":
            continue
        positions = plan.positions(spec)
        chunks = store.datasets.chunks(dataset, positions)
        unasked = len(positions) - sum(
            len(asked_alike(store, run, dataset, each)) for each in chunks
        )
        if unasked:
            yield (
                f"{run.model} has no answer to {count(unasked, 'case')} of {dataset.ref} with a new "
                "or changed question. Those are stored as errors, and left out of the rates."
            )
