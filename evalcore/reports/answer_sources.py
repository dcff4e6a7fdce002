"""The columns of an export that show what each answer rests on: its contexts and retrieved ids."""

from collections.abc import Sequence

from evalcore.datasets.retrieval import id_columns
from evalcore.records.columns import ID_ROLES
from evalcore.records.datasets import Case
from evalcore.records.endpoints import CONTEXT_COLUMN, RETRIEVED_COLUMN
from evalcore.records.results import Answer
from evalcore.records.runs import Run
from evalcore.scorers.retrieval import retriever_columns


def source_columns(run: Run) -> list[str]:
    """The contexts and lists of ids of which each answer of a run has its own."""
    dataset, model = run.dataset, run.spec.model
    names = {*dataset.columns.names_of("context"), *id_columns(dataset.columns, *ID_ROLES)}
    columns = [name for name in dataset.answer_columns if name in names]
    if model.returns_context:
        columns.append(CONTEXT_COLUMN)
    if model.returns_ids:
        columns.append(RETRIEVED_COLUMN)
    return columns


def source_cells(run: Run, case: Case, answer: Answer, names: Sequence[str]) -> list[str]:
    """One answer's cell in each of some such columns. It is the case's, if the answer has none."""
    cells = {**case.metadata, **retriever_columns(run, case, answer), **answer.columns}
    return [cells.get(name, "") for name in names]
