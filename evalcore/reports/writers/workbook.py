"""Writing an Excel workbook in which no text becomes a formula."""

import io
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, BinaryIO

from evalcore.records.errors import EvalcoreError
from evalcore.reports.sheets import Cell, Sheet

_MAX_CELL_CHARS = 32_767
_MAX_ROWS = 1_048_576
_MIN_WIDTH, _MAX_WIDTH = 12, 60


def require_room_for(rows: int) -> None:
    """Raise an EvalcoreError if a sheet cannot hold this many rows under a header."""
    if rows >= _MAX_ROWS:
        raise EvalcoreError(
            f"An Excel sheet holds {_MAX_ROWS:,} rows. Export these results as CSV."
        )


def write_workbook(file: BinaryIO, add_sheets: Callable[[Any], None]) -> None:
    """Write a workbook. `add_sheets` is given XlsxWriter's `Workbook`, and fills it."""
    from xlsxwriter.exceptions import FileCreateError

    # The workbook is zipped in memory, so that an error here is one of the temporary folder.
    zipped = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory(prefix="evalcore-", ignore_cleanup_errors=True) as folder:
            _build_workbook(add_sheets, zipped, folder)
    except FileCreateError as error:
        raise _temporary_files_failed(error.args[0]) from None
    except OSError as error:
        raise _temporary_files_failed(error) from None
    file.write(zipped.getbuffer())


def _build_workbook(
    add_sheets: Callable[[Any], None], zipped: BinaryIO, temporary_folder: str
) -> None:
    """Build the sheets as files, which XlsxWriter leaves behind if it fails, and zip them."""
    import xlsxwriter

    options = {"constant_memory": True, "use_zip64": True, "tmpdir": temporary_folder}
    book = xlsxwriter.Workbook(zipped, options)
    try:
        add_sheets(book)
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


class RowWriter:
    """Appends rows to a worksheet."""

    def __init__(self, sheet: Any) -> None:
        self._sheet = sheet
        self._next_row = 0

    def append(
        self, cells: Sequence[Cell], style: Any = None, number_styles: Sequence[Any] = ()
    ) -> None:
        """`style` is that of the texts. `number_styles` has one for each cell, or none at all."""
        for column, cell in enumerate(cells):
            figure_style = number_styles[column] if number_styles else None
            if isinstance(cell, int | float):
                self._sheet.write_number(self._next_row, column, cell, figure_style)
            elif isinstance(cell, datetime):
                self._sheet.write_datetime(self._next_row, column, cell, figure_style)
            elif cell:
                self._sheet.write_string(self._next_row, column, _cell_text(cell), style)
        self._next_row += 1


def number_style(book: Any, number_format: str) -> Any:
    """Return the style that shows a number or a date in one of Excel's formats."""
    return book.add_format({"num_format": number_format}) if number_format else None


def add_table_sheet(book: Any, table: Sheet) -> None:
    """Add a sheet that holds one table, with its header in the first row, ready to be filtered."""
    sheet = book.add_worksheet(table.title)
    for index, column in enumerate(table.columns):
        texts = [cell for row in table.rows if isinstance(cell := row[index], str)]
        longest = max(len(text) for text in [column.name, column.number_format, *texts])
        sheet.set_column(index, index, min(max(longest + 4, _MIN_WIDTH), _MAX_WIDTH))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)
    writer = RowWriter(sheet)
    writer.append(table.header, book.add_format({"bold": True}))
    styles = [number_style(book, column.number_format) for column in table.columns]
    for row in table.rows:
        writer.append(row, number_styles=styles)


def _cell_text(text: str) -> str:
    if len(text) > _MAX_CELL_CHARS:
        text = text[: _MAX_CELL_CHARS - 40] + " [cut at Excel's limit for a cell]"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own rich text, and not escape it.
        text += " "
    return text
