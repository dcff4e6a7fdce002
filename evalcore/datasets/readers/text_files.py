"""Decoding a file, for the readers of formats that are text."""

import io
import re
from collections.abc import Callable
from itertools import chain

import chardet

from evalcore.datasets.table import Table
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.hints import Hint
from evalcore.records.text import clip

LEGACY_ENCODINGS = (
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 gb18030 big5 cp949"
).split()
"""The encodings other than Unicode's that are detected."""
_DETECTED_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", *LEGACY_ENCODINGS)


def read_text_file(
    file: Upload, encoding: str | None, parse: Callable[[str, io.TextIOWrapper], Table]
) -> Table:
    """Decode a file, and give its name and its text to `parse`. A missing encoding is detected."""
    stream = _open_text(file, encoding)
    try:
        table = parse(file.name, stream)
    except UnicodeError:
        raise EvalcoreError(
            f"{file.name} is not valid {stream.encoding} text. Choose its encoding ({Hint.ENCODING}), "
            "or save it as UTF-8."
        ) from None
    if encoding is None and (warning := _encoding_warning(table, stream.encoding)):
        table.warnings.append(warning)
    return table


def _open_text(file: Upload, encoding: str | None) -> io.TextIOWrapper:
    if not encoding:
        detection = chardet.detect(
            file.data, include_encodings=_DETECTED_ENCODINGS, max_bytes=len(file.data)
        )
        encoding = detection["encoding"]
    if encoding is None:
        raise EvalcoreError(f"{file.name} is not a text file, or it holds NUL characters.")
    try:
        return io.TextIOWrapper(io.BytesIO(file.data), encoding=encoding, newline="")
    except LookupError:
        raise EvalcoreError(f"“{encoding}” is not an encoding. Try utf-8 or cp1252.") from None


def _encoding_warning(table: Table, encoding: str) -> str | None:
    """Show a sample of text if the guess is anything but Unicode, so that the user can check it."""
    if encoding.lower().startswith(("utf", "ascii")):
        return None
    for cell in chain(table.columns, chain.from_iterable(table.rows)):
        if non_ascii := re.search(r"[^\x00-\x7f]", cell):
            sample = clip(cell[max(0, non_ascii.start() - 30) :])
            return (
                f"Read as {encoding}, which gives “{sample}”. If that looks wrong, choose "
                f"another encoding ({Hint.ENCODING})."
            )
    return None
