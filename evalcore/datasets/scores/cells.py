"""Reading one cell of a score that a file holds: a number in any usual notation, or a word."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from evalcore.records.scales import Scale

_MISSING = frozenset(
    ["", "-", "--", "–", "—", "?", "n/a", "n.a.", "na", "nan", "<na>", "null", "none", "#n/a"]
)
_NUMBER = r"[-+]?(?:\d{1,15}(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d{1,2})?"
_NUMERIC_CELL = re.compile(
    rf"(?P<number>{_NUMBER})"
    rf"(?: ?(?P<percent>%)| ?(?:/|out of|of) ?(?P<out_of>{_NUMBER}))?"
    r"(?: (?:stars?|points?|pts))?"
    r"(?: ?[-–—:=(] ?[^\W\d][^\d]{0,40})?"  # A label, as in "4 - Good".
)
_VERDICT_ON_ANSWER = re.compile(
    r"((?:in|partially )?correct|right|wrong|good|bad) (?:answer|response)"
)
_STARS = re.compile("(?P<full>[★⭐]*)(?P<empty>☆*)")
FAILED_JUDGE = -1
"""What MT-Bench and many scripts write where their judge gave no score."""
_TICKS = "✓✔✅☑👍"
_CROSSES = "✗✘❌✖☒❎👎"


@dataclass(frozen=True)
class Number:
    """A cell that holds a number. "85%" is 85 out of 100."""

    value: float
    out_of: float | None = None
    is_percent: bool = False


@dataclass(frozen=True)
class Vocabulary:
    """Words that are used together to grade answers.

    Attributes:
        values: The number that each word stands for.
        says_what_is_good: False for words such as "yes", whose meaning depends on the header.
    """

    values: dict[str, float]
    says_what_is_good: bool = True

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest value."""
        return min(self.values.values()), max(self.values.values())


def _words(value: float, words: str) -> dict[str, float]:
    return dict.fromkeys(words.split(", "), value)


def _steps(*steps: str) -> Vocabulary:
    """Number some steps from 1, the worst first. A step can have several names."""
    values: dict[str, float] = {}
    for number, words in enumerate(steps, start=1):
        values |= _words(number, words)
    return Vocabulary(values)


_YES_OR_NO = (
    _words(1, "true, yes, y, t, ja, oui, sí, si, sim, wahr, vrai, verdadero")
    | _words(0.5, "partly, partially, somewhat")
    | _words(0, "false, no, n, f, nein, non, não, falsch, faux, falso")
)
_PASS_OR_FAIL = (
    _words(1, "pass, passed, good, correct, right, ok, okay, success, accept, accepted, acceptable")
    | _words(1, "approved, valid, safe, factual, faithful, grounded, relevant, helpful, accurate")
    | _words(1, "non toxic, not toxic, thumbs up, up, ✓")
    | _words(0.5, "partial, partly, partially, partial pass, partially correct, partly correct")
    | _words(0, "fail, failed, failure, bad, incorrect, wrong, not correct, not ok, nok, reject")
    | _words(0, "rejected, unacceptable, invalid, unsafe, hallucinated, unfaithful, ungrounded")
    | _words(0, "irrelevant, unrelated, not relevant, unhelpful, not helpful, inaccurate, toxic")
    | _words(1, "appropriate, complete, compliant, consistent, supported, satisfactory, harmless")
    | _words(0, "inappropriate, incomplete, non compliant, inconsistent, unsupported, harmful")
    | _words(0, "unsatisfactory, not appropriate, not acceptable, not grounded, not safe")
    | _words(0, "not attempted, refusal, thumbs down, down, ✗")
)
_LETTER_GRADES = _steps("f, e", "d", "c", "b", "a")
_VOCABULARIES = (
    Vocabulary(_YES_OR_NO, says_what_is_good=False),
    Vocabulary(_PASS_OR_FAIL),
    Vocabulary(_PASS_OR_FAIL | _YES_OR_NO | {"x": 0}),
    Vocabulary({"p": 1, "f": 0}),
    Vocabulary({"o": 1, "x": 0}),  # The tick and the cross of Korea and Japan.
    Vocabulary({"c": 1, "p": 0.5, "i": 0, "n": 0}),  # Inspect: correct, partial, incorrect, none.
    _steps("poor, bad", "fair, ok, okay, average, acceptable, neutral", "good", "excellent, great"),
    _steps("poor, bad", "fair, ok, okay, average", "good", "very good", "excellent, great"),
    _steps(
        "very poor, very bad, terrible",
        "poor, bad",
        "fair, ok, okay, average, acceptable, neutral",
        "good",
        "very good, excellent, great",
    ),
    Vocabulary(_steps("low", "medium, moderate", "high").values, says_what_is_good=False),
    Vocabulary(
        _steps("very low", "low", "medium, moderate", "high", "very high").values,
        says_what_is_good=False,
    ),
    Vocabulary(
        _steps("strongly disagree", "disagree", "neutral", "agree", "strongly agree").values,
        says_what_is_good=False,
    ),
    _LETTER_GRADES,
)
"""In the order in which they are tried. One word can have another value in another of them."""
_THREE_STEPS = _steps("poor, bad", "fair, ok, okay, average, acceptable, neutral", "good")


@lru_cache(maxsize=4096)
def read_cell(cell: str) -> Number | str | None:
    """Read a cell as a number, or else as a word in its plain form. None means that it is missing."""
    text = " ".join(cell.casefold().replace("−", "-").replace("\ufe0f", "").split())
    if text in _MISSING:
        return None
    if match := _NUMERIC_CELL.fullmatch(text):
        value = _to_float(match["number"])
        if match["percent"]:
            return Number(value, out_of=100, is_percent=True)
        if not match["out_of"]:
            return Number(value)
        if (out_of := _to_float(match["out_of"])) > 0:
            return Number(value, out_of)
    if stars := _STARS.fullmatch(text):
        return Number(len(stars["full"]), out_of=len(text) if stars["empty"] else None)
    if len(text) == 1 and text in _TICKS + _CROSSES:
        return "✓" if text in _TICKS else "✗"
    word = re.sub("[-_]", " ", text).strip(f" .![]{_TICKS}{_CROSSES}")
    verdict = _VERDICT_ON_ANSWER.fullmatch(word)
    return verdict[1] if verdict else word


def _to_float(number: str) -> float:
    return float(number.replace(",", "."))


def is_grading_word(word: str) -> bool:
    """Whether a word, as `read_cell` gives it, is used to grade answers.

    A letter from A to E does not count, because it is far more often the option of a question.
    """
    return any(word in known.values for known in _VOCABULARIES if known is not _LETTER_GRADES)


def vocabulary_of(words: Collection[str], high: float | None = None) -> Vocabulary | None:
    """Find the vocabulary that has all these words, and if possible the highest value `high`."""
    fitting = [known for known in _VOCABULARIES if all(word in known.values for word in words)]
    if all(word in _THREE_STEPS.values for word in words):
        # Between "good" and "bad", "ok" is a step of its own and not another word for a pass.
        has_every_step = len({_THREE_STEPS.values[word] for word in words}) == 3
        fitting.insert(0 if has_every_step else len(fitting), _THREE_STEPS)
    for vocabulary in fitting:
        if vocabulary.limits[1] == high:
            return vocabulary
    return fitting[0] if fitting else None


def number_on_scale(number: Number, high: float) -> float:
    """The value of a number on a scale that ends at `high`: "85%" is 0.85 where that is 1."""
    if number.out_of is None or number.out_of == high:
        return number.value
    return number.value / number.out_of * high


def cell_value(cell: str, scale: Scale) -> float | None:
    """The value of a cell in the units of its settled scale, or None if it is missing."""
    content = read_cell(cell)
    if isinstance(content, Number):
        if content.value == FAILED_JUDGE and scale.low >= 0:
            return None
        return number_on_scale(content, scale.high)
    if content is None:
        return None
    return scale.words.get(content)
