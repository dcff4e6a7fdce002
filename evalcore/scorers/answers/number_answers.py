"""Numbers as answers: which of a passage's numbers is the answer."""

import re
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from evalcore.scorers.answers.candidates import (
    IN_PASSING,
    Candidate,
    last_question,
    value_candidates,
)
from evalcore.scorers.answers.dates import is_beside_month
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.formulas import formula_candidate, looks_like_formula
from evalcore.scorers.answers.number_values import ROUGHLY, SIGN, compare_numbers
from evalcore.scorers.answers.passages import Passage, content_words
from evalcore.scorers.answers.phrasing import LINKING_VERB
from evalcore.scorers.parsing.numbers import (
    Mark,
    Number,
    read_numbers,
)

_OPENS_PASSAGE = re.compile(rf"[\[(\"]?{ROUGHLY}{SIGN}", re.IGNORECASE)
_AFTER_LINKING_VERB = re.compile(rf"(?:{LINKING_VERB}|total of) ?{ROUGHLY}{SIGN}\Z", re.IGNORECASE)
_EQUALS = r"(?:[=≈]|\\approx|\bequals|\bwhich (?:is|gives|makes|comes to))"
_AFTER_EQUALS = re.compile(rf"{_EQUALS} ?{ROUGHLY}{SIGN}\Z")
_OPERATOR = re.compile(rf"%? ?(?:[-+*/×÷·=x]|\\times|\\cdot|\\div) ?\(*-?{SIGN}[\d(]")
_ALTERNATIVE = re.compile(rf"%?(?:(?: \w+)?,? (?:or|to|oder|ou)(?: maybe)? |-|, ?|或者?){SIGN}")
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
    rf"(?:\bat (?:least|most)|(?:\A|\bis )(?:up to|over|under|above|below)) {SIGN}\Z",
    re.IGNORECASE,
)
_ASKS_FOR_BOUND = re.compile(
    r"\b(?:least|most|m[ai][xn]imum|need|must|can|could|should)", re.IGNORECASE
)
_ASKS_FOR_THRESHOLD = re.compile(r"\b(?:threshold|cut-?off|limit|m[ai][xn]imum)\b", re.IGNORECASE)
_CONTRAST = re.compile(r",? (?:while|whereas|compared (?:to|with)|versus) ")
_JOINS_CLAUSES = re.compile(r",? (?:and|but) |; ")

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
        for number in others:
            mention = compare(number)
            if mention.right:
                candidates.append(Candidate(mention.text, None, IN_PASSING))
        return candidates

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
    return not number.follows(_BOUND) or bool(_ASKS_FOR_BOUND.search(question))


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
    numbers = [number for number in numbers if number.start >= start] or numbers
    numbers = numbers[-_MAX_NUMBERS:]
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
        later = [number for number in new if number in numbers[at + 1 :]]
        return [*rivals, *_with_alternatives(numbers, at)], later
    return new, [number for number in numbers if number not in new]


def _in_clause_asked_about(
    numbers: list[Number], joint: re.Pattern[str], question: str
) -> list[Number]:
    """The numbers in the one clause that repeats most of the question, if one stands out."""
    text = numbers[0].text
    edges = [0, *(match.start() for match in joint.finditer(text)), len(text)]
    if len(edges) == 2:
        return []
    asked = content_words(last_question(question))
    shared = {}
    for start, end in pairwise(edges):
        shared[start, end] = len(content_words(text[start:end]) & asked)
    best = [span for span, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        return []
    start, end = best[0]
    return [number for number in numbers if start <= number.start < end]


def _numbers_in_words(passage: Passage) -> list[Number]:
    """The numbers that a passage spells out.

    In a whole sentence only English is read, because "ein" or "un" is then likely an article.
    """
    from text_to_num import alpha2digit

    text = re.sub(
        r"(?i)\b(?:no|the|this|each|which|by) one\b|\bone (?:of|by)\b|\bones\b", "", passage.text
    )
    is_short = len(text.split()) <= 2
    languages = _NUMBER_WORD_LANGUAGES if is_short else ("en",)
    for language in languages:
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
    return any(other.scaled == number.scaled for other in read_numbers(text))


def _with_alternatives(numbers: list[Number], at: int) -> list[Number]:
    """A number and those that follow it as other guesses, as in "18 or 19"."""
    chosen = [numbers[at]]
    for number in numbers[at + 1 :]:
        if not _ALTERNATIVE.fullmatch(number.text, chosen[-1].end, number.start):
            break
        chosen.append(number)
    return chosen
