"""Labels, names and short phrases as answers.

An output gives a phrase as its answer when the phrase stands, whole and affirmed, in the sentence
that answers the question. Anywhere else it is only a mention. This module finds that sentence,
and `phrase_mentions` reads it.
"""

import re

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate, last_question
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, content_words, short_answer
from evalcore.scorers.answers.phrase_mentions import ExpectedPhrase
from evalcore.scorers.answers.phrasing import FUNCTION_WORDS
from evalcore.scorers.parsing.words import occur_in_order, tokens

_SHORT_WORDS = 4
_MAX_SENTENCES = 60


def phrase_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The phrase that an output gives as its answer."""
    phrase = ExpectedPhrase(expected, question)
    if output.stated:
        return [phrase.read(output.stated)]
    sentences = [sentence for sentence in output.sentences[:_MAX_SENTENCES] if sentence.text]
    if len(output.sentences) > _MAX_SENTENCES:
        sentences.append(output.sentences[-1])
    if not sentences:
        return []
    if output.breaks_off:
        opening = sentences[0]
        return [] if _introduces(opening) else [phrase.read(opening)]
    answering = _answering_sentence(sentences, question)
    candidate = phrase.read(answering)
    if candidate.right is not False or phrase.mentions(answering):
        return [candidate]
    others = [
        sentence
        for sentence in sentences
        if sentence is not answering and phrase.mentions(sentence)
    ]
    if not others and _is_spread_over(output, expected):
        return [Candidate(expected, None, "may be spread over several sentences")]
    if _is_emphatic(answering):
        return [candidate]
    if not answering.bold and not _gives_short_answer(answering):
        for sentence in (sentences[0], sentences[-1]):
            if sentence in others and _gives_short_answer(sentence) and phrase.read(sentence).right:
                return [phrase.read(sentence)]
    if any(phrase.read(sentence).right is not False for sentence in others):
        return [Candidate(expected, None, IN_PASSING)]
    return [candidate]


def _is_spread_over(output: Output, expected: str) -> bool:
    """Whether the output has each word of a phrase in order, as the steps of "File > Save" are."""
    words = tokens(expected.casefold())
    if len(words) < 2 or len(output.sentences) < 2:
        return False
    return occur_in_order(words, tokens(output.text.casefold()))


def _answering_sentence(sentences: list[Passage], question: str) -> Passage:
    """A conclusion, an emphatic opening or closing, or the sentence that repeats most of the question."""
    closing = sentences[-1]
    is_all_bold = closing.bold == [closing.text] and _is_emphatic(closing) and not sentences[0].bold
    if len(sentences) == 1 or closing.concludes or is_all_bold:
        return closing
    for sentence in (sentences[0], closing):
        if _is_emphatic(sentence):
            return sentence
    has_bold = [sentence for sentence in sentences if sentence.bold]
    if has_bold == sentences[:1] and not _introduces(sentences[0]):
        return sentences[0]
    asked = content_words(last_question(question))
    informative = [
        sentence
        for sentence in sentences
        if content_words(sentence.text) - asked and not _introduces(sentence)
    ]
    return max(informative or sentences, key=lambda sentence: sentence.shared_with(asked))


def _is_emphatic(sentence: Passage) -> bool:
    """Whether it is a few words alone, or ends in the only words that are in bold."""
    if len(sentence.bold) == 1 and sentence.text.endswith(sentence.bold[0].rstrip(".")):
        return not _introduces(sentence)
    words = tokens(sentence.text.casefold())
    is_short = 0 < len(words) <= 3 and not FUNCTION_WORDS.intersection(words[1:])
    is_short = is_short and not sentence.text.endswith("!")
    return is_short and not _introduces(sentence) and words[0] not in ("i", "let", "hmm", "well")


def _introduces(sentence: Passage) -> bool:
    opening = re.match(r"(?i)let's|let me|to [a-z]+ |first\b|(?:we|i) need", sentence.text)
    return bool(opening) or sentence.text.endswith((":", "?"))


def _gives_short_answer(sentence: Passage) -> bool:
    """Whether it is an answer and little else, as in "The opposite of smooth is rough"."""
    return len(tokens(short_answer(sentence))) <= _SHORT_WORDS
