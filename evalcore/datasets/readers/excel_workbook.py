"""Reading a sheet of an Excel workbook with openpyxl."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import openpyxl
from openpyxl.utils.cell import column_index_from_string
from openpyxl.utils.exceptions import InvalidFileException

from evalcore.datasets import header_names
from evalcore.datasets.readers.base import ReadOptions
from evalcore.datasets.readers.excel_cells import cell_text
from evalcore.datasets.sheets.header_evidence import is_sentence
from evalcore.datasets.sheets.header_rows import SAMPLE_ROWS, find_header
from evalcore.datasets.sheets.model_sheets import MODEL_SHEETS, as_long_table, sheets_of_models
from evalcore.datasets.sheets.rows import from_rows
from evalcore.datasets.table import MAX_CELLS, RawRow, Table, check_unpacked_size, count_filled
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, fold, listing

_EXCEL_ROWS = 1_048_576
_RANKED_ROWS = 200
_FORMULA = "f"
_MERGED_DOWNWARDS = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):\1(\d{1,7})"')
_DAMAGED_FILE_ERRORS = (
    zipfile.BadZipFile,
    InvalidFileException,
    LookupError,
    ValueError,
    SyntaxError,
    OSError,
)


class _SheetRank(NamedTuple):
    """How much a sheet looks like the one of cases. Ranks are compared field by field."""

    usual_names_beside_an_input: int
    has_column_of_sentences: bool
    filled_cells: int


def read_workbook(file: Upload, options: ReadOptions) -> Table:
    """Read the chosen sheet, or else the visible one that looks most like a table of cases.

    If no sheet is chosen and that one is among a sheet for each model, they are all read.
    """
    wants_models = options.sheet == MODEL_SHEETS
    with _opened(file) as book:
        titles = [sheet.title for sheet in book.worksheets]
        title = _title_to_read(file, book, None if wants_models else options.sheet)
        table = _read_sheet(file, book, title, options.header_row)
        of_models: dict[str, Table] = {}
        if wants_models or (options.sheet is None and not options.as_written):
            of_models = _model_sheets(file, book, title, table, options.header_row)
    if wants_models and not of_models:
        raise EvalcoreError(
            f"{file.name} does not have a sheet for each model. Those need the same headers, mostly "
            f"the same questions, and their own answers or scores. Choose one sheet ({Hint.SHEET})."
        )
    unread = [other for other in titles if other not in (of_models or [title])]
    if of_models:
        table = as_long_table(of_models)
        table.sheets = (MODEL_SHEETS, *titles)
        finding = f"The sheets {listing(of_models)} are read as a model each"
        if unread:
            finding += f", leaving out {listing(unread)}"
        # A reading that nobody chose is a warning, so that a command shows it too.
        (table.notes if wants_models else table.warnings).insert(0, f"{finding} ({Hint.SHEET}).")
        return table
    table.sheets = (title, *unread)
    table.notes.insert(0, f"Sheet “{title}” of an Excel workbook.")
    if options.sheet is None and unread:
        table.warnings.append(
            f"Read the sheet “{title}”, and not {listing(unread)} ({Hint.SHEET})."
        )
    return table


def _read_sheet(file: Upload, book: Any, title: str, header_row: int | None) -> Table:
    try:
        rows = _with_merged_cells(_rows(file, book[title]), book[title])
        return from_rows(file.name, rows, ragged=True, header_row=header_row)
    except EvalcoreError as error:
        other_titles = [sheet.title for sheet in book.worksheets if sheet.title != title]
        if not other_titles:
            raise
        raise EvalcoreError(
            f"{error} That is in the sheet “{title}”. The workbook also has "
            f"{listing(other_titles)} ({Hint.SHEET})."
        ) from None


def _model_sheets(
    file: Upload, book: Any, title: str, table: Table, header_row: int | None
) -> dict[str, Table]:
    """The visible sheets that each hold a model's answers, if the sheet `title` is one of them."""
    if len(book.worksheets) == 1:
        return {}
    headers = _headers(book[title])
    tables = {}
    for sheet in book.worksheets:
        if sheet.title == title:
            tables[title] = table
        elif sheet.sheet_state == "visible" and headers and _headers(sheet) == headers:
            other = _read_sheet(file, book, sheet.title, header_row)
            if sorted(map(fold, other.columns)) == sorted(map(fold, table.columns)):
                tables[sheet.title] = other
    return sheets_of_models(tables, title) if len(tables) > 1 else {}


def _headers(sheet: Any) -> set[str]:
    """The folded names in a sheet's header. There are none if no row follows it."""
    rows = _top_rows(sheet)
    if not rows:
        return set()
    header = find_header(rows[:SAMPLE_ROWS])
    has_cases = len(rows) > header.titles + header.height
    return set(map(fold, header.names)) - {""} if has_cases else set()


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


def _title_to_read(file: Upload, book: Any, chosen_sheet: str | None) -> str:
    if chosen_sheet is None:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        return str(max(visible or book.worksheets, key=_rank_sheet).title)
    titles = [sheet.title for sheet in book.worksheets]
    exact_title = find_name(chosen_sheet, titles)
    if exact_title is None:
        raise EvalcoreError(
            f"{file.name} has no sheet “{chosen_sheet}”. Its sheets are {listing(titles)}."
        )
    return exact_title


def _top_rows(sheet: Any) -> list[RawRow]:
    sheet.reset_dimensions()
    rows = []
    try:
        for line, values in enumerate(sheet.iter_rows(max_row=_RANKED_ROWS, values_only=True), 1):
            cells = ["" if value is None else str(value) for value in values]
            if count_filled(cells):
                rows.append(RawRow(line, cells))
    except _DAMAGED_FILE_ERRORS:  # One damaged sheet must not keep the others from being read.
        return []
    return rows


def _rank_sheet(sheet: Any) -> _SheetRank:
    """Rank a sheet by its top rows. A cover has one column, and a summary has no sentences."""
    rows = _top_rows(sheet)
    if not rows:
        return _SheetRank(0, has_column_of_sentences=False, filled_cells=0)
    header = find_header(rows[:SAMPLE_ROWS])
    names = list(header.names)
    has_input = header_names.first_match(names, header_names.INPUT) is not None
    cases = [row.cells for row in rows[header.titles + header.height :]]
    with_sentences = sum(count_filled(row) > 1 and any(map(is_sentence, row)) for row in cases)
    return _SheetRank(
        usual_names_beside_an_input=sum(map(header_names.is_known, names)) if has_input else 0,
        has_column_of_sentences=2 * with_sentences > len(cases),
        filled_cells=sum(map(count_filled, cases)),
    )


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
        is_bold = line <= SAMPLE_ROWS and _is_bold(row)
        yield RawRow(line, [cell_text(cell) for cell in value_row], is_bold)


def _is_bold(row: Any) -> bool:
    return all(cell.font and cell.font.bold for cell in row if cell.value is not None)


def _saved_value_rows(file: Upload, title: str, *, first_line: int) -> Iterator[Any]:
    book: Any = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
    book[title].reset_dimensions()
    yield from book[title].iter_rows(min_row=first_line)


def _with_merged_cells(rows: Iterator[RawRow], sheet: Any) -> Iterator[RawRow]:
    """Give the text of a cell that is merged downwards to each filled row that it stands beside."""
    merges = _merges_by_first_line(sheet)
    open_merges: dict[int, tuple[int, str]] = {}
    for row in rows:
        if count_filled(row.cells):
            for column, (last_line, text) in open_merges.items():
                if row.line <= last_line:
                    row.cells.extend([""] * (column + 1 - len(row.cells)))
                    row.cells[column] = text
        for column, last_line in merges.get(row.line, ()):
            if column < len(row.cells):
                open_merges[column] = (last_line, row.cells[column])
        yield row


def _merges_by_first_line(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column's index and the last line of each merge within one column.

    openpyxl lists merges only when it holds a whole workbook in memory, so they are taken from the
    sheet's XML.
    """
    merges = defaultdict(list)
    with sheet._get_source() as source:
        for letters, first_line, last_line in _MERGED_DOWNWARDS.findall(source.read()):
            column = column_index_from_string(letters.decode()) - 1
            merges[int(first_line)].append((column, int(last_line)))
    return merges
