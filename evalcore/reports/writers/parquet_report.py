"""The results alone, as Parquet. It has the columns of the CSV file, each with its type."""

from typing import BinaryIO

from evalcore.reports.content import ReportContent
from evalcore.reports.result_rows import ResultRows
from evalcore.reports.writers.report_format import ReportFormat


def write_results_parquet(content: ReportContent, file: BinaryIO) -> None:
    """Write a row for each result."""
    from pyarrow import parquet

    from evalcore.reports.arrow_rows import record_batches

    rows = ResultRows(content)
    batches = record_batches(content.store, rows, rows.header)
    with parquet.ParquetWriter(file, batches.schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


PARQUET = ReportFormat(
    name="parquet",
    title="Parquet",
    suffix=".parquet",
    mime="application/vnd.apache.parquet",
    write=write_results_parquet,
    binary_kind="A Parquet file",
)
