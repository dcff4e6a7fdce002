"""Small text helpers that every layer shares, so that names and numbers look alike."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache

from evalcore.records.base import Interval

_HALF_UP = 1 + 1e-12
"""Makes 86.25 read 86.3, as in a spreadsheet, whichever side of it the float fell."""
UNKNOWN = "–"
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKUP = re.compile(r"[\\`*\[\]$|~#>]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_LINK = re.compile(r":(?=[^\s\d])|www(?=\.)|(?<= )-(?=-|\\>)", re.IGNORECASE)


def digest(*parts: str | None) -> str:
    """A short, stable fingerprint of some texts. The style of line ends does not count."""
    joined = "\x1f".join(part or "" for part in parts).replace("\r\n", "\n")
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:24]


def valid_unicode(text: str) -> str:
    """The text with half surrogate pairs, which JSON allows and UTF-8 does not, replaced."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """The text with control characters spelled out: safe in a terminal and valid in XML."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


@lru_cache(maxsize=1024)
def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_name(wanted: str, names: Iterable[str]) -> str | None:
    """The one name that matches, exactly or else apart from letter case and punctuation."""
    names = list(names)
    if wanted in names:
        return wanted
    close = [name for name in names if fold(name) == fold(wanted) != ""]
    return close[0] if len(close) == 1 else None


def clip(text: str, limit: int = 80) -> str:
    """One line of at most `limit` characters."""
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(text: str) -> str:
    """A short quotation for a reason."""
    return f"“{clip(text, 60)}”"


def listing(items: Iterable[str], limit: int = 12) -> str:
    """Quoted names for a message."""
    names = list(items)
    shown = ", ".join(f"“{clip(name, 60)}”" for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def count(n: int, noun: str) -> str:
    """For example "1 case" or "1,200 cases"."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def percent(rate: float | None) -> str:
    """A fraction as a percentage. Only all and none read as 100% and 0%."""
    if rate is None:
        return UNKNOWN
    rate *= _HALF_UP
    return f"{min(max(rate, 0.001), 0.999) if 1e-9 < rate < 1 - 1e-9 else rate:.1%}"


def points(difference: float | None) -> str:
    """A difference of fractions in signed points."""
    if difference is None:
        return UNKNOWN
    return (
        "0.0"
        if abs(difference) < 1e-12
        else f"{difference * _HALF_UP * 100:+.1f}".replace("-", "−")
    )


def percent_range(interval: Interval | None) -> str:
    """An interval of rates."""
    return UNKNOWN if interval is None else f"{percent(interval[0])} to {percent(interval[1])}"


def points_range(interval: Interval | None) -> str:
    """An interval of differences."""
    return UNKNOWN if interval is None else f"{points(interval[0])} to {points(interval[1])}"


def dollars(usd: float | None) -> str:
    """Money, with more digits for small amounts."""
    if usd is None:
        return "unknown"
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return re.sub("0{1,2}$", "", f"${usd:.4f}") if 0 < usd < 0.1 else f"${usd:,.2f}"


def duration(ms: float | None) -> str:
    """Milliseconds, or seconds when long."""
    if ms is None:
        return UNKNOWN
    return f"{ms:.0f} ms" if ms < 1000 else f"{ms / 1000:,.1f} s"


def markdown_text(text: str) -> str:
    """The text escaped so that Markdown shows it as written, on one line."""
    line = " ".join(printable(text).split())
    line = _MARKUP.sub(lambda found: f"\\{found[0]}", line).replace("&", "&amp;")
    # Streamlit and GitHub find links and icons after escapes are read; a word joiner stops both.
    return _LINK.sub("\\g<0>\u2060", line.replace("<", "&lt;"))
