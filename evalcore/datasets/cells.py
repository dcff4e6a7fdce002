"""Reading the cells that list several accepted answers."""

import re
from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.table import Table
from evalcore.records.cell_values import listed_texts, nested_value, texts_in
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import fold, quoted, valid_unicode

MAX_ACCEPTED_ANSWERS = 10_000
_SAMPLE_ROWS = 200
_SEMICOLON = re.compile(r"(&#?\w+;)|;")
"""A semicolon, or an HTML entity such as "&amp;", whose semicolon separates nothing."""
_ASKS_FOR_A_LIST = re.compile(
    r"^\W*(?:sort|list|order|rank|reverse|extract|arrange|split|tokeni[sz]e)\b"
    r"|\b(?:as|in|return|output|give) an? (?:\w+ )?(?:list|array)\b|\b(?:list|name|find) all\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?\d+(?:\.\d*)?")


def answer_list(cell: str) -> list[str] | None:
    """Read a cell that is a list of answers, SQuAD's {"text": […]} or a list of {"text": …}."""
    value = nested_value(cell)
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = value["text"]
    elif isinstance(value, list) and all(_is_text_part(item) for item in value):
        value = [item["text"] for item in value]
    return texts_in(value)


def accepted_answers(cell: str, separator: str) -> tuple[str, ...]:
    """Read the answers in a cell that is a list, or that has the separator between them.

    The separator is "|", ";", or "" if only a list holds several answers.
    """
    answers = answer_list(cell)
    if answers is None:
        if separator == ";":
            answers = _SEMICOLON.sub(lambda match: match[1] or "\0", cell).split("\0")
        else:
            answers = cell.split(separator) if separator else [cell]
    if len(answers) > MAX_ACCEPTED_ANSWERS:
        raise EvalcoreError(
            f"The cell {quoted(cell)} lists more than the limit of {MAX_ACCEPTED_ANSWERS:,} "
            "accepted answers."
        )
    return tuple(valid_unicode(answer).strip() for answer in answers if answer.strip())


def has_plural_name(column: str) -> bool:
    """Whether a header says that each of its cells lists several answers."""
    name = fold(column)
    plurals = ("answers", "aliases", "references", "targets", "truths")
    return name in header_names.SEVERAL_EXPECTED or name.endswith(plurals)


def lists_accepted_answers(table: Table, column: str, outputs: Sequence[str]) -> bool:
    """Whether the cells of an expected column each list answers of which any one is right.

    Under a singular header a list may be the answer itself. It is taken to be that if the recorded
    outputs are lists too, if the questions ask for a list, or if it is a series of numbers.

    Args:
        table: The file.
        column: Its column of expected answers, or "" if it has none.
        outputs: Its columns of recorded outputs.
    """
    if not column:
        return False
    cells = [cell for cell in table.values(column, _SAMPLE_ROWS) if cell.strip()]
    lists = [items for items in map(answer_list, cells) if items is not None]
    if has_plural_name(column):
        return True
    if not _is_most(len(lists), len(cells)) and column not in table.list_columns:
        return False
    if any(_holds_lists(table, output) for output in outputs):
        return False
    if all(len(items) <= 1 for items in lists):
        return bool(lists) and not _asks_for_lists(table)
    return not _asks_for_lists(table) and not _is_most(sum(map(_is_series, lists)), len(lists))


def _is_most(part: int, whole: int) -> bool:
    return part > 0 and part >= whole / 2


def _holds_lists(table: Table, column: str) -> bool:
    """Whether a model wrote lists. A list that the file itself holds is the model's samples."""
    if column in table.list_columns:
        return False
    cells = [cell for cell in table.values(column, _SAMPLE_ROWS) if cell.strip()]
    lists = [cell for cell in cells if len(listed_texts(cell) or ()) > 1]
    return _is_most(len(lists), len(cells))


def _asks_for_lists(table: Table) -> bool:
    for column in table.columns:
        if fold(column) in header_names.CLEAR_INPUT:
            questions = table.values(column, _SAMPLE_ROWS)
            asking = [text for text in questions if _ASKS_FOR_A_LIST.search(text[:2000])]
            if len(asking) > len(questions) / 2:
                return True
    return False


def _is_series(items: list[str]) -> bool:
    """Whether a list holds different numbers. Spellings of one number are alternatives."""
    return all(map(_NUMBER.fullmatch, items)) and len(set(map(float, items))) > 1


def _is_text_part(part: object) -> bool:
    return isinstance(part, dict) and "text" in part
