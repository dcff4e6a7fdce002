"""Templates that name columns, as `{column}` or `{{column}}`.

Filling in is one pass of plain substitution, so text from a cell is never read as a template.
"""

import re
from collections.abc import Callable, Sequence

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, listing

_PLACE = re.compile(r"\\\{|\{\{([^{}\n]{1,100})\}\}|\{([^{}\n]{1,100})\}")
_LOOKS_LIKE_NAME = re.compile(r"[^\W\d][\w -]*")


class Template:
    """A text and the columns that it names. `\\{` is a literal brace."""

    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self.text = text
        self.unknown: list[str] = []
        self._places: dict[str, str] = {}
        for place in _PLACE.finditer(text):
            name = (place[1] or place[2] or "").strip()
            name_like = _LOOKS_LIKE_NAME.fullmatch(name)
            if name in columns or (name_like and find_name(name, columns)):
                self._places[place[0]] = find_name(name, columns) or name
            elif name_like:
                self.unknown.append(name)
        self._available = columns

    @property
    def columns(self) -> list[str]:
        """The columns named, in order."""
        return list(dict.fromkeys(self._places.values()))

    def require_known(self, what: str) -> None:
        """Refuse a name that is no column: it is far more often a slip than meant literally."""
        if self.unknown:
            raise EvalcoreError(
                f"{what} names {listing(self.unknown)}, which the dataset lacks. Its columns are "
                f"{listing(self._available)}. For a literal brace, write \\{{."
            )

    def fill(self, cell: Callable[[str], str]) -> str:
        """The text with each column's name replaced by `cell(name)`."""

        def value(place: re.Match[str]) -> str:
            if place[0] in self._places:
                return cell(self._places[place[0]])
            return "{" if place[0] == "\\{" else place[0]

        return _PLACE.sub(value, self.text)
