"""Numbers as answers: which of a passage's numbers is the answer, and whether it is right."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from itertools import pairwise

from evalcore.scoring.answers.candidates import (
    IN_PASSING,
    Candidate,
    last_question,
    value_candidates,
)
from evalcore.scoring.answers.dates import is_beside_month
from evalcore.scoring.answers.finding import Output
from evalcore.scoring.answers.formulas import formula_candidate, looks_like_formula
from evalcore.scoring.answers.passages import Passage, content_words
from evalcore.scoring.answers.phrasing import LINKING_VERB
from evalcore.scoring.numbers import (
    AMBIGUOUS,
    CURRENCY_SIGNS,
    Mark,
    Number,
    read_numbers,
)

_ROUGHLY = r"(?:(?:about|approximately|approx\.|roughly|around|exactly|only|just|~|≈|\\approx) ?)?"
_SIGN = rf"[{CURRENCY_SIGNS}]? ?"
_OPENS_PASSAGE = re.compile(rf"[\[(\"]?{_ROUGHLY}{_SIGN}", re.IGNORECASE)
_AFTER_LINKING_VERB = re.compile(
    rf"(?:{LINKING_VERB}|total of) ?{_ROUGHLY}{_SIGN}\Z", re.IGNORECASE
)
_EQUALS = r"(?:[=≈]|\\approx|\bequals|\bwhich (?:is|gives|makes|comes to))"
_AFTER_EQUALS = re.compile(rf"{_EQUALS} ?{_ROUGHLY}{_SIGN}\Z")
_OPERATOR = re.compile(rf"%? ?(?:[-+*/×÷·=x]|\\times|\\cdot|\\div) ?\(*-?{_SIGN}[\d(]")
_ALTERNATIVE = re.compile(rf"%?(?:(?: \w+)?,? (?:or|to|oder|ou)(?: maybe)? |-|, ?|或者?){_SIGN}")
_LARGER_PART = re.compile(r"\d ?(?:h|hours?|min(?:ute)?s?|ft|feet|foot|lbs?|pounds?),? (?:and )?\Z")
_SMALLER_PART = re.compile(r" ?(?:min(?:ute)?s?|sec(?:ond)?s?|in|inch(?:es)?|oz|ounces?)\b")
_EXPLAINS = re.compile(r"\d.*(?:\b(?:because|since|given that)\b|\bi\.e\.)", re.IGNORECASE)
_NUMBER_WORD_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")
_HAN_NUMERAL = re.compile("[零一二两三四五六七八九十百千万]")
_MAX_NUMBERS = 30
_FRACTION_IN_WORDS = re.compile(
    r"(?:[a-z]+[ -]){0,3}(?:half|thirds?|quarters?|(?:four|fif|six|seven|eigh|nin|ten)ths?)",
    re.IGNORECASE,
)
_WORDED = re.compile(r"\band a (?:half|quarter)\b|\bhalf an? hour|\bdozen\Z|\dh ?\d\d?m?\b")
_NONE = re.compile(r"\b(?:no(?! (?:idea|way|answer|one))|none|nothing|free)\b", re.IGNORECASE)
_BOUND = re.compile(
    rf"(?:\bat (?:least|most)|(?:\A|\bis )(?:up to|over|under|above|below)) {_SIGN}\Z",
    re.IGNORECASE,
)
_ASKS_FOR_BOUND = re.compile(
    r"\b(?:least|most|m[ai][xn]imum|need|must|can|could|should)", re.IGNORECASE
)
_ASKS_FOR_THRESHOLD = re.compile(r"\b(?:threshold|cut-?off|limit|m[ai][xn]imum)\b", re.IGNORECASE)
_CHANGES_VALUE = re.compile(r" (?:dozen\Z|B\.?C\.?E?\b|and a (?:half|quarter)\b)")
_FALLS_BEFORE = re.compile(
    r"\b(?:(?:fell|falls?|dropped|drops?|decreased?|declined?|shrank|loss|deficit|down|lost)"
    rf"(?: by| of)?) {_ROUGHLY}{_SIGN}\Z",
    re.IGNORECASE,
)
_FALLS_AFTER = re.compile(r"%?(?: \w+)? (?:below zero|decrease|decline|drop|loss|lower|less)\b")
_SHORT_SCALE = re.compile(r" ?(K|M|B|bn|mn)\b")
_SHORT_SCALES = {"K": 3, "M": 6, "mn": 6, "B": 9, "bn": 9}
_TIME_UNIT = r"(second|minute|hour|day|week|month|year)s\b"
_ASKED_UNIT = re.compile(rf"\b(?:to|in|into|how many) {_TIME_UNIT}", re.IGNORECASE)
_GIVEN_UNIT = re.compile(rf" {_TIME_UNIT}")
_CONTRAST = re.compile(r",? (?:while|whereas|compared (?:to|with)|versus) ")
_JOINS_CLAUSES = re.compile(r",? (?:and|but) |; ")
_SAME_DIGITS = Decimal("1e-6")

Compare = Callable[[Number], Candidate]


def number_candidates(
    output: Output, wanted: Number, question: str, compare: Compare | None = None
) -> list[Candidate]:
    """The numbers that an output may mean as its answer. `compare` also checks a unit."""

    compare = compare or partial(compare_numbers, wanted=wanted, question=question)

    def read(passage: Passage) -> list[Candidate]:
        if passage.stated and _is_expression(passage.text):
            return [formula_candidate(passage, wanted.spelling)]
        likely, others = answer_numbers(passage, question)
        likely = [number for number in likely if not _continues_quantity(number)] or likely
        candidates = [compare(number) for number in likely]
        if any(candidate.right for candidate in candidates):
            return candidates
        if _is_worded(passage, wanted):
            return [Candidate(passage.text, None, "gives its number in words that no rule reads")]
        if not likely and _ASKS_FOR_THRESHOLD.search(question):
            others = read_numbers(passage.text)
        right = [each for each in map(compare, others) if each.right]
        return candidates + [Candidate(each.text, None, IN_PASSING) for each in right]

    return value_candidates(output, question, read)


def _is_worded(passage: Passage, wanted: Number) -> bool:
    """Whether a passage may give its number as "two and a half", "a dozen", "1h30" or "none"."""
    text = passage.text
    if _FRACTION_IN_WORDS.fullmatch(text) or _WORDED.search(text):
        return True
    if re.search(r"\d", text):
        return 0 < wanted.value < 1 and bool(re.search(r"\d (?:in|out of|basis)\b", text))
    unit = wanted.after.split()[-1:]
    if unit and re.search(rf"(?i)\b(?:an?|\w+(?:st|nd|rd|th)) {re.escape(unit[0])}", text):
        return True  # As in "an hour" and "the tenth century".
    is_short = passage.stated or len(text) < 10
    return bool(
        (is_short and _HAN_NUMERAL.match(text)) or (not wanted.value and _NONE.search(text))
    )


def can_be_answer(number: Number, question: str) -> bool:
    """False for a bound such as "at least 18", unless the question asks for a least or a most."""
    if not number.is_value:
        return False
    return not _BOUND.search(number.before) or bool(_ASKS_FOR_BOUND.search(question))


def _continues_quantity(number: Number) -> bool:
    """Whether it is the smaller part of one quantity, as in "1 hour and 30 minutes"."""
    return bool(_LARGER_PART.search(number.before) and _SMALLER_PART.match(number.after))


def _is_expression(text: str) -> bool:
    """Whether a stated answer has yet to be worked out, as 2^{10} has."""
    if text.isdecimal():
        return False
    result = text.rpartition("=")[2].strip()
    numbers = read_numbers(result)
    if len(numbers) == 1 and numbers[0].is_value and numbers[0].spelling == numbers[0].text:
        return False
    return looks_like_formula(result)


def answer_numbers(
    passage: Passage, question: str, mark: Mark = "auto"
) -> tuple[list[Number], list[Number]]:
    """The numbers of a passage that are likely to be its answer, and those that still might be."""
    numbers = read_numbers(passage.text, mark) or _numbers_in_words(passage)
    numbers = [number for number in numbers if can_be_answer(number, question)]
    if len(numbers) < 2:
        return numbers, []
    first = numbers[0]
    if passage.stated and _opens(first) and _is_no_day_of_month(first) and not _is_operand(first):
        return _with_alternatives(numbers, 0), []
    numbers = _in_clause_asked_about(numbers, _CONTRAST, question) or numbers
    start = passage.main_clause_start
    numbers = ([each for each in numbers if each.start >= start] or numbers)[-_MAX_NUMBERS:]
    for is_likely in (_outside_brackets, _before_explanation, _is_no_day_of_month):
        numbers = [number for number in numbers if is_likely(number)] or numbers
    bold = [number for number in numbers if any(_holds(part, number) for part in passage.bold)]
    numbers = bold or numbers
    results = [at for at, number in enumerate(numbers) if _AFTER_EQUALS.search(number.before)]
    if results:
        return _with_alternatives(numbers, results[-1]), numbers[results[-1] + 1 :]
    given = {number.scaled for number in read_numbers(question[-2000:], mark)}
    new = [number for number in numbers if number.scaled not in given] or numbers
    linked = [number for number in new if _AFTER_LINKING_VERB.search(number.before)]
    if len(linked) == 1:
        at = numbers.index(linked[0])
        asked_about = _in_clause_asked_about(new, _JOINS_CLAUSES, question)
        rivals = [] if linked[0] in asked_about or passage.concludes else asked_about
        later = [each for each in new if each in numbers[at + 1 :]]
        return [*rivals, *_with_alternatives(numbers, at)], later
    return new, [number for number in numbers if number not in new]


def _in_clause_asked_about(
    numbers: list[Number], joint: re.Pattern[str], question: str
) -> list[Number]:
    """Those in the one clause that repeats most of the question. Empty if no clause stands out."""
    text = numbers[0].text
    edges = [0, *(found.start() for found in joint.finditer(text)), len(text)]
    if len(edges) == 2:
        return []
    asked = content_words(last_question(question))
    shared = {span: len(content_words(text[slice(*span)]) & asked) for span in pairwise(edges)}
    best = [span for span, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        return []
    return [number for number in numbers if best[0][0] <= number.start < best[0][1]]


def _numbers_in_words(passage: Passage) -> list[Number]:
    """Only English is read in a sentence, where another language's "ein" or "un" is an article."""
    from text_to_num import alpha2digit

    text = re.sub(
        r"(?i)\b(?:no|the|this|each|which|by) one\b|\bone (?:of|by)\b|\bones\b", "", passage.text
    )
    is_short = len(text.split()) <= 2
    for language in _NUMBER_WORD_LANGUAGES if is_short else ("en",):
        in_digits = alpha2digit(text, language, 0)
        if numbers := read_numbers(in_digits.lower()):
            return [number for number in numbers if not number.after[:1].isalpha()]
    return []


def _opens(number: Number) -> bool:
    return bool(_OPENS_PASSAGE.fullmatch(number.text, 0, number.start))


def _is_operand(number: Number) -> bool:
    """Whether it is part of a sum whose result comes later, as the 9 of "9 × 2 = 18" is."""
    rest = number.text[number.end :]
    operator = re.match(r"(?: [a-z]+)?", rest)
    follows = _OPERATOR.match(rest) or (operator and _OPERATOR.match(rest, operator.end()))
    return bool(follows and "=" in rest) or rest.startswith(", which is")


def _outside_brackets(number: Number) -> bool:
    before = number.text[: number.start]
    return before.count("(") <= before.count(")")


def _before_explanation(number: Number) -> bool:
    """False after a "because" that follows some other number."""
    return not _EXPLAINS.search(number.text, max(0, number.start - 300), number.start)


def _is_no_day_of_month(number: Number) -> bool:
    """False for the 20 of "July 20, 1969", where the year is the answer."""
    return not (0 < number.value <= 31 and is_beside_month(number.before, number.after))


def _holds(text: str, number: Number) -> bool:
    return any(each.scaled == number.scaled for each in read_numbers(text))


def _with_alternatives(numbers: list[Number], at: int) -> list[Number]:
    """A number and those that follow it as other guesses, as in "18 or 19"."""
    chosen = [numbers[at]]
    for number in numbers[at + 1 :]:
        if not _ALTERNATIVE.fullmatch(number.text, chosen[-1].end, number.start):
            break
        chosen.append(number)
    return chosen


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
        values.append(given.scaled.scaleb(_SHORT_SCALES[short_scale[1]]))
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
        "/" not in each.spelling and _exponent(each.value) < 0 for each in (given, wanted)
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
    """None if one is the other rounded to some decimals, since the precision wanted is unknown."""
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
