"""Inspect's .eval logs, which are ZIP archives with a JSON file for each sample."""

import io
import re
import sys
import zlib
from collections.abc import Iterator
from functools import partial

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.json_text import JsonText
from evalcore.datasets.structured import too_deep
from evalcore.datasets.table import Table, check_unpacked_size
from evalcore.datasets.tools.format import Record, as_list, as_object
from evalcore.datasets.tools.inspect_logs import INSPECT
from evalcore.datasets.tools.reading import read_tool
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.text import skip_space

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_HEADERS = ("header.json", "_journal/start.json")
"""Where the log's settings are. A log that was never finished has only the second."""
_SAMPLE = re.compile(r"samples/(.+)_epoch_(\d+)(\.json|/sample\.json)")
_DAMAGE = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, RuntimeError, OSError, ValueError)


def _read(file: Upload, options: ReadOptions) -> Table:
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        # No entry is ever unpacked beyond the size that the archive states for it.
        check_unpacked_size(file.name, sum(entry.file_size for entry in archive.infolist()))
        header = next((name for name in _HEADERS if name in archive.namelist()), None)
        if header is None:
            raise EvalcoreError(f"{file.name} is not an Inspect log: it has no header.json.")
        if not any(map(_SAMPLE.fullmatch, archive.namelist())):
            raise EvalcoreError(f"{file.name} is an Inspect log without samples.")
        settings = as_object(_entry(file.name, archive, header))
        table = read_tool(file.name, INSPECT, partial(_samples, file.name, archive), settings)
    except RecursionError:
        raise too_deep(file.name) from None
    except _DAMAGE as error:
        raise EvalcoreError(f"{file.name} is not a readable Inspect log: {error}") from None
    table.row_noun = "record"
    return table


def _entry(name: str, archive: zipfile.ZipFile, entry: str) -> object:
    """Decode an entry. Of several with one name, which a retry leaves, this is the last."""
    with archive.open(entry) as stream:
        text = stream.read(archive.getinfo(entry).file_size).decode(errors="replace")
    return JsonText(f"{name} ({entry})", text).decode(skip_space(text, 0))[0]


def _samples(name: str, archive: zipfile.ZipFile) -> Iterator[tuple[int, object]]:
    entries = set(archive.namelist())
    matches = filter(None, map(_SAMPLE.fullmatch, entries))
    attachment_entries: dict[str, list[str]] = {}
    for entry in entries:
        folder, is_attachments, _ = entry.rpartition("/attachments/")
        if is_attachments:
            attachment_entries.setdefault(folder, []).append(entry)
    for number, match in enumerate(sorted(matches, key=_order), 1):
        sample = as_object(_entry(name, archive, match[0]))
        if match[3] != ".json":
            # A large sample is a folder, with its metadata and attachments in files of their own.
            folder = match[0].removesuffix(match[3])
            if f"{folder}/metadata.json" in entries:
                sample["metadata"] = _entry(name, archive, f"{folder}/metadata.json")
            sample["attachments"] = _attachments(name, archive, attachment_entries.get(folder, []))
        yield number, sample


def _order(match: re.Match[str]) -> tuple[str, str]:
    return match[1].rjust(20), match[2].rjust(20)


def _attachments(name: str, archive: zipfile.ZipFile, entries: list[str]) -> Record:
    """Number a sample's attachments. Each file is named after the number of its first one."""
    attachments: Record = {}
    for entry in entries:
        first = int(entry.rpartition("/")[2].removesuffix(".json"))
        for number, text in enumerate(as_list(_entry(name, archive, entry)), first):
            attachments[str(number)] = text
    return attachments


INSPECT_ARCHIVE = Reader(endings=("eval",), signatures=(b"PK\x03\x04",), read=_read)
