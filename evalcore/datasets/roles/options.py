"""Finding the options of a multiple-choice question."""

import string

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.worksheet import Worksheet


def find_options(sheet: Worksheet) -> None:
    """Take the options: a column of lists, a run of lettered columns, or wrong answers."""
    if not sheet.is_open("option") or not sheet.input or sheet.chosen.having("option"):
        return
    lists = [
        column
        for column in sheet.saying(vocabulary.OPTION, but_not=vocabulary.ABOUT)
        if column.is_nested or column.words[-1] in ("options", "choices")
    ]
    if not lists and _expects_letters(sheet):
        lists = sheet.named(["possibleanswers", "candidateanswers", "candidates", "answerlist"])
    wrong = sheet.saying(vocabulary.WRONG, but_not=vocabulary.ABOUT | vocabulary.REMARK)
    distractors = [column for column in wrong if column.words[-1].isdigit()]
    if any(header_names.is_numbered_expected(column.name) for column in sheet.free):
        distractors = []  # With several right answers, the wrong ones are examples and not options.
    if lists:
        # ARC has "choices.text" and "choices.label", which go together.
        parent = lists[0].name.rpartition(".")[0]
        options = [column for column in lists if parent and column.name.startswith(parent)]
        options = options or lists[:1]
    else:
        options = _lettered_columns(sheet) or distractors
    for column in options:
        if column.filled:
            sheet.give(column, "option")


def _lettered_columns(sheet: Worksheet) -> list[Column]:
    """Columns such as A, B and C, or "Option 1" and "Option 2", unless they are models' answers."""
    by_stem: dict[tuple[str, ...], dict[str, Column]] = {}
    for column in sheet.free:
        if column.words:
            by_stem.setdefault(column.words[:-1], {})[column.words[-1]] = column
    for stem, by_ending in by_stem.items():
        is_usual = set(stem) <= vocabulary.OPTION | {"answer", "ans", "sol", "mc"}
        if not is_usual and not _may_be_lettered(sheet, stem, len(by_ending)):
            continue
        for endings in (string.ascii_lowercase, string.digits, string.digits[1:]):
            run = []
            for ending in endings:
                if ending not in by_ending:
                    break
                run.append(by_ending[ending])
            is_named = bool(vocabulary.OPTION.intersection(stem))
            if len(run) > 1 and (is_named or _are_options(sheet, run)):
                return run
    return []


def _may_be_lettered(sheet: Worksheet, stem: tuple[str, ...], columns: int) -> bool:
    """Whether columns such as "Alt 1" could be options, because the expected answers are letters."""
    is_an_answers = not (vocabulary.OUTPUT | vocabulary.SCORE | {"model"}).isdisjoint(stem)
    return columns > 2 and not is_an_answers and _expects_letters(sheet)


def _expects_letters(sheet: Worksheet) -> bool:
    return any(key.share(r"\(?[a-j]\)?") > 0.9 for key in _keys(sheet)[:1])


def _keys(sheet: Worksheet) -> list[Column]:
    """The columns that could say which option is right, the likeliest first."""
    chosen = [sheet.expected] if sheet.expected else []
    return chosen + sheet.named([*header_names.EXPECTED, *header_names.OPTION_KEY, "key"])


def _are_options(sheet: Worksheet, run: list[Column]) -> bool:
    if all(column.is_key and not column.is_numeric for column in run):
        return False
    keys = _keys(sheet)
    if not keys:
        is_lettered = len(run[0].words) == 1
        return is_lettered and len(run) > 2 and not any(column.length > 100 for column in run)
    key = keys[0]
    letters = string.ascii_lowercase[: len(run)]
    if key.share(rf"\(?[{letters}][.)]?") > 0.9:
        return len(run) > 2 or not any(column.length > 100 for column in run)
    # Options differ from each other, whereas models often agree.
    rows = list(zip(*(column.cells for column in run), strict=True))
    differ = sum(len(set(row)) == len(row) for row in rows) > len(rows) * 0.9
    has_one_right = sum(key.share_equal(column) for column in run) > 0.9
    # Two answers with a number beside them are more often a vote, except for PIQA's solutions.
    is_no_pair = len(run) > 2 or run[0].says({"sol"})
    is_numbered = key.share(f"[0-{min(len(run), 9)}]") > 0.9 and is_no_pair
    return differ and (is_numbered or (has_one_right and len(run) > 2))
