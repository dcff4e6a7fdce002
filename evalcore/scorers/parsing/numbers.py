"""Reading numbers as people and models write them. Texts are normalised before they come here."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from typing import Literal

Mark = Literal["auto", "point", "comma"]
"""The decimal mark that the user has stated, if any."""
CURRENCY_SIGNS = "$€£¥₹₩₽₺₪฿₫₦₱"
_NUMBER = re.compile(
    rf"""
    (?P<minus>(?<![0-9A-Za-z)%\-])-[{CURRENCY_SIGNS}]?|(?<=[{CURRENCY_SIGNS}])-)?
    (?<![0-9A-Za-z_])
    (?P<digits>
        [1-9]\d{{0,2}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?
      | [1-9]\d?(?:,\d\d)+,\d{{3}}(?!\d)(?:\.\d+)?
      | [1-9]\d{{0,2}}(?:\.\d{{3}}){{2,}}(?!\d)(?:,\d+)?
      | [1-9]\d{{0,2}}\.\d{{3}},\d+
      | [1-9]\d{{0,2}}(?:['\ ]\d{{3}})+(?!\d)(?:[.,]\d+)?
      | (?<!\d,)\d+,\d+(?![,.]?\d)
      | \d+(?:\.\d+)?
      | (?<![.\d])\.\d+
    )
    (?P<exponent>[eE][-+]?\d{{1,3}}(?!\d))?
    """,
    re.VERBOSE,
)
_DIGIT = re.compile(r"\d")
AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""Digits that are about one or about a thousand, depending on the decimal mark."""
_PART = r"(?:\{ ?(-?[\d.]+) ?\}|(\d))"
_TYPESET = (
    (re.compile(r"(?<=\d)(?=\\[dt]?frac)"), " "),
    (re.compile(rf"\\[dt]?frac ?{_PART} ?{_PART}"), r"\1\2/\3\4"),
    (re.compile(r"\{,\}"), ","),
    (re.compile(r"(?<=\d) ?(?:[x×*·]|\\times|\\cdot) ?10\^\{?([-+]?\d{1,3})\}?"), r"e\1"),
    (re.compile(r"(?<![\d.,])10\^\{?([-+]?\d{1,3})\}?"), r"1e\1"),
    (re.compile(r"(?<=[A-Za-z}])\^\{?2\}?(?!\d)"), "²"),
    (re.compile(r"(?<=[A-Za-z}])\^\{?3\}?(?!\d)"), "³"),
)
"""How LaTeX and plain text write fractions, thousands, powers of ten and the powers of units."""
_VULGAR = "¼-¾⅐-⅞"
_SCALES = {
    "thousand": 3,
    "lakh": 5,
    "million": 6,
    "crore": 7,
    "billion": 9,
    "trillion": 12,
    "百万": 6,
    "千万": 7,
    "千": 3,
    "万": 4,
    "萬": 4,
    "亿": 8,
    "億": 8,
    "만": 4,
    "억": 8,
}
SHORT_SCALES = {"k": 3, "m": 6, "mn": 6, "b": 9, "bn": 9}
"""Abbreviated scales. Apart from a small k, they are certain only after a currency sign.

Without one, 5m may be metres and 300K a temperature.
"""
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})(?:s\b)?(?![克米瓦卡])|(k|m|b|bn)\b", re.IGNORECASE)
_PERCENT = re.compile(r" ?(?:%|per ?cent\b)", re.IGNORECASE)
_FORMULA_BEFORE = re.compile(r"(?:\\sqrt\{?|sqrt\(|√\(?|\^[{(]?|\}\{|frac\{|(?:π|\\pi|\}) ?/ ?)\Z")
_FORMULA_AFTER = re.compile(r" ?(?:\\pi|\\sqrt|[π√])|[\^²³]|\.?\\overline")
_NOT_THE_VALUE = re.compile(
    r"(?:(?<![-=<>])[<>≤≥≠]=?|\\[lg]eq?|\\neq?|\bnot|n't|\bnicht|\bpas"
    r"|\b(?:less|more|greater|fewer) than|不是)"
    rf" ?[{CURRENCY_SIGNS}]?\Z",
    re.IGNORECASE,
)
_ACCOUNTING_NEGATIVE = re.compile(
    rf"\(([{CURRENCY_SIGNS}]?[\d.,]+)\)|([{CURRENCY_SIGNS}]?[\d.,]+)-"
)
_CITATION = re.compile(r"(?<=[\w.,]) ?(?:\[\^?\d{1,3}\])+(?=[.,;]|\s*\Z| [A-Z])")
_MINUS_IN_WORDS = re.compile(r"(?:\bnegative|(?:\A|(?<=is )|(?<=: ))minus) (?=\d)")
_CONTEXT_CHARS = 40
_CUE_CHARS = len("greater than $")
_MAX_DIGITS = 400


@dataclass(frozen=True)
class Number:
    """A number, and its place in a text."""

    value: Decimal
    text: str
    """The whole text in which it stands, from `start` up to `end`."""
    start: int
    end: int
    scale: int = 0
    """The power of ten that a word after it adds, as "million" does."""
    scale_word: str = ""

    @property
    def scaled(self) -> Decimal:
        """Its value with the word after it taken into account."""
        return self.value.scaleb(self.scale) if self.scale else self.value

    @property
    def spelling(self) -> str:
        """The number as it is written, with any per cent sign."""
        percent = _PERCENT.match(self.text, self.end)
        return self.text[self.start : percent.end() if percent else self.end]

    @property
    def before(self) -> str:
        """The text just before it."""
        return self.text[max(0, self.start - _CONTEXT_CHARS) : self.start]

    @property
    def after(self) -> str:
        """The text just after it."""
        return self.text[self.end : self.end + _CONTEXT_CHARS]

    @property
    def is_percent(self) -> bool:
        """Whether it is a percentage."""
        return bool(_PERCENT.match(self.text, self.end))

    @property
    def is_money(self) -> bool:
        """Whether it has a currency sign before it."""
        return any(
            character in CURRENCY_SIGNS for character in self.before[-1:] + self.spelling[:2]
        )

    @property
    def is_value(self) -> bool:
        """False if it is part of a formula (√2, 3π), a bound (<42) or denied (not 42)."""
        if _FORMULA_AFTER.match(self.text, self.end):
            return False
        return not self.follows(_FORMULA_BEFORE) and not self.follows(_NOT_THE_VALUE)

    def follows(self, pattern: re.Pattern[str]) -> bool:
        """Whether a pattern of at most `_CUE_CHARS` characters, ending in \\Z, stands before it."""
        start = self.start
        return start > 0 and bool(pattern.search(self.text, max(0, start - _CUE_CHARS), start))


def mark_of(digits: str, stated: Mark) -> str:
    """The character, "." or ",", that is the decimal mark in a number with these digits.

    Only where the digits can be read in two ways, as 1,234 can, does the `stated` mark decide.
    """
    if AMBIGUOUS.fullmatch(digits):
        return "," if stated == "comma" else "."
    # A mark that is repeated separates thousands, so the other one is the decimal mark.
    if digits.count(",") > 1:
        return "."
    if digits.count(".") > 1:
        return ","
    return "," if digits.rfind(",") > digits.rfind(".") else "."


def digits_in(text: str) -> list[str]:
    """The digits and marks of each number in a text, as written."""
    return [match["digits"] for match in _NUMBER.finditer(text)]


def read_numbers(text: str, mark: Mark = "auto") -> list[Number]:
    """Every number in a text. A fraction is one number; a citation and the 1 of Q001 are none."""
    text = _in_plain_digits(text)
    numbers: list[Number] = []
    for match in _matches(text):
        if len(match["digits"]) <= _MAX_DIGITS:
            number = Number(_value(match, mark), text, start=match.start(), end=match.end())
            numbers.append(_with_scale(number))
            _join_last(numbers)
    return numbers


@lru_cache(maxsize=256)  # Each model's answer to a case is held against the same one.
def expected_number(cell: str, mark: Mark = "auto") -> Number | None:
    """The one number in an expected answer. (5) and 5- are negative, as in accounts."""
    if negative := _ACCOUNTING_NEGATIVE.fullmatch(cell):
        cell = f"-{negative[1] or negative[2]}"
    if cell.startswith("#DIV"):  # The 0 of a spreadsheet's #DIV/0! is not an answer.
        return None
    numbers = read_numbers(cell, mark)
    return numbers[0] if len(numbers) == 1 and numbers[0].is_value else None


def _matches(text: str) -> Iterator[re.Match[str]]:
    """The matches of `_NUMBER`. Skipping to the next digit first is several times faster on prose."""
    position = 0
    while digit := _DIGIT.search(text, position):
        match = _NUMBER.search(text, max(position, digit.start() - len("-$.")))
        if match is None:
            return
        yield match
        position = match.end()


def _in_plain_digits(text: str) -> str:
    """The text with its typeset numbers in the forms that `_NUMBER` reads, and without citations."""
    if not text.isascii():
        text = re.sub(rf"(?<=\d)(?=[{_VULGAR}])", " ", text)
        text = re.sub(r"(?<=(?<!\d)10)(?=⁻?[⁰¹²³⁴-⁹])", "^", text)
        text = re.sub(rf"[{_VULGAR}]|\^⁻?[⁰¹²³⁴-⁹]+", _in_ascii, text)
    if "\\" in text or "^" in text or "{" in text:
        for pattern, replacement in _TYPESET:
            text = pattern.sub(replacement, text)
    if "negative " in text or "minus " in text:
        text = _MINUS_IN_WORDS.sub("-", text)
    if "[" in text:
        without_citations = _CITATION.sub("", text)
        if _NUMBER.search(without_citations):  # Otherwise the number in brackets is the answer.
            return without_citations
    return text


def _in_ascii(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0]).replace("⁄", "/").replace("−", "-")


def _value(match: re.Match[str], stated: Mark) -> Decimal:
    digits = match["digits"]
    if not digits.isdecimal():
        mark = mark_of(digits, stated)
        kept = [character for character in digits if character.isdigit() or character == mark]
        digits = "".join(kept).replace(mark, ".")
    sign = "-" if match["minus"] else ""
    return Decimal(sign + digits + (match["exponent"] or ""))


def _with_scale(number: Number) -> Number:
    """The number together with a word such as "million" or "k" that follows it."""
    match = _SCALE.match(number.text, number.end)
    if match is None:
        return number
    word, abbreviation = match.groups()
    if word:
        return replace(number, end=match.end(), scale=_SCALES[word.casefold()], scale_word=word)
    with_sign = number.text[max(0, number.start - 1) : number.end]
    if abbreviation == "k" or any(sign in with_sign for sign in CURRENCY_SIGNS):
        return replace(number, end=match.end(), scale=SHORT_SCALES[abbreviation.casefold()])
    return number


def _join_last(numbers: list[Number]) -> None:
    """Make one number of the last ones, if they are a fraction, a mixed fraction or 3万5000."""
    if len(numbers) < 2:
        return
    first, second = numbers[-2:]
    between = first.text[first.end : second.start]
    if between == "" and first.scale > second.scale and second.value > 0:
        numbers[-2:] = [
            Number(first.scaled + second.scaled, first.text, start=first.start, end=second.end)
        ]
    elif between.strip() == "/" and second.value > 0 and "/" not in first.spelling:
        fraction = replace(second, value=first.scaled / second.value, start=first.start)
        numbers[-2:] = [fraction]
        if len(numbers) > 1 and 0 < first.value < second.value < 1000:
            whole = numbers[-2]
            if whole.text[whole.end : first.start] == " " and whole.value == int(whole.value):
                value = whole.value + fraction.value.copy_sign(whole.value)
                numbers[-2:] = [replace(fraction, value=value, start=whole.start)]
