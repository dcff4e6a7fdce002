"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape
from openpyxl.utils.exceptions import InvalidFileException

from evalcore.datasets.header_names import is_known
from evalcore.datasets.table import MAX_CELLS, Row, Table, filled, from_rows
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import MAX_FILE_BYTES, Upload
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, listing

_EXCEL_ROWS = 1_048_576
_BROKEN = (zipfile.BadZipFile, InvalidFileException, LookupError, ValueError, SyntaxError, OSError)


def read_workbook(file: Upload, sheet: str | None) -> Table:
    """Read the chosen sheet, or else the visible one with the most usual headers."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if sum(item.file_size for item in archive.infolist()) > MAX_FILE_BYTES:
                raise EvalcoreError(
                    f"{file.name} unpacks to more than the limit of {MAX_FILE_BYTES // 10**6} MB."
                )
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            return _read(file, sheet)
    except _BROKEN as error:
        raise EvalcoreError(f"{file.name} is not a readable Excel workbook: {error}") from None


def _read(file: Upload, sheet: str | None) -> Table:
    book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, keep_links=False)
    names = [page.title for page in book.worksheets]
    if sheet is None:
        visible = [page for page in book.worksheets if page.sheet_state == "visible"]
        title = max(visible or book.worksheets, key=_promise).title
    elif found := find_name(sheet, names):
        title = found
    else:
        raise EvalcoreError(f"{file.name} has no sheet “{sheet}”. Its sheets are {listing(names)}.")
    table = from_rows(file.name, _rows(file, book[title]), ragged=True)
    table.sheets = (title, *(name for name in names if name != title))
    table.notes.insert(0, f"Sheet “{title}” of an Excel workbook.")
    if sheet is None and len(names) > 1:
        others = listing(table.sheets[1:])
        table.warnings.append(f"Read the sheet “{title}”, and not {others} ({Hint.SHEET}).")
    return table


def _promise(page: Any) -> tuple[int, bool]:
    page.reset_dimensions()
    top = [[str(v or "") for v in row] for row in page.iter_rows(max_row=20, values_only=True)]
    return max((sum(map(is_known, r)) for r in top if filled(r) > 1), default=0), any(
        map(filled, top)
    )


def _rows(file: Upload, page: Any) -> Iterator[Row]:
    """The sheet's rows. Formulas' saved values take a second reader, opened at the first one."""
    page.reset_dimensions()
    saved: Iterator[Any] | None = None
    seen = 0
    for line, row in enumerate(page.iter_rows(), 1):
        seen += len(row)
        if line > _EXCEL_ROWS or seen > MAX_CELLS:
            raise EvalcoreError(f"{file.name} has more than the limit of {MAX_CELLS:,} cells.")
        if saved is None and any(cell.data_type == "f" for cell in row):
            twin: Any = openpyxl.load_workbook(io.BytesIO(file.data), True, data_only=True)
            twin[page.title].reset_dimensions()
            saved = twin[page.title].iter_rows(min_row=line)
        values = row if saved is None else next(saved)
        for cell, value in zip(row, values, strict=True):
            if cell.data_type == "f" and value.value is None and value.data_type != "str":
                raise EvalcoreError(
                    f"{file.name}, cell {cell.coordinate}: the formula has no saved value. "
                    "Open the workbook in Excel and save it again."
                )
        yield line, [_text(cell) for cell in values]


def _text(cell: Any) -> str:
    """A cell as Excel shows it, without rounding."""
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if not isinstance(value, int | float):
        return str(value)
    if cell.number_format.endswith("%"):
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return text.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format) else text
