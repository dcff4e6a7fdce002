"""Naming the dataset of each run, in a list that spans several."""

from collections.abc import Sequence

from evalcore.records.runs import Run


def dataset_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Return what a list calls each run's dataset, by the run's id.

    A label has the version if the list has several of that dataset. If all the runs are on one
    version of one dataset, they need no labels, and the result is empty.
    """
    versions = {(run.dataset.name, run.dataset.version) for run in runs}
    if len(versions) < 2:
        return {}
    names = [name for name, _ in versions]
    return {
        run.id: run.dataset.ref if names.count(run.dataset.name) > 1 else run.dataset.name
        for run in runs
    }


def with_dataset(text: str, run: Run, labels: dict[str, str]) -> str:
    """Begin a text about a run with its dataset, if `dataset_labels` gave it a label."""
    return f"On {labels[run.id]}: {text}" if run.id in labels else text


def reasons_of(runs: Sequence[Run], default: str = "") -> list[str]:
    """Say why runs are not complete, once for each reason, and on which datasets if they are several."""
    labels = dataset_labels(runs)
    datasets: dict[str, dict[str, None]] = {}
    for run in runs:
        if run.status != "completed" and (reason := run.reason or default):
            datasets.setdefault(reason, {})[labels.get(run.id, "")] = None
    if not labels:
        return list(datasets)
    return [f"On {', '.join(names)}: {reason}" for reason, names in datasets.items()]
