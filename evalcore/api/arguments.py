"""The forms in which Python callers may give runs, datasets, models and scorers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from evalcore.datasets import Table
from evalcore.datasets.conversations import with_conversations_split
from evalcore.datasets.reshaping import reshaped
from evalcore.datasets.structured import from_records
from evalcore.datasets.tools.registry import as_tool_export
from evalcore.jobs.planning.input_resolver import DatasetSource
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function
from evalcore.reports.documents import RunListing

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "Sequence[Mapping[str, object]] | pd.DataFrame"
RunRef: TypeAlias = str | RunListing
Model: TypeAlias = str | Function
Scorer: TypeAlias = str | dict[str, Any] | Function


def run_ids_of(runs: Sequence[RunRef]) -> list[str]:
    """Return the id of each run, whether it was given as an id or as a listing."""
    return [run.id if isinstance(run, RunListing) else str(run) for run in runs]


def dataset_source(name: str, given: Any) -> DatasetSource:
    """Tell a file, a list of files and a stored dataset from rows, which become a table."""
    if isinstance(given, str | Path | Dataset):
        return given
    if not hasattr(given, "columns"):
        items = list(given)  # It may be what `Path.glob` returns.
        is_file = [isinstance(item, str | Path | Dataset) for item in items]
        if items and all(is_file):
            return items
        if any(is_file):
            raise EvalcoreError("Give a list of files, or a list with a dict for each case.")
        return table_of(name, items)
    return table_of(name, given)


def table_of(name: str, rows: Rows) -> Table:
    """Turn a list of dicts or a DataFrame into a table, as a file of the same rows would be."""
    if not isinstance(rows, Sequence):
        # Without converting, one missing cell would turn a column of integers into decimals.
        frame = rows.convert_dtypes().astype(object).where(rows.notna(), None)
        rows = [{str(key): cell for key, cell in row.items()} for row in frame.to_dict("records")]
    table = from_records(f"{name}.rows", enumerate((dict(row) for row in rows), 1))
    return with_conversations_split(reshaped(as_tool_export(table)))
