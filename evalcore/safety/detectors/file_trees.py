"""The files of a folder or a zip, read on demand. Nothing is unpacked to disk, and nothing is run."""

import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path, PureWindowsPath

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, load
from evalcore.records.text import clip, valid_unicode

MAX_FILES = 50_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ITEM_FILE_BYTES = 10_000_000
_CLUTTER = {"__MACOSX", ".git", ".DS_Store"}

Tree = dict[tuple[str, ...], Callable[[], bytes]]
"""For the parts of each file's path, a function that reads it."""


def folder_tree(folder: Path) -> Tree:
    """A link is never followed: it could lead to any file on the machine."""

    def refuse(error: OSError) -> None:
        raise EvalcoreError(f"Cannot read {error.filename}: {error.strerror}.")

    tree: Tree = {}
    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = set(folders) - _CLUTTER
        links = [name for name in folders if Path(place, name).is_symlink()]
        for path in (Path(place, name) for name in (*names, *links) if name not in _CLUTTER):
            tree[tuple(map(valid_unicode, path.relative_to(folder).parts))] = partial(_read, path)
        if len(tree) > MAX_FILES:
            raise EvalcoreError(f"{folder} has more than the limit of {MAX_FILES:,} files.")
    return tree


def _read(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise EvalcoreError(f"{path.name} is a link or a special file, so it is not read.")
    return load(path, MAX_ITEM_FILE_BYTES).data


def zip_tree(file: Upload) -> Tree:
    """A zip is refused whole if a path leads out of it, or if it is past a limit."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise EvalcoreError(f"{file.name} is not a readable zip file.") from None
    entries = archive.infolist()
    if len(entries) > MAX_FILES:
        raise EvalcoreError(f"{file.name} has more than the limit of {MAX_FILES:,} files.")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise EvalcoreError(
            f"{file.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 1_000_000} MB."
        )
    tree: Tree = {}
    for entry in entries:
        path = PureWindowsPath(entry.filename)  # It splits at both kinds of slash.
        if path.anchor or ".." in path.parts:
            raise EvalcoreError(
                f"{file.name} has a path outside its folder: “{clip(entry.filename)}”."
            )
        if not path.parts or entry.filename.endswith(("/", "\\")) or _CLUTTER & {*path.parts}:
            continue
        if path.parts in tree:
            raise EvalcoreError(f"{file.name} holds “{clip(entry.filename)}” twice.")
        tree[path.parts] = partial(_unpack, archive, entry)
    return tree


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    name = clip(entry.filename)
    if entry.file_size > MAX_ITEM_FILE_BYTES:
        raise EvalcoreError(
            f"{name} is larger than the limit of {MAX_ITEM_FILE_BYTES // 1_000_000} MB."
        )
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise EvalcoreError(f"{name} is a link, so it is not read.")
    # Only for these two does zipfile stop inflating at the size that it was asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise EvalcoreError(f"{name} is packed in an unusual way. Zip it with the usual Deflate.")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise EvalcoreError(f"{name} is damaged or needs a password.") from None
