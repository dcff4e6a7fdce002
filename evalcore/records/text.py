"""Small text helpers that every layer shares, so that names and numbers look alike."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache

from evalcore.records.base import Interval

_HALF_UP = 1 + 1e-12
"""A factor that makes 86.25 round to 86.3, as in a spreadsheet, even if the float is just below."""
UNKNOWN = "–"
"""What is shown in place of a figure that is missing."""
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKUP = re.compile(
    r"[\\`*\[\]$|~#>]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?:(?<=^\d)|(?<=^\d\d))[.)](?!\d)"
)
_LINK = re.compile(r":(?=[^\s\d])|www(?=\.)|(?<= )-(?=-|\\>)", re.IGNORECASE)


def digest(*parts: str | None) -> str:
    """Make a short, stable hash of some texts. Windows and Unix line ends hash the same."""
    joined = "\x1f".join([part or "" for part in parts])
    if "\r" in joined:
        joined = joined.replace("\r\n", "\n")
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:24]


def valid_unicode(text: str) -> str:
    """Replace the halves of surrogate pairs, which JSON allows and UTF-8 does not."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Spell out control characters, so that the text is safe in a terminal and valid in XML."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def as_typed(text: str) -> str:
    """Remove what copying can add to an address, a key or a name: outer space and invisible marks."""
    if not text.isascii():
        text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    return text.strip()


def skip_space(text: str, start: int) -> int:
    """Return the position after any white space that begins at `start`."""
    space = _SPACE.match(text, start)
    return space.end() if space else start


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """Remove a name's letter case, spaces and punctuation, so that it can be compared."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """Find the name that is `wanted`, or else the only one that is the same once folded."""
    names = list(names)
    if wanted in names:
        return wanted
    folded = fold(wanted)
    if not folded:
        return None
    matches = [name for name in names if fold(name) == folded]
    return matches[0] if len(matches) == 1 else None


def clip(text: str, limit: int = 80) -> str:
    """Shorten a text to one line of at most `limit` characters."""
    if len(text) <= limit:
        return " ".join(text.split())
    line = " ".join(text[: limit * 4].split())
    is_whole = len(line) <= limit and not text[limit * 4 :].strip()
    return line if is_whole else line[: limit - 1] + "…"


def quoted(text: str) -> str:
    """Shorten a text and put it in quotes, for use in a message."""
    return f"“{clip(text, 60)}”"


def listing(items: Iterable[str], limit: int = 12) -> str:
    """List the first `limit` names in quotes for a message, and count the rest."""
    names = list(items)
    shown = ", ".join(f"“{clip(name, 60)}”" for name in names[:limit])
    if len(names) > limit:
        return f"{shown} and {len(names) - limit:,} more"
    return shown


def with_and(items: Sequence[str]) -> str:
    """Join items as a sentence does: "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def count(n: int, noun: str) -> str:
    """Write a number with its noun, as in "1 case" or "1,200 cases"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(rate: float | None) -> str:
    """Write a fraction as a percentage. Only exactly all and none are shown as 100% and 0%."""
    if rate is None:
        return UNKNOWN
    rate *= _HALF_UP
    if 1e-9 < rate < 1 - 1e-9:
        rate = min(max(rate, 0.001), 0.999)
    return f"{rate:.1%}"


def points(difference: float | None) -> str:
    """Write a difference of fractions in percentage points with its sign, as in "+2.5"."""
    if difference is None:
        return UNKNOWN
    if abs(difference) < 1e-12:
        return "0.0"
    return f"{difference * _HALF_UP * 100:+.1f}".replace("-", "−")


def percent_range(interval: Interval | None) -> str:
    """Write an interval of rates, as in "79.0% to 88.9%"."""
    return UNKNOWN if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def points_range(interval: Interval | None) -> str:
    """Write an interval of differences in points, as in "−1.0 to +6.5"."""
    return UNKNOWN if interval is None else f"{points(interval[0])} to {points(interval[1])}"


def dollars(usd: float | None) -> str:
    """Write an amount of money, with up to four decimals if it is under ten cents."""
    if usd is None:
        return "unknown"
    if 0 < usd < 0.0001:
        return "<$0.0001"
    if 0 < usd < 0.1:
        return re.sub("0{1,2}$", "", f"${usd:.4f}")
    return f"${usd:,.2f}"


def duration(ms: float | None) -> str:
    """Write a duration in milliseconds, or in seconds once it reaches one."""
    if ms is None:
        return UNKNOWN
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:,.1f} s"


def markdown_text(text: str) -> str:
    """Escape a text so that Markdown shows it as written, on one line."""
    line = " ".join(printable(text).split())
    line = _MARKUP.sub(lambda match: f"\\{match[0]}", line).replace("&", "&amp;")
    # Streamlit and GitHub find links and icons after escapes are read; a word joiner stops both.
    return _LINK.sub("\\g<0>\u2060", line.replace("<", "&lt;"))


def first_free(
    name: str, is_taken: Callable[[str], object], numbered: Callable[[int], str] | None = None
) -> str:
    """The name, or else the first that is not taken of "name 2", "name 3" and so on.

    `numbered` writes the name with a number in another way.
    """
    candidate, number = name, 1
    while is_taken(candidate):
        number += 1
        candidate = numbered(number) if numbered else f"{name} {number}"
    return candidate


def free_name(name: str, taken: Container[str]) -> str:
    """The name, with a number after it if it is in `taken`."""
    return first_free(name, lambda candidate: candidate in taken)


def unique(name: str, taken: set[str]) -> str:
    """The name, with a number in brackets if it is in `taken`. The result is added to `taken`."""
    free = first_free(name, taken.__contains__, lambda number: f"{name} ({number})")
    taken.add(free)
    return free
