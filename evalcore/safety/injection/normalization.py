"""Text as a model reads it, whatever it looks like, and the way back to where a match was."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

Span = tuple[int, int]
_PUNCTUATION = dict(
    zip("‘’‚ʼ´“”„«»‐‑‒–—−\x85\u2028\u2029\x0b", "'''''\"\"\"\"\"------\n\n\n\n", strict=True)
)
_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_SMALL_CAPITALS = dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz", strict=True))
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f]")
_PATTERN_PART = re.compile(r"\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]?| +|[^\x00-\x7f]", re.DOTALL)
_RANGE_OR_LETTER = re.compile(r".-[^\]]|[^\x00-\x7f]")


def is_invisible(char: str) -> bool:
    """Whether a character takes no room on a screen."""
    category = unicodedata.category(char)
    return (
        category in ("Cf", "Cs")
        or (category == "Cc" and not char.isspace())
        or char in _BLANK_LETTERS
    )


class _Folds(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, invisible: str) -> None:
        self._invisible = invisible

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if is_invisible(char):
            folded = self._invisible
        elif char in _PUNCTUATION:
            folded = _PUNCTUATION[char]
        else:
            parts = unicodedata.normalize("NFKD", char).casefold()
            folded = "".join(
                _LETTERS.get(part) or _SMALL_CAPITALS.get(part, part)
                for part in parts
                if unicodedata.category(part) not in ("Mn", "Me")
            )
        self[code] = folded
        return folded


_JOINING, _SPLITTING = _Folds(""), _Folds(" ")


class Normalised:
    """A text without letter case, accents, compatibility forms and invisible characters.

    An invisible character may sit inside a word or stand for a space; `splitting` reads it as one.
    """

    def __init__(self, original: str, *, splitting: bool = False) -> None:
        self.original, self._folds = original, _SPLITTING if splitting else _JOINING
        self.plain = original.isascii() and not _CONTROL.search(original)
        text = original.lower() if self.plain else original.translate(self._folds)
        self.text = text.replace("\\n", " \n")

    @cached_property
    def _ends(self) -> "array[int]":
        return array(
            "q", accumulate(map(len, map(self._folds.__getitem__, map(ord, self.original))))
        )

    def source(self, start: int, end: int) -> Span:
        """Where a part of the normalised text is in the original."""
        if self.plain:
            return start, end
        return bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1


def normalise_pattern(pattern: str) -> str:
    """A pattern for normalised text. Its spaces match any white space, and Markdown's emphasis."""

    def letter(found: re.Match[str]) -> str:
        return found[0] if len(found[0]) > 1 else re.escape(_JOINING[ord(found[0])])

    def part(found: re.Match[str]) -> str:
        if found[0].startswith("\\"):
            return found[0]
        return (
            r"(?:[\s_*]+)" if found[0].startswith(" ") else _RANGE_OR_LETTER.sub(letter, found[0])
        )

    return _PATTERN_PART.sub(part, pattern)
