"""What must be said about a file format so that it can be recognised and read."""

from collections.abc import Callable
from dataclasses import dataclass

from evalcore.datasets.table import Table
from evalcore.records.files import Upload


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a user can choose about reading a file. A reader guesses whatever is None."""

    encoding: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """The header's line or sheet row, counted from 1. With 0, every row is data."""
    as_texts: bool = False
    """With no header, whether to read rows that do not split alike as whole texts, for a scan."""
    as_written: bool = False
    """Whether another tool's file keeps its own rows and columns, like any other file."""


@dataclass(frozen=True, kw_only=True)
class Reader:
    """The definition of a file format.

    Attributes:
        endings: The endings of its files' names, in lower case and without the dot. The upload
            controls accept these.
        signatures: The bytes with which its files start. Such a file is read in this format even
            under another ending, so give only bytes that ordinary text does not start with.
        read: The function that turns a file into a table, or raises `EvalcoreError`. It should end
            in `rows.from_rows` or `structured.from_records`, which apply the limits on size. For
            a format of text, `text_files.read_text_file` deals with the encoding.
        sheet_names: For a format that has sheets, the function that lists a file's sheets.
    """

    endings: tuple[str, ...]
    signatures: tuple[bytes, ...] = ()
    read: Callable[[Upload, ReadOptions], Table]
    sheet_names: Callable[[Upload], tuple[str, ...]] | None = None
