"""Reading a user's file within a limit, and writing one whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from evalcore.records.errors import EvalcoreError

MAX_FILE_BYTES = 500_000_000


@dataclass(frozen=True)
class Upload:
    """A file that is already in memory."""

    name: str
    data: bytes


Source = str | Path | Upload


def load(source: Source, limit: int = MAX_FILE_BYTES) -> Upload:
    """The file's name and bytes."""
    too_large = f"is larger than the limit of {limit // 1_000_000:,} MB. Split it into parts."
    if not isinstance(source, Upload):
        path = Path(source)
        try:
            if path.stat().st_size > limit:
                raise EvalcoreError(f"{path.name} {too_large}")
            with path.open("rb") as file:
                source = Upload(path.name, file.read(-1 if path.is_file() else limit + 1))
        except OSError as error:
            raise EvalcoreError(f"Cannot read {path}: {error.strerror}.") from None
    if len(source.data) > limit:
        raise EvalcoreError(f"{source.name} {too_large}")
    return source


@contextmanager
def write_whole(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise EvalcoreError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
