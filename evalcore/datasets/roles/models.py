"""Finding the columns that say which model gave each answer."""

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import model_words, named_like_outputs
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.columns import Columns
from evalcore.records.doubts import Reading
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Flag

_MOST_MODELS = 100
_LONGEST_NAME = 100
_PAIR_WORDS = frozenset("model name generator system llm bot chatbot assistant variant".split())
_NOT_THE_MODEL = vocabulary.REMARK | vocabulary.SCORE | {"grader", "evaluator", "embedding"}


def has_model_column(sheet: Worksheet) -> bool:
    """Whether a column names the model of each row, or may yet turn out to."""
    return bool(sheet.columns.model or _vaguely_named(sheet))


def find_model_column(sheet: Worksheet) -> None:
    """Take the column that is plainly called "model", and those that name each side of a pair."""
    if not sheet.is_open("model"):
        return
    _find_models_of_pair(sheet)
    candidates = sheet.named(header_names.CLEAR_MODEL) + [
        column
        for column in sheet.saying({"model", "llm", "generator"}, but_not=_NOT_THE_MODEL)
        if not column.says(vocabulary.OUTPUT) and all(map(vocabulary.names_a_model, column.values))
    ]
    for column in candidates:
        if _holds_names(column):
            sheet.give(column, "model")
            return


def _holds_names(column: Column) -> bool:
    return bool(column.filled) and column.length < _LONGEST_NAME and not column.is_nested


def _find_models_of_pair(sheet: Worksheet) -> None:
    """Take "model_a" and "model_b" where they name the models of "response_a" and "response_b"."""
    outputs = [*sheet.outputs, *named_like_outputs(sheet)]
    candidates = [
        column
        for column in sheet.saying(_PAIR_WORDS, but_not=vocabulary.OUTPUT | vocabulary.SCORE)
        if _holds_names(column) and column.is_text and not column.is_prose
    ]
    column_of = {each.of: column for column, each in owners(candidates, outputs).items()}
    if len(column_of) > 1:
        for output, column in column_of.items():
            sheet.give(column, "model", of=output)


def _vaguely_named(sheet: Worksheet) -> list[Column]:
    """The columns such as "system" under several of whose values the same case appears."""
    return [
        column
        for column in sheet.saying(vocabulary.MODEL_COLUMN | {"model"}, but_not=_NOT_THE_MODEL)
        if not column.says(vocabulary.OUTPUT) and _divides_cases(sheet, column)
    ]


def _divides_cases(sheet: Worksheet, column: Column) -> bool:
    has_few_values = 1 < len(column.values) <= _MOST_MODELS
    return (
        has_few_values
        and len(column.filled) == len(column.cells)
        and sheet.varies_within_cases(column)
    )


def settle_layout(sheet: Worksheet) -> None:
    """Once the outputs are known, settle whether each row is one model's, and what names it."""
    if sheet.is_open("model") and len(sheet.outputs) <= 1:
        _find_unusual_model_column(sheet)
    if not sheet.columns.model:
        return
    if len(sheet.outputs) > 1:
        _settle_several_outputs(sheet)
    elif sheet.is_open("variant"):
        _find_variants(sheet)


def _find_unusual_model_column(sheet: Worksheet) -> None:
    has_answers = bool(sheet.outputs) or any(c.holds_scores for c in sheet.saying(vocabulary.SCORE))
    if not has_answers and not sheet.columns.having("retrieved ids"):
        return
    if not sheet.input and (plain := sheet.named(header_names.MODEL)) and plain[0].is_text:
        sheet.give(plain[0], "model")
        return
    if vague := _vaguely_named(sheet):
        sheet.give(vague[0], "model")
        return
    cases = sheet.case_of_each_row()
    if not cases or len(cases) < 1.8 * len(set(cases)):
        return
    for column in sheet.free:
        if not column.is_text or column.holds_scores or column.says(vocabulary.REPEAT - {"run"}):
            continue
        if not _holds_names(column) or not _is_one_of_each(sheet, column, cases):
            continue
        if not any(map(vocabulary.names_a_model, column.values)):
            sheet.ask(
                f"Each case has a row for each value of “{column.name}”. Are those different models?",
                [
                    sheet.reading("Yes, compare them", (column, "model")),
                    Reading("No", Columns(model=""), Flag.MODEL_COLUMN.set_to("")),
                ],
            )
        sheet.give(column, "model")
        return


def _is_one_of_each(sheet: Worksheet, column: Column, keys: list[str]) -> bool:
    """Whether nearly every key appears with every value of a column."""
    cells = sheet.table.values(column.name)
    values = len(set(cells))
    pairs = len(set(zip(keys, cells, strict=True)))
    return 1 < values <= _MOST_MODELS and pairs >= 0.8 * values * len(set(keys)) > values


def _settle_several_outputs(sheet: Worksheet) -> None:
    model = sheet[sheet.columns.model or ""]
    unnamed = [column for column in sheet.outputs if not model_words(column)]
    named_by_user = [
        column for column in sheet.outputs if column.name in (sheet.chosen.outputs or ())
    ]
    if len(named_by_user) > 1 and sheet.chosen.model:
        raise EvalcoreError(f"With models named in “{model.name}”, choose one output column.")
    if len(named_by_user) == 1:
        for column in sheet.outputs:
            if column not in named_by_user:
                sheet.give(column, "other")
        return
    if (
        not sheet.chosen.model
        and not sheet.varies_within_cases(model)
        and len(unnamed) != len(sheet.outputs)
    ):
        # The headers name the models, so this column is about something else.
        sheet.give(model, "other")
        return
    if named_by_user:
        sheet.give(model, "other")
        return
    readings = []
    for only in sheet.outputs:
        choices = Columns(outputs=(only.name,), complete=("output",))
        readings.append(Reading(f"“{only.name}”", choices, Flag.OUTPUT.set_to(only.name)))
    sheet.ask(
        f"Each row is one answer of the model in “{model.name}”. Which column holds it?", readings
    )


def _find_variants(sheet: Worksheet) -> None:
    """Take the settings under which one model answered each case several times."""
    cases = sheet.case_of_each_row()
    if not cases:
        return
    models = sheet.table.values(sheet.columns.model or "")
    keys = [f"{model}\n{case}" for model, case in zip(models, cases, strict=True)]
    for column in sheet.saying(vocabulary.VARIANT | {"model"}, but_not=_NOT_THE_MODEL):
        if len(set(keys)) * 1.5 > len(keys):
            return
        if column.length < _LONGEST_NAME and _is_one_of_each(sheet, column, keys):
            sheet.give(column, "variant")
            cells = sheet.table.values(column.name)
            keys = [f"{cell}\n{key}" for cell, key in zip(cells, keys, strict=True)]
