"""Recognising a file that says which of two answers won, and does not hold the answers."""

import re

from evalcore.datasets.choices import is_judge_column, looks_like_choices
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.datasets.samples import SIDES

_WINNER = frozenset(["winner", "preference", "preferred"])
_SIDE_NAME = re.compile(r"(?:model|system|generator)(?:name)?([ab12])(?:name)?")


def find_battles(sheet: Worksheet) -> None:
    """Take the columns of winners, and those that name each row's two models."""
    if sheet.outputs or sheet.columns.model or not sheet.is_open("choice"):
        return
    sides = sorted(
        (column for column in sheet.free if _SIDE_NAME.fullmatch(column.folded)),
        key=lambda column: column.folded,
    )
    if len(sides) not in (0, 2) or not all(map(_holds_model_names, sides)):
        return
    names = [name for column in sides for name in column.values]
    chosen = [sheet[name] for name in sheet.chosen.having("grade")]
    named_like_raters = [
        column
        for column in sheet.free
        if column.says(_WINNER | vocabulary.PERSON) or is_judge_column(column.name)
    ]
    raters = [c for c in chosen + named_like_raters if looks_like_choices(c.filled, names)]
    has_winner = any(column.says(_WINNER) for column in raters) or bool(raters and sides)
    others = [column for column in sheet.free if column not in (*sides, *raters)]
    if not has_winner or _may_hold_answers(sheet, others):
        return
    for column in raters:
        sheet.give(column, "choice")
    for column, side in zip(sides, SIDES, strict=False):
        sheet.give(column, "model", of=side)
    if sheet.columns.input is None and not any(column.is_prose for column in others):
        sheet.columns = sheet.columns.replace(input="")


def _holds_model_names(column: Column) -> bool:
    """Whether a column such as "model_a" names models, and does not hold one model's answers."""
    is_short = bool(column.filled) and not column.is_prose and 1 < column.length < 100
    return is_short and any(map(vocabulary.names_a_model, column.values))


def _may_hold_answers(sheet: Worksheet, columns: list[Column]) -> bool:
    """Whether any of these columns could be an answer, once one is allowed to be the input."""
    columns = [column for column in columns if not column.says(vocabulary.REMARK)]
    for column in columns:
        is_named_so = column.says(vocabulary.OUTPUT) or vocabulary.names_a_model(column.name)
        if is_named_so and not column.says(vocabulary.ABOUT | vocabulary.INPUT):
            return True
    texts = [column for column in columns if column.is_prose or column.is_nested]
    return len(texts) > (0 if sheet.input else 1)
