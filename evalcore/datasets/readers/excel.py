"""Excel workbooks. The reading is in `excel_workbook.py`, because openpyxl is slow to import."""

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.table import Table
from evalcore.records.files import Upload

_ZIP_SIGNATURE = b"PK\x03\x04"


def _read(file: Upload, options: ReadOptions) -> Table:
    from evalcore.datasets.readers.excel_workbook import read_workbook

    return read_workbook(file, options)


def _sheet_names(file: Upload) -> tuple[str, ...]:
    from evalcore.datasets.readers.excel_workbook import sheet_titles

    return sheet_titles(file)


EXCEL = Reader(
    endings=("xlsx", "xlsm"), signatures=(_ZIP_SIGNATURE,), read=_read, sheet_names=_sheet_names
)
