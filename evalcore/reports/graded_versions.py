"""The versions of a dataset that a JSON report carries only for their grades and choices.

A run's own cases usually hold all of its file's votes. They do not when grades were added in a later
version, or when a choice among several answers would be read differently among fewer.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from evalcore.analysis.file_votes import versions_with_votes
from evalcore.datasets.dataset_votes import answer_key, choice_between, has_choices
from evalcore.records.datasets import Case, Dataset
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.reports.documents import case_fields
from evalcore.store import Store


def versions_to_carry(store: Store, runs: Sequence[Run]) -> list[Dataset]:
    """Return all versions with votes on the runs, oldest first, unless their own cases suffice."""
    versions: dict[int, Dataset] = {}
    is_needed = False
    for run in runs:
        for dataset in versions_with_votes(store, run):
            versions[dataset.id] = dataset
            is_needed = is_needed or dataset.id != run.dataset.id
    if not is_needed and not any(
        _narrows_a_choice(store, each, runs) for each in versions.values()
    ):
        return []
    return sorted(versions.values(), key=lambda dataset: dataset.version)


def _narrows_a_choice(store: Store, dataset: Dataset, runs: Sequence[Run]) -> bool:
    """Whether the runs have just two of the three or more answers that some choice was among."""
    models = {run.spec.model.name for run in runs}
    if not has_choices(dataset) or len(models) < 2 or models.issuperset(dataset.outputs):
        return False
    recorded = ({*case.outputs, *case.samples} for case in store.datasets.cases(dataset))
    return any(len(names) > 2 and len(names & models) == 2 for names in recorded)


def graded_cases(store: Store, dataset: Dataset, runs: Sequence[Run]) -> Iterator[dict[str, Any]]:
    """Yield the fields of a `GradedCase` for each case of a version that the runs answered."""
    # For a case's id and the key of its input, the model and the key of each of the runs' answers.
    own: dict[tuple[str, str], set[tuple[str, str]]] = {}
    for run in runs:
        for answer in store.votes.first_answers(run):
            answers = own.setdefault((answer.case_id, answer.input_key), set())
            answers.add((run.spec.model.name, answer.output_key))
    for case in store.datasets.cases(dataset):
        if (answers_of_runs := own.get((case.id, digest(case.identity)))) is None:
            continue
        models = [
            model
            for model, output in case.outputs.items()
            if (model, answer_key(output)) in answers_of_runs
        ]
        fields = case_fields(_without_other_choices(dataset, case, models))
        yield fields | {"answers": [each for model in models for each in _answers(case, model)]}


def _answers(case: Case, model: str) -> Iterator[dict[str, Any]]:
    """Yield a model's answer once for each row that grades it."""
    for sample in case.recorded(model):
        if sample.output == case.outputs[model]:
            cells = {"scores": dict(sample.scores), "grades": dict(sample.grades)}
            yield {"model": model, "output": sample.output, **cells}


def _without_other_choices(dataset: Dataset, case: Case, models: Sequence[str]) -> Case:
    """Empty the cells of choices that say nothing about the two models that remain."""
    if len(models) != 2 or len(case.outputs | case.samples) == 2:
        return case
    emptied = {
        dataset.columns.name_of(column): ""
        for column in dataset.columns.having("choice")
        if choice_between(dataset, case, column, (models[0], models[1])) is None
    }
    return case.with_columns(emptied)
