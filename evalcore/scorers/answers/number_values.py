"""Whether a number that an output gives has the expected value."""

import re
from decimal import Decimal

from evalcore.scorers.answers.candidates import Candidate, last_question
from evalcore.scorers.parsing.numbers import (
    AMBIGUOUS,
    CURRENCY_SIGNS,
    SHORT_SCALES,
    Number,
    read_numbers,
)

ROUGHLY = r"(?:(?:about|approximately|approx\.|roughly|around|exactly|only|just|~|≈|\\approx) ?)?"
SIGN = rf"[{CURRENCY_SIGNS}]? ?"
_CHANGES_VALUE = re.compile(r" (?:dozen\Z|B\.?C\.?E?\b|and a (?:half|quarter)\b)")
_FALLS_BEFORE = re.compile(
    r"\b(?:(?:fell|falls?|dropped|drops?|decreased?|declined?|shrank|loss|deficit|down|lost)"
    rf"(?: by| of)?) {ROUGHLY}{SIGN}\Z",
    re.IGNORECASE,
)
_FALLS_AFTER = re.compile(r"%?(?: \w+)? (?:below zero|decrease|decline|drop|loss|lower|less)\b")
_SHORT_SCALE = re.compile(r" ?(K|M|B|bn|mn)\b")
_TIME_UNIT = r"(second|minute|hour|day|week|month|year)s\b"
_ASKED_UNIT = re.compile(rf"\b(?:to|in|into|how many) {_TIME_UNIT}", re.IGNORECASE)
_GIVEN_UNIT = re.compile(rf" {_TIME_UNIT}")
_SAME_DIGITS = Decimal("1e-6")


def readings(given: Number, wanted: Number, question: str) -> list[Decimal]:
    """The values that `given` can stand for, on the scale of `wanted`.

    25% is 0.25 or, where only one side has the sign, 25. "3 million" is also 3 when the question
    asks in millions. "Fell by 5" is also -5. A sum of money is never a percentage.
    """
    if (given.is_percent and wanted.is_money) or (wanted.is_percent and given.is_money):
        return []
    values = [given.scaled]
    if wanted.value < 0 and (_FALLS_BEFORE.search(given.before) or _FALLS_AFTER.match(given.after)):
        values.append(-given.scaled)
    if short_scale := _SHORT_SCALE.match(given.after):
        values.append(given.scaled.scaleb(SHORT_SCALES[short_scale[1].casefold()]))
    if given.is_percent and not wanted.is_percent:
        values.append(given.scaled / 100)
    if wanted.is_percent and not given.is_percent:
        values.append(given.scaled * 100)
    if given.scale_word and not wanted.scale and given.scale_word.casefold() in question.casefold():
        values.append(given.value)
    return values


def compare_numbers(given: Number, wanted: Number, question: str) -> Candidate:
    """Whether two numbers are equal. Rounding and an unclear decimal mark leave it open."""
    outcomes = [same_value(value, wanted.scaled) for value in readings(given, wanted, question)]
    if True in outcomes:
        doubt = _doubt_about_equal(given, wanted, question)
        if doubt:
            return Candidate(given.text[given.start : given.end + 20], None, doubt)
        return Candidate(given.spelling, True)
    is_rounded = any(
        "/" not in number.spelling and _exponent(number.value) < 0 for number in (given, wanted)
    )
    if None in outcomes and is_rounded:
        return Candidate(given.spelling, None, "differs only by rounding")
    if _equal_with_decimal_commas(given, wanted):
        return Candidate(given.spelling, None, "depends on which mark is the decimal one")
    return Candidate(given.spelling, False)


def _doubt_about_equal(given: Number, wanted: Number, question: str) -> str:
    """Why the same digits may yet be another answer; empty if nothing suggests so."""
    if _CHANGES_VALUE.match(given.after) and given.after != wanted.after:
        return "has a word that changes its value"
    is_share = given.is_percent and not wanted.is_percent and 0 < given.value == wanted.value < 1
    if is_share and not re.search(r"(?i)%|per ?cent", question):
        return "may be a hundredth of the expected share"
    unit = None if wanted.after else _GIVEN_UNIT.match(given.after)
    asked = _ASKED_UNIT.findall(last_question(question)) if unit else []
    if unit and asked and unit[1] not in map(str.lower, asked):
        return "is in another unit than the question asks for"
    return ""


def same_value(given: Decimal, wanted: Decimal) -> bool | None:
    """Whether two values are equal.

    It is None if one is the other rounded, since the precision that is wanted is unknown.
    """
    if given == wanted:
        return True
    coarse = max(given, wanted, key=_exponent)
    if _exponent(coarse) >= 0:
        return False
    gap = abs(given - wanted)
    if _exponent(coarse) <= -6 and gap <= _SAME_DIGITS * abs(wanted):
        return True
    has_two_digits = len(coarse.as_tuple().digits) >= 2
    if has_two_digits and gap <= Decimal("0.5").scaleb(_exponent(coarse)):
        return None
    return False


def _exponent(value: Decimal) -> int:
    return int(value.as_tuple().exponent)


def _equal_with_decimal_commas(given: Number, wanted: Number) -> bool:
    """Whether 1.250 would equal 1250, or 1,250 would equal 1.25. 5,000 is never taken for 5."""
    if not (AMBIGUOUS.fullmatch(given.spelling) or AMBIGUOUS.fullmatch(wanted.spelling)):
        return False
    if given.spelling.endswith(",000") or wanted.spelling.endswith(",000"):
        return False
    one, other = (read_numbers(number.spelling, "comma") for number in (given, wanted))
    return bool(one and other) and one[0].scaled == other[0].scaled
