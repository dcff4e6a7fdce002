"""Finding the input where no header names it, or finding that a file has none."""

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import named_like_outputs
from evalcore.datasets.roles.question import NOT_A_QUESTION
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.columns import Columns
from evalcore.records.doubts import Reading
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Flag, Hint

_MOST_CHOICES = 12
_SOURCE_NAMES = "article document source src passage dialogue review content original".split()
"""The names of a text that is to be summarised, translated or classified."""
_NUMBERING_NAMES = (
    "question case item task example test questionnumber questionno q idx index".split()
)
_HAS_ANOTHER_ROLE = (
    vocabulary.SCORE
    | vocabulary.ERROR
    | vocabulary.EXPECTED
    | vocabulary.OUTPUT
    | vocabulary.PERSON - {"user", "human", "my"}
)
_NOT_A_CASE = (
    vocabulary.PERSON | vocabulary.OUTPUT | set("worker evaluator model run session".split())
)
_IS_A_REMARK = vocabulary.REMARK - {"description", "source", "review", "topic", "subject", "test"}


def find_unnamed_input(sheet: Worksheet, *, needs_input: bool) -> None:
    """Take the input by its cells, or else ask for it.

    Raises:
        EvalcoreError: The file sums up models, and has no cases.
    """
    if sheet.columns.input is not None:
        return
    _refuse_summary(sheet)
    candidates = [column for column in sheet.free if _may_be_input(sheet, column)]
    texts = [column for column in candidates if column.is_text and not column.says({"id"})]
    has_answers = bool(sheet.columns.model or named_like_outputs(sheet))
    if column := _plainly_the_input(texts):
        sheet.give(column, "input")
    elif not needs_input or (has_answers and not texts) or _has_only_scores(sheet, texts):
        sheet.columns = sheet.columns.replace(input="")
    elif texts and (len(texts) == 1 or sheet.table.header_row == 0):
        sheet.give(next((column for column in texts if column.is_prose), texts[0]), "input")
    elif len(sheet.free) == 1 or len(candidates) == 1:
        sheet.give((candidates or sheet.free)[0], "input")
    else:
        offered = (texts or candidates or sheet.free)[:_MOST_CHOICES]
        readings = [sheet.reading(f"“{column.name}”", (column, "input")) for column in offered]
        label = "None: the file has only answers or scores"
        sheet.ask(
            "No column has a usual name for the input, such as “input”, “prompt” or “question”. "
            "Which one holds what a model is asked?",
            [*readings, Reading(label, Columns(input=""), Flag.INPUT.set_to(""))],
        )


def _may_be_input(sheet: Worksheet, column: Column) -> bool:
    if column.folded in (*header_names.EXPECTED, *header_names.CLEAR_MODEL):
        return False
    if sheet.columns.model and (column.folded in ("text", "result") or column.says({"model"})):
        return False
    if column.folded in header_names.MODEL and not column.is_written_out:
        return False
    if column.folded == "summary" and _named_scores(sheet):
        return False
    if column.says(_HAS_ANOTHER_ROLE) or vocabulary.names_a_model(column.name):
        return False
    # In a file of grades, the only prose is the grader's.
    return not (column.says(_IS_A_REMARK) and _named_scores(sheet))


def _plainly_the_input(texts: list[Column]) -> Column | None:
    """The only column of questions, or else the only one with a name such as "customer_message"."""
    questions = [column for column in texts if column.share(r".*[?？]") > 0.5]
    if len(questions) == 1:
        return questions[0]
    named = [
        column
        for column in texts
        if column.says(vocabulary.VAGUE_INPUT) and not column.says(NOT_A_QUESTION)
    ]
    named += [column for column in texts if column.folded.removesuffix("text") in _SOURCE_NAMES]
    named = [column for column in dict.fromkeys(named) if column.length > 15]
    if len(named) == 1:
        return named[0]
    return None


def _named_scores(sheet: Worksheet) -> list[Column]:
    return [
        column
        for column in sheet.free
        if (column.says(vocabulary.SCORE) or vocabulary.names_a_model(column.name))
        and column.holds_scores
    ]


def _has_only_scores(sheet: Worksheet, texts: list[Column]) -> bool:
    """Whether the file has scores, and no text that could be a question."""
    has_scores = bool(
        sheet.chosen.having("score")
        or sheet.columns.having("retrieved ids")
        or _named_scores(sheet)
    )
    return has_scores and not any(column.is_written_out for column in texts)


def _refuse_summary(sheet: Worksheet) -> None:
    """Refuse a leaderboard, whose rows are models. Read as cases, it would give a false verdict."""
    if sheet.columns.id or sheet.chosen.named_columns or len(sheet.table.rows) < 2:
        return
    columns = [sheet[name] for name in sheet.table.columns]
    if any(column.is_written_out and not _lists_models(column) for column in columns):
        return
    for column in columns:
        is_models = column.name == sheet.columns.model or _lists_models(column)
        if is_models and len(set(sheet.table.values(column.name))) == len(sheet.table.rows):
            raise EvalcoreError(
                f"{sheet.table.name} has a row for each model in “{column.name}”, and no cases. A "
                "verdict needs each model's result on each case. If these rows are cases, choose "
                f"their input ({Hint.INPUT})."
            )


def _lists_models(column: Column) -> bool:
    names = sum(map(vocabulary.names_a_model, column.filled))
    return column.share(r"\S+(?: \S+){0,2}") > 0.9 and names > len(column.filled) / 3


def find_id_in_place_of_input(sheet: Worksheet) -> None:
    """In a file with no input, take whatever tells its cases apart."""
    if sheet.columns.input != "" or not sheet.is_open("id"):
        return
    candidates = sheet.named([*header_names.RARER_ID, *_NUMBERING_NAMES])
    candidates += [
        column
        for column in sheet.free
        if column.folded.endswith(("id", "hash"))
        and not column.says(_NOT_A_CASE)
        and not column.is_flag
    ]
    if candidates:
        sheet.give(candidates[0], "id")
