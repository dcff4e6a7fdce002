"""Finding the labelled cases that a rubric's own text names or quotes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from evalcore.analysis.labels.split import is_held_out
from evalcore.records.datasets import Case
from evalcore.records.question_keys import question_key, question_of
from evalcore.records.rubrics import Rubric

Phrase = tuple[str, ...]

_PASSAGE_WORDS = 8
_SHORTEST_QUESTION = 4
_FEW_NAMED = 2
_SMALL_SHARE = 0.05
# Chinese and Japanese have no spaces, so every two of their characters count as a word.
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W_\u3040-\u9fff]+")
_COMMON_NUMBER = re.compile(r"\d{1,2}|\d0+|(19|20)\d\d|[^\W\d]\d|\d+(st|nd|rd|th)")
_BEFORE_AN_AMOUNT = re.compile(
    r".{1,2}|\d+|about|above|and|are|below|between|for|from|give|least|most|over|scores?|than|the"
    r"|under|with|within"
)


def named_questions(rubric: Rubric, cases: Iterable[tuple[Case, Sequence[str]]]) -> set[str]:
    """Return the keys of the questions that a rubric was written to fit, going by its text.

    `cases` has the labelled cases, each with its answers. A phrase names a case only if no other
    question has it: what several cases share is a rule, and may well hold for new ones.
    """
    own_phrases = {phrase for text in _texts(rubric) for phrase in _rubric_phrases(_words(text))}
    owners: dict[Phrase, set[str]] = defaultdict(set)
    labelled = set()
    for case, answers in cases:
        question = question_of(case)
        labelled.add(question)
        for phrase in own_phrases.intersection(_case_phrases(case, answers)):
            owners[phrase].add(question)
    named = {question for found in owners.values() if len(found) == 1 for question in found}
    named |= labelled & {question_key(example.question) for example in rubric.examples}
    return _with_picked_halves(named, labelled)


def _with_picked_halves(named: set[str], labelled: set[str]) -> set[str]:
    """Add the whole of a half in which many cases are named.

    People name the cases that the judge got wrong, so the rest of that half would flatter it.
    """
    seen = set(named)
    for side in {is_held_out(question) for question in named}:
        half = {question for question in labelled if is_held_out(question) == side}
        if len(half & named) > max(_FEW_NAMED, _SMALL_SHARE * len(half)):
            seen |= half
    return seen


def _texts(rubric: Rubric) -> Iterator[str]:
    yield rubric.description
    yield from rubric.guidelines
    for criterion in rubric.criteria:
        yield from (criterion.name, criterion.description)
        yield from (criterion.low, criterion.middle, criterion.high)
    for example in rubric.examples:
        yield from (example.question, example.answer, example.other_answer or "", example.reason)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _runs_of(words: Sequence[str], length: int) -> Iterator[Phrase]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def _rubric_phrases(words: Sequence[str]) -> Iterator[Phrase]:
    """Yield what could name a case: "a7x9", "4107", "parcel 17", a short question or a passage."""
    for before, word in _runs_of(["", *words], 2):
        if any(character.isdigit() for character in word):
            if not _COMMON_NUMBER.fullmatch(word):
                yield (word,)
            if before and not _BEFORE_AN_AMOUNT.fullmatch(before):
                yield before, word
    for length in range(_SHORTEST_QUESTION, _PASSAGE_WORDS + 1):
        yield from _runs_of(words, length)


def _case_phrases(case: Case, answers: Sequence[str]) -> Iterator[Phrase]:
    id_words = _words(case.id)
    yield from (("case", *id_words), ("row", *id_words))
    if not case.id.isdigit():
        yield from _runs_of(id_words, 1)
        yield tuple(id_words)
    question = _words(case.identity_without_background)
    yield tuple(question)
    for words in (question, *map(_words, answers)):
        for length in (1, 2, _PASSAGE_WORDS):
            yield from _runs_of(words, length)
