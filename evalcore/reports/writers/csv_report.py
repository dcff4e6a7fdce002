"""The results alone, as CSV."""

from typing import BinaryIO

from evalcore.datasets.writing.safe_csv import Lot, lot_of, write_csv, write_lots
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent
from evalcore.reports.result_rows import ResultRows, Rows
from evalcore.reports.sheets import csv_cells
from evalcore.reports.writers.report_format import ReportFormat


def write_results_csv(content: ReportContent, file: BinaryIO) -> None:
    """Write a row for each result."""
    rows = ResultRows(content)
    write_lots(file, rows.header, rows.read(content.store, _as_lot))


def _as_lot(rows: Rows) -> Lot:
    return lot_of([csv_cells(row) for row in rows])


def write_board_csv(board: BoardContent, file: BinaryIO) -> None:
    """Write a row for each model on each dataset."""
    write_csv(file, board.long_form.header, map(csv_cells, board.long_form.rows))


CSV = ReportFormat(
    name="csv",
    title="CSV",
    suffix=".csv",
    mime="text/csv",
    write=write_results_csv,
    write_board=write_board_csv,
)
