"""Labels, names and short phrases as answers.

An output gives a phrase as its answer when the phrase stands, whole and affirmed, in the sentence
that answers the question. Anywhere else it is only a mention.
"""

import re
import unicodedata
from typing import NamedTuple

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate, last_question
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, content_words
from evalcore.scorers.answers.phrasing import ARTICLE, ASKS_FOR_PERSON, FUNCTION_WORDS, LINKING_VERB
from evalcore.scorers.answers.resemblance import resemblance
from evalcore.scorers.words import UNSPACED, compiled, is_denied, tokens

_NEGATIVE_PREFIX = re.compile(r"\A(?:in|im|un|ir|non-?)(?=[a-z]{4})", re.IGNORECASE)
_LINK = re.compile(LINKING_VERB, re.IGNORECASE)
_ADVERBS = (
    r"(?:(?:the|an?|called|named|in|by|as|\w+ly|most|very|overall|indeed|therefore|thus|quite) )*"
)
_DIRECTLY_LINKED = re.compile(rf"(?:{LINKING_VERB}|specifically|namely) ?{_ADVERBS}\"?\Z", re.I)
_COMPLEMENT = re.compile(rf"{LINKING_VERB} ?{_ADVERBS}\"?([^,;(\"]*)", re.IGNORECASE)
_CONTRAST = re.compile(r",? \b(?:but|however|whereas)\b,? |; ", re.IGNORECASE)
_NOT_ASSERTED = re.compile(
    r"\b(?:(?:many|some|people|you|one)(?: \w+)? (?:think|believe|assume|say|guess|expect|suspect)|although"
    r"|aunque|obwohl|bien que"
    r"|though|while|unlike|whether|if|near|than|mistaken\w*|used to|formerly|previously"
    r"|wrongly|falsely|incorrectly|confused|(?:might|may|could) (?:be|seem)"
    r"|seems?|looks?|except|instead of)\b[^,]*\Z",
    re.IGNORECASE,
)
_OR = r"(?:\b(?:or|oder|ou)\b|/|或者?|还是|または|หรือ|또는)"
_ALTERNATIVE_BEFORE = re.compile(
    rf"{_OR} ?(?:maybe |possibly |the )?\"?\Z|\bbetween (?:\w+ and )?\Z", re.IGNORECASE
)
_ALTERNATIVE_AFTER = re.compile(rf"\"?(?:, \w+)*,? ?{_OR}|\"?, [A-Z]\w+,(?: and)? [A-Z]\w+\Z")
_BETWEEN_WORDS = r"(?:[\s_.,-]{0,3}|(?<=\d) to (?=\d))"
_SPAN = re.compile(r"\w+ to \w+")
_NEXT_CLAUSE = re.compile(r",? (?:and|but|while|whereas) ")
_LISTED_BEFORE = re.compile(r"\b([A-Z]\w+)(,? and|,) \Z")
_LISTED_AFTER = re.compile(r",? and ([A-Z]\w+)(?: [A-Z]\w+)?\Z")
_WORD_BEFORE = re.compile(r"\b([A-Za-zÀ-ɏ'][A-Za-zÀ-ɏ']*)[ -]\Z")
_WORD_AFTER = re.compile(r"[ -]([A-Za-zÀ-ɏ]+)")
_CHANGES_MEANING = frozenset(
    """new north south east west northern southern eastern western central upper lower great little
    anti semi pre post ex vice partially partly somewhat slightly barely less""".split()
)
_ADDS_NOTHING = frozenset(
    """mount mt lake river ocean sea sir dr planet called named very most quite overall indeed
    therefore thus answer final category label sentiment class""".split()
)
_JOINED_BEFORE = r"(?![是为為在于於叫的即到了称])[\p{Han}\p{Katakana}]\Z"
_LEADS_IN = ("So", "Thus", "Therefore", "Well", "In ", "Based on", "According to", "Yes")
_SHORT_WORDS = 4
_MAX_SENTENCES = 60


class _Mention(NamedTuple):
    """The expected phrase in a passage."""

    before: str
    text: str
    after: str


def phrase_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The phrase that an output gives as its answer."""
    phrase = _Phrase(expected, question)
    if output.stated:
        return [phrase.read(output.stated)]
    sentences = [each for each in output.sentences[:_MAX_SENTENCES] if each.text]
    sentences += output.sentences[_MAX_SENTENCES:][-1:]
    if not sentences:
        return []
    if output.breaks_off:
        opening = sentences[0]
        return [] if _introduces(opening) else [phrase.read(opening)]
    answering = _answering_sentence(sentences, question)
    candidate = phrase.read(answering)
    if candidate.right is not False or phrase.mentions(answering):
        return [candidate]
    others = [each for each in sentences if each is not answering and phrase.mentions(each)]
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
    words, said = tokens(expected.casefold()), iter(tokens(output.text.casefold()))
    return len(words) > 1 and len(output.sentences) > 1 and all(word in said for word in words)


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
    telling = [
        sentence
        for sentence in sentences
        if content_words(sentence.text) - asked and not _introduces(sentence)
    ]
    return max(telling or sentences, key=lambda sentence: sentence.shared_with(asked))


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


def short_answer(passage: Passage) -> str:
    """What follows "is" in a passage, or else all of it."""
    complement = _COMPLEMENT.search(passage.text)
    return (complement[1].strip(" .") if complement else "") or passage.text


def _without_accents(text: str) -> str:
    """Each Latin letter without its accents. The length stays the same."""
    if text.isascii():
        return text
    return re.sub("[À-ɏ]", lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)


class _Phrase:
    """An expected phrase, and how a passage bears on it."""

    def __init__(self, expected: str, question: str) -> None:
        self._expected = ARTICLE.sub("", expected)
        self._asks_who = bool(ASKS_FOR_PERSON.search(last_question(question)))
        self._question = question
        self._asked = content_words(question)
        parts = re.split(r"(?:[\s_]|(?<=\w)-(?=\w)|[.,](?!\d))+", _without_accents(self._expected))
        body = _BETWEEN_WORDS.join(re.escape(part) for part in parts if part) or re.escape(expected)
        joined = rf"[^\W{UNSPACED}\p{{Hangul}}]"
        self._pattern = compiled(
            rf"(?i)(?<!{joined}(?={joined})|\d[.,](?=\d)|-(?=\d)){body}"
            rf"(?!(?<={joined}){joined}|[+#@]|(?<=\d)[.,]\d|\.(?-i:[a-z]{{2,3}}\b))"
        )

    def mentions(self, passage: Passage) -> list[_Mention]:
        """Each place at which the phrase stands as whole words."""
        text = passage.text
        return [
            _Mention(text[: found.start()], text[found.start() : found.end()], text[found.end() :])
            for found in self._pattern.finditer(_without_accents(text))
        ]

    def read(self, passage: Passage) -> Candidate:
        """Whether a passage gives the phrase as its answer."""
        mentions = self.mentions(passage)[:10]
        affirmed = [each for each in mentions if not is_denied(each.before, each.after)]
        if mentions and not affirmed:
            return Candidate(passage.text, False)
        if not mentions:
            given = short_answer(passage)
            if self._means_the_same(given):
                return Candidate(given, True)
            doubt = resemblance(self._expected, given, passage, self._question)
            return Candidate(given, None if doubt else False, doubt)
        doubts = [self._doubt(mention, passage) for mention in affirmed]
        if "" in doubts:
            return Candidate(affirmed[0].text, True)
        return Candidate(affirmed[0].text, None, doubts[0])

    def _means_the_same(self, given: str) -> bool:
        """Whether an answer is "not valid" for "invalid", or a usual form of a person's name."""
        affirmative = _NEGATIVE_PREFIX.sub("", self._expected)
        if affirmative != self._expected and given.casefold() == f"not {affirmative.casefold()}":
            return True
        if given.replace("-", "").casefold() == self._expected.casefold() and given[:1].isalpha():
            return given[-1].isalpha()  # As "e-mail" is "email".
        names = self._expected.split()
        if len(names) == 2 and given.isalpha() and self._is_completed_by_question(given, names):
            return True
        if not self._asks_who or len(names) < 2 or not names[-1].istitle():
            return False
        with_middle_name = (
            rf"(?:\w+ by )?{re.escape(names[0])} [A-Z][\w.]* {re.escape(names[-1])}\b"
        )
        return given == names[-1] or bool(re.match(with_middle_name, given))

    def _is_completed_by_question(self, given: str, words: list[str]) -> bool:
        """Whether the word that is left out is the question's own, as in "Which ocean?" "Pacific"."""
        rest = [word for word in words if word.casefold() != given.casefold()]
        asked = tokens(last_question(self._question).casefold())
        return len(rest) == 1 and rest[0].casefold() in asked and given.casefold() not in asked

    def _doubt(self, mention: _Mention, passage: Passage) -> str:
        """Why a mention may not be the answer; empty if it is."""
        if self._has_alternatives(mention):
            return "is one of several candidates"
        if self._is_part_of_more(mention) and passage.bold != [mention.text]:
            return "is only part of a longer phrase"
        if passage.stated and not mention.before:
            return ""
        if passage.declines or passage.text.endswith("?"):
            return IN_PASSING
        if any(mention.text in part for part in passage.bold) and len(passage.bold) == 1:
            return ""
        *earlier, clause = _CONTRAST.split(mention.before[-300:])
        if _NOT_ASSERTED.search(clause):
            return IN_PASSING
        asserted = [part for part in earlier if not _NOT_ASSERTED.search(part.split(",")[0])]
        if self._has_rival(", ".join([*asserted, clause])):
            return IN_PASSING
        if self._is_afterthought(clause) or self._is_answered_later(clause, mention.after):
            return IN_PASSING
        contrasted = _CONTRAST.split(mention.after[:300])[1:]
        if not _DIRECTLY_LINKED.search(clause) and any(map(_LINK.search, contrasted)):
            return IN_PASSING
        return ""

    def _has_alternatives(self, mention: _Mention) -> bool:
        """Whether it stands beside other guesses: after "or", or in a list of names."""
        before = mention.before[-100:]
        if _ALTERNATIVE_BEFORE.search(before) or _ALTERNATIVE_AFTER.match(mention.after):
            return True
        if " " not in mention.text and _SPAN.fullmatch("".join(mention)):
            return True  # As in "low to medium".
        if not mention.text[0].isupper():
            return False
        neighbours = (_LISTED_BEFORE.search(before), _LISTED_AFTER.match(mention.after))
        if neighbours[0] and neighbours[0][2] == "," and not mention.after.startswith(","):
            return False  # As in "Paris, France" or "Well, Paris".
        return any(found and self._is_new(found[1]) for found in neighbours)

    def _is_afterthought(self, clause: str) -> bool:
        """Whether it is in a remark that follows another answer: "Brontë, a rival of Austen"."""
        opening, comma, remark = clause.rpartition(", ")
        if not comma or not remark.strip('" ') or _LINK.search(remark):
            return False
        if _DIRECTLY_LINKED.search(remark) or opening.startswith(_LEADS_IN):
            return False
        return bool(content_words(opening) - self._asked) and bool(
            content_words(remark) - self._asked
        )

    def _is_answered_later(self, clause: str, after: str) -> bool:
        """Whether a later clause fits the question better: "take in oxygen and emit carbon dioxide"."""
        rest, *later = _NEXT_CLAUSE.split(after[:300])
        shared = len(content_words(clause + rest) & self._asked)
        for part in later:
            if _LINK.search(part) and len(content_words(part) & self._asked) > shared > 0:
                return True
            if part.startswith("not ") and " not " in last_question(self._question):
                return True
        verb = re.match(r",? and ([a-z]+) \w", after)
        return bool(verb and content_words(verb[1]) & self._asked)

    def _has_rival(self, before: str) -> bool:
        """Whether the sentence has already answered with something else."""
        if re.search(r"(?:specifically|namely|known as) (?:the )?\"?\Z", before):
            return False
        for complement in _COMPLEMENT.finditer(before):
            is_finished = complement.end() < len(before.rstrip('" '))
            is_new = content_words(complement[1]) - self._asked
            if is_finished and is_new and not re.match(r"not\b", complement[1]):
                return True
        return False

    def _is_part_of_more(self, mention: _Mention) -> bool:
        """Whether a neighbouring word may make it another thing, as in "sea lion"."""
        if compiled(_JOINED_BEFORE).search(mention.before[-1:]):
            return bool(compiled(r"[\p{Han}\p{Katakana}]").match(mention.text))
        if mention.after.startswith("'s ") and self._asks_who:
            return True  # As in "Austen's sister".
        is_name = not mention.text[0].islower()
        before, after = _WORD_BEFORE.search(mention.before[-40:]), _WORD_AFTER.match(mention.after)
        if before and (before[1].casefold() in _CHANGES_MEANING or before[0].endswith("-")):
            return True
        if before and mention.text[0].isupper() and self._is_other_name(before, mention):
            return True
        if before and not is_name and self._is_new(before[1]) and not before[1].endswith("ly"):
            # After an article or "is", the word describes the phrase. Otherwise it is the verb.
            lead = mention.before[: -len(before[0])]
            if not lead or _DIRECTLY_LINKED.search(lead) or re.search(r"\b(?:an?|the) \Z", lead):
                return True
        if after and mention.text.split()[0].isupper() and after[1].isupper() and len(after[1]) > 1:
            return True  # As a query is with WHERE after it.
        if after is None or not self._is_new(after[1]):
            return False
        if is_name and after[1][0].isupper():
            return True
        ends_phrase = not re.match(r" [\w\"]", mention.after[after.end() :])
        return ends_phrase and not after[1].endswith("ly")

    def _is_other_name(self, word: re.Match[str], mention: _Mention) -> bool:
        """Whether a word before a name makes it another: "Equatorial Guinea", but no first name."""
        if not word[1][0].isupper() or word[1].endswith("ly") or not self._is_new(word[1]):
            return False
        return not self._asks_who and not mention.before.endswith(f"by {word[0]}")

    def _is_new(self, word: str) -> bool:
        if word.casefold() in _ADDS_NOTHING and not (word == "sea" and self._expected.islower()):
            return False
        return bool(content_words(word) - self._asked) and not _LINK.fullmatch(word)
