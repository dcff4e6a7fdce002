"""Warning, before anything is paid for, that few of a run's cases could test its prompt."""

from collections import defaultdict
from collections.abc import Iterable

from evalcore.jobs.planning.plan import Plan
from evalcore.records.runs import Run
from evalcore.records.sampling import drawn_from


def with_tuning_notes(plan: Plan) -> Plan:
    """Add the warnings about its runs to a plan, and return it."""
    plan.notes += tuning_notes(plan, plan.runs())
    return plan


def tuning_notes(plan: Plan, runs: Iterable[Run]) -> list[str]:
    """Warn of those runs on a plan's dataset that will have few untuned cases, or none."""
    tuned_runs = [(run, run.spec.tuned_on) for run in runs if run.spec.tuned_on]
    if not tuned_runs:
        return []
    # These sentences load numpy, without which a run starts sooner.
    from evalcore.reports.sentences.tuned_cases import FEW_UNTUNED, UntunedSupply, few_untuned_note

    models: dict[UntunedSupply, list[str]] = defaultdict(list)
    for run, tuned_on in tuned_runs:
        tuned = set(tuned_on.positions)
        order = drawn_from(plan.sample_order, run.spec.replace(limit=None))
        # The sizes of the samples that end with an untuned case.
        sizes = [size for size, position in enumerate(order, 1) if position not in tuned]
        cases = run.spec.limit or len(order)
        untuned = sum(size <= cases for size in sizes)
        if untuned < min(FEW_UNTUNED, cases):
            enough = sizes[FEW_UNTUNED - 1] if len(sizes) >= FEW_UNTUNED else None
            models[UntunedSupply(cases, untuned, len(sizes), enough)].append(run.model)
    return [few_untuned_note(labels, supply) for supply, labels in models.items()]
