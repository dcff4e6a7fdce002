"""Why an answer that lacks the expected phrase may still mean it."""

import re

from evalcore.scorers.answers.candidates import last_question
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.answers.phrasing import ARTICLE, ASKS_FOR_PERSON, FUNCTION_WORDS
from evalcore.scorers.words import tokens

_PARAPHRASE = "may be a paraphrase"
_OTHER_NAME = "may be another form of the expected name"
_SMALL_WORDS = FUNCTION_WORDS - {"no", "not", "i"}
_STEM_CHARS = 6
_PHONE_DIGITS = 7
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
    ours, theirs = (
        [word for word in tokens(text.casefold()) if word not in _SMALL_WORDS]
        for text in (expected, given)
    )
    if _has_the_same_digits(expected, passage.text):
        return "may be another way to write the expected answer"
    if re.search(r"\d", expected) and re.search(r"\d", given) and ours[-1:] == theirs[-1:]:
        return ""  # Only the numbers differ, as in "5-7 days" and "7-10 days".
    is_reordered = ours != theirs and sorted(ours) == sorted(theirs) and given.islower()
    if not ours or not theirs or is_reordered or set(ours) ^ set(theirs) in ({"no"}, {"not"}):
        return ""
    if ours == theirs:
        return "differs only in signs or small words"
    if _is_inflected(ours, theirs):
        return "is another form of the expected words"
    if len(ours) == 1 and len(ours[0]) > _STEM_CHARS + 2 and expected.isalpha():
        said = tokens(passage.text.casefold())
        if len(said) > 3 and any(word.startswith(ours[0][:_STEM_CHARS]) for word in said):
            return _PARAPHRASE
    telling = set(ours) - set(tokens(last_question(question).casefold()))
    if telling and telling < set(ours) and telling <= set(theirs):
        return _OTHER_NAME
    if _may_be_the_name(expected, given, ours, theirs, question):
        return _OTHER_NAME
    if not expected[0].isupper() and len(expected.split()) > 2 and set(ours) & set(theirs):
        return _PARAPHRASE
    is_explanation = not passage.stated and _ASKS_FOR_EXPLANATION.match(last_question(question))
    return _PARAPHRASE if is_explanation and len(passage.text.split()) > 1 else ""


def _has_the_same_digits(expected: str, text: str) -> bool:
    """Whether a text has each number of a code, a span or a telephone number, in the same order."""
    ours, theirs = (re.findall(r"\d+(?:\.\d+)*", each) for each in (expected, text))
    if len("".join(ours)) >= _PHONE_DIGITS:
        return "".join(ours)[-_PHONE_DIGITS:] in "".join(theirs)
    is_code = " " not in expected and len(ours) == 1  # B-52 is not F-52.
    remaining = iter(theirs)
    return bool(ours) and not is_code and all(number in remaining for number in ours)


def _is_inflected(ours: list[str], theirs: list[str]) -> bool:
    """Whether the words differ only in a plural or, outside English, in a last letter."""
    if [word.removesuffix("s") for word in ours] == [word.removesuffix("s") for word in theirs]:
        return True
    stems = [word[:-1] for word in ours if len(word) > 4 and not word.isascii()]
    return len(stems) == len(ours) and all(any(w.startswith(s) for w in theirs) for s in stems)


def _may_be_the_name(
    expected: str, given: str, ours: list[str], theirs: list[str], question: str
) -> bool:
    """Whether an answer is a part of the expected name, a longer form of it, or its initials."""
    if expected[0].isupper():
        if set(theirs) < set(ours) or set(ours) < set(theirs):
            return True
        if len(ours) == len(theirs) == 1 and len(theirs[0]) == 3 and ours[0].startswith(theirs[0]):
            return True  # As "Tue" is.
        has_initials = re.search(r"\b[A-Z]\.", f"{expected} {given}")
        is_person = has_initials or ASKS_FOR_PERSON.search(last_question(question))
        if is_person and len(ours) > 1 and ours[-1] in theirs:
            return True
    for short, long in ((ARTICLE.sub("", given), ours), (expected, theirs)):
        initials = "".join(word[0] for word in long).upper()
        letters = short.replace(".", "")
        is_abbreviation = letters.isalpha() and letters.isupper()
        if len(long) > 1 and is_abbreviation and letters.startswith(initials):
            return True
    return False
