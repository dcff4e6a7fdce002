"""Quantities as answers: a number with a unit, a currency or a thing that is counted."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from evalcore.scorers.answers.candidates import Candidate
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.number_answers import number_candidates
from evalcore.scorers.answers.number_values import compare_numbers
from evalcore.scorers.answers.phrasing import FUNCTION_WORDS
from evalcore.scorers.answers.qualifiers import PERIOD, with_qualifiers
from evalcore.scorers.parsing.numbers import CURRENCY_SIGNS, Number, read_numbers

_CURRENCIES = {
    name: sign
    for sign, names in {
        "$": "dollar usd",
        "€": "euro eur",
        "£": "pound gbp",
        "¥": "yen jpy yuan cny rmb 円 元",
        "₹": "rupee inr",
        "¢": "cent",
    }.items()
    for name in (sign, *names.split())
}
_UNIT_WORD = rf"(?:[^\W\d]|[°{CURRENCY_SIGNS}])(?:[^\W\d]|[°/·]|\^-?\d){{0,24}}"
_UNIT = re.compile(rf"[ -]?({_UNIT_WORD}(?: {_UNIT_WORD}){{0,3}})")
_SPELLINGS = (
    (re.compile(r"(?i)(?:degrees? |° ?)(?:celsius|centigrade|c)\b|\bcelsius"), "°C"),
    (re.compile(r"(?i)(?:degrees? |° ?)(?:fahrenheit|f)\b|\bfahrenheit"), "°F"),
    (re.compile(r"°(?![CF])"), "degree"),
    (re.compile(r"(?i)\b(?:square|sq) (\w+)"), r"\1²"),
    (re.compile(r"(?i)\bcubic (\w+)"), r"\1³"),
    (re.compile(r" (?:per|an|a) (?=second|minute|hour|day)"), "/"),
    (re.compile(r"\A times\b"), "x"),
    (re.compile(r"\bkm?ph\b"), "km/h"),
)
_ONE_LETTER_UNITS = "gmshlLK°"
_NEXT_PART = re.compile(r" ?[^\W\d]+,? (?:and )?")
_UNSPACED_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af]")
_CONVERSION_TOLERANCE = Decimal("0.01")


def is_quantity(number: Number) -> bool:
    """Whether the text of a number is that number with a unit, and nothing else."""
    before, after = number.text[: number.start].strip(), number.text[number.end :]
    if before and _currency(before) is None:
        return False
    if not after:
        return bool(_unit_of(number))
    after = PERIOD.sub(r" per \1", after).replace("  ", " ")
    if not _UNIT.fullmatch(after):
        return False
    words = after.split()
    if len(after) == 1 and after.isascii():
        return after in _ONE_LETTER_UNITS  # 4t and 2x are formulas.
    is_name = len(words) > 1 and words[0].istitle()
    return not is_name and not FUNCTION_WORDS.intersection(words[1:]) - {"per"}


def quantity_candidates(output: Output, wanted: Number, question: str) -> list[Candidate]:
    """The quantities that an output may mean as its answer. A number with no unit has the wanted."""
    unit = _unit_of(wanted)
    is_converted = "/" in unit and _physical_unit(unit) is not None

    def compare(given: Number) -> Candidate:
        by_value = _compare(given, wanted, question)
        return by_value if is_converted else with_qualifiers(by_value, given, wanted)

    return number_candidates(output, wanted, question, compare)


def _compare(given: Number, wanted: Number, question: str) -> Candidate:
    unit, wanted_unit = _unit_of(given), _unit_of(wanted)
    is_sign = len(unit) == 1 and unit in CURRENCY_SIGNS and unit not in given.spelling
    shown = unit + given.spelling if is_sign else f"{given.spelling} {unit}".strip()
    by_value = compare_numbers(given, wanted, question)._replace(text=shown)
    parts = _parts_of(given)
    if len(parts) == 1 and (not unit or _same_words(unit, wanted_unit)):
        return by_value
    if _currency(unit) and _currency(wanted_unit):
        return _compare_money(given, wanted, by_value)
    if _physical_unit(unit) is not None and _physical_unit(wanted_unit) is not None:
        return _compare_physical(given, wanted, by_value)
    if by_value.right is False:
        return by_value
    return Candidate(shown, None, "may be in another unit")


def _unit_of(number: Number) -> str:
    """The currency sign before a number, or the unit after it. Empty if there is neither."""
    signs = [
        sign for sign in number.before.rstrip()[-1:] + number.spelling if sign in CURRENCY_SIGNS
    ]
    if signs:
        return signs[0]
    if _currency(code := number.before.strip()):
        return code
    after = number.after
    for pattern, spelling in _SPELLINGS:
        after = pattern.sub(spelling, after)
    match = _UNIT.match(after)
    if match is None:
        return ""
    words = match[1].split()
    if words[0] in FUNCTION_WORDS and (len(words) > 1 or words[0] not in ("in", "s")):
        return ""
    return words[0]


def _same_words(unit: str, wanted: str) -> bool:
    if _UNSPACED_WORD.match(wanted):
        return unit.startswith(wanted)
    if len(unit) <= 3:
        return unit == wanted  # mW is not MW.
    return unit.casefold().removesuffix("s") == wanted.casefold().removesuffix("s")


def _currency(unit: str) -> str | None:
    if len(unit) == 1 and unit in CURRENCY_SIGNS:
        return unit
    return _CURRENCIES.get(unit.casefold().removesuffix("s"))


def _compare_money(given: Number, wanted: Number, by_value: Candidate) -> Candidate:
    given_currency = _currency(_unit_of(given))
    wanted_currency = _currency(_unit_of(wanted))
    if given_currency == wanted_currency:
        return by_value
    if "¢" not in (given_currency, wanted_currency):
        return Candidate(by_value.text, False)
    factor = Decimal("0.01") if given_currency == "¢" else Decimal(100)
    return Candidate(by_value.text, given.scaled * factor == wanted.scaled)


def _compare_physical(given: Number, wanted: Number, by_value: Candidate) -> Candidate:
    from pint import PintError

    unit = _physical_unit(_unit_of(wanted))
    parts = _parts_of(given)
    if len(parts) == 1 and _physical_unit(_unit_of(given)) == unit:
        return by_value
    shown = " ".join(f"{part.spelling} {_unit_of(part)}" for part in parts)
    try:
        total = sum(_converted(part, unit) for part in parts)
    except (PintError, ArithmeticError):
        return Candidate(shown, False)
    gap = abs(total - wanted.scaled)
    if gap <= abs(wanted.scaled) * Decimal("1e-9"):
        return Candidate(shown, True)
    if gap > abs(wanted.scaled) * _CONVERSION_TOLERANCE:
        return Candidate(shown, False)
    if any(number.scaled == wanted.scaled for number in read_numbers(given.after)):
        return Candidate(shown, True)  # As in "11 lb (5 kg)".
    return Candidate(shown, None, "is nearly the same in another unit")


def _parts_of(number: Number) -> list[Number]:
    """The number and, as in "1 hour and 30 minutes", the smaller part that follows it."""
    joint = _NEXT_PART.match(number.text, number.end)
    following = read_numbers(number.text[joint.end() :])[:1] if joint else []
    if not following or following[0].start > 0:
        return [number]
    large, small = (_physical_unit(_unit_of(part)) for part in (number, following[0]))
    if large is None or small is None or large.dimensionality != small.dimensionality:
        return [number]
    return [number, following[0]] if large > small else [number]


def _converted(number: Number, unit: Any) -> Decimal:
    quantity = _registry().Quantity(float(number.scaled), _physical_unit(_unit_of(number)))
    return Decimal(quantity.to(unit).magnitude)


@lru_cache(maxsize=1024)
def _physical_unit(name: str) -> Any:
    """The unit of that name, or None. Pint reads a name with its own parser, and runs no code."""
    if not name or name.startswith("unit"):  # Pint would read "units" as micro-nits.
        return None
    for spelling in (name, name.lower()):
        try:
            return _registry().Unit(spelling)
        except Exception:  # Pint's parser raises many kinds of error on a word that is no unit.
            continue
    return None


@cache
def _registry() -> Any:
    from pint import UnitRegistry

    return UnitRegistry()
