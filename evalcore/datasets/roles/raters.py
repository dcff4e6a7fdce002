"""Finding the columns in which people or judges choose between a row's answers."""

from evalcore.datasets.choices import holds_only_0_and_1, is_judge_column, looks_like_choices
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import model_words
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.text import fold


def find_choices(sheet: Worksheet) -> None:
    """Take the choices between a row's answers."""
    if len(sheet.outputs) < 2:
        return
    names = [column.name for column in sheet.outputs]
    names += [" ".join(model_words(column)) for column in sheet.outputs]
    for name in sheet.columns.having("model"):
        names += sheet[name].values
    owned = owners([sheet[name] for name in sheet.table.columns], sheet.outputs)

    def is_about_the_pair(column: Column) -> bool:
        # The number in "annotator1" is the person's, and not a side.
        return column not in owned or owned[column].name in vocabulary.PERSON - {"human"}

    # A user names people's columns without saying whether they hold grades or choices.
    chosen = [sheet[name] for name in sheet.chosen.having("grade")]
    guessed = []
    if sheet.is_open("choice") and sheet.is_open("grade"):
        guessed = [column for column in sheet.free if _may_be_a_rater(column)]
    if len(sheet.outputs) > 2:
        # Among more than two answers, only a model's name says which one is meant.
        allowed = {fold(name) for name in (*names, "tie")}
        for column in chosen + guessed:
            if column.values and {fold(cell) for cell in column.values} <= allowed:
                sheet.give(column, "choice")
        return
    for column in filter(is_about_the_pair, chosen + guessed):
        is_binary_choice = holds_only_0_and_1(column.filled) and column.says(vocabulary.CHOICE)
        if owner := sheet.chosen.role_of(column.name).of:
            if is_binary_choice:
                sheet.give(column, "choice", of=owner)
        elif looks_like_choices(column.filled, names):
            sheet.give(column, "choice")
        elif is_binary_choice and not sheet.expected:
            _ask_which_side(sheet, column)


def _may_be_a_rater(column: Column) -> bool:
    if column.says({"tie", "tied", "draw"}):
        return False
    if column.says(vocabulary.PERSON | vocabulary.CHOICE) or is_judge_column(column.name):
        return True
    return not column.values.isdisjoint(["tie", "draw"])


def _ask_which_side(sheet: Worksheet, column: Column) -> None:
    readings = [
        sheet.reading(f"That “{output.name}” is better", (column, "choice"), of={column: output})
        for output in sheet.outputs
    ]
    readings.append(sheet.reading("It is not a choice between the answers", (column, "other")))
    sheet.ask(f"“{column.name}” holds only 0 and 1. What does a 1 mean?", readings)
