"""Reading the claims in a judge's reply. Other wordings are accepted where their meaning is certain."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from evalcore.guard.verdicts import Unreadable, final_verdict, reasoning_of
from evalcore.records.claims import Claim
from evalcore.records.text import clip, fold, valid_unicode
from evalcore.records.yes_no import read_yes_no

Response = Literal["answers", "evades", "abstains"]

# All keys and words are written as `fold` gives them.
_LIST_KEYS = ("claims", "statements", "facts", "assertions", "verdicts")
_TEXT_KEYS = ("claim", "text", "statement", "fact")
_QUOTE_KEYS = ("quote", "span", "answerquote", "words")
_SUPPORT_KEYS = ("supported", "issupported", "grounded", "verdict", "support", "status", "label")
_SUPPORT_WORDS = {
    **dict.fromkeys("1 supported fullysupported grounded entailed".split(), True),
    **dict.fromkeys(
        """0 unsupported notsupported ungrounded notgrounded contradicted contradictory refuted
        partiallysupported partlysupported""".split(),
        False,
    ),
}
_RESPONSE_KEYS = ("response", "responsetype", "answertype", "stance")
_RESPONSE_WORDS: dict[Response, str] = {
    "answers": "answers answer answered addresses addressed answersthequestion",
    "evades": "evades evade evaded evasive evadesthequestion",
    "abstains": "abstains abstain abstained abstention",
}


class Findings(NamedTuple):
    """What a judge found in an answer.

    Attributes:
        claims: The answer's claims.
        response: Whether it answers the question, evades it, or says that the documents do not
            say. None if the judge left that out.
        context_has_answer: Whether the context answers the question, or None if it is not said.
        explanation: The judge's remark on the whole answer.
    """

    claims: tuple[Claim, ...]
    response: Response | None
    context_has_answer: bool | None
    explanation: str


def read_findings(reply: str, reviewed: Sequence[str]) -> Findings:
    """Read a judge's reply. A verdict that is quoted from a `reviewed` text does not count.

    Raises:
        Unreadable: If there is no list of claims, or a claim is not clearly marked.
    """
    verdict, entries = _verdict_with_list(reply, reviewed)
    if not isinstance(entries, list):
        raise Unreadable("its claims are not one list")
    has_answer = read_yes_no(verdict.get("contexthasanswer"))
    return Findings(
        claims=tuple(_read_claim(entry) for entry in entries),
        response=_read_response(verdict),
        context_has_answer=None if has_answer is None else has_answer == "yes",
        explanation=reasoning_of(verdict),
    )


def _verdict_with_list(reply: str, reviewed: Sequence[str]) -> tuple[dict[str, Any], object]:
    problems = []
    for key in _LIST_KEYS:
        try:
            verdict = final_verdict(reply, key, reviewed)
        except Unreadable as problem:
            problems.append(problem)
            if f'"{key}"' in reply.lower():
                break  # The list is there but broken, and no other may stand in for it.
        else:
            return verdict, verdict[key]
    raise problems[0]


def _read_claim(entry: object) -> Claim:
    if not isinstance(entry, dict):
        raise Unreadable("a claim is not marked as supported or not")
    quote = _first_text(entry, _QUOTE_KEYS)
    text = _first_text(entry, _TEXT_KEYS) or quote
    if not text:
        raise Unreadable("a claim has no text")
    marks = {_read_support(entry[key]) for key in _SUPPORT_KEYS if key in entry}
    if marks not in ({True}, {False}):
        raise Unreadable(f"the claim “{clip(text, 60)}” is not clearly marked as supported or not")
    return Claim(text=text, quote=quote, supported=marks == {True}, reason=reasoning_of(entry))


def _first_text(entry: dict[str, Any], keys: Sequence[str]) -> str:
    for key in keys:
        text = entry.get(key)
        if isinstance(text, str) and text.strip():
            return valid_unicode(text.strip())
    return ""


def _read_support(value: object) -> bool | None:
    if answer := read_yes_no(value):
        return answer == "yes"
    if isinstance(value, int | float):
        return bool(value) if value in (0, 1) else None
    if isinstance(value, str) and not value.lstrip().startswith(("-", ".")):
        return _SUPPORT_WORDS.get(fold(value))
    return None


def _read_response(verdict: dict[str, Any]) -> Response | None:
    written = fold(_first_text(verdict, _RESPONSE_KEYS))
    if written:
        for response, words in _RESPONSE_WORDS.items():
            if written in words.split():
                return response
        return None
    if read_yes_no(verdict.get("evasive")) == "yes":
        return "evades"
    # A "no" here could mean either an evasion or an honest "the documents do not say".
    for key in ("answersquestion", "addressesquestion", "answersthequestion"):
        if read_yes_no(verdict.get(key)) == "yes":
            return "answers"
    return None
