"""Settling the columns of text whose headers say nothing: more models, or more of the question."""

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.misleading_names import is_surely_a_model, misnamed_answers
from evalcore.datasets.roles.outputs import NOT_AN_UNNAMED_OUTPUT, gives_expected_answers
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.records.columns import Role
from evalcore.records.doubts import Reading
from evalcore.records.text import fold, listing

_LONG_TEXT = 300


def find_unnamed_outputs(sheet: Worksheet, contexts: list[Column]) -> None:
    """Settle the columns that read like answers."""
    if not sheet.is_open("output"):
        return
    candidates = [
        column for column in _unnamed(sheet, contexts) if _reads_like_answers(sheet, column)
    ]
    for column in misnamed_answers(sheet, [*sheet.outputs, *candidates]):
        if is_surely_a_model(sheet, column):
            sheet.give(column, "output")
    if sheet.chosen.outputs:
        return
    misnamed = misnamed_answers(sheet, [*sheet.outputs, *candidates])
    # Where the other models' headers are bare names too, an unknown name is one more.
    has_only_bare_names = not any(column.says(vocabulary.OUTPUT) for column in sheet.outputs)
    answers = [*sheet.outputs, *candidates]
    if candidates and has_only_bare_names and _are_surely_answers(sheet, answers):
        for column in candidates:
            sheet.give(column, "output")
        candidates = []
    if sheet.columns.model and sheet.outputs:
        return
    if any(map(sheet.is_in_doubt, misnamed)):
        _offer_as_models(sheet, [*candidates, *misnamed])
    elif misnamed or len(candidates) > 1:
        _ask_if_models(sheet, [*candidates, *misnamed], contexts)
    elif candidates and (sheet.outputs or sheet.expected):
        # With nothing to score either way, no verdict would rest on it.
        _ask_what_it_is(sheet, candidates[0])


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
            in_words = column.is_prose or (column.is_written_out and not column.is_nested)
            return in_words and column.share_holding(expected) > 0.2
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


def _offer_as_models(sheet: Worksheet, columns: list[Column]) -> None:
    """Add to a doubt about some columns, such as "Gold" or "Prompt", that they may be models."""
    holds = "holds a model's answers" if len(columns) == 1 else "hold models' answers"
    label = f"{listing(column.name for column in columns)} {holds}"
    sheet.add_reading(sheet.reading(label, *each_as("output", columns)))


def _ask_if_models(sheet: Worksheet, columns: list[Column], contexts: list[Column]) -> None:
    """Ask which of some columns hold answers. The others keep the roles that they would have had."""

    def reading(label: str, models: list[Column]) -> Reading:
        others: list[tuple[Column, Role]] = [
            (column, "context" if column in contexts else sheet.columns.role_of(column.name).role)
            for column in columns
            if column not in models
        ]
        return sheet.reading(label, *each_as("output", models), *others)

    names = listing(column.name for column in columns)
    if len(columns) == 1:
        readings = [reading("Yes", columns), reading("No", [])]
        sheet.ask(f"Does {names} hold a model's answers?", readings)
    else:
        only_one = [reading(f"Only “{column.name}”", [column]) for column in columns]
        readings = [reading("Yes", columns), *only_one, reading("No", [])]
        sheet.ask(f"Do {names} hold models' answers?", readings)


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
