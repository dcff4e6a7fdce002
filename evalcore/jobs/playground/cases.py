"""Choosing the cases of a trial: a random sample, a run's failures, or a tag."""

from collections.abc import Collection

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.playground import MAX_CASES, MIN_CASES, TrialCases
from evalcore.records.runs import Run
from evalcore.store import Store


def first_cases(
    store: Store, dataset: Dataset, size: int, among: Collection[int] | None = None
) -> TrialCases:
    """The start of the dataset's seeded order, so that a larger size only adds cases.

    `among` holds the positions to choose from, unless the choice is among all.
    """
    if not isinstance(size, int) or not MIN_CASES <= size <= MAX_CASES:
        raise EvalcoreError(
            f"A trial takes from {MIN_CASES} to {MAX_CASES} cases, and not {size}. For more, "
            "start a run."
        )
    order = store.datasets.sample_order(dataset)
    if among is not None:
        wanted = set(among)
        order = [position for position in order if position in wanted]
    positions = tuple(order[:size])
    return TrialCases(dataset_id=dataset.id, positions=positions, size=size, available=len(order))


def runs_with_tags(store: Store, dataset: Dataset) -> list[Run]:
    """The runs through which a dataset's tags are found. The first is on this very version."""
    runs = [run for run in store.runs.all() if run.dataset.name == dataset.name]
    on_version = [run for run in runs if run.dataset.id == dataset.id]
    if not on_version:
        return []
    return on_version + [run for run in runs if run.dataset.id != dataset.id]
