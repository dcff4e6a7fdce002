"""Telling what kind of answer a case expects, and grading an output by that kind."""

import re
from dataclasses import replace
from enum import Enum
from functools import lru_cache

from evalcore.records.datasets import Case
from evalcore.records.results import Score
from evalcore.records.text import quoted
from evalcore.scorers.answers.candidates import Candidate, settle
from evalcore.scorers.answers.dates import (
    date_candidates,
    expected_moment,
    expected_span,
    span_candidates,
)
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.formulas import formula_candidates, looks_like_formula, without_spaces
from evalcore.scorers.answers.letters import (
    chosen_letters,
    expected_letters,
    letter_candidates,
    letter_of_option,
    options_of,
)
from evalcore.scorers.answers.lists import (
    bracket_candidates,
    is_brackets,
    is_list,
    list_candidates,
)
from evalcore.scorers.answers.number_answers import number_candidates
from evalcore.scorers.answers.opposites import opposite_candidates, opposite_offered
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.answers.phrases import phrase_candidates
from evalcore.scorers.answers.quantities import is_quantity, quantity_candidates
from evalcore.scorers.answers.yes_no import expected_yes_or_no, flag_candidates, yes_no_candidates
from evalcore.scorers.parsing.json_values import json_values, match_json, parse_json
from evalcore.scorers.parsing.normalization import normalise
from evalcore.scorers.parsing.numbers import expected_number
from evalcore.scorers.parsing.patterns import unicode_pattern
from evalcore.scorers.parsing.words import UNSPACED, tokens

_MAX_PHRASE_WORDS = 4
_MAX_NAME_WORDS = 10
_MAX_PHRASE_CHARS = 120
_MAX_UNSPACED_CHARS = {r"\p{Han}\p{Hiragana}": 9, UNSPACED: 20}
_PRONOUNS = frozenset("i you he she we they your my our is are was were can will".split())
_NAME_PARTS = frozenset("a an the of and in on for to at with de da la del van von der".split())
_ASKS_FOR_LETTER_CASE = re.compile(
    r"\b(?:in|into|to) (?:all )?(?:(?:upper|lower|title)[- ]?case|capital letters|caps)\b",
    re.IGNORECASE,
)
_ASKS_FOR_ANOTHER_FORM = re.compile(
    r"\b(?:simplify|expand|factor(?:i[sz]e)?|reduce)\b", re.IGNORECASE
)
_ASKS_FOR_MULTIPLE = re.compile(r"\b(?:rate|times|multiple\w*|multiplier|faster|growth|ratio)\b")
_PARAPHRASE = "may be a paraphrase of the expected sentence, which takes a judge or a person"


class Kind(Enum):
    """The kinds of expected answer."""

    JSON = "JSON"
    BRACKETS = "brackets"
    YES_OR_NO = "yes or no"
    LETTERS = "letters"
    DATE = "date or time"
    NUMBER = "number"
    QUANTITY = "quantity"
    FORMULA = "formula"
    LIST = "list"
    PHRASE = "label, name or short phrase"
    SENTENCE = "sentence"


@lru_cache(maxsize=256)  # Each model's answer to a case is held against the same one.
def expected_passage(expected: str) -> Passage:
    """The answer in an expected cell, which may be a worked solution that ends by stating it."""
    if "{" in expected and _is_json(expected.strip()):
        # Normalising would turn a curly quotation mark in a value into one that ends the value.
        return Passage(expected.strip())
    if not expected.isalnum() and not expected.lstrip().startswith(("{", "[")):
        solution = Output(expected)
        stated = solution.stated
        if stated and stated.written.strip("$") in solution.text[-len(stated.written) - 30 :]:
            return stated
    return Passage(normalise(expected))


def kind_of(expected: Passage, question: str) -> Kind:
    """The kind of one case's expected answer. No other case has a say in it."""
    text = expected.text
    if text.isdecimal():
        return Kind.NUMBER
    if _is_json(expected.written):
        return Kind.JSON
    if is_brackets(text):
        return Kind.BRACKETS
    if expected_yes_or_no(text) is not None:
        return Kind.YES_OR_NO
    if expected_letters(text) and not re.fullmatch("[K-Zk-z]", text):  # K is potassium.
        return Kind.LETTERS
    if expected_moment(text) or expected_span(text):
        return Kind.DATE
    is_version = "." in text and "version" in question.casefold()  # 3.1 is not 3.10.
    if not is_version and (number := expected_number(text)):
        is_multiple = number.after == "x" and _ASKS_FOR_MULTIPLE.search(question)
        if is_quantity(number) or (is_multiple and not re.search(r"(?<![a-z])x", question)):
            return Kind.QUANTITY
        if number.spelling == number.text.removeprefix("+"):
            return Kind.NUMBER
    if looks_like_formula(text):
        return Kind.FORMULA
    if is_list(text, question):
        return Kind.LIST
    return Kind.SENTENCE if _is_sentence(expected) else Kind.PHRASE


def _is_json(text: str) -> bool:
    if not text.startswith(("{", "[", "```")):
        return False
    try:
        value = parse_json(text)
    except ValueError:
        return False
    if isinstance(value, dict) and value:
        return True
    return isinstance(value, dict | list) and not looks_like_formula(text)


def _is_sentence(expected: Passage) -> bool:
    """Whether the same thing could be said in other words, which no rule can check."""
    text = expected.text
    if len(text) > _MAX_PHRASE_CHARS or "\n" in text:
        return True
    if not text.isascii():
        for script, most in _MAX_UNSPACED_CHARS.items():
            if len(unicode_pattern(f"[{script}]").findall(text)) > most:
                return True
        if expected.written.endswith("。") and len(text) > _MAX_PHRASE_WORDS:
            return True
    words = text.split()
    has_capitals = text != text.lower()
    if has_capitals and all(not word[0].islower() or word in _NAME_PARTS for word in words):
        return len(words) > _MAX_NAME_WORDS
    if len(words) > _MAX_PHRASE_WORDS:
        return True
    ends_as_sentence = bool(re.search(r"[.!?]\Z", expected.written))
    has_pronoun = bool(_PRONOUNS.intersection(tokens(text.casefold())))
    return len(words) > 2 and (ends_as_sentence or has_pronoun)


def grade(output: Output, expected: Passage, kind: Kind, case: Case) -> Score:
    """Grade an output against one expected answer: a pass, a fail, or unscored with the reason."""
    if kind is Kind.JSON and (expected.written.startswith("{") or json_values(output.written)):
        score = match_json(output.written, expected.written)
        # This scorer gives no partial credit.
        return replace(score, score=None if score.passed is None else float(score.passed))
    if kind is Kind.PHRASE and _has_wrong_letter_case(output, expected, case):
        return Score.of(False, f"The letter case differs; expected {quoted(expected.text)}.")
    if _is_same_text(output, expected):
        return settle([Candidate(expected.text, True)], expected.text)
    candidates = _candidates(output, expected, kind, case)
    if not any(candidate.right for candidate in candidates):
        candidates = _in_another_notation(output, expected, kind, case) or candidates
    elif kind in (Kind.NUMBER, Kind.FORMULA):
        candidates = [_unless_unchanged(candidate, expected, case) for candidate in candidates]
    if output.second_look:
        candidates += _candidates(output.second_look, expected, kind, case)
    is_doubtful = any(candidate.right is None for candidate in candidates)
    if is_doubtful and kind is not Kind.SENTENCE and output.breaks_off:
        candidates = []
    return settle(candidates, expected.text)


def _has_wrong_letter_case(output: Output, expected: Passage, case: Case) -> bool:
    """Whether the task is about letter case, and the output has the words only in another."""
    if not _ASKS_FOR_LETTER_CASE.search(case.written_input) or expected.text in output.text:
        return False
    return expected.text.casefold() in output.text.casefold()


def _in_another_notation(
    output: Output, expected: Passage, kind: Kind, case: Case
) -> list[Candidate]:
    """An option's letter where its text is expected, or "yes" where a flag such as Y is."""
    if len(expected.text) == 1 and not options_of(case):
        return flag_candidates(output, expected.text, normalise(case.written_input))
    letter = None if kind is Kind.LETTERS else letter_of_option(expected.text, case)
    if letter and chosen_letters(output, case):
        return letter_candidates(output, letter, case)
    return []


def _unless_unchanged(candidate: Candidate, expected: Passage, case: Case) -> Candidate:
    """An equal value is wrong if it only repeats what the question asks to simplify or expand."""
    if not candidate.right or candidate.text.isdecimal():
        return candidate
    if not _ASKS_FOR_ANOTHER_FORM.search(case.written_input):
        return candidate
    given = without_spaces(candidate.text)
    wanted = without_spaces(expected.text)
    question = without_spaces(normalise(case.written_input))
    is_expression = bool(re.search(r"[\w)][-+*/^(]", given))
    is_unchanged = is_expression and given != wanted and given in question
    return candidate._replace(right=not is_unchanged)


def _is_same_text(output: Output, expected: Passage) -> bool:
    if len(output.text) > 2 * len(expected.written) + 20:
        return False
    given = Passage(output.text).text
    if any(map(str.isdecimal, given)):
        return given == expected.text  # 5 mW is not 5 MW.
    return bool(given) and given.casefold() == expected.text.casefold()


def _candidates(output: Output, expected: Passage, kind: Kind, case: Case) -> list[Candidate]:
    text, question = expected.text, normalise(case.written_input)
    if kind is Kind.NUMBER and (number := expected_number(text)):
        return number_candidates(output, number, question)
    if kind is Kind.QUANTITY and (number := expected_number(text)):
        return quantity_candidates(output, number, question)
    if kind is Kind.DATE and (moment := expected_moment(text)):
        return date_candidates(output, moment, question)
    if kind is Kind.DATE:
        return span_candidates(output, text, question)
    if kind is Kind.LETTERS and (letters := expected_letters(text)):
        return letter_candidates(output, letters, case)
    if kind is Kind.YES_OR_NO:
        return yes_no_candidates(output, bool(expected_yes_or_no(text)), question)
    if kind is Kind.FORMULA:
        return formula_candidates(output, expected.written)
    if kind is Kind.BRACKETS:
        return bracket_candidates(output, text, question)
    if kind in (Kind.LIST, Kind.JSON):
        return list_candidates(output, text, question)
    if kind is Kind.SENTENCE:
        return _sentence_candidates(output, text)
    if opposite := opposite_offered(text, question):
        return opposite_candidates(output, text, opposite, question)
    return phrase_candidates(output, text, question)


def _sentence_candidates(output: Output, expected: str) -> list[Candidate]:
    """Only the very same sentence is known to be right, and only silence to be wrong."""
    if not output.text:
        return []
    for passage in (output.stated, Passage(output.text[: 2 * len(expected) + 20])):
        if passage and passage.text.casefold() == expected.casefold():
            return [Candidate(passage.text, True)]
    return [Candidate((output.stated or Passage(output.text[:200])).text, None, _PARAPHRASE)]
