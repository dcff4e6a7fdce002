"""Templates that name columns, as `{column}` or `{{column}}`.

Filling in is one pass of plain substitution, so text from a cell is never read as a template.
"""

import re
from collections.abc import Callable, Sequence

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, listing

_PLACEHOLDER = re.compile(r"\\\{|\{\{([^{}\n]{1,100})\}\}|\{([^{}\n]{1,100})\}")
"""An escaped brace, a name in double braces, or a name in single braces."""
_LOOKS_LIKE_NAME = re.compile(r"[^\W\d][\w -]*")


class Template:
    """A text with placeholders that name columns.

    `\\{` is a literal brace. Braces around something that is not like a name, such as JSON, are
    literal too.

    Attributes:
        text: The template as it was written.
        unknown: The names in placeholders that match no column.
    """

    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self.text = text
        self.unknown: list[str] = []
        self._available_columns = columns
        self._column_by_placeholder: dict[str, str] = {}
        for placeholder in _PLACEHOLDER.finditer(text):
            name = (placeholder[1] or placeholder[2] or "").strip()
            if name not in columns and not _LOOKS_LIKE_NAME.fullmatch(name):
                continue
            column = find_name(name, columns)
            if column is None:
                self.unknown.append(name)
            else:
                self._column_by_placeholder[placeholder[0]] = column

    @property
    def columns(self) -> list[str]:
        """The columns that the text names, in order."""
        return list(dict.fromkeys(self._column_by_placeholder.values()))

    def require_known(self, what: str) -> None:
        """Refuse a name that is no column, which is far more often a slip than meant literally."""
        if self.unknown:
            raise EvalcoreError(
                f"{what} names {listing(self.unknown)}, which the dataset lacks. Its columns are "
                f"{listing(self._available_columns)}. For a literal brace, write \\{{."
            )

    def fill(self, cell: Callable[[str], str]) -> str:
        """Return the text with each placeholder replaced by `cell(column)`."""

        def replacement(match: re.Match[str]) -> str:
            placeholder = match[0]
            if placeholder in self._column_by_placeholder:
                return cell(self._column_by_placeholder[placeholder])
            return "{" if placeholder == "\\{" else placeholder

        return _PLACEHOLDER.sub(replacement, self.text)
