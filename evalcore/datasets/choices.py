"""Cells that choose between two answers, and whose choices a column of them holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from evalcore.records.text import fold
from evalcore.records.votes import Choice

_SIDE = (
    r"(?:(?:model|response|answer|output|assistant|option|completion|system|summary) ?)?"
    r"(?:{names})(?: (?:one|model|response|answer))?(?: is)?(?: (?:much|slightly|a bit))?"
    r"(?: (?:better|wins?|won|preferred))?"
)
_LABELS: dict[Choice, re.Pattern[str]] = {
    "a": re.compile(_SIDE.format(names="a|1|left|first") + r"|a ?>>? ?b|b ?<<? ?a"),
    "b": re.compile(_SIDE.format(names="b|2|right|second") + r"|b ?>>? ?a|a ?<<? ?b"),
    "tie": re.compile(
        r"0|tied?|draw|equal(?:ly good)?|(?:about the )?same|both(?: (?:are )?good)?"
        r"|no (?:preference|difference)|a ?= ?b|b ?= ?a"
    ),
    "both bad": re.compile(r"(?:tie )?both ?(?:are )?bad|neither|equally bad"),
}
_MISSING = frozenset(["", "-", "n/a", "na", "nan", "none", "null", "skip", "skipped"])
_MAX_LABEL_CHARS = 200
_LEAST_READABLE_SHARE = 0.9
"""A judge's column has some replies that name no choice."""

_PERSON = re.compile(
    r"human|annotat|(?<![a-z])rater|reviewer|label+er|expert|worker|people|manual|user"
)
_JUDGE = re.compile(
    r"judge|gpt|claude|gemini|llama|mistral|mixtral|qwen|deepseek|prometheus|sonnet|haiku|reward"
    r"|\db(?![a-z])|(?<![a-z])(?:llm|ai|auto|automatic|autorater|opus|o[134])(?![a-z])"
)
_SUMMARY = re.compile(r"majority|consensus|aggregate|adjudicat|average|median|(?<![a-z])(mean|avg)")


def read_choice(
    cell: str, names_a: Iterable[str] = (), names_b: Iterable[str] = ()
) -> Choice | None:
    """Read which of two answers a cell prefers. Return None if the cell is blank.

    A cell may name a side, as "A", "2" and "left" do, or give one of the names of a side's model.
    """
    if cell.strip().casefold() in _MISSING:
        return None
    if len(cell) > _MAX_LABEL_CHARS:
        return "unreadable"
    # Folding would make one name of "gpt-4.1" and "gpt-41", so the exact name is tried first.
    for spelling in (str.strip, fold):
        is_a = spelling(cell) in map(spelling, names_a)
        is_b = spelling(cell) in map(spelling, names_b)
        if is_a != is_b:
            return "a" if is_a else "b"
    label = _label(cell)
    for choice, pattern in _LABELS.items():
        if pattern.fullmatch(label):
            return choice
    return "unreadable"


def _label(cell: str) -> str:
    """A cell in lower case, without the brackets, quotes and decimals that tools put around it."""
    words = re.sub(r"""[\s_()\[\]"'*]+""", " ", cell.casefold()).strip(" .")
    return re.sub(r"(?<=[a-z])-", " ", words).removesuffix(".0")


def looks_like_choices(cells: Iterable[str], model_names: Sequence[str]) -> bool:
    """Whether a column's cells choose between two answers.

    A column of only 0 and 1 does not count, because it may as well say pass and fail, and does not
    tell which side a 1 stands for. See `holds_only_0_and_1`.
    """
    models = set(map(fold, model_names))
    filled = _filled(cells)
    readable: Counter[str] = Counter()
    names_a_side = False
    for cell, times in filled.items():
        choice = "a" if fold(cell) in models else read_choice(cell)
        if choice != "unreadable":
            readable[cell] = times
        if choice in ("a", "b"):
            names_a_side = True
    unreadable = filled.keys() - readable.keys()
    if any(re.fullmatch(r"[c-j3-9]|\d\d|\d*\.\d+", _label(cell)) for cell in unreadable):
        return False  # The letters of a multiple-choice question, or marks on a longer scale.
    if not names_a_side or holds_only_0_and_1(readable):
        return False
    if set(map(_label, readable)) == {"right"}:
        return False  # Without "left", it is the opposite of "wrong".
    return readable.total() >= _LEAST_READABLE_SHARE * filled.total()


def holds_only_0_and_1(cells: Iterable[str]) -> bool:
    """Whether a column has cells, and each is 0 or 1."""
    labels = set(map(_label, _filled(cells)))
    return bool(labels) and labels <= {"0", "1"}


def _filled(cells: Iterable[str]) -> Counter[str]:
    return Counter(cell for cell in cells if cell.strip().casefold() not in _MISSING)


def is_judge_column(name: str) -> bool:
    """Whether a column of choices is named after a judge model, and not after people."""
    return bool(_JUDGE.search(name.casefold())) and not is_person_column(name)


def is_person_column(name: str) -> bool:
    """Whether a column's name says that people filled it."""
    return bool(_PERSON.search(name.casefold()))


def is_summary_column(name: str) -> bool:
    """Whether a column sums up the other raters' columns, and so is no rater of its own."""
    return bool(_SUMMARY.search(name.casefold()))
