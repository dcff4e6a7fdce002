"""Why an answer that lacks the expected phrase may still mean it."""

import re

from evalcore.scorers.answers.candidates import last_question
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.answers.phrasing import ARTICLE, ASKS_FOR_PERSON, FUNCTION_WORDS
from evalcore.scorers.parsing.words import occur_in_order, tokens

_PARAPHRASE = "may be a paraphrase"
_OTHER_NAME = "may be another form of the expected name"
_SMALL_WORDS = FUNCTION_WORDS - {"no", "not", "i"}
_STEM_CHARS = 6
_PHONE_DIGITS = 7
_DIGITS = re.compile(r"\d+(?:\.\d+)*")
_EXPECTS_NOTHING = re.compile(
    r"none|nothing|n/a|unknown|unanswerable|no answer|refus\w+|declines?|i don't know"
    r"|not (?:mentioned|stated|specified|given|available|applicable|found|in the \w+)",
    re.IGNORECASE,
)
_DENIES = re.compile(r"\b(?:no|not|none|nothing|cannot|unable|unknown)\b|n't", re.IGNORECASE)
_ASKS_FOR_EXPLANATION = re.compile(
    r"\A(?:why|how (?:often|can|do|does|should)|what should (?:i|we) do)\b(?!.*\b(?:say|spell|write)\b)",
    re.IGNORECASE,
)


def resemblance(expected: str, given: str, passage: Passage, question: str) -> str:
    """The reason for doubt about `given`, the answer in a passage; empty if it is plainly wrong."""
    if _EXPECTS_NOTHING.fullmatch(expected) and (passage.declines or _DENIES.search(passage.text)):
        return "may also mean that there is no answer"
    if passage.declines:
        return ""
    expected_words = _significant_words(expected)
    given_words = _significant_words(given)
    if _has_the_same_digits(expected, passage.text):
        return "may be another way to write the expected answer"
    if (
        re.search(r"\d", expected)
        and re.search(r"\d", given)
        and expected_words[-1:] == given_words[-1:]
    ):
        return ""  # Only the numbers differ, as in "5-7 days" and "7-10 days".
    is_reordered = (
        expected_words != given_words
        and sorted(expected_words) == sorted(given_words)
        and given.islower()
    )
    if (
        not expected_words
        or not given_words
        or is_reordered
        or set(expected_words) ^ set(given_words) in ({"no"}, {"not"})
    ):
        return ""
    if expected_words == given_words:
        return "differs only in signs or small words"
    if _is_inflected(expected_words, given_words):
        return "is another form of the expected words"
    if len(expected_words) == 1 and len(expected_words[0]) > _STEM_CHARS + 2 and expected.isalpha():
        passage_words = tokens(passage.text.casefold())
        if len(passage_words) > 3 and any(
            word.startswith(expected_words[0][:_STEM_CHARS]) for word in passage_words
        ):
            return _PARAPHRASE
    distinctive = set(expected_words) - set(tokens(last_question(question).casefold()))
    if distinctive and distinctive < set(expected_words) and distinctive <= set(given_words):
        return _OTHER_NAME
    if _may_be_the_name(expected, given, expected_words, given_words, question):
        return _OTHER_NAME
    if (
        not expected[0].isupper()
        and len(expected.split()) > 2
        and set(expected_words) & set(given_words)
    ):
        return _PARAPHRASE
    is_explanation = not passage.stated and _ASKS_FOR_EXPLANATION.match(last_question(question))
    return _PARAPHRASE if is_explanation and len(passage.text.split()) > 1 else ""


def _significant_words(text: str) -> list[str]:
    return [word for word in tokens(text.casefold()) if word not in _SMALL_WORDS]


def _has_the_same_digits(expected: str, text: str) -> bool:
    """Whether a text has each number of a code, a span or a telephone number, in the same order."""
    expected_numbers = _DIGITS.findall(expected)
    given_numbers = _DIGITS.findall(text)
    expected_digits = "".join(expected_numbers)
    if len(expected_digits) >= _PHONE_DIGITS:
        return expected_digits[-_PHONE_DIGITS:] in "".join(given_numbers)
    is_code = " " not in expected and len(expected_numbers) == 1  # B-52 is not F-52.
    if is_code or not expected_numbers:
        return False
    return occur_in_order(expected_numbers, given_numbers)


def _is_inflected(expected_words: list[str], given_words: list[str]) -> bool:
    """Whether the words differ only in a plural or, outside English, in a last letter."""
    if [word.removesuffix("s") for word in expected_words] == [
        word.removesuffix("s") for word in given_words
    ]:
        return True
    stems = [word[:-1] for word in expected_words if len(word) > 4 and not word.isascii()]
    if len(stems) < len(expected_words):
        return False
    return all(any(word.startswith(stem) for word in given_words) for stem in stems)


def _may_be_the_name(
    expected: str, given: str, expected_words: list[str], given_words: list[str], question: str
) -> bool:
    """Whether an answer is a part of the expected name, a longer form of it, or its initials."""
    if expected[0].isupper():
        if set(given_words) < set(expected_words) or set(expected_words) < set(given_words):
            return True
        if (
            len(expected_words) == len(given_words) == 1
            and len(given_words[0]) == 3
            and expected_words[0].startswith(given_words[0])
        ):
            return True  # As "Tue" is.
        has_initials = re.search(r"\b[A-Z]\.", f"{expected} {given}")
        is_person = has_initials or ASKS_FOR_PERSON.search(last_question(question))
        if is_person and len(expected_words) > 1 and expected_words[-1] in given_words:
            return True
    return _abbreviates(ARTICLE.sub("", given), expected_words) or _abbreviates(
        expected, given_words
    )


def _abbreviates(text: str, words: list[str]) -> bool:
    """Whether a text is in capitals and starts with the initials of these words."""
    initials = "".join(word[0] for word in words).upper()
    letters = text.replace(".", "")
    is_abbreviation = letters.isalpha() and letters.isupper()
    return len(words) > 1 and is_abbreviation and letters.startswith(initials)
