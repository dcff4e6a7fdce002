"""Whether one passage gives an expected phrase as its answer, or only mentions it."""

import re
import unicodedata
from typing import NamedTuple

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate, last_question
from evalcore.scorers.answers.passages import Passage, content_words, short_answer
from evalcore.scorers.answers.phrasing import (
    ARTICLE,
    ASKS_FOR_PERSON,
    COMPLEMENT,
    LINKING_VERB,
    SMALL_MODIFIERS,
)
from evalcore.scorers.answers.resemblance import resemblance
from evalcore.scorers.parsing.patterns import unicode_pattern
from evalcore.scorers.parsing.words import UNSPACED, is_denied, tokens

_NEGATIVE_PREFIX = re.compile(r"\A(?:in|im|un|ir|non-?)(?=[a-z]{4})", re.IGNORECASE)
_LINK = re.compile(LINKING_VERB, re.IGNORECASE)
_DIRECTLY_LINKED = re.compile(
    rf"(?:{LINKING_VERB}|specifically|namely) ?{SMALL_MODIFIERS}\"?\Z", re.I
)
_CONTRAST = re.compile(r",? \b(?:but|however|whereas)\b,? |; ", re.IGNORECASE)
_NOT_ASSERTED = re.compile(
    r"\b(?:(?:many|some|people|you|one)(?: \w+)? (?:think|believe|assume|say|guess|expect|suspect)|although"
    r"|aunque|obwohl|bien que|(?<!the )(?<!all )(?<!among )others|other sources|according to some"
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
_ID = r"(?=[\w./-]*(?:\d|\w[_.]\w))[\w./-]+"
_LIST_OF_IDS = re.compile(rf"{_ID}(?:(?:[,;]| ?\|) ?{_ID})+")
_LIST_OF_WORDS = re.compile(r"\w+(?:[,;] ?\w+){2,}\.?")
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


class Mention(NamedTuple):
    """One occurrence of the expected phrase in a passage, with the text on either side."""

    before: str
    text: str
    after: str


def _without_accents(text: str) -> str:
    """Each Latin letter without its accents. The length stays the same."""
    if text.isascii():
        return text
    return re.sub("[À-ɏ]", lambda letter: unicodedata.normalize("NFD", letter[0])[0], text)


class ExpectedPhrase:
    """An expected phrase, which can be looked for in the passages of an output."""

    def __init__(self, expected: str, question: str) -> None:
        self._expected = ARTICLE.sub("", expected)
        self._asks_who = bool(ASKS_FOR_PERSON.search(last_question(question)))
        self._question = question
        self._asked = content_words(question)
        parts = re.split(r"(?:[\s_]|(?<=\w)-(?=\w)|[.,](?!\d))+", _without_accents(self._expected))
        body = _BETWEEN_WORDS.join(re.escape(part) for part in parts if part) or re.escape(expected)
        joined = rf"[^\W{UNSPACED}\p{{Hangul}}]"
        self._pattern = unicode_pattern(
            rf"(?i)(?<!{joined}(?={joined})|\d[.,](?=\d)|-(?=\d)){body}"
            rf"(?!(?<={joined}){joined}|[+#@]|(?<=\d)[.,]\d|\.(?-i:[a-z]{{2,3}}\b))"
        )

    def mentions(self, passage: Passage) -> list[Mention]:
        """Each place at which the phrase stands as whole words."""
        text = passage.text
        mentions = []
        for match in self._pattern.finditer(_without_accents(text)):
            start, end = match.span()
            mentions.append(Mention(before=text[:start], text=text[start:end], after=text[end:]))
        return mentions

    def read(self, passage: Passage) -> Candidate:
        """Whether a passage gives the phrase as its answer."""
        mentions = self.mentions(passage)[:10]
        affirmed = [mention for mention in mentions if not is_denied(mention.before, mention.after)]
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

    def _doubt(self, mention: Mention, passage: Passage) -> str:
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

    def _has_alternatives(self, mention: Mention) -> bool:
        """Whether it stands beside other guesses: after "or", or in a list of names."""
        before = mention.before[-100:]
        if _ALTERNATIVE_BEFORE.search(before) or _ALTERNATIVE_AFTER.match(mention.after):
            return True
        if " " not in mention.text and _SPAN.fullmatch("".join(mention)):
            return True  # As in "low to medium".
        is_one_item = not re.search(r"[,;|\s]", mention.text)
        whole = "".join(mention)[:300].rstrip(",;| ")
        if is_one_item and (_LIST_OF_IDS.fullmatch(whole) or _LIST_OF_WORDS.fullmatch(whole)):
            return True  # As in "A17,B98,B99" and "apple, pear, plum".
        if not mention.text[0].isupper():
            return False
        previous = _LISTED_BEFORE.search(before)
        following = _LISTED_AFTER.match(mention.after)
        if previous and previous[2] == "," and not mention.after.startswith(","):
            return False  # As in "Paris, France" or "Well, Paris".
        return any(name and self._is_new(name[1]) for name in (previous, following))

    def _is_afterthought(self, clause: str) -> bool:
        """Whether it is in a remark that follows another answer: "Brontë, a rival of Austen"."""
        opening, comma, remark = clause.rpartition(", ")
        if not comma or not remark.strip('" ') or _LINK.search(remark):
            return False
        if _DIRECTLY_LINKED.search(remark) or opening.startswith(_LEADS_IN):
            return False
        new_in_opening = content_words(opening) - self._asked
        new_in_remark = content_words(remark) - self._asked
        return bool(new_in_opening and new_in_remark)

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
        for complement in COMPLEMENT.finditer(before):
            is_finished = complement.end() < len(before.rstrip('" '))
            is_new = content_words(complement[1]) - self._asked
            if is_finished and is_new and not re.match(r"not\b", complement[1]):
                return True
        return False

    def _is_part_of_more(self, mention: Mention) -> bool:
        """Whether a neighbouring word may make it another thing, as in "sea lion"."""
        if unicode_pattern(_JOINED_BEFORE).search(mention.before[-1:]):
            return bool(unicode_pattern(r"[\p{Han}\p{Katakana}]").match(mention.text))
        if mention.after.startswith("'s ") and self._asks_who:
            return True  # As in "Austen's sister".
        is_name = not mention.text[0].islower()
        before = _WORD_BEFORE.search(mention.before[-40:])
        after = _WORD_AFTER.match(mention.after)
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

    def _is_other_name(self, word: re.Match[str], mention: Mention) -> bool:
        """Whether a word before a name makes it another: "Equatorial Guinea", but no first name."""
        if not word[1][0].isupper() or word[1].endswith("ly") or not self._is_new(word[1]):
            return False
        return not self._asks_who and not mention.before.endswith(f"by {word[0]}")

    def _is_new(self, word: str) -> bool:
        """Whether a word carries a meaning that the question does not already have."""
        if word.casefold() in _ADDS_NOTHING and not (word == "sea" and self._expected.islower()):
            return False
        return bool(content_words(word) - self._asked) and not _LINK.fullmatch(word)
