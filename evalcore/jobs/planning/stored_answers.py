"""The answers of an earlier run that a new run scores again, perhaps on another dataset version."""

from collections.abc import Sequence

from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.datasets import Dataset
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.store.counterparts import counterparts


def stored_results(
    store: Store, source: Run, dataset: Dataset, positions: Sequence[int]
) -> dict[int, list[Result]]:
    """The results of `source`, by the position of their case in `dataset`."""
    if source.dataset.id == dataset.id:
        return store.results.at(source, positions)
    old_positions = asked_alike(store, source, dataset, positions)
    results = store.results.at(source, list(old_positions.values()))
    return {new: results[old] for new, old in old_positions.items() if old in results}


def asked_alike(
    store: Store, source: Run, dataset: Dataset, positions: Sequence[int]
) -> dict[int, int]:
    """Map positions in `dataset` to those at which the model of `source` had the very same prompt."""
    old_positions = counterparts(store.database, dataset, positions, source.dataset)
    new_cases = store.datasets.at(dataset, list(old_positions), outputs=True)
    old_cases = store.datasets.at(source.dataset, list(old_positions.values()), outputs=True)
    new_prompts = PromptBuilder(source.spec.model, dataset)
    old_prompts = PromptBuilder(source.spec.model, source.dataset)
    return {
        new.position: old.position
        for new, old in zip(new_cases, old_cases, strict=True)
        if new_prompts.task(new) == old_prompts.task(old)
        and new_prompts.endpoint_values(new) == old_prompts.endpoint_values(old)
    }
