"""The rows of results as Arrow, for Parquet and for data frames."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from arro3.core import Array

from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.reports import tag_columns
from evalcore.reports.result_rows import ResultRows, Rows
from evalcore.store import Store

_TYPES = {str: pa.large_string(), float: pa.float64(), int: pa.int64()}


def record_batches(store: Store, rows: ResultRows, names: Sequence[str]) -> Any:
    """A `pyarrow.RecordBatchReader` that reads the rows from the store, a chunk at a time."""
    schema = pa.schema(list(zip(names, (_TYPES[kind] for kind in rows.types), strict=True)))
    batches = rows.read(store, partial(_record_batch, schema))
    return pa.RecordBatchReader.from_batches(schema, batches)


def _record_batch(schema: Any, rows: Rows) -> Any:
    columns = zip(zip(*rows, strict=True), schema.types, strict=True)
    # pyarrow's own conversion of a list is slower, and loads pandas.
    return pa.record_batch([Array(cells, kind) for cells, kind in columns], schema=schema)


def short_names(header: Sequence[str]) -> list[str]:
    """The names for a data frame, in which "status" is easier to type than its prefixed name.

    A result's column keeps its prefix if the dataset has a column of the same name. Those of tags
    and notes always do, so that they do not become slices if the frame is run again.
    """
    shortened = [name.removeprefix(RESULT_PREFIX) for name in header]
    return [
        name if shortened.count(short) > 1 or name in tag_columns.HEADER else short
        for name, short in zip(header, shortened, strict=True)
    ]
