"""The outline of a JSON file that is one large object: where its values are, and not the values."""

import re
from array import array
from collections.abc import Iterator

from evalcore.datasets.readers.json_text import JsonText
from evalcore.datasets.table import MAX_COLUMNS, MAX_ROWS

_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")


class Outline:
    """Where the items of a list or an object are.

    Attributes:
        is_object: Whether the value is an object.
        positions: In a list, the position of each item.
        positions_by_key: In an object, the same.
        children: The outlines of the outermost object's lists and objects, and of the lists of
            records in those objects.
        only_records: Whether every item is an object, other than a turn of a conversation.
        end: The position after the value.
    """

    def __init__(self, file: JsonText, start: int, depth: int = 0) -> None:
        self._file = file
        self._start = start
        self._depth = depth
        self.is_object = file.text.startswith("{", start)
        self.positions = array("q")
        self.positions_by_key: dict[str, int] = {}
        self.children: dict[str, Outline] = {}
        self.only_records = True
        self.end = file.walk(start, self._note_item)

    def __len__(self) -> int:
        return len(self.positions) + len(self.positions_by_key)

    def _note_item(self, key: str, position: int) -> int:
        if len(self) >= MAX_ROWS:
            raise self._file.too_large(self._start)
        if self.is_object:
            self.positions_by_key[key] = position
        else:
            self.positions.append(position)
        if self._gets_outline(position):
            child = self.children[key] = Outline(self._file, position, self._depth + 1)
            if not child.is_object:
                self.only_records = False
            return child.end
        item, end = self._file.decode(position)
        if not isinstance(item, dict) or "role" in item:
            self.only_records = False
        return end

    def _gets_outline(self, position: int) -> bool:
        if not self.is_object or len(self.positions_by_key) > MAX_COLUMNS:
            return False
        if self._depth == 0:
            return self._file.text.startswith(("[", "{"), position)
        return len(self.children) < 20 and bool(_LIST_OF_OBJECTS.match(self._file.text, position))

    @property
    def is_list_of_records(self) -> bool:
        """Whether this is a list of objects that could each be a case."""
        return bool(self.positions) and self.only_records

    def at(self, path: str) -> "Outline | None":
        """The outline under a key, or under two keys with a dot between them."""
        key, _, inner_key = path.partition(".")
        child = self.children.get(key)
        return child.children.get(inner_key) if child is not None and inner_key else child

    def items(self) -> Iterator[object]:
        """Decode the items, one at a time."""
        for position in self.positions or self.positions_by_key.values():
            yield self._file.decode(position)[0]

    def first(self) -> object:
        """Decode the first item. It is None if there is none."""
        return next(self.items(), None)

    def get(self, key: str) -> object:
        """Decode an item of an object. It is None if the object lacks the key."""
        position = self.positions_by_key.get(key)
        return None if position is None else self._file.decode(position)[0]

    def whole(self) -> object:
        """Decode all of the value."""
        return self._file.decode(self._start)[0]
