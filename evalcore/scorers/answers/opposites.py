"""Two opposite labels as answers, where the question offers both, as in "valid or invalid?".

Denying one label gives the other, so such an output is read like a yes or a no.
"""

import re

from evalcore.scorers.answers.candidates import IN_PASSING, Candidate, stated_candidates
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, content_words
from evalcore.scorers.answers.phrases import phrase_candidates
from evalcore.scorers.parsing.words import tokens

_NEGATIVE_PREFIXES = ("in", "im", "un", "ir", "il")
_MIN_STEM_CHARS = 4
_MAX_SENTENCES = 60
_NEW_CLAUSE = re.compile(r"[,;:] | - |\b(?:but|so|and|which|because|since|therefore|thus|hence)\b")
_NOT_ASSERTED = re.compile(
    r"\b(?:if|whether|unless|when|might|may|could|would(?! say| classify| call| have to say)|seems?"
    r"|looks?|appears?|sounds?|suppose|assum\w+|tempt\w+|though|although|while|unlike|to be|to make"
    r"|between|check\w*|determine|decide|at first|initially)\b|\A\W*(?:an?|no|every) \Z"
)
_CONDITION = re.compile(r"(?: \w+){0,2},? (?:only )?(?:if|when|unless|iff|means|requires)\b")
_DENIAL = re.compile(
    r"(?:\b(?:not|cannot|never|no longer|rather than)|n't)(?: (?!is\b|it's\b)[\w']+){0,4} \"?\Z"
)
_ANSWERED_NO = re.compile(r": (?:no|false)\b(?! \w)")


def opposite_offered(expected: str, question: str) -> str | None:
    """The opposite of an expected label, if the question offers a choice between the two alone."""
    label = expected.casefold()
    if not label.isalpha() or len(label) < _MIN_STEM_CHARS:
        return None
    words = set(tokens(question.casefold()))
    for prefix in _NEGATIVE_PREFIXES:
        for other in (prefix + label, label.removeprefix(prefix)):
            if other != label and other in words and _offers_both(question, label, other):
                return other
    return None


def _offers_both(question: str, label: str, other: str) -> bool:
    either = rf"\W?(?:{label}|{other})\b\W?"
    choice = rf"(?<!,) {either} or {either}(?!,? or\b)|:\n- {either}\n- {either}(?!\n- )"
    return bool(re.search(choice, question, re.IGNORECASE))


def opposite_candidates(
    output: Output, expected: str, opposite: str, question: str
) -> list[Candidate]:
    """The label that an output states or, with no statement, the one that its sentences assert."""
    label = expected.casefold()
    either = rf"(?:{label}|{opposite})"
    mention = re.compile(rf"(?<![\w-]){either}\b")
    both = re.compile(rf"\b{either}\"?(?: or |/)\"?{either}\b")

    def read(passage: Passage) -> list[Candidate]:
        text = passage.text.casefold()
        if passage.stated and both.match(text):
            return [Candidate(passage.text, None, "gives both answers")]
        if text.endswith("?") or passage.declines or "otherwise" in text:
            return []
        text = both.sub("", text)
        asserted = (_asserted(text, match, label) for match in mention.finditer(text))
        return [candidate for candidate in asserted if candidate]

    stated = stated_candidates(output, read)
    if stated is not None:
        return stated[:1]
    sentences = output.sentences[-_MAX_SENTENCES:]
    if not any(mention.search(sentence.text.casefold()) for sentence in sentences):
        return phrase_candidates(output, expected, question)
    if output.breaks_off:
        return read(output.sentences[0])
    closing = read(sentences[-1])
    if closing and (sentences[-1].concludes or sentences[-1].main_clause_start):
        return closing[-1:]
    asked = content_words(question)
    verdicts = [
        sentence for sentence in sentences[:-1] if _is_about_the_whole(sentence, mention, asked)
    ]
    asserted = [candidate for sentence in verdicts for candidate in read(sentence)] + closing
    return asserted or [Candidate(expected, None, IN_PASSING)]


def _is_about_the_whole(sentence: Passage, mention: re.Pattern[str], asked: set[str]) -> bool:
    """Whether it speaks of what the question asks about, unlike "The first step is valid"."""
    lead = mention.split(sentence.text.casefold())[0]
    subject = re.sub(r"\w+ly\b|n't|\bthis one\b", "", _NEW_CLAUSE.split(lead)[-1])
    return content_words(subject) <= asked


def _asserted(text: str, mention: re.Match[str], label: str) -> Candidate | None:
    """What one mention of either label asserts. None if it only supposes or defines."""
    clause = _NEW_CLAUSE.split(text[max(0, mention.start() - 200) : mention.start()])[-1]
    if _NOT_ASSERTED.search(clause) or _CONDITION.match(text, mention.end()):
        return None
    if _DENIAL.search(clause) or _ANSWERED_NO.match(text, mention.end()):
        return Candidate(f"not {mention[0]}", mention[0] != label)
    return Candidate(mention[0], mention[0] == label)
