"""Finding the runs on whose answers people have given labels."""

from dataclasses import dataclass

from evalcore.analysis.file_votes import votes_of_dataset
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
        models_without_run: The recorded models that the file has labels for, and whose labelled
            answers are not all in a run.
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
        own_runs = [run for run in own_runs if not _is_superseded(store, run, dataset, voted_ids)]
        for basis in bases:
            labelled = [run for run in own_runs if _may_have_labels(run, dataset, basis, voted_ids)]
            without_run = _models_without_run(store, dataset, basis, own_runs)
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


def _models_without_run(
    store: Store, dataset: Dataset, basis: Basis, runs: list[Run]
) -> tuple[str, ...]:
    if not _file_has_labels(dataset, basis):
        return ()
    models = [name for name in dataset.outputs if name not in dataset.without_text]
    return tuple(name for name in models if not _is_covered(store, dataset, name, runs))


def _is_covered(store: Store, dataset: Dataset, model: str, runs: list[Run]) -> bool:
    """Return whether runs have a model's labelled answers, as one of a sample or an old version may not."""
    own = [x for x in runs if x.spec.model.source == "recorded" and x.spec.model.name == model]
    if any(run.dataset.id == dataset.id and run.totals.results >= dataset.size for run in own):
        return True
    answers = {answer for run in own for answer in _answers_of(store, run)}
    return bool(own) and _labelled_answers(store, dataset, model) <= answers


def _is_superseded(
    store: Store, run: Run, latest: Dataset, voted_ids: dict[Basis, set[str]]
) -> bool:
    """Return whether a run's only labels are those of a file that has been read differently since.

    After another column has become the question, they would count a second time.
    """
    is_reviewed = run.totals.corrected or any(run.results_id in ids for ids in voted_ids.values())
    if is_reviewed or run.dataset.id == latest.id or run.spec.model.source != "recorded":
        return False
    labelled = _labelled_answers(store, latest, run.spec.model.name)
    answers = _answers_of(store, run)
    has_same_texts = {text for _, text in labelled} <= {text for _, text in answers}
    return bool(labelled) and has_same_texts and labelled.isdisjoint(answers)


def _answers_of(store: Store, run: Run) -> set[tuple[str, str]]:
    return {(answer.input_key, answer.output_key) for answer in store.votes.first_answers(run)}


def _labelled_answers(store: Store, dataset: Dataset, model: str) -> set[tuple[str, str]]:
    """Return the keys of the question and the text of each of a model's answers that has a vote."""
    return {
        (vote.input_key, key)
        for vote in votes_of_dataset(store, dataset)
        for name, key in ((vote.model_a, vote.a_key), (vote.model_b, vote.b_key))
        if name == model
    }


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
