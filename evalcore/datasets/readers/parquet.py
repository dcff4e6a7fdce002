"""Parquet."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.parquet_calls import columns_with_calls, with_given_arguments
from evalcore.datasets.structured import from_records
from evalcore.datasets.table import Table, check_size, check_unpacked_size
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.json_size import MAX_VALUES, too_many_values

_BYTES_PER_VALUE = 8


def _read(file: Upload, options: ReadOptions) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        parquet = pyarrow.parquet.ParquetFile(io.BytesIO(file.data))
        # The file says how large it is, so one that is too large is refused before it is read.
        check_size(
            file.name,
            line=1,
            cells=parquet.schema_arrow.names,
            rows_so_far=parquet.metadata.num_rows - 1,
        )
        check_unpacked_size(file.name, _nested_values_in_file(parquet) * _BYTES_PER_VALUE)
        table = from_records(file.name, enumerate(_records(file.name, parquet), 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise EvalcoreError(f"{file.name} is not a readable Parquet file: {error}") from None
    table.notes.append("Parquet records.")
    return table


def _records(name: str, parquet: Any) -> Iterator[object]:
    """Read in small batches, so that a file which unpacks to too much is stopped early."""
    unpacked_bytes = rows_so_far = 0
    with_calls = columns_with_calls(parquet.schema_arrow)
    for batch in parquet.iter_batches(batch_size=64):
        unpacked_bytes += batch.nbytes
        check_unpacked_size(name, unpacked_bytes)
        is_large = _nested_values(batch.columns) > MAX_VALUES
        parts = [batch.slice(row, 1) for row in range(len(batch))] if is_large else [batch]
        for part in parts:
            rows_so_far += len(part)
            if is_large and _nested_values(part.columns) > MAX_VALUES:
                raise too_many_values(f"{name}, row {rows_so_far}: it")
            for record in part.to_pylist():
                yield record | {name: with_given_arguments(record[name]) for name in with_calls}


def _nested_values_in_file(parquet: Any) -> int:
    """How many values the file says that its lists hold. Millions can be packed in a few bytes."""
    values = 0
    for group_index in range(parquet.num_row_groups):
        group = parquet.metadata.row_group(group_index)
        for index in range(group.num_columns):
            values += group.column(index).num_values - group.num_rows
    return values


def _nested_values(arrays: Iterable[Any]) -> int:
    """Count the items of all the lists and maps in some columns, without converting them."""
    import pyarrow

    values = 0
    for array in arrays:
        if pyarrow.types.is_struct(array.type):
            values += _nested_values(array.flatten())
        elif pyarrow.types.is_nested(array.type):
            if pyarrow.types.is_map(array.type):
                first, last = array.offsets[0].as_py(), array.offsets[-1].as_py()
                items = array.values[first:last]
            else:
                items = array.flatten()
            values += len(items) + _nested_values([items])
    return values


PARQUET = Reader(endings=("parquet",), read=_read)
