"""Which item a scanner's path means. Names repeat, and the scanner ran from some other folder."""

from collections import defaultdict
from pathlib import PureWindowsPath

from evalcore.safety.detectors.findings import Truth

Parts = tuple[str, ...]
_MAX_DEPTH = 64


def parts_of(path: str) -> Parts:
    """A path's folders and name, with either kind of slash."""
    return PureWindowsPath(path).parts[-_MAX_DEPTH:]


class Locator:
    """Compares paths from their ends: the item that shares the longest ending is the one meant."""

    def __init__(self, truth: Truth) -> None:
        self._endings: dict[Parts, list[tuple[str, int]]] = defaultdict(list)
        for item in truth.items:
            own = parts_of(item.path)
            whole = (*truth.root, *own)[-_MAX_DEPTH:]
            for start in range(len(whole)):
                self._endings[whole[start:]].append((item.path, len(own)))
        self._only = truth.items[0].path if len(truth.items) == 1 else None

    def folder(self, parts: Parts) -> tuple[str, int] | None:
        """The item at a path, and how many parts agree. None if no item, or several, could be."""
        for start in range(len(parts)):
            ending = parts[start:]
            sharing = self._endings.get(ending, [])
            whole = [path for path, depth in sharing if depth <= len(ending)]
            # A scanner that ran from further in knows only the end of the item's path.
            if found := whole or [path for path, _ in sharing if start == 0]:
                return (found[0], len(ending)) if len(found) == 1 else None
        return (self._only, 0) if self._only and not parts else None

    def file(self, parts: Parts) -> tuple[str, str] | None:
        """The innermost item that holds a file, and the file's path within it."""
        for end in range(len(parts), 0, -1):
            if found := self.folder(parts[:end]):
                return found[0], "/".join(parts[end:])
        return (".", "/".join(parts)) if self._only == "." else None
