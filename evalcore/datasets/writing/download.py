"""A dataset as a CSV file that reads back with the same cases, answers and roles."""

from collections.abc import Sequence

from evalcore.datasets.builder import build
from evalcore.datasets.registry import read_table
from evalcore.datasets.writing.export import to_table
from evalcore.datasets.writing.marked_header import marked_header
from evalcore.datasets.writing.safe_csv import ALTERED_BY_SPREADSHEETS, csv_bytes
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload


def download_bytes(dataset: Dataset, cases: Sequence[Case]) -> bytes:
    """Write a dataset under plain headers if those say it all, and else under marked ones."""
    if _is_plain(dataset, cases):
        table, _ = to_table(dataset, cases, standard=True)
        data = csv_bytes(table.columns, table.rows)
        if _is_guessed_right(data, cases):
            return data
    table, _ = to_table(dataset, cases, standard=False)
    return csv_bytes(marked_header(table), table.rows, ALTERED_BY_SPREADSHEETS)


def _is_plain(dataset: Dataset, cases: Sequence[Case]) -> bool:
    """Whether a dataset has only inputs, expected answers, outputs and columns without a role."""
    has_roles = any(given.role != "other" for given in dataset.columns.roles.values())
    return not (has_roles or dataset.tool or any(case.samples for case in cases))


def _is_guessed_right(data: bytes, cases: Sequence[Case]) -> bool:
    """Whether a file gives the same cases when nothing is known of its columns."""
    try:
        draft = build(read_table(Upload("download.csv", data)))
    except EvalcoreError:
        return False
    return _is_plain(draft.dataset, draft.cases) and draft.cases == list(cases)
