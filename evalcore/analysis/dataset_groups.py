"""Keeping the runs on different datasets apart, so that nothing ranks one against another."""

from collections import defaultdict
from collections.abc import Sequence

from evalcore.analysis.pairing import distinct_names
from evalcore.datasets.joining.names import is_generic
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.store import Store

_LEAST_SHARED = 0.9
"""The share of their cases that files must have in common to count as one set of cases."""


def by_dataset(runs: Sequence[Run]) -> dict[str, list[Run]]:
    """Group runs by the name of their dataset, in the order in which the names first come."""
    groups = defaultdict(list)
    for run in runs:
        groups[run.dataset.name].append(run)
    return dict(groups)


def are_on_one_dataset(store: Store, runs: Sequence[Run]) -> bool:
    """Return whether runs can stand in one ranking.

    They can if they are on versions of one dataset, or if their datasets are files with different
    models' answers to the same cases.
    """
    groups = by_dataset(runs)
    if len(groups) < 2:
        return True
    models = [model for group in groups.values() for model in {run.model for run in group}]
    if len(groups) < len(runs) and len(set(models)) < len(models):
        return False  # The same models were run on each dataset.
    first, *others = (group[0] for group in groups.values())
    for other in others:
        shared = len(store.queries.shared_cases(first, other)["a"])
        if shared < _LEAST_SHARED * max(first.dataset.size, other.dataset.size):
            return False
    return True


def names_within_datasets(runs: Sequence[Run]) -> dict[str, str]:
    """Name each run so that it differs from the others on its dataset, by the run's id."""
    names: dict[str, str] = {}
    for group in by_dataset(runs).values():
        names.update(zip([run.id for run in group], distinct_names(group), strict=True))
    return names


def names_with_datasets(runs: Sequence[Run]) -> list[str]:
    """Name each run by its model, and also by its dataset if the runs are on several."""
    labels = dataset_labels(runs)
    are_named_by_files = len(by_dataset(runs)) == len(runs) and all(
        run.spec.model.source == "recorded" and is_generic(run.model) for run in runs
    )
    if not labels or are_named_by_files:
        return distinct_names(runs)
    names = names_within_datasets(runs)
    return [f"{names[run.id]} on {labels[run.id]}" for run in runs]
