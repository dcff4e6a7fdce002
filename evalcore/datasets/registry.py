"""The list of file formats, and the one way from a file in any of them to a table."""

from pathlib import PurePath

from evalcore.datasets.nested import spread_objects
from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.delimited import DELIMITED
from evalcore.datasets.readers.excel import EXCEL
from evalcore.datasets.readers.json_records import JSON
from evalcore.datasets.readers.parquet import PARQUET
from evalcore.datasets.readers.snapshot import SNAPSHOT
from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load

READERS: tuple[Reader, ...] = (
    DELIMITED,
    EXCEL,
    JSON,
    PARQUET,
    SNAPSHOT,
)
FILE_TYPES = tuple(ending for reader in READERS for ending in reader.endings)
"""The endings that the upload controls accept."""
_UNREAD_SPREADSHEETS = ("xls", "ods", "numbers")


def read_table(
    source: Source,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    header_row: int | None = None,
) -> Table:
    """Read a file's cells as text. Whatever is not given is guessed.

    Args:
        source: The file.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.
        header_row: The header's line or sheet row, counted from 1, or 0 if there is no header.
    """
    file = load(source)
    if not file.data:
        raise EvalcoreError(f"{file.name} is empty.")
    options = ReadOptions(encoding=encoding, sheet=sheet, header_row=header_row)
    table = _reader_for(file).read(file, options)
    return table if table.header_row == 0 else spread_objects(table)


def sheet_names(source: Source) -> tuple[str, ...]:
    """List a workbook's sheets, even if they cannot be read. Any other file has none."""
    file = load(source)
    try:
        list_sheets = _reader_for(file).sheet_names
        return list_sheets(file) if list_sheets else ()
    except EvalcoreError:  # Reading the file reports what is wrong with it.
        return ()


def _reader_for(file: Upload) -> Reader:
    """Choose by the file's first bytes, then by its ending, and else take it for delimited text.

    Where formats share their first bytes, as all zip files do, the ending decides among them.
    """
    ending = PurePath(file.name).suffix.lower().lstrip(".")
    if ending in _UNREAD_SPREADSHEETS:
        raise EvalcoreError(f"Evalcore does not read .{ending} files. Save it as .xlsx or CSV.")
    recognised_by = [reader for reader in READERS if file.data.startswith(reader.signatures)]
    for reader in recognised_by or READERS:
        if ending in reader.endings:
            return reader
    return recognised_by[0] if recognised_by else DELIMITED
