"""The results alone, as CSV."""

from collections.abc import Iterator
from typing import BinaryIO

from evalcore.datasets.writing.safe_csv import write_csv
from evalcore.reports.content import ReportContent
from evalcore.reports.result_rows import ResultRows
from evalcore.reports.writers.report_format import ReportFormat


def write_results_csv(content: ReportContent, file: BinaryIO) -> None:
    """Write a row for each result."""
    rows = ResultRows(content)

    def text_rows() -> Iterator[list[str]]:
        for row in rows:
            yield ["" if cell is None else str(cell) for cell in row]

    write_csv(file, rows.header, text_rows)


CSV = ReportFormat(name="csv", title="CSV", suffix=".csv", mime="text/csv", write=write_results_csv)
