"""Finding the runs on whose answers people have given labels."""

from dataclasses import dataclass

from evalcore.analysis.labels.records import Basis
from evalcore.datasets.dataset_votes import grade_scales, has_choices
from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.store import Store


@dataclass(frozen=True)
class LabelSource:
    """The labels of one kind on one dataset.

    Attributes:
        dataset: The dataset's latest version.
        basis: Whether the labels are marks of single answers, or choices between two.
        runs: The runs whose answers may have such labels.
        models_without_run: The recorded models that the file has labels for, and that have no run.
    """

    dataset: Dataset
    basis: Basis
    runs: tuple[Run, ...]
    models_without_run: tuple[str, ...]


def label_sources(store: Store) -> list[LabelSource]:
    """Return where there may be labels, without reading them. The newest dataset comes first."""
    runs = [run for run in store.runs.all() if run.has_text and not run.live]
    latest: dict[str, Dataset] = {}
    for dataset in store.datasets.all():
        latest.setdefault(dataset.name, dataset)
    bases: tuple[Basis, ...] = ("marks", "choices")
    voted_ids = {basis: store.votes.runs_voted_on(marks=basis == "marks") for basis in bases}

    sources = []
    for dataset in latest.values():
        own_runs = in_stable_order([run for run in runs if run.dataset.name == dataset.name])
        for basis in bases:
            labelled = [run for run in own_runs if _may_have_labels(run, dataset, basis, voted_ids)]
            without_run = _models_without_run(dataset, basis, own_runs)
            if without_run or len(labelled) >= (1 if basis == "marks" else 2):
                sources.append(LabelSource(dataset, basis, _without_copies(labelled), without_run))
    return sources


def in_stable_order(runs: list[Run]) -> list[Run]:
    """Sort runs so that a label stays with the same run when another one repeats its answer."""
    return sorted(runs, key=lambda run: (-run.dataset.version, int(run.id)))


def _file_has_labels(dataset: Dataset, basis: Basis) -> bool:
    return bool(grade_scales(dataset)) if basis == "marks" else has_choices(dataset)


def _may_have_labels(
    run: Run, latest: Dataset, basis: Basis, voted_ids: dict[Basis, set[str]]
) -> bool:
    if run.results_id in voted_ids[basis] or (basis == "marks" and run.totals.corrected):
        return True
    is_in_file = _file_has_labels(latest, basis) or _file_has_labels(run.dataset, basis)
    return is_in_file and run.spec.model.source == "recorded"


def _models_without_run(dataset: Dataset, basis: Basis, runs: list[Run]) -> tuple[str, ...]:
    if not _file_has_labels(dataset, basis):
        return ()
    with_run = {run.spec.model.name for run in runs if run.spec.model.source == "recorded"}
    return tuple(name for name in dataset.outputs if name not in {*with_run, *dataset.without_text})


def _without_copies(runs: list[Run]) -> tuple[Run, ...]:
    """Leave out the runs that only grade the same recorded answers again, and add no label."""
    kept: list[Run] = []
    seen = set()
    for run in runs:
        answers = (run.dataset.id, run.spec.model.name)
        is_recorded = run.spec.model.source == "recorded"
        if is_recorded and answers in seen and not run.totals.corrected:
            continue
        kept.append(run)
        if is_recorded and run.totals.results >= run.dataset.size:
            seen.add(answers)
    return tuple(kept)
