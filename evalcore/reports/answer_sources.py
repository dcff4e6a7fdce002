"""The columns of an export that show what each answer rests on: its contexts and retrieved ids."""

from collections.abc import Sequence

from evalcore.datasets.retrieval import id_columns
from evalcore.records.columns import ID_ROLES
from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.scorers.retrieval import retriever_columns


def source_columns(dataset: Dataset) -> list[str]:
    """The contexts and lists of ids of which each answer in a dataset has its own."""
    names = {*dataset.columns.names_of("context"), *id_columns(dataset.columns, *ID_ROLES)}
    return [name for name in dataset.answer_columns if name in names]


def source_cells(run: Run, case: Case, answer: Answer, names: Sequence[str]) -> list[str]:
    """One answer's cell in each of some such columns. It is the case's, if the answer has none."""
    cells = {**case.metadata, **retriever_columns(run, case, answer), **answer.columns}
    return [cells.get(name, "") for name in names]
