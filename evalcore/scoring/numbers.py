"""Reading numbers as people and models write them."""

import re
import unicodedata
from decimal import Decimal
from typing import Literal, NamedTuple

Mark = Literal["auto", "point", "comma"]
_NUMBER = re.compile(
    r"""
    (?P<minus>(?<![0-9A-Za-z)%\-−–])[-−–][$€£¥]?|(?<=[$€£¥])[-−–])?
    (?<![0-9A-Za-z_])
    (?P<digits>
        [1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?
      | [1-9]\d?(?:,\d\d)+,\d{3}(?!\d)(?:\.\d+)?
      | [1-9]\d{0,2}(?:\.\d{3}){2,}(?!\d)(?:,\d+)?
      | [1-9]\d{0,2}\.\d{3},\d+
      | [1-9]\d{0,2}(?:['’\ \u00a0\u202f\u2009]\d{3})+(?!\d)(?:[.,]\d+)?
      | (?<!\d,)\d+,\d+(?![,.]?\d)
      | \d+(?:\.\d+)?
      | (?<![.\d])\.\d+
    )
    (?P<exponent>[eE][-+]?\d{1,3}(?!\d))?
    """,
    re.VERBOSE,
)
AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_FRACTION = re.compile(r"[-−]?\d{1,20}/[1-9]\d{0,20}")
_MIXED = re.compile(r"[-−]?\d{1,9} ([1-9]\d?)/([1-9]\d?)")
_TYPESET = (
    (re.compile(r"(?<=\d)(?=\\[dt]?frac)"), " "),
    (re.compile(r"\\[dt]?frac(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))"), r"\1\2/\3\4"),
    (re.compile(r"\\\$"), "$"),
    (re.compile(r"\{,\}|,\\!|(?<=\d)\\,(?=\d{3})"), ","),
    (re.compile(r"(?<=\d) ?(?:[x×*·]|\\times|\\cdot) ?10\^\{?([-+]?\d{1,3})\}?"), r"e\1"),
    (re.compile(r"(?<![\d.,])10\^\{?([-+]?\d{1,3})\}?"), r"1e\1"),
    (re.compile(r"(?<=[A-Za-z}])\^\{?\d\}?"), ""),
)
"""How LaTeX and plain text write fractions, thousands, powers of ten and the powers of units."""
_VULGAR = "¼-¾⅐-⅞"
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_MONEY_SCALES = {"k": 3, "m": 6, "b": 9, "bn": 9}
"""Only after a currency sign, apart from a small k: 5m may be metres, and 300K a temperature."""
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})|({'|'.join(_MONEY_SCALES)})\b", re.IGNORECASE)
_ROOT_BEFORE, _FACTOR_AFTER = (
    re.compile(r"(?:\\sqrt\{?|√\(?|\d\^\{?)$"),
    re.compile(r" ?(?:\\pi|\\sqrt|[π√])"),
)
_OWED = re.compile(r"\(([$€£¥]?[\d.,]+)\)|([$€£¥]?[\d.,]+)-")
_DIGIT = re.compile(rf"[\d{_VULGAR}]")
_TAIL = 50


def mark_of(digits: str, stated: Mark) -> str:
    """The decimal mark in a number: "1,234" has none, unless commas are stated to be it."""
    if AMBIGUOUS.fullmatch(digits):
        return "," if stated == "comma" else "."
    if digits.count(",") > 1 or digits.count(".") > 1:
        return "." if digits.count(",") > 1 else ","
    return "," if digits.rfind(",") > digits.rfind(".") else "."


def _value(found: re.Match[str], stated: Mark) -> Decimal:
    mark = mark_of(found["digits"], stated)
    digits = "".join("." if c == mark else c for c in found["digits"] if c.isdigit() or c == mark)
    return Decimal(("-" if found["minus"] else "") + digits + (found["exponent"] or ""))


def numbers_in(text: str) -> list[re.Match[str]]:
    """Every number in a text."""
    if not text.isascii():  # Not all of it: NFKC would also turn m² into m2.
        text = re.sub(rf"(?<=\d)(?=[{_VULGAR}])", " ", text)
        text = re.sub(r"(?<=(?<!\d)10)(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
        text = re.sub(rf"[０-９．－{_VULGAR}]|\^⁻?[⁰¹²³⁴-⁹]+", _in_ascii, text)
    for pattern, plain in _TYPESET if "\\" in text or "^" in text or "{" in text else ():
        text = pattern.sub(plain, text)
    return list(_NUMBER.finditer(text.replace("-**", "-")))


def _in_ascii(found: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", found[0]).replace("⁄", "/").replace("−", "-")


class Number(NamedTuple):
    """A number in a text, and the power of ten that a word after it adds, as "million" does."""

    value: Decimal
    spelling: str
    scale: int = 0

    @property
    def scaled(self) -> Decimal:
        """Its value with that word taken into account."""
        return self.value.scaleb(self.scale) if self.scale else self.value


def _last_of(found: list[re.Match[str]], mark: Mark) -> Number | None:
    """None if it is only part of a value, as in √2, 3π or 2^3."""
    last, text = found[-1], found[-1].string
    before = text[max(0, last.start() - 8) : last.start()]
    if _ROOT_BEFORE.search(before) or _FACTOR_AFTER.match(text, last.end()):
        return None
    three, two = (text[found[-n].start() : last.end()] if len(found) >= n else "" for n in (3, 2))
    if (mixed := _MIXED.fullmatch(three)) and int(mixed[1]) < int(mixed[2]):
        whole, part = _value(found[-3], mark), Decimal(mixed[1]) / Decimal(mixed[2])
        return Number(whole + part.copy_sign(whole), three)
    if _FRACTION.fullmatch(two):
        return Number(_value(found[-2], mark) / _value(last, mark), two)
    return Number(_value(last, mark), last[0], _scale(last))


def _scale(number: re.Match[str]) -> int:
    word = _SCALE.match(number.string, number.end())
    if word is None:
        return 0
    if word[1]:
        return _SCALES[word[1].lower()]
    is_money = re.search("[$€£¥]", number.string[max(0, number.start() - 1) : number.end()])
    return _MONEY_SCALES[word[2].lower()] if is_money or word[2] == "k" else 0


def last_number(text: str, mark: Mark = "auto") -> Number | None:
    """Digits in a name such as Q001 are no number."""
    last_digit = _DIGIT.search(text[::-1])
    if last_digit is None:
        return None
    end = len(text) - last_digit.start()  # Only the text around there need be searched.
    start = text.rfind(" ", 0, max(0, end - _TAIL)) + 1
    found = numbers_in(text[start : end + _TAIL]) or numbers_in(text)
    return _last_of(found, mark) if found else None


def expected_number(cell: str, mark: Mark = "auto") -> Number | None:
    """The one number in an expected answer, or the one after "####". (5) and 5- are negative."""
    cell = cell.rpartition("####")[2].strip()
    if owed := _OWED.fullmatch(cell):
        cell = f"-{owed[1] or owed[2]}"
    found = [] if cell.startswith("#DIV") else numbers_in(cell)
    number = _last_of(found, mark) if found else None
    return number if number and len(found) == len(numbers_in(number.spelling)) else None
