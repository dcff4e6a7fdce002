"""The list of file formats, and the one way from a file in any of them to a table."""

import re
from functools import cache, partial

from evalcore.datasets.conversations import with_conversations_split
from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.delimited import DELIMITED
from evalcore.datasets.readers.excel import EXCEL
from evalcore.datasets.readers.inspect_archive import INSPECT_ARCHIVE
from evalcore.datasets.readers.json_records import JSON
from evalcore.datasets.readers.parquet import PARQUET
from evalcore.datasets.readers.snapshot import SNAPSHOT
from evalcore.datasets.readers.wrappers import check_holds_data, unpacked
from evalcore.datasets.request_columns import with_requests_opened
from evalcore.datasets.reshaping import reshaped
from evalcore.datasets.table import Table
from evalcore.datasets.tools.registry import as_tool_export
from evalcore.datasets.writing.marked_header import is_marked, with_marks_read
from evalcore.datasets.writing.safe_csv import remove_apostrophes
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, file_ending, load

READERS: tuple[Reader, ...] = (
    DELIMITED,
    EXCEL,
    INSPECT_ARCHIVE,
    JSON,
    PARQUET,
    SNAPSHOT,
)
FILE_TYPES = (*(ending for reader in READERS for ending in reader.endings), "gz")
"""The endings that the upload controls accept."""
_JSON_RECORD = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_UNREAD_SPREADSHEETS = ("xls", "ods", "numbers")


def read_table(
    source: Source,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    header_row: int | None = None,
    as_texts: bool = False,
    as_written: bool = False,
    whole_conversations: bool = False,
) -> Table:
    """Read a file's cells as text. Whatever is not given is guessed.

    Args:
        source: The file.
        encoding: The encoding of a text file.
        sheet: The sheet of a workbook.
        header_row: The header's line or sheet row, counted from 1, or 0 if there is no header.
        as_texts: Whether to read every row as a text, even if the rows make no table.
        as_written: Whether another tool's file keeps its own rows and columns.
        whole_conversations: Whether a conversation keeps its last answer, as it must for a scan.
    """
    file = unpacked(load(source))
    check_holds_data(file)
    options = ReadOptions(
        encoding=encoding,
        sheet=sheet,
        header_row=0 if as_texts else header_row,
        as_texts=as_texts,
        as_written=as_written or as_texts,
    )
    reader = _reader_for(file)
    if reader is DELIMITED and not as_texts and _starts_as_json(file):
        reader = JSON
    table = reader.read(file, options)
    remove_apostrophes(table)
    if is_marked(table):
        return with_marks_read(table)
    if table.header_row == 0:
        return table
    if as_written:
        return reshaped(table)
    table = as_tool_export(table, file.folder)
    if table.source_records:
        read_again = partial(read_table, file, encoding, sheet, header_row=header_row)
        table.read_as_written = cache(partial(read_again, as_written=True))
    table = reshaped(table)
    return table if whole_conversations else with_requests_opened(with_conversations_split(table))


def sheet_names(source: Source) -> tuple[str, ...]:
    """List a workbook's sheets, even if they cannot be read. Any other file has none."""
    try:
        file = unpacked(load(source))
        list_sheets = _reader_for(file).sheet_names
        return list_sheets(file) if list_sheets else ()
    except EvalcoreError:  # Reading the file reports what is wrong with it.
        return ()


def _starts_as_json(file: Upload) -> bool:
    """Whether a file that is not named as a table holds JSON records, as "results.txt" may."""
    return file_ending(file.name) not in ("csv", "tsv") and bool(_JSON_RECORD.match(file.data))


def _reader_for(file: Upload) -> Reader:
    """Choose by the file's first bytes, then by its ending, and else take it for delimited text.

    Where formats share their first bytes, as all zip files do, the ending decides among them.
    """
    ending = file_ending(file.name)
    if ending in _UNREAD_SPREADSHEETS:
        raise EvalcoreError(f"Evalcore does not read .{ending} files. Save it as .xlsx or CSV.")
    recognised_by = [reader for reader in READERS if file.data.startswith(reader.signatures)]
    for reader in recognised_by or READERS:
        if ending in reader.endings:
            return reader
    return recognised_by[0] if recognised_by else DELIMITED
