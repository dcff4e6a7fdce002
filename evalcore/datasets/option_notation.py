"""Deciding how a column of expected answers names the right option: by letter, text or number."""

import re
from collections import Counter
from collections.abc import Sequence

from evalcore.records.columns import Columns, ExpectedAs
from evalcore.records.datasets import Case
from evalcore.records.doubts import Doubt, DoubtError, Reading
from evalcore.records.hints import Flag
from evalcore.records.option_answers import marked_letters, named_letters
from evalcore.records.text import fold, listing, quoted

_SAMPLE_CASES = 3000
_NOTATIONS: tuple[ExpectedAs, ...] = ("letter", "text", "from-0", "from-1")
_STRAY_SHARE = 0.02
"""The share of cases that may contradict a notation, as slips of the file's author."""
_WRONG_ANSWERS = re.compile("distractor|incorrect|wrong|false|foil|decoy")
_LABELS: dict[ExpectedAs, str] = {
    "letter": "It is the option's letter",
    "text": "It is the option's text",
    "from-0": "It is the option's number, and the first option is 0",
    "from-1": "It is the option's number, and the first option is 1",
    "added": "It is one more option, and those columns hold only the wrong ones",
    "none": "It names no option, and is compared as it is written",
}

_Letters = list[list[str]]
"""For each case, the letters that its expected answer names. They are empty if it names none."""


def settle_notation(file: str, cases: Sequence[Case], columns: Columns) -> ExpectedAs | None:
    """Decide on one notation for the whole column. It is None without options or expected answers.

    Raises:
        DoubtError: Two notations fit, and make different options the right ones.
    """
    if not columns.having("option") or not columns.expected:
        return None
    if columns.expected_as:
        return columns.expected_as
    step = len(cases) // _SAMPLE_CASES + 1
    cases = [case for case in cases[::step] if case.answers and case.options.listed]
    if not cases:
        return None
    if all(_WRONG_ANSWERS.search(fold(name)) for name in cases[0].parts.options):
        return "added"
    if all(marked_letters(case.answers, case.options.listed) for case in cases):
        return "from-0"
    letters: dict[ExpectedAs, _Letters] = {notation: [] for notation in _NOTATIONS}
    for case in cases:
        options = case.options.listed
        for notation, named in letters.items():
            named.append(named_letters(case.answers[0], options, notation))
    if not any(any(named) for named in letters.values()):
        return _without_any_match(file, cases, columns)
    rivals = _best_fitting(letters)
    if len(rivals) > 1:
        rivals = _by_other_signs(rivals, letters, cases, columns)
    if len(rivals) > 1:
        question = (
            f"How does “{columns.expected}” name the right option? Its value "
            f"{quoted(_disputed(rivals, letters, cases))} can be read in more than one way."
        )
        raise _doubt(file, question, rivals)
    if sum(map(bool, letters[rivals[0]])) < len(cases) / 2 and rivals[0].startswith("from"):
        return "text"  # A few numbers fit by chance, in a column of answers that are numbers.
    return rivals[0]


def _best_fitting(letters: dict[ExpectedAs, _Letters]) -> list[ExpectedAs]:
    """The notation that fits most cases, and those that disagree with it and cannot be ruled out."""
    best = max(letters, key=lambda notation: sum(map(bool, letters[notation])))
    rivals = [best]
    for notation, named in letters.items():
        pairs = list(zip(letters[best], named, strict=True))
        fits = Counter((bool(ours), bool(theirs)) for ours, theirs in pairs)
        only_best, only_rival = fits[True, False], fits[False, True]
        disagree = any(ours and theirs and ours != theirs for ours, theirs in pairs)
        is_mixed = {best, notation} == {"from-0", "from-1"} and (
            only_rival > _STRAY_SHARE * len(pairs)
        )
        is_repeat = any(named == letters[rival] for rival in rivals)
        if ((disagree and only_rival >= only_best) or is_mixed) and not is_repeat:
            rivals.append(notation)
    return rivals


def _by_other_signs(
    rivals: list[ExpectedAs],
    letters: dict[ExpectedAs, _Letters],
    cases: Sequence[Case],
    columns: Columns,
) -> list[ExpectedAs]:
    """Choose among notations by the options' own labels, by another column, or by the headers."""
    if not all(letters[rivals[0]]):
        return rivals
    if "letter" in rivals and "text" not in rivals:
        return ["letter"]
    for column in cases[0].metadata:
        if re.search("answer|correct|gold|label|target", fold(column)):
            for rival in rivals:
                if _column_agrees(column, cases, letters[rival]):
                    return [rival]
    header = fold(columns.expected or "")
    if "from-0" in rivals and re.search("index|idx", header):
        return ["from-0"]
    if "letter" in rivals and re.search("letter|key", header):
        return ["letter"]
    if "text" in rivals and "text" in header:
        return ["text"]
    if set(rivals) == {"from-0", "from-1"}:
        endings = {re.sub(r".*\D", "", name) for name in cases[0].parts.options}
        if "0" in endings:
            return ["from-0"]
    return rivals


def _column_agrees(column: str, cases: Sequence[Case], letters: _Letters) -> bool:
    """Whether another column gives the same options, by letters or by texts that are no numbers."""
    if column in cases[0].parts.options:
        return False
    for case, right in zip(cases, letters, strict=True):
        cell, options = case.metadata[column].strip(), case.options.listed
        named = named_letters(cell, options, "letter") or named_letters(cell, options, "text")
        if cell.isdecimal() or named != right:
            return False
    return True


def _disputed(
    rivals: list[ExpectedAs], letters: dict[ExpectedAs, _Letters], cases: Sequence[Case]
) -> str:
    readings = zip(cases, letters[rivals[0]], letters[rivals[1]], strict=True)
    return next(case.answers[0] for case, first, second in readings if first != second)


def _without_any_match(file: str, cases: Sequence[Case], columns: Columns) -> ExpectedAs:
    """An expected answer that is never an option may be a worked solution, or the missing option."""
    lacking = [case for case in cases if _could_be_an_option(case)]
    if len(lacking) <= len(cases) / 2:
        return "none"
    question = (
        f"“{columns.expected}” is never one of the options in {listing(cases[0].parts.options)}. "
        "What is it?"
    )
    raise _doubt(file, question, ["added", "none"])


def _could_be_an_option(case: Case) -> bool:
    answer, texts = case.answers[0].strip(), [option.text for option in case.options.listed]
    if answer == "-1" or re.search(r"\b[A-J]\b[).]*\Z", answer):
        return False  # A test set hides its answers behind -1, and a solution ends in a letter.
    return len(answer) <= 3 * max(map(len, texts)) and not any(
        len(text) > 2 and text in answer for text in texts
    )


def _doubt(file: str, question: str, notations: Sequence[ExpectedAs]) -> DoubtError:
    readings = tuple(
        Reading(_LABELS[notation], Columns(expected_as=notation), Flag.EXPECTED_AS.set_to(notation))
        for notation in notations
    )
    return DoubtError([Doubt(file, question, readings)])


def notation_notes(columns: Columns) -> list[str]:
    """Say how the right option was found, where a reader of the file might expect otherwise."""
    if columns.expected_as in ("from-0", "from-1"):
        first = columns.expected_as[-1]
        return [f"“{columns.expected}” counts the options from {first}, so {first} is option A."]
    if columns.expected_as == "added":
        return [f"“{columns.expected}” is put among the options, in a fixed random order."]
    return []
