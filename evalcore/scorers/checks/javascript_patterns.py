"""Regular expressions with the meaning that they have in JavaScript, and so in promptfoo."""

import re
from functools import lru_cache

from evalcore.records.errors import EvalcoreError
from evalcore.scorers.checks.syntax import SPACE, NotRun
from evalcore.scorers.parsing.patterns import linear_pattern

Ranges = list[tuple[int, int]]
"""A set of UTF-16 code units, as the first and last unit of each stretch."""

_LAST_UNIT = 0xFFFF
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)"
_TOKEN = re.compile(
    r"(?P<repeat>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    r"|(?P<opening>\((?:\?:|\?<(?P<name>[A-Za-z_][A-Za-z0-9_]*)>|(?!\?)))"
    r"|(?P<set>\[(?:\\.|[^\\\]])*\])"
    rf"|{_ESCAPE}|.",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_CONTROLS = {r"\t": 9, r"\n": 10, r"\v": 11, r"\f": 12, r"\r": 13, r"\b": 8}
_SHORTHANDS: dict[str, Ranges] = {
    r"\d": [(ord("0"), ord("9"))],
    r"\w": [(ord(first), ord(last)) for first, last in ("09", "AZ", "__", "az")],
    r"\s": [(ord(space), ord(space)) for space in SPACE],
}
_LINE_ENDS: Ranges = [(ord(end), ord(end)) for end in "\n\r\u2028\u2029"]
_NOT_VALID = "the pattern is not valid in JavaScript"
_NOT_COMPILED = "the pattern is not valid, or is too large"
_WIDE_CHARACTER = "a schema's pattern meets a character beyond U+FFFF"


class JavaScriptPattern:
    """A JavaScript regular expression, rewritten for RE2 so that it runs in linear time.

    JavaScript matches UTF-16 code units, so an emoji is two characters to it. The pattern and the
    text are therefore both spelled out in units. `strict` stands for JavaScript's `u` flag, which a
    schema's patterns have: it allows fewer escapes, and takes an emoji as one character.
    """

    def __init__(self, source: str, *, strict: bool = False) -> None:
        self._strict = strict
        source_in_units = "".join(chr(unit) for unit in self._units(source))
        rewritten = self._rewrite(source_in_units)
        try:
            self._compiled = linear_pattern(rewritten)
        except EvalcoreError:
            raise NotRun(_NOT_COMPILED) from None

    def is_found_in(self, text: str) -> bool:
        """Whether it matches anywhere in the text."""
        if not text.isascii():
            text = "".join(chr(_stand_in(unit)) for unit in self._units(text))
        return self._compiled.search(text) is not None

    def _units(self, text: str) -> list[int]:
        """The text's UTF-16 code units."""
        data = text.encode("utf-16-be", errors="surrogatepass")
        units = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
        if self._strict and len(units) != len(text):
            raise NotRun(_WIDE_CHARACTER)
        return units

    def _rewrite(self, source: str) -> str:
        """The same pattern in RE2's syntax, token by token."""
        parts = []
        names = set()
        can_repeat = False
        for token in _TOKEN.finditer(source):
            text = token[0]
            if token["repeat"]:
                if not can_repeat:
                    raise NotRun(_NOT_VALID)
                parts.append(re.sub("[0-9]+", _repeat_count, text))
                can_repeat = False
            elif token["opening"]:
                if token["name"] and token["name"] in names:
                    raise NotRun("the pattern has two groups with one name")
                names.add(token["name"])
                parts.append("(?:")
                can_repeat = False
            elif text == "(":
                raise NotRun("the pattern has look-around or a flag")
            elif text in ("^", "$", "|", r"\b", ")"):
                parts.append(text)
                can_repeat = text == ")"
            else:
                parts.append(_as_re2_set(self._matched_by(text)))
                can_repeat = True
        return "".join(parts)

    def _matched_by(self, text: str) -> Ranges:
        """The units that a dot, a set in brackets, an escape or a plain character matches."""
        if text == ".":
            return _complement(_LINE_ENDS)
        if text in ("[", "\\") or (self._strict and text in ("]", "{", "}", r"\-")):
            raise NotRun(_NOT_VALID)
        if text.startswith("[^"):
            return _complement(self._members(text[2:-1]))
        if text.startswith("["):
            return self._members(text[1:-1])
        return self._member(text)

    def _members(self, inside: str) -> Ranges:
        """The units that the inside of a set in brackets names."""
        ranges: Ranges = []
        for first, last in _SET_MEMBER.findall(inside):
            if not last:
                ranges += self._member(first)
            elif first.lower() in _SHORTHANDS or last.lower() in _SHORTHANDS:
                if self._strict:
                    raise NotRun(_NOT_VALID)
                # In a set such as [\w-.], the hyphen stands for itself.
                ranges += self._member(first) + self._member("-") + self._member(last)
            elif self._unit(first) > self._unit(last):
                raise NotRun(_NOT_VALID)
            else:
                ranges.append((self._unit(first), self._unit(last)))
        return ranges

    def _member(self, text: str) -> Ranges:
        """The units that one character, escape or shorthand names."""
        if text in _SHORTHANDS:
            return _SHORTHANDS[text]
        if text.lower() in _SHORTHANDS:
            return _complement(_SHORTHANDS[text.lower()])
        unit = self._unit(text)
        return [(unit, unit)]

    def _unit(self, text: str) -> int:
        """The unit that a plain character or an escape stands for."""
        if len(text) == 1:
            return ord(text)
        if text in _CONTROLS:
            return _CONTROLS[text]
        if len(text) > 2:
            return int(text[2:], 16)
        escaped = text[1]
        if escaped.isascii() and escaped.isalnum():
            raise NotRun(f"the pattern has the escape {text}")
        if self._strict and escaped not in r"\/.*+?|^$()[]{}-":
            raise NotRun(_NOT_VALID)
        return ord(escaped)


def _repeat_count(digits: re.Match[str]) -> str:
    """A count as RE2 needs it. It would take one that is padded or very long for plain text."""
    number = digits[0].lstrip("0") or "0"
    if len(number) > 4:
        raise NotRun(_NOT_COMPILED)
    return number


def _stand_in(unit: int) -> int:
    """The code point that stands for a unit in what RE2 is given.

    RE2 cannot read half of a surrogate pair, so every unit outside ASCII is moved up one plane.
    """
    return unit if unit < 0x80 else unit + 0x10000


def _complement(ranges: Ranges) -> Ranges:
    """The units that are not in these ranges."""
    others = []
    start = 0
    for first, last in sorted(ranges):
        if first > start:
            others.append((start, first - 1))
        start = max(start, last + 1)
    if start <= _LAST_UNIT:
        others.append((start, _LAST_UNIT))
    return others


def _as_re2_set(ranges: Ranges) -> str:
    if not ranges:
        return r"[^\x00-\x{10ffff}]"  # RE2 has no empty set, and this one also matches nothing.
    stretches = (rf"\x{{{_stand_in(first):x}}}-\x{{{_stand_in(last):x}}}" for first, last in ranges)
    return f"[{''.join(stretches)}]"


@lru_cache(maxsize=256)
def schema_pattern(source: str) -> JavaScriptPattern:
    """The pattern of a JSON Schema's `pattern` keyword. Raises `NotRun`."""
    if re.search(r"\\u[dD][89abAB]", source):
        raise NotRun(_WIDE_CHARACTER)
    return JavaScriptPattern(source, strict=True)
