"""Guessing what each column is for, and what must be asked."""

from dataclasses import dataclass

from evalcore.datasets.cells import has_plural_name, lists_accepted_answers
from evalcore.datasets.expected_answers import holds_calls
from evalcore.datasets.nesting.path_columns import add_path_columns
from evalcore.datasets.roles import (
    battles,
    calls,
    contexts,
    details,
    expected,
    models,
    options,
    outputs,
    question,
    raters,
    retrieval,
    scores,
    titles,
    tools,
    unnamed_calls,
    unnamed_input,
    unnamed_texts,
)
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.datasets.samples import answers_in_a_row
from evalcore.datasets.scores.ticks import doubt_about_blanks
from evalcore.datasets.sheets.totals import without_totals
from evalcore.datasets.table import Table
from evalcore.records.columns import ROLES, Columns
from evalcore.records.doubts import Doubt


@dataclass(frozen=True)
class Guess:
    """The likeliest roles of a table's columns, and what must be asked before they are used."""

    columns: Columns
    doubts: tuple[Doubt, ...] = ()


def guess_roles(table: Table, chosen: Columns, *, needs_input: bool = True) -> Guess:
    """Fill in the roles that neither the user nor the file's format has settled.

    Args:
        table: The table.
        chosen: The user's choices. Outputs are guessed beside those that it names, unless it marks
            that role as complete.
        needs_input: Whether the table stands alone. One that is joined to another may have only
            ids and answers.

    Returns:
        Roles in which nothing is left open, so that guessing again changes nothing.

    Raises:
        EvalcoreError: A chosen column does not exist, or is given two roles.
    """
    table.check_header(chosen)
    add_path_columns(table, chosen.named_columns)
    guess = _guess(table, chosen, needs_input=needs_input)
    cases = without_totals(table, guess.columns)
    if len(cases.rows) < len(table.rows):
        # A total under a column of grades hides what the column is.
        return _guess(cases, chosen, needs_input=needs_input)
    return guess


def _guess(table: Table, chosen: Columns, *, needs_input: bool) -> Guess:
    sheet = Worksheet(table, chosen)
    tools.find_tools(sheet)
    made_calls = calls.set_calls_aside(sheet)
    retrieval.find_ids(sheet)
    question.find_id(sheet, needs_input=needs_input)
    question.find_input(sheet)
    battles.find_battles(sheet)
    models.find_model_column(sheet)
    unnamed_input.find_unnamed_input(sheet, needs_input=needs_input)
    unnamed_input.find_id_in_place_of_input(sheet)
    expected.find_in_unnamed_columns(sheet)
    options.find_options(sheet)
    expected.find_expected(sheet)
    expected.find_accepted(sheet)
    made_calls += unnamed_calls.set_unnamed_calls_aside(sheet)
    outputs.find_outputs(sheet)
    calls.give_calls_to_outputs(sheet, made_calls)
    models.settle_layout(sheet)
    question.find_system(sheet)
    passages = question.contexts(sheet)
    unnamed_texts.find_unnamed_outputs(sheet, passages)
    unnamed_texts.ask_about_unsent_text(sheet, passages)
    contexts.find_contexts(sheet, passages)
    raters.find_choices(sheet)
    scores.find_scores(sheet)
    titles.apply_title(sheet)
    retrieval.find_owners(sheet, stands_alone=needs_input)
    details.find_errors_and_measures(sheet)
    details.find_own_columns(sheet)
    _drop_what_does_not_fit(sheet)
    outputs.settle_blank_outputs(sheet)
    if not sheet.doubts and (doubt := doubt_about_blanks(table, sheet.columns)):
        sheet.doubts.append(doubt)
    return Guess(_settled(sheet), tuple(sheet.doubts))


def _drop_what_does_not_fit(sheet: Worksheet) -> None:
    """Take back a guessed model column that has no answers, and an id that is not a case's."""
    columns = sheet.columns
    if columns.model and not sheet.chosen.model and not answers_in_a_row(columns):
        sheet.give(sheet[columns.model], "other")
    if not columns.id or sheet.chosen.id:
        return
    ids = set(sheet.table.values(columns.id))
    rows = len(sheet.table.rows)
    # In a file of pairs, each row is a case, and a question comes up with many pairs.
    repeats_in_pairs = bool(columns.having("model")) and len(ids) < rows
    numbers_rows = False
    if sheet.columns.model and columns.input and len(ids) == rows:
        numbers_rows = sheet.varies_within_cases(sheet[sheet.columns.model])
    if repeats_in_pairs or numbers_rows:
        sheet.give(sheet[columns.id], "other")


def _settled(sheet: Worksheet) -> Columns:
    columns, table = sheet.columns, sheet.table
    output_columns = tuple(column.name for column in sheet.outputs)
    several_answers = columns.several_answers
    if several_answers is None:
        several_answers = lists_accepted_answers(table, columns.expected or "", output_columns)
        if several_answers and not has_plural_name(columns.expected or ""):
            several_answers = not holds_calls(table, columns)
    # The scores that a user or a format names keep their order, because the first is the main one.
    order = [*sheet.chosen.roles, *table.columns]
    return columns.replace(
        input=columns.input or "",
        expected=columns.expected or "",
        id=columns.id or "",
        model=columns.model or "",
        outputs=output_columns,
        several_answers=several_answers,
        roles={name: columns.roles[name] for name in order if name in columns.roles},
        complete=ROLES,
    )
