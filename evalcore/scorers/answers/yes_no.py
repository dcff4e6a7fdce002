"""Yes or no, and true or false, as answers."""

import re

from evalcore.scorers.answers.candidates import Candidate, last_question, stated_candidates
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, content_words
from evalcore.scorers.answers.phrasing import LINKING_VERB

_YES = (
    "yes true yeah yep yup absolutely ja wahr oui vrai sí sì verdadero verdadeiro sim vero да "
    "vraie verdadera verdadeira 正确的 对的 真的 "
    "是的 是 对 正确 真 はい 예 네"
)
_NO = (
    "no false nope nein falsch non faux fausse falso falsa não nee нет "
    "不是 否 不对 错误 错 假 错误的 错的 假的 いいえ 아니요 아니오"
)
_MEANINGS = {**dict.fromkeys(_YES.split(), True), **dict.fromkeys(_NO.split(), False)}
_JUDGEMENTS = {"correct": True, "accurate": True, "incorrect": False, "inaccurate": False}
"""They answer a true-or-false question only when said of the statement."""
_FLAGS = {"y": True, "t": True, "1": True, "n": False, "f": False, "0": False}
"""They stand for yes or no only as a whole answer."""
_WORD = "|".join(sorted(_MEANINGS, key=len, reverse=True))
_ENDS_CLAUSE = (
    r"(?=\"?(?:[,.;:!。、)(\n]| [-(|]|-\w+ |です|\Z| (?:because|since|as|but|rather than)\b))"
)
_OPENS = re.compile(rf"\W{{0,3}}(?:\(?[A-E]\) )?(not )?({_WORD}){_ENDS_CLAUSE}", re.IGNORECASE)
_OPENS_STATEMENT = re.compile(
    rf"\W{{0,3}}(?:\w+ly |therefore |thus |indeed |still )?(not )?(?!no (?:one|idea|longer|way)|non?\b-)"
    rf"({_WORD})(?![a-z])(?! (?:and|or)\b)",
    re.IGNORECASE,
)
_LINKED = re.compile(
    rf"(?:{LINKING_VERB}|\b(?:so|but|donc|therefore|thus|hence|say|land on|(?:that|it) to"
    r"|gives?(?: us)?|yields?|get|returns?|becomes|holds|prints?|reduces to"
    r"|(?:go|left|ends? up|leaves us) with|results in|leaves|comes out(?: as)?)\b,?|所以,?|因此,?|\|)"
    r" ?(?:(?:therefore|thus|indeed|also|\w+ly|a) )*"
    rf"(not |n't )?\"?({_WORD}){_ENDS_CLAUSE}",
    re.IGNORECASE,
)
_JUDGED = re.compile(
    rf"\b(?:statement|claim|that|this)(?: is|'s) (not )?({'|'.join(_JUDGEMENTS)})\b", re.IGNORECASE
)
_BOTH = re.compile(
    r"\W*(?:yes(?: or | and |/)no|true(?: or |/)false)\b(?! (?:is|=))", re.IGNORECASE
)
_HEDGED = re.compile(
    r"\b(?:if|whether|unless|might|may|could|would(?! (?:have to )?(?:\Z|say))|perhaps|either"
    r"|assume|sounds like|when|while|although|though)\b",
    re.IGNORECASE,
)
_CONTRADICTED = re.compile(r"\"?, (?:but|yet|however)\b")
_AUXILIARY = re.compile(
    r"(?:\A|[,:] )(?:is|are|was|were|do|does|did|can|will|has|have) ([^,]*)\Z", re.IGNORECASE
)
_NEGATION = re.compile(r"\b(?:not|never|cannot|no longer)\b|n't\b", re.IGNORECASE)
_REASON = re.compile(r"\A(?:as|because|since|given that) [^,]*,|(?:,? (?:because|since)|, as)\b.*")
"""A clause that gives a reason, whose "not" is no answer to the question."""
_CLAUSE_END = re.compile(r",? and |, not ")
_SUBJECTS = content_words("sentence statement claim")
_SAME_MEANING = (
    (re.compile(r"\b(?:lies?|(?:is )?lying|is a liar)\b"), "not tell the truth"),
    (re.compile(r"\btelling\b"), "tell"),
    (re.compile(r"\b(?:are|end up|brings? you) back (?:at|to)\b"), "return to"),
    (re.compile(r"\b(?:im|in|un)(?=plausible|possible|valid|likely|true)"), "not "),
    (re.compile(r"\b(?:following|given)\b"), ""),
)
"""Rewordings that let a sentence be held against the question that it answers."""


def expected_yes_or_no(text: str) -> bool | None:
    """What an expected answer means, if it is one of the words for yes or no."""
    return _MEANINGS.get(text.casefold())


def flag_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The yes or no in an output, if the expected answer is a flag such as Y, F or 1."""
    wanted = _FLAGS.get(expected.casefold())
    if wanted is None or (expected.isdecimal() and re.search(r"\d", output.text)):
        return []
    candidates = yes_no_candidates(output, wanted, question)
    return [candidate for candidate in candidates if candidate.right is not None]


def yes_no_candidates(output: Output, wanted: bool, question: str) -> list[Candidate]:
    """The yes or no that an output states, opens with or concludes with."""

    def read(passage: Passage) -> list[Candidate]:
        is_whole = passage.stated or len(output.sentences) == 1
        alone = (_FLAGS | _JUDGEMENTS).get(passage.text.casefold()) if is_whole else None
        if alone is not None:
            return [Candidate(passage.text, alone == wanted)]
        return _read(passage, wanted, question)

    stated = stated_candidates(output, read)
    if stated is not None:
        return stated
    if not output.sentences:
        return []
    opening, closing = output.sentences[0], output.sentences[-1]
    first, last = read(opening), read(closing)
    if first and (_OPENS.match(opening.text) or " " not in opening.text):
        is_conclusion = closing.concludes and closing.main_clause_start == 0
        return first + last if is_conclusion else first
    if output.breaks_off or closing.declines:
        return []
    if first and _is_verdict(opening):
        return last if last and (closing.concludes or _is_verdict(closing)) else first
    if last:
        return last
    for sentence in (*reversed(output.sentences[-3:]), *output.sentences[:2]):
        if (sentence.concludes or _is_verdict(sentence)) and (concluded := read(sentence)):
            return concluded
    if len(output.sentences) <= 3 and _answer_in_words(opening, question) is not None:
        return first
    if any(sentence.declines for sentence in output.sentences[:3]):
        return []
    text = output.stated.text if output.stated else output.text
    return [Candidate(text, None, "does not say yes or no")]


def _read(passage: Passage, wanted: bool, question: str) -> list[Candidate]:
    """The yes or no in one passage."""
    text = passage.text
    if passage.stated and _BOTH.match(text):
        return [Candidate(text, None, "gives both answers")]
    opening = (_OPENS_STATEMENT if passage.stated else _OPENS).match(text)
    linked = [*_JUDGED.finditer(text), *_LINKED.finditer(text)]
    linked = [match for match in linked if not _HEDGED.search(_clause_before(text, match.start()))]
    linked = [match for match in linked if not _CONTRADICTED.match(text, match.end())]
    if passage.declines and not opening:
        return []
    match = opening or (linked[-1] if linked else None)
    if match is None:
        meaning = _answer_in_words(passage, question)
        return [] if meaning is None else [Candidate(text, meaning == wanted)]
    meaning = (_MEANINGS | _JUDGEMENTS).get(match[2].casefold())
    if match[1]:
        return [Candidate(f"not {match[2]}", meaning != wanted)]
    return [Candidate(match[2], meaning == wanted)]


def _is_verdict(sentence: Passage) -> bool:
    """Whether a sentence is about the whole question, and not a step towards its answer."""
    if sentence.written.startswith("**") and _OPENS.match(sentence.text):
        return True
    subject = (
        r"(?:(?:the|this|that) (?:\w+ )?(?:statement|claim|sentence|expression)|that|this|it)\b"
    )
    return bool(re.match(subject, sentence.text, re.IGNORECASE))


def _clause_before(text: str, end: int) -> str:
    return re.split(r"[,;] ", text[max(0, end - 200) : end])[-1]


def _answer_in_words(passage: Passage, question: str) -> bool | None:
    """Yes or no, if a sentence repeats the whole question, as "Bo lies" does "Does Bo lie?"."""
    asked = _AUXILIARY.search(last_question(question)[-300:]) if "?" in question else None
    if asked is None or passage.text.endswith("?"):
        return None
    claim, sentence = _reworded(asked[1]), _reworded(passage.text[passage.main_clause_start :])
    sentence = _REASON.sub("", sentence)
    words = content_words(_NEGATION.sub("", claim)) - _SUBJECTS
    clause = sentence if " and " in claim else _CLAUSE_END.split(sentence)[0]
    clause_words = content_words(_NEGATION.sub("", clause))
    repeats_claim = bool(words) and words <= clause_words and len(clause_words - words) <= 3
    if not repeats_claim or _HEDGED.search(sentence):
        return None
    denials = len(_NEGATION.findall(clause)) - len(_NEGATION.findall(claim))
    return denials == 0 if abs(denials) < 2 else None


def _reworded(text: str) -> str:
    text = text.casefold()
    for pattern, wording in _SAME_MEANING:
        text = pattern.sub(wording, text)
    return text
