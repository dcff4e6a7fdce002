"""Finding the runs that a plan of recorded answers would only repeat."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.jobs.planning.plan import Plan
from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run


def repeated_runs(plan: Plan, newest_first: Sequence[Run]) -> list[Run]:
    """Return an earlier run for each of the plan's, in the order of their ids, or else none."""
    usable = [
        run
        for run in reversed(newest_first)
        if run.cases == (run.spec.limit or plan.dataset.size)
        and (run.live or run.status in ("completed", "incomplete"))
    ]
    for dataset in {run.dataset.id: run.dataset for run in usable}.values():
        found: dict[str, Run] = {}
        for run in usable:
            is_planned = any(
                (run.spec.model, run.spec.scoring) == (spec.model, spec.scoring)
                and run.spec.limit == spec.limit
                and spec.outputs_from in (None, run.spec.outputs_from)
                for spec in plan.specs
            )
            if run.dataset.id == dataset.id and is_planned:
                found.setdefault(run.model, run)
        if len(found) == len(plan.specs) and _holds_the_same(plan, dataset):
            return list(found.values())
    return []


def _holds_the_same(plan: Plan, stored: Dataset) -> bool:
    """Whether a stored dataset has the plan's cases and answers, in any order of files or rows."""
    if stored.fingerprint == plan.dataset.fingerprint:
        return True
    if stored.cases_fingerprint != plan.dataset.cases_fingerprint or not plan.unstored_cases:
        return False
    planned = {case.id: case for case in plan.unstored_cases}
    for case in plan.store.datasets.cases(stored):
        twin = planned.get(case.id)
        if twin is None or replace(twin, position=case.position) != case:
            return False
    return True
