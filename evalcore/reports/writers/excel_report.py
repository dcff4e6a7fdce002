"""An Excel workbook, with sheets for the verdict and figures, the results, and any votes."""

import io
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.records.errors import EvalcoreError
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import outline
from evalcore.reports.result_rows import Cell, ResultRows
from evalcore.reports.sections import Outline
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.vote_index import VoteIndex
from evalcore.reports.vote_rows import VOTES_HEADER, vote_rows
from evalcore.reports.writers.report_format import ReportFormat

_MAX_CELL_CHARS = 32_767
_MAX_ROWS = 1_048_576


def write_excel(content: ReportContent, file: BinaryIO) -> None:
    """Write the workbook. Every text is stored as a string, so that none becomes a formula."""
    from xlsxwriter.exceptions import FileCreateError

    results = sum(run.totals.results for run in content.runs)
    if max(results, sum(1 for _ in content.vote_index.all())) >= _MAX_ROWS:
        raise EvalcoreError(
            f"An Excel sheet holds {_MAX_ROWS:,} rows. Export these results as CSV."
        )
    # The workbook is zipped in memory, so that an error here is one of the temporary folder.
    zipped = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory(prefix="evalcore-", ignore_cleanup_errors=True) as folder:
            _build_workbook(content, zipped, folder)
    except FileCreateError as error:
        raise _temporary_files_failed(error.args[0]) from None
    except OSError as error:
        raise _temporary_files_failed(error) from None
    file.write(zipped.getbuffer())


def _build_workbook(content: ReportContent, zipped: BinaryIO, temporary_folder: str) -> None:
    """Build the sheets as files, which XlsxWriter leaves behind if it fails, and zip them."""
    import xlsxwriter

    report = outline(content)
    options = {"constant_memory": True, "use_zip64": True, "tmpdir": temporary_folder}
    book = xlsxwriter.Workbook(zipped, options)
    try:
        bold = book.add_format({"bold": True})
        _write_summary(book.add_worksheet("Summary"), report, bold)
        _write_results(book.add_worksheet("Results"), ResultRows(content), bold)
        if content.vote_index.cases():
            _write_votes(book.add_worksheet("Votes"), content.vote_index, bold)
        book.close()
    finally:
        # An open file would keep its space on the disk, even once its folder is gone.
        for sheet in book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()


def _temporary_files_failed(error: OSError) -> EvalcoreError:
    folder = tempfile.tempdir or "the temporary folder"
    return EvalcoreError(
        f"Cannot write the Excel workbook's temporary files in {folder}: {error.strerror}. "
        "Free some space there, or export the results as CSV."
    )


class _RowWriter:
    """Appends rows to a worksheet."""

    def __init__(self, sheet: Any) -> None:
        self._sheet = sheet
        self._next_row = 0

    def append(self, cells: Sequence[Cell], style: Any = None) -> None:
        for column, cell in enumerate(cells):
            if isinstance(cell, int | float):
                self._sheet.write_number(self._next_row, column, cell)
            elif cell:
                self._sheet.write_string(self._next_row, column, _cell_text(cell), style)
        self._next_row += 1


def _cell_text(text: str) -> str:
    if len(text) > _MAX_CELL_CHARS:
        text = text[: _MAX_CELL_CHARS - 40] + " [cut at Excel's limit for a cell]"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich text, and not escape it.
        text += " "
    return text


def _write_summary(sheet: Any, report: Outline, bold: Any) -> None:
    sheet.set_column(0, 15, 20)
    writer = _RowWriter(sheet)
    writer.append([report.title], bold)
    writer.append([without_hints(report.verdict)], bold)
    for line in report.lines:
        writer.append([without_hints(line)])
    for section in report.sections:
        if section.title:
            writer.append([])
            writer.append([section.title], bold)
        for line in section.lines:
            writer.append([without_hints(line)])
        for table in section.tables:
            writer.append([])
            if table.title:
                writer.append([table.title], bold)
            writer.append(table.header, bold)
            for row in table.rows:
                writer.append(row)


def _write_results(sheet: Any, rows: ResultRows, bold: Any) -> None:
    sheet.set_column(0, len(rows.header), 22)
    sheet.freeze_panes(1, 0)
    writer = _RowWriter(sheet)
    writer.append(rows.header, bold)
    reason_column = rows.header.index(f"{RESULT_PREFIX}reason")
    for row in rows:
        row[reason_column] = without_hints(str(row[reason_column]))
        writer.append(row)


def _write_votes(sheet: Any, votes: VoteIndex, bold: Any) -> None:
    sheet.set_column(0, len(VOTES_HEADER), 22)
    sheet.freeze_panes(1, 0)
    writer = _RowWriter(sheet)
    writer.append(VOTES_HEADER, bold)
    for row in vote_rows(votes):
        writer.append(row)


EXCEL = ReportFormat(
    name="xlsx",
    title="Excel",
    suffix=".xlsx",
    mime="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    write=write_excel,
    binary_kind="An Excel workbook",
)
