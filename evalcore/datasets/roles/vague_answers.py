"""Settling columns such as "answer" and "label", which are the expected answer only in some files."""

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.models import has_model_column
from evalcore.datasets.roles.outputs import named_like_outputs, written_out_answers
from evalcore.datasets.roles.worksheet import Worksheet, no_expected_answers

_VERDICTS = r"pass(?:ed)?|fail(?:ed)?|(?:good|bad|(?:in)?correct|right|wrong)(?: answer)?"
_WRITTEN_BY_PEOPLE = frozenset("original actual human expert training dataset manual real".split())
_BY_A_MODEL = vocabulary.PREDICTED | {"llm", "ai", "model", "generated", "bot"}


def take_plain_answer(sheet: Worksheet, answer: Column) -> None:
    """Settle a column that is just called "answer". Beside a model or a grade, it is an output."""
    others = [column for column in named_like_outputs(sheet) if column is not answer]
    has_outputs = bool(others or sheet.outputs) or any(
        vocabulary.names_a_model(column.name) for column in sheet.free
    )
    if has_outputs or not sheet.is_open("output"):
        sheet.give(answer, "expected")
        return
    if not sheet.input or has_model_column(sheet):
        return
    has_retrieved = bool(
        sheet.saying({"retrieved", "contexts"}) or sheet.columns.having("retrieved ids")
    )
    if (is_graded(sheet) and not answer.is_key) or (has_retrieved and answer.is_prose):
        return
    grades = [
        column
        for column in sheet.named(["grade", "mark", "marks", "points"])
        if column.holds_scores
    ]
    if grades and answer.is_written_out and grades[0].position == answer.position + 1:
        return
    if grades and answer.is_written_out:
        _ask_if_graded(sheet, answer)
    sheet.give(answer, "expected")


def take_label(sheet: Worksheet, label: Column) -> None:
    """Settle a "label" or a "solution". A label can also grade an answer, or choose between two."""
    outputs = written_out_answers(sheet)
    if not sheet.input and not named_like_outputs(sheet) and not outputs:
        return  # With no question and no answer, a label can only be a grade.
    if label.share(r"\w+ answer") > 0.5 and label.holds_scores:
        return  # "Correct Answer" is what a grader says, also beside answers of one word.
    if label.folded == "solution" and not named_like_outputs(sheet) and is_graded(sheet):
        _ask_if_graded(sheet, label)
    if "solution" not in label.folded and not sheet.columns.having("option"):
        if len(outputs) == 2 and label.may_choose_a_side:
            if label.share(r"[012ab](?:\.0)?") < 1:
                return  # "tie" and "A>B" can only be choices.
            _ask_about_side(sheet, label, outputs)
        if len(outputs) == 1 and label.holds_scores:
            if label.share(_VERDICTS) > 0.9 or sheet.varies_within_cases(label):
                return
            if outputs[0].share_holding(label) < 0.3:
                _ask_about_label(sheet, label)
    sheet.give(label, "expected")


def ask_about_ideal_answer(sheet: Worksheet) -> None:
    """Ask about a column that is named like an output, and could as well be the ideal answer."""
    outputs = named_like_outputs(sheet)
    if len(outputs) < 2 or sheet.chosen.outputs:
        return
    # To a teacher, the model answer is the ideal one.
    with_model = [column for column in outputs if column.says({"model"})]
    doubtful = with_model if [column.folded for column in with_model] == ["modelanswer"] else []
    by_people = [column for column in outputs if column.says(_WRITTEN_BY_PEOPLE)]
    by_models = [c for c in outputs if c.says(_BY_A_MODEL) or vocabulary.names_a_model(c.name)]
    if corrected := [
        column for column in outputs if column.says({"revised", "corrected", "edited"})
    ]:
        doubtful = corrected[:1]
    if len(by_people) == 1 and len(by_models) == len(outputs) - 1:
        doubtful = by_people
    for column in doubtful:
        sheet.ask(
            f"Is “{column.name}” the ideal answer, or one of those that are compared?",
            [
                sheet.reading("The ideal answer", (column, "expected")),
                no_expected_answers("One of those that are compared"),
            ],
        )


def is_graded(sheet: Worksheet) -> bool:
    """Whether a column scores an answer. Points and a school grade can describe the question."""
    return bool(sheet.chosen.having("score", "grade")) or any(
        column.holds_scores and not column.says({"points", "marks", "grade", "rank"})
        for column in sheet.saying(vocabulary.SCORE, but_not=vocabulary.NOT_SCORE)
    )


def _ask_if_graded(sheet: Worksheet, column: Column) -> None:
    sheet.ask(
        f"Is “{column.name}” the answer that is expected, or a model's answer that the file grades?",
        [
            sheet.reading("The expected answer", (column, "expected")),
            sheet.reading("A model's answer", (column, "output")),
        ],
    )


def _ask_about_side(sheet: Worksheet, label: Column, outputs: list[Column]) -> None:
    if all(output.length < 300 and output.share_holding(label) > 0.5 for output in outputs):
        return  # The answers themselves state such labels.
    sheet.ask(
        f"Is “{label.name}” the answer that is expected, or does it say which answer is better?",
        [
            sheet.reading("The expected answer", (label, "expected")),
            sheet.reading("It says which answer is better", (label, "grade")),
        ],
    )


def _ask_about_label(sheet: Worksheet, label: Column) -> None:
    sheet.ask(
        f"Is “{label.name}” the answer that is expected, or a grade of the answer that was given?",
        [
            sheet.reading("The expected answer", (label, "expected")),
            sheet.reading("A grade of the answer", (label, "score")),
        ],
    )
