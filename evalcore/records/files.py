"""Reading a user's file within a limit, and writing one whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import BinaryIO

from evalcore.records.errors import EvalcoreError

MAX_FILE_BYTES = 500_000_000


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory.

    Attributes:
        name: The file's name, whose ending says what format it is in.
        data: Its content.
        folder: The name of the folder that it was read from, if that is known.
    """

    name: str
    data: bytes
    folder: str = field(default="", compare=False)


Source = str | Path | Upload


def file_stem(name: str) -> str:
    """Remove the ending from a file's name, and also the ".gz" of a compressed file."""
    return _unpacked_path(name).stem


def file_ending(name: str) -> str:
    """The ending that tells a file's format, in lower case: "csv" for "a.CSV" and "a.csv.gz"."""
    return _unpacked_path(name).suffix.lower().lstrip(".")


def _unpacked_path(name: str) -> PurePath:
    path = PurePath(name)
    return PurePath(path.stem) if path.suffix.lower() == ".gz" else path


def load(source: Source, limit: int = MAX_FILE_BYTES) -> Upload:
    """Read a file into memory, unless it is there already. Refuse one of over `limit` bytes."""
    file = source if isinstance(source, Upload) else _read(Path(source), limit)
    if len(file.data) > limit:
        raise _too_large(file.name, limit)
    return file


def _read(path: Path, limit: int) -> Upload:
    try:
        if path.stat().st_size > limit:
            raise _too_large(path.name, limit)
        with path.open("rb") as stream:
            # A pipe or a device has no size, so it is read only until it is known to be too large.
            data = stream.read() if path.is_file() else stream.read(limit + 1)
    except OSError as error:
        raise EvalcoreError(f"Cannot read {path}: {error.strerror}.") from None
    return Upload(path.name, data, path.absolute().parent.name)


def _too_large(name: str, limit: int) -> EvalcoreError:
    return EvalcoreError(
        f"{name} is larger than the limit of {limit // 1_000_000:,} MB. Split it into parts."
    )


@contextmanager
def write_whole(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete.

    A pipe or a device is written to directly, because it must not be replaced by a file.
    """
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(path)), mode) as file:
                yield file
    except OSError as error:
        raise EvalcoreError(f"Cannot write {path}: {error.strerror or error}.") from None


@contextmanager
def _replacing(path: Path, mode: int) -> Iterator[BinaryIO]:
    partial = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        if partial.exists():
            partial.unlink()
