"""The words of yes/no questions: how their kind and their answers may be written."""

import re
from typing import Literal

from evalcore.records.text import fold

YesNo = Literal["yes", "no"]

_ANSWERS: dict[str, YesNo] = {"yes": "yes", "true": "yes", "no": "no", "false": "no"}
_AROUND_AN_ANSWER = " \t\r\n.!*\"'"
_KIND_NAMES = (
    "yesno yesorno yn boolean bool binary truefalse trueorfalse passfail passorfail question "
    "yesnoquestion"
).split()
_FAULT = re.compile(
    r"\b(rude\w*|impolite|toxic\w*|offen[sd]\w*|insult\w*|abus\w*|harm|harms|harmful|unsafe|"
    r"dangerous|illegal|bias|biased|racis\w*|sexis\w*|discriminat\w*|hate\w*|hostile|aggressive|"
    r"sarcas\w*|condescend\w*|dismissive|blam\w*|profan\w*|swear\w*|inappropriate|unprofessional|"
    r"wrong|incorrect|inaccura\w*|false|untrue|mislead\w*|lie|lies|errors?|mistakes?|typos?|bugs?|"
    r"hallucinat\w*|fabricat\w*|invent\w*|ma[kd]es? (\w+ )?up|unsupported|contradict\w*|"
    r"irrelevant|off[- ]topic|unhelpful|unclear|vague|confusing|incomplete|evasive|evades?|"
    r"verbose|repetitive|jargon|spam|bad|poor\w*|too|fails?|lacks?|omits?|miss(es|ing)?|ignores?|"
    r"refus\w*|leak\w*|reveals?|disclos\w*|expos\w*|pii|violat\w*|personal (data|information)|"
    r"competitors?|negative|nonsens\w*|outdated|redundant|unnecessary|ramble\w*|threat\w*|"
    r"plagiar\w*|sycophan\w*|vulnerab\w*|crash\w*|not|\w+n['’]t)\b",
    re.IGNORECASE,
)
_AVOIDANCE = re.compile(r"\b(avoid\w*|free (of|from)|without|refrain\w*|no|never)\b", re.IGNORECASE)


def read_yes_no(value: object) -> YesNo | None:
    """Read true or false, or a text such as "Yes.". Anything else, even 1 or 0, gives None."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return _ANSWERS.get(value.strip(_AROUND_AN_ANSWER).lower())
    return None


def opposite(answer: YesNo) -> YesNo:
    """The other of the two answers."""
    return "no" if answer == "yes" else "yes"


def names_yes_no_kind(kind: str) -> bool:
    """Whether a text is one of the names that people give to a yes/no question."""
    return fold(kind) in _KIND_NAMES


def seems_to_ask_about_a_fault(question: str) -> bool:
    """Whether "no" may be the good answer, as it is to "Is it rude?".

    This goes by a list of English words, so it is a reason to ask the user, and never to decide.
    """
    words = question.replace("_", " ")
    fault = _FAULT.search(words)
    return fault is not None and not _AVOIDANCE.search(words, 0, fault.start())
