"""Reading an uploaded table once, and the choice of its sheet, its header row and its encoding."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import streamlit as st

from evalcore.datasets import Table
from evalcore.datasets.readers.text_files import LEGACY_ENCODINGS
from evalcore.datasets.sheets.model_sheets import MODEL_SHEETS
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.hints import Hint
from pages.common import hints
from pages.common.shell import workspace

T = TypeVar("T")
TableReader = Callable[[Upload, str | None, str | None, int | None], Table]
"""It takes a file, its encoding, its sheet and its header row."""
_ENCODINGS = ("utf-8", "utf-16", *LEGACY_ENCODINGS, "mac_roman")
_SUFFIXES_WITHOUT_ENCODING = ("xlsx", "xlsm", "parquet", "eval")
_HEADER_ROWS = {0: "No header"} | {row: f"Row {row}" for row in range(1, 201)}


def remembered(key: str, inputs: object, make: Callable[[], T]) -> T:
    """Return what `make` last gave under this key, or call it if the `inputs` have changed.

    If it raised `EvalcoreError`, that is remembered too, and raised again.
    """
    kept: tuple[object, T | EvalcoreError] | None = st.session_state.get(key)
    if kept is None or kept[0] != inputs:
        st.session_state.pop(key, None)  # The old value can be large, so it is freed first.
        with st.spinner("Reading…"):
            try:
                kept = (inputs, make())
            except EvalcoreError as error:
                kept = (inputs, error)
            # Leaving the spinner is where a click can end this run, so the value is kept before.
            st.session_state[key] = kept
    if isinstance(kept[1], EvalcoreError):
        raise kept[1].with_traceback(None)
    return kept[1]


class UploadedTable:
    """An uploaded file, with what the visitor has chosen about reading it.

    Attributes:
        name: The name under which the file is read.
        encoding: The chosen encoding, or None to detect it.
        sheet: The chosen sheet, or None for the likeliest.
        header_row: The chosen row of column names, 0 for none, or None to find it.
        version: A text that changes whenever the file or a choice does.
    """

    def __init__(self, file: st.typing.UploadedFile, key: str, name: str | None = None) -> None:
        """`key` is where the session keeps the table, in place of the last one under that key."""
        self._file = file
        self._key = key
        self._table: Table | None = None
        self.name = name or file.name
        self.encoding: str | None = st.session_state.get(f"encoding {file.file_id}")
        self.sheet: str | None = st.session_state.get(f"sheet {file.file_id}")
        self._header_key = f"header row {file.file_id} {self.sheet}"
        self.header_row: int | None = st.session_state.get(self._header_key)
        self.version = f"{file.file_id} {self.name} {self.encoding} {self.sheet} {self.header_row}"
        hints.offer(Hint.ENCODING, Hint.SHEET, Hint.HEADER_ROW)

    def read(self, reader: TableReader | None = None) -> Table:
        """Return the table, read as a dataset unless another `reader` is given.

        Raises:
            EvalcoreError: The file cannot be read.
        """
        read_table = reader or workspace().datasets.read
        self._table = remembered(
            self._key,
            self.version,
            lambda: read_table(self._upload(), self.encoding, self.sheet, self.header_row),
        )
        return self._table

    def draw_choices(self) -> None:
        """Draw those of the three choices that this file has, even if it could not be read."""
        table = self._table
        sheets = remembered(
            f"{self._key} sheets",
            self._file.file_id,
            lambda: workspace().datasets.sheets(self._upload()),
        )
        if len(sheets) > 1:
            sheets = (MODEL_SHEETS, *sheets)
        # A JSON file with several lists has no sheets, but its lists are chosen in the same way.
        if choices := sheets or sorted(table.sheets if table else ()):
            in_use = table.sheets[0] if table and table.sheets else None
            _optional_choice("Sheet", choices, f"sheet {self._file.file_id}", in_use, width=360)
        if table is None or table.header_row is not None:
            found = _HEADER_ROWS.get(table.header_row or 0) if table else None
            _optional_choice(
                "Header row", _HEADER_ROWS, self._header_key, found, _HEADER_ROWS.__getitem__
            )
        if not sheets:
            choose_encoding(self._file)

    def choose_header_row(self, row: int) -> None:
        """Set the header row, or 0 for none. Call it from a widget's callback."""
        st.session_state[self._header_key] = row

    def _upload(self) -> Upload:
        return Upload(self.name, self._file.getvalue())


def choose_encoding(file: st.typing.UploadedFile) -> str | None:
    """Draw the choice of a text file's encoding. None means that it is to be detected."""
    if file.name.lower().endswith(_SUFFIXES_WITHOUT_ENCODING):
        return None
    encoding: str | None = _optional_choice("Encoding", _ENCODINGS, f"encoding {file.file_id}")
    return encoding


def _optional_choice(
    label: str,
    options: Iterable[Any],
    key: str,
    detected: str | None = None,
    show: Callable[[Any], str] = str,
    width: int = 250,
) -> Any:
    """Draw a choice that is detected for as long as it is left empty."""
    return st.selectbox(
        label,
        list(options),
        index=None,
        format_func=show,
        placeholder="Detect" if detected is None else f"{detected} (detected)",
        key=key,
        persist_state="page",
        width=width,
    )
