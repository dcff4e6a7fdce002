"""Parquet."""

import io
from collections.abc import Iterator
from typing import Any

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.structured import from_records
from evalcore.datasets.table import Table, check_size, check_unpacked_size
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload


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
        table = from_records(file.name, enumerate(_records(file.name, parquet), 1))
    except (pyarrow.ArrowException, OSError) as error:
        raise EvalcoreError(f"{file.name} is not a readable Parquet file: {error}") from None
    table.notes.append("Parquet records.")
    return table


def _records(name: str, parquet: Any) -> Iterator[object]:
    """Read in small batches, so that a file which unpacks to too much is stopped early."""
    unpacked_bytes = 0
    for batch in parquet.iter_batches(batch_size=64):
        unpacked_bytes += batch.nbytes
        check_unpacked_size(name, unpacked_bytes)
        yield from batch.to_pylist()


PARQUET = Reader(endings=("parquet",), read=_read)
