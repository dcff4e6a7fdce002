"""The files of a folder or a zip, read on demand.

The files may be malicious, so nothing is unpacked to disk, no link is followed, and nothing is run.
"""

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
from evalcore.safety.detectors.item_paths import PathParts

MAX_FILES = 50_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ITEM_FILE_BYTES = 10_000_000
_IGNORED_NAMES = {"__MACOSX", ".git", ".DS_Store"}

FileTree = dict[PathParts, Callable[[], bytes]]
"""Maps the relative path of each file to a function that reads it, or raises `EvalcoreError`."""


def folder_tree(folder: Path) -> FileTree:
    """List the files in a folder and its subfolders.

    A link could lead to any file on the machine, so it is listed as a file that cannot be read.
    That includes a link to a folder.
    """
    tree: FileTree = {}
    for parent, subfolders, file_names in os.walk(folder, onerror=_raise_unreadable):
        subfolders[:] = set(subfolders) - _IGNORED_NAMES  # This keeps the walk out of them.
        linked_folders = [name for name in subfolders if Path(parent, name).is_symlink()]
        for name in file_names + linked_folders:
            if name in _IGNORED_NAMES:
                continue
            path = Path(parent, name)
            parts = tuple(valid_unicode(part) for part in path.relative_to(folder).parts)
            tree[parts] = partial(_read_file, path)
        if len(tree) > MAX_FILES:
            raise EvalcoreError(f"{folder} has more than the limit of {MAX_FILES:,} files.")
    return tree


def _raise_unreadable(error: OSError) -> None:
    raise EvalcoreError(f"Cannot read {error.filename}: {error.strerror}.")


def _read_file(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise EvalcoreError(f"{path.name} is a link or a special file, so it is not read.")
    return load(path, MAX_ITEM_FILE_BYTES).data


def zip_tree(file: Upload) -> FileTree:
    """List the files in a zip.

    Raises:
        EvalcoreError: If the zip is unreadable or past a limit, or if a path in it is repeated or
            leads outside it.
    """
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

    tree: FileTree = {}
    for entry in entries:
        path = PureWindowsPath(entry.filename)  # A Windows path splits at both kinds of slash.
        if path.anchor or ".." in path.parts:
            raise EvalcoreError(
                f"{file.name} has a path outside its folder: “{clip(entry.filename)}”."
            )
        is_folder = not path.parts or entry.filename.endswith(("/", "\\"))
        if is_folder or _IGNORED_NAMES.intersection(path.parts):
            continue
        if path.parts in tree:
            raise EvalcoreError(f"{file.name} holds “{clip(entry.filename)}” twice.")
        tree[path.parts] = partial(_read_zip_entry, archive, entry)
    return tree


def _read_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    name = clip(entry.filename)
    if entry.file_size > MAX_ITEM_FILE_BYTES:
        raise EvalcoreError(
            f"{name} is larger than the limit of {MAX_ITEM_FILE_BYTES // 1_000_000} MB."
        )
    unix_mode = entry.external_attr >> 16
    if stat.S_ISLNK(unix_mode):
        raise EvalcoreError(f"{name} is a link, so it is not read.")
    # An entry can lie about its size. Only with these two methods does zipfile stop unpacking at
    # the size that it was asked to read.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise EvalcoreError(f"{name} is packed in an unusual way. Zip it with the usual Deflate.")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError):
        raise EvalcoreError(f"{name} is damaged or needs a password.") from None
