"""Finding each answer's error, latency, cost, tokens and other columns."""

import re
from collections import Counter
from statistics import median

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.datasets.samples import NO_ERROR, amount, answers_in_a_row
from evalcore.records.columns import MEASURE_ROLES, Role

_ERROR_NAME = re.compile(r"(?:output)?(?:errors?(?:message|msg|text|reason)?|exception)")
_MEASUREMENT = re.compile(r"-?(?:\d*\.\d*[1-9]\d*|[2-9]|\d\d)(?:\.0)?")
"""A number that is neither a flag nor an HTTP status. Its column is an error in the numeric sense."""
_NOT_THE_ANSWERS = frozenset(
    "judge eval evaluation grader retrieval first ttft start end created per limit max".split()
)
_LONGEST_LATENCY_MS = 10_000_000
_DEAREST_ANSWER_USD = 2


def find_errors_and_measures(sheet: Worksheet) -> None:
    """Take the columns that say that a call failed, and what it took."""
    if not sheet.outputs and not answers_in_a_row(sheet.columns):
        return
    chosen = [
        sheet[name]
        for name in sheet.chosen.having("error", *MEASURE_ROLES)
        if not sheet.chosen.roles[name].of
    ]
    has_several = len(answers_in_a_row(sheet.columns)) > 1
    owned = owners(sheet.free + chosen, sheet.outputs) if has_several else {}
    for column in chosen:
        if column in owned:
            sheet.give(column, sheet.chosen.roles[column.name].role, *owned[column])
    for column in list(sheet.free):
        of, name = owned.get(column, ("", ""))
        role = "error" if _holds_errors(sheet, column, name) else _measure_role(column)
        if role is None or not sheet.is_open(role) or (has_several and not of and role != "error"):
            continue
        kind = ("seconds", "milliseconds") if role in ("seconds", "milliseconds") else (role,)
        if not any(given.role in kind and given.of == of for given in sheet.columns.roles.values()):
            sheet.give(column, role, of, name)


def _holds_errors(sheet: Worksheet, column: Column, name_without_model: str) -> bool:
    """Whether a column holds failed calls, and not an error that every question is about."""
    name = name_without_model.replace("_", "").replace(" ", "") or column.folded
    if len(sheet.outputs) == 1 and (ownership := owners([column], sheet.outputs).get(column)):
        name = ownership.name.replace("_", "").replace(" ", "")
    if not _ERROR_NAME.fullmatch(name):
        return False
    cells = [cell.strip().casefold() for cell in sheet.table.values(column.name)]
    if any(_MEASUREMENT.fullmatch(cell) for cell in cells):
        return False
    if len(cells) == 1 or any(cell in NO_ERROR for cell in cells):
        return True
    answers = (cell for output in sheet.outputs for cell in sheet.table.values(output.name))
    return not all(cell.strip() for cell in answers)


def _measure_role(column: Column) -> Role | None:
    is_named = column.says(vocabulary.LATENCY | vocabulary.COST | {"tokens"})
    if not is_named or column.says(_NOT_THE_ANSWERS):
        return None
    amounts = [read for cell in column.filled if (read := amount(cell))]
    if not amounts or len(amounts) < 0.9 * len(column.filled):
        return None
    typical = median(number for number, _ in amounts)
    if column.says(vocabulary.COST):
        is_dollars = not column.says({"cents", "eur", "gbp", "credits"})
        return "cost" if is_dollars and typical < _DEAREST_ANSWER_USD else None
    if column.says({"tokens"}):
        if column.says({"input", "prompt", "in"}):
            return "input tokens"
        return "output tokens" if column.says({"output", "completion", "out", "response"}) else None
    if typical > _LONGEST_LATENCY_MS or column.says(
        {"min", "minutes", "hours", "days", "ns", "us"}
    ):
        return None
    if column.says({"ms", "millis", "milliseconds"}) or amounts[0][1] == "ms":
        return "milliseconds"
    if column.says({"s", "sec", "secs", "seconds"}) or amounts[0][1]:
        return "seconds"
    # With no unit, only a figure that is plausible in just one of the two is taken. Small whole
    # numbers could be a fast service's milliseconds.
    if typical < 30 and any(number % 1 for number, _ in amounts):
        return "seconds"
    return "milliseconds" if typical > 200 else None


def find_own_columns(sheet: Worksheet) -> None:
    """Give each model the other columns that all models have, such as "gpt_reasoning"."""
    if len(sheet.outputs) < 2:
        return
    owned = owners(sheet.free, sheet.outputs)
    models_with = Counter(ownership.name for ownership in owned.values())
    for column, ownership in owned.items():
        # "sentence_1" and "sentence_2" beside "output_1" and "output_2" are parts of the question.
        is_about_answer = column.says(vocabulary.REMARK | vocabulary.ABOUT) or "." in column.name
        if is_about_answer and models_with[ownership.name] == len(sheet.outputs):
            sheet.give(column, "other", *ownership)
