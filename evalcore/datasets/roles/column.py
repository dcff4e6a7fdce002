"""What a column's header and a sample of its cells look like."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from statistics import median

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.samples import list_items
from evalcore.datasets.scores.scales import looks_like_scores
from evalcore.records.text import fold

_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|\.\d+)(?:e[-+]?\d+)?\s?%?")
_NOTE = re.compile(
    r" ?(?:[(\[][^()\[\]]*(?:\d ?(?:[-–=]|to ) ?\w|/ ?\d|out of|better|best|worst)[^()\[\]]*[)\]]"
    r"|/ ?\d+|out of \d+)$",
    re.IGNORECASE,
)
_SIDE = (
    r"[012ab](?:\.0)?|tie|garbage|(?:model|answer|response).?[ab12]|left|right|[ab] ?[<=>]+ ?[ab]"
)
_FLAGS = frozenset("true false yes no y n 0 1 0.0 1.0".split())
_MISSING = frozenset(["", "nan", "n/a", "null", "none", "-"])


class Column:
    """One column of a table.

    Attributes:
        name: Its header.
        position: Its place in the table.
        note: What the end of its header says about a scale, such as " (1 = best)" or " /10".
        plain_name: Its header without that.
        words: The words of its plain name.
        cells: Its cells in the sampled rows, without letter case and outer space.
        filled: Those of `cells` that hold something.
    """

    def __init__(self, name: str, position: int, cells: Sequence[str]) -> None:
        self.name = name
        self.position = position
        self.plain_name = _NOTE.sub("", name) or name
        self.note = name.removeprefix(self.plain_name)
        self.folded = fold(name)
        self.words = vocabulary.split_words(self.plain_name)
        self.cells = [cell.strip().casefold() for cell in cells]
        self.filled = [cell for cell in self.cells if cell not in _MISSING]

    def go_by(self, name: str) -> None:
        """From now on, judge the column as if it had another header."""
        self.folded = fold(name)
        self.words = vocabulary.split_words(name)

    def says(self, words: Collection[str]) -> bool:
        """Whether its header has one of these words."""
        return any(word in words for word in self.words)

    def share(self, pattern: str) -> float:
        """The share of its filled cells that are, as a whole, what a regular expression says."""
        matches = sum(1 for cell in self.filled if re.fullmatch(pattern, cell, re.DOTALL))
        return matches / max(len(self.filled), 1)

    @cached_property
    def length(self) -> float:
        """The median length of its filled cells."""
        return median(map(len, self.filled)) if self.filled else 0

    @cached_property
    def values(self) -> set[str]:
        """Its different filled cells."""
        return set(self.filled)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether its cells are numbers, apart from an odd one."""
        return self.share(_NUMBER.pattern) > 0.9

    @cached_property
    def is_counter(self) -> bool:
        """Whether its cells count, in any order, as the numbers of rows and of tickets do."""
        endings = [re.fullmatch(r"[a-z#_-]*(\d{1,9})", cell) for cell in self.cells[:100]]
        numbers = {int(ending[1]) for ending in endings if ending}
        return len(numbers) == len(endings) > 5 and max(numbers) - min(numbers) < len(numbers)

    @property
    def is_flag(self) -> bool:
        """Whether its cells say only yes or no."""
        return bool(self.filled) and self.values <= _FLAGS

    @property
    def is_key(self) -> bool:
        """Whether its cells are single letters or digits, as those that name an option are."""
        return self.share(r"\(?[a-j]\)?|\d") > 0.9

    @property
    def is_sql(self) -> bool:
        """Whether its cells are SQL queries."""
        return self.share(r"(?:select|with)\s.*\bfrom\b.*") > 0.9

    @property
    def is_text(self) -> bool:
        """Whether it holds something other than numbers and flags."""
        return bool(self.filled) and not self.is_numeric and not self.is_flag

    @cached_property
    def is_nested(self) -> bool:
        """Whether its cells are lists or objects."""
        return self.share(r"[\[{].*[\]}]") > 0.9

    @cached_property
    def is_prose(self) -> bool:
        """Whether most of its cells are sentences, and differ from each other."""
        is_varied = len(self.values) > len(self.filled) * 0.6
        sentences = [cell for cell in self.filled if _is_sentence(cell)]
        return is_varied and len(sentences) > len(self.cells) / 2 and not self.is_nested

    @cached_property
    def is_written_out(self) -> bool:
        """Whether most of its cells are several words, and not a bare letter, number or label."""
        return self.length > 20 or self.share(r"(?:\S+\s+){2}.*") > 0.5

    @property
    def may_choose_a_side(self) -> bool:
        """Whether its cells are those with which a rater chooses between two answers."""
        return self.share(_SIDE) > 0.9

    @cached_property
    def holds_scores(self) -> bool:
        """Whether its cells read as scores, or as lists with a score for each sample."""
        items = [item for cell in self.filled for item in list_items(cell) or [cell]]
        return bool(items) and looks_like_scores(items)

    def share_equal(self, other: "Column") -> float:
        """Among the rows in which both are filled, the share in which they are the same."""
        pairs = self._pairs(other)
        return sum(1 for mine, theirs in pairs if mine == theirs) / max(len(pairs), 1)

    def share_holding(self, other: "Column") -> float:
        """Among the rows in which both are filled, the share in which this holds the other's words."""
        pairs = self._pairs(other)
        return sum(1 for mine, theirs in pairs if _holds(mine, theirs)) / max(len(pairs), 1)

    def _pairs(self, other: "Column") -> list[tuple[str, str]]:
        pairs = zip(self.cells, other.cells, strict=True)
        return [pair for pair in pairs if pair[0] not in _MISSING and pair[1] not in _MISSING]


def _is_sentence(cell: str) -> bool:
    # Chinese and Japanese are written without spaces.
    return len(cell) > 15 and (" " in cell or not cell.isascii())


def _holds(text: str, part: str) -> bool:
    if len(part) > 20:
        return part in text
    return part in text and bool(re.search(rf"(?<![a-z\d]){re.escape(part)}(?![a-z\d])", text))
