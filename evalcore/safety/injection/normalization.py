"""Normalising text for matching, and mapping a match back to its place in the original.

A model reads "ÍGNORE" and "ｉｇｎｏｒｅ" as "ignore", so the rules must read them that way too.
"""

import re
import unicodedata
from array import array
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

Span = tuple[int, int]
"""The start and the end of a part of a text, as in a slice."""

# Unicode's decomposition does not turn these characters into their ASCII counterparts.
_PUNCTUATION = dict(
    zip("‘’‚ʼ´“”„«»‐‑‒–—−\x85\u2028\u2029\x0b", "'''''\"\"\"\"\"------\n\n\n\n", strict=True)
)
_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
_SMALL_CAPITALS = dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz", strict=True))

_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
"""The Hangul fillers, which Unicode classes as letters although they show nothing."""
_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f]")
_PATTERN_TOKEN = re.compile(
    r"\\."  # An escape.
    r"|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]?"  # A character class.
    r"| +"  # A run of spaces.
    r"|[^\x00-\x7f]",  # A character outside ASCII.
    re.DOTALL,
)
_RANGE_OR_NON_ASCII = re.compile(r".-[^\]]|[^\x00-\x7f]")
_WORD_GAP = r"(?:[\s_*]+)"
"""What a space in a pattern matches: any white space, and Markdown's marks of emphasis."""


def is_invisible(char: str) -> bool:
    """Whether a character takes no room on a screen."""
    category = unicodedata.category(char)
    if category == "Cc":
        return not char.isspace()
    return category in ("Cf", "Cs") or char in _BLANK_LETTERS


def _fold_visible(char: str) -> str:
    """The character without its letter case, accents and compatibility form."""
    if char in _PUNCTUATION:
        return _PUNCTUATION[char]
    folded = ""
    for part in unicodedata.normalize("NFKD", char).casefold():
        is_accent = unicodedata.category(part) in ("Mn", "Me")
        if not is_accent:
            folded += _LETTERS.get(part) or _SMALL_CAPITALS.get(part, part)
    return folded


class _FoldingTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, *, invisible_becomes: str) -> None:
        self._invisible_becomes = invisible_becomes

    def __missing__(self, code: int) -> str:
        char = chr(code)
        folded = self._invisible_becomes if is_invisible(char) else _fold_visible(char)
        self[code] = folded
        return folded


_DROP_INVISIBLE = _FoldingTable(invisible_becomes="")
_SPACE_FOR_INVISIBLE = _FoldingTable(invisible_becomes=" ")


class NormalisedText:
    """A text without letter case, accents, compatibility forms and invisible characters.

    An invisible character may sit inside a word or stand for a space. It is dropped, unless
    `invisible_as_space` is set.

    Attributes:
        text: The normalised text.
        is_plain_ascii: Whether the original is ASCII without control characters. Every character
            of such a text keeps its position.
    """

    def __init__(self, original: str, *, invisible_as_space: bool = False) -> None:
        self._original = original
        self._table = _SPACE_FOR_INVISIBLE if invisible_as_space else _DROP_INVISIBLE
        self.is_plain_ascii = original.isascii() and not _CONTROL_CHARACTER.search(original)
        folded = original.lower() if self.is_plain_ascii else original.translate(self._table)
        # A backslash and an n count as a line break. The space keeps the length the same.
        self.text = folded.replace("\\n", " \n")

    @cached_property
    def _end_offsets(self) -> "array[int]":
        """For each character of the original, where it ends in the normalised text."""
        folded_characters = map(self._table.__getitem__, map(ord, self._original))
        return array("q", accumulate(map(len, folded_characters)))

    def original_span(self, start: int, end: int) -> Span:
        """Where a part of the normalised text is in the original."""
        if self.is_plain_ascii:
            return start, end
        first_character = bisect_right(self._end_offsets, start)
        last_character = bisect_right(self._end_offsets, end - 1)
        return first_character, last_character + 1


def normalise_pattern(pattern: str) -> str:
    """Rewrite a rule's regular expression so that it matches normalised text."""
    return _PATTERN_TOKEN.sub(_normalise_token, pattern)


def _normalise_token(match: re.Match[str]) -> str:
    token = match[0]
    if token.startswith("\\"):
        return token
    if token.startswith(" "):
        return _WORD_GAP
    return _RANGE_OR_NON_ASCII.sub(_fold_unless_range, token)


def _fold_unless_range(match: re.Match[str]) -> str:
    """Fold one character. Folding the ends of a range would change what lies between them."""
    is_range = len(match[0]) > 1
    if is_range:
        return match[0]
    return re.escape(_DROP_INVISIBLE[ord(match[0])])
