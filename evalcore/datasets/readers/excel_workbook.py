"""Reading a sheet of an Excel workbook with openpyxl."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from evalcore.datasets.header_names import is_known
from evalcore.datasets.rows import from_rows
from evalcore.datasets.table import (
    MAX_CELLS,
    RawRow,
    Table,
    check_unpacked_size,
    count_filled,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, listing

_EXCEL_ROWS = 1_048_576
_FORMULA = "f"
_DAMAGED_FILE_ERRORS = (
    zipfile.BadZipFile,
    InvalidFileException,
    LookupError,
    ValueError,
    SyntaxError,
    OSError,
)


def read_workbook(file: Upload, chosen_sheet: str | None, header_row: int | None) -> Table:
    """Read the chosen sheet, or else the visible one with the most usual headers."""
    with _opened(file) as book:
        return _read_sheet(file, book, chosen_sheet, header_row)


def sheet_titles(file: Upload) -> tuple[str, ...]:
    """The titles of a workbook's sheets, in their order. No sheet is read."""
    with _opened(file) as book:
        return tuple(sheet.title for sheet in book.worksheets)


@contextmanager
def _opened(file: Upload) -> Iterator[Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_unpacked_size(file.name, sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # openpyxl warns about unused styles.
            yield openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, keep_links=False)
    except _DAMAGED_FILE_ERRORS as error:
        raise EvalcoreError(f"{file.name} is not a readable Excel workbook: {error}") from None


def _read_sheet(file: Upload, book: Any, chosen_sheet: str | None, header_row: int | None) -> Table:
    titles = [sheet.title for sheet in book.worksheets]
    if chosen_sheet is None:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        title = max(visible or book.worksheets, key=_rank_sheet).title
    elif exact_title := find_name(chosen_sheet, titles):
        title = exact_title
    else:
        raise EvalcoreError(
            f"{file.name} has no sheet “{chosen_sheet}”. Its sheets are {listing(titles)}."
        )
    other_titles = [other for other in titles if other != title]
    rows = _rows(file, book[title])
    table = from_rows(file.name, rows, ragged=True, header_row=header_row)
    table.sheets = (title, *other_titles)
    table.notes.insert(0, f"Sheet “{title}” of an Excel workbook.")
    if chosen_sheet is None and other_titles:
        table.warnings.append(
            f"Read the sheet “{title}”, and not {listing(other_titles)} ({Hint.SHEET})."
        )
    return table


def _rank_sheet(sheet: Any) -> tuple[int, bool]:
    """Rank a sheet by the usual header names in one of its top rows, then by having any content."""
    sheet.reset_dimensions()
    most_known_names = 0
    has_content = False
    for values in sheet.iter_rows(max_row=20, values_only=True):
        cells = [str(value or "") for value in values]
        width = count_filled(cells)
        if width > 0:
            has_content = True
        if width > 1:
            most_known_names = max(most_known_names, sum(map(is_known, cells)))
    return most_known_names, has_content


def _rows(file: Upload, sheet: Any) -> Iterator[RawRow]:
    """Yield the sheet's rows, with each formula's saved value in place of the formula.

    openpyxl gives either formulas or their values. Both are needed to notice a formula that has no
    value, so the workbook is opened a second time once a formula is met.
    """
    sheet.reset_dimensions()
    value_rows: Iterator[Any] | None = None
    cells_so_far = 0
    for line, row in enumerate(sheet.iter_rows(), 1):
        cells_so_far += len(row)
        if line > _EXCEL_ROWS or cells_so_far > MAX_CELLS:
            raise EvalcoreError(f"{file.name} has more than the limit of {MAX_CELLS:,} cells.")
        if value_rows is None and any(cell.data_type == _FORMULA for cell in row):
            value_rows = _saved_value_rows(file, sheet.title, first_line=line)
        value_row = row if value_rows is None else next(value_rows)
        for cell, saved in zip(row, value_row, strict=True):
            if cell.data_type == _FORMULA and saved.value is None and saved.data_type != "str":
                raise EvalcoreError(
                    f"{file.name}, cell {cell.coordinate}: the formula has no saved value. "
                    "Open the workbook in Excel and save it again."
                )
        yield RawRow(line, [_cell_text(cell) for cell in value_row])


def _saved_value_rows(file: Upload, title: str, *, first_line: int) -> Iterator[Any]:
    book: Any = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    book[title].reset_dimensions()
    yield from book[title].iter_rows(min_row=first_line)


def _cell_text(cell: Any) -> str:
    """Write a cell as Excel shows it, but without rounding."""
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        is_midnight = value.time() == time()
        return str(value.date() if is_midnight else value)
    if not isinstance(value, int | float):
        return str(value)
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if re.fullmatch("0+", cell.number_format):  # A format such as 00000 adds leading zeros.
        return text.zfill(len(cell.number_format))
    return text
