"""The one way from a file of any supported kind to a table."""

from pathlib import PurePath

from evalcore.datasets.delimited import encoding_warning, open_text, read_delimited
from evalcore.datasets.structured import read_json, read_parquet
from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.hints import Hint

_JSON = ("json", "jsonl", "ndjson")
FILE_TYPES = ("csv", "tsv", "tab", "txt", "xlsx", "xlsm", *_JSON, "parquet")


def read_table(source: Source, encoding: str | None = None, sheet: str | None = None) -> Table:
    """Read a file's cells as text."""
    file = load(source)
    kind = PurePath(file.name).suffix.lower().lstrip(".")
    if not file.data:
        raise EvalcoreError(f"{file.name} is empty.")
    if kind in ("xls", "ods", "numbers"):
        raise EvalcoreError(f"Evalcore does not read .{kind} files. Save it as .xlsx or CSV.")
    if kind in ("xlsx", "xlsm") or file.data.startswith(b"PK\x03\x04"):
        from evalcore.datasets.workbook import read_workbook

        return read_workbook(file, sheet)
    if kind == "parquet":
        return read_parquet(file)
    stream = open_text(file, encoding)
    try:
        is_json = kind in _JSON
        table = (
            read_json(file.name, stream.read()) if is_json else read_delimited(file.name, stream)
        )
    except UnicodeError:
        raise EvalcoreError(
            f"{file.name} is not valid {stream.encoding} text. Choose its encoding ({Hint.ENCODING}), "
            "or save it as UTF-8."
        ) from None
    if encoding is None:
        table.warnings += encoding_warning(table, stream.encoding)
    return table
