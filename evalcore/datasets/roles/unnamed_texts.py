"""Settling the columns of text whose headers say nothing: more models, or more of the question."""

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import NOT_AN_UNNAMED_OUTPUT, gives_expected_answers
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.records.text import fold, listing

_LONG_TEXT = 300


def find_unnamed_outputs(sheet: Worksheet, contexts: list[Column]) -> None:
    """Settle the columns that read like answers."""
    if not sheet.is_open("output") or sheet.chosen.outputs:
        return
    candidates = [
        column for column in _unnamed(sheet, contexts) if _reads_like_answers(sheet, column)
    ]
    if not candidates:
        return
    # Where the other models' headers are bare names too, an unknown name is one more.
    has_only_bare_names = not any(column.says(vocabulary.OUTPUT) for column in sheet.outputs)
    if has_only_bare_names and _are_surely_answers(sheet, [*sheet.outputs, *candidates]):
        for column in candidates:
            sheet.give(column, "output")
    elif not sheet.columns.model or not sheet.outputs:
        _ask_about(sheet, candidates)


def _unnamed(sheet: Worksheet, contexts: list[Column]) -> list[Column]:
    return [
        column
        for column in sheet.free
        if not column.says(NOT_AN_UNNAMED_OUTPUT)
        and fold(column.name.rpartition(".")[2]) not in header_names.EXPECTED
        and column not in contexts
    ]


def _reads_like_answers(sheet: Worksheet, column: Column) -> bool:
    """Whether a column often gives the expected answer, or is prose like the other answers."""
    if sheet.input and column.is_written_out and _overlap(sheet.input, column) > 0.9:
        return False
    if expected := sheet.expected:
        if gives_expected_answers(sheet, column):
            # With no model beside it, a column that is right in every row is a copy.
            return bool(sheet.outputs) or not _is_always_right(sheet, column)
        if expected.length < 40:
            return column.is_prose and column.share_holding(expected) > 0.2
    if not sheet.input and not sheet.outputs and not column.says({"id"}):
        is_the_only_one = len(sheet.free) == 1 and column.is_text and not column.holds_scores
        return is_the_only_one or (column.is_written_out and not column.is_nested)
    if sheet.outputs:
        return column.is_prose and any(_are_alike([column, other]) for other in sheet.outputs)
    return column.is_prose


def _overlap(one: Column, other: Column) -> float:
    """How often one of two columns holds the other's text."""
    return max(one.share_holding(other), other.share_holding(one))


def _is_always_right(sheet: Worksheet, column: Column) -> bool:
    if sheet.expected is None or len(column.filled) < 20:
        return False
    return column.share_equal(sheet.expected) == 1


def _are_alike(columns: list[Column]) -> bool:
    lengths = [column.length for column in columns]
    return max(lengths) <= 4 * max(min(lengths), 10)


def _are_surely_answers(sheet: Worksheet, candidates: list[Column]) -> bool:
    if sheet.input and any(column.position < sheet.input.position for column in candidates):
        return False
    if len(candidates) == 1:
        is_graded = any(column.holds_scores for column in sheet.saying(vocabulary.SCORE))
        return bool(sheet.columns.model) or not sheet.input or is_graded
    if sheet.columns.model or not sheet.input:
        return False
    unnamed = [column for column in candidates if column not in sheet.outputs]
    return _are_alike(candidates) and not any(_is_always_right(sheet, c) for c in unnamed)


def _ask_about(sheet: Worksheet, candidates: list[Column]) -> None:
    if len(candidates) == 1:
        # With nothing to score either way, no verdict rests on it.
        if sheet.outputs or sheet.expected:
            _ask_what_it_is(sheet, candidates[0])
        return
    readings = [sheet.reading("Yes", *each_as("output", candidates))]
    for only in candidates:
        others = each_as("other", (column for column in candidates if column is not only))
        readings.append(sheet.reading(f"Only “{only.name}”", (only, "output"), *others))
    readings.append(sheet.reading("No", *each_as("other", candidates)))
    sheet.ask(f"Do {listing(column.name for column in candidates)} hold models' answers?", readings)


def ask_about_unsent_text(sheet: Worksheet, contexts: list[Column]) -> None:
    """In a file of questions, ask about a text without which they may be unanswerable."""
    if sheet.outputs or not sheet.input or not sheet.expected:
        return
    if contexts or sheet.columns.having("context") or not sheet.is_open("context"):
        return
    for column in _unnamed(sheet, contexts):
        if not column.is_written_out or column.is_nested or _overlap(sheet.input, column) > 0.5:
            continue
        leads_in = column.position < sheet.input.position and column.length > sheet.input.length
        if leads_in or column.length > _LONG_TEXT:
            _ask_what_it_is(sheet, column)


def _ask_what_it_is(sheet: Worksheet, column: Column) -> None:
    sheet.ask(
        f"What does “{column.name}” hold?",
        [
            sheet.reading("A model's answers", (column, "output")),
            sheet.reading("Text that a model must read with the question", (column, "context")),
            sheet.reading("Something else", (column, "other")),
        ],
    )
