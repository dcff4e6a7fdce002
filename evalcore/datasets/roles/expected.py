"""Finding the expected answer."""

import re
import string

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.models import has_model_column
from evalcore.datasets.roles.outputs import named_like_outputs, shares_topic, written_out_answers
from evalcore.datasets.roles.worksheet import Worksheet, each_as, no_expected_answers

_NOT_EXPECTED = (
    vocabulary.ABOUT
    | vocabulary.CONTEXT
    | vocabulary.WRONG
    | vocabulary.REMARK
    | vocabulary.SCORE - {"correct", "acceptable"}
    | vocabulary.PREDICTED
    | {"is", "tools", "doc"}
)
_VERDICTS = r"pass(?:ed)?|fail(?:ed)?|(?:good|bad|(?:in)?correct|right|wrong)(?: answer)?"
_LINK = r"(?:https?://|www\.)\S+|\S+\.(?:pdf|docx?|html?|md|txt|com|org|example)\b\S*"
_ANSWER_ITSELF = vocabulary.OUTPUT | {"reference", "truth", "gold", "target", "expected"}


def find_expected(sheet: Worksheet) -> None:
    """Take the expected answer, and ask where its column could as well be something else."""
    if not sheet.is_open("expected"):
        return
    clear = _clearly_named(sheet)
    answers = sheet.named(header_names.PLAIN_ANSWER)
    if answers and not answers[0].filled and sheet.columns.having("option"):
        sheet.give(answers.pop(0), "other")  # AGIEval leaves it blank where it has a "label".
    if clear:
        _choose_among(sheet, clear)
    elif answers:
        _take_plain_answer(sheet, answers[0])
    elif labels := sheet.named(["label", "labels", "class", "solution", "canonicalsolution"]):
        _take_label(sheet, labels[0])
    elif column := _implied(sheet):
        sheet.give(column, "expected")
    else:
        _ask_about_model_answer(sheet)


def _ask_about_model_answer(sheet: Worksheet) -> None:
    """To a teacher, the model answer is the ideal one."""
    outputs = named_like_outputs(sheet)
    with_model = [column for column in outputs if column.says({"model"})]
    if len(outputs) < 2 or [column.folded for column in with_model] != ["modelanswer"]:
        return
    sheet.ask(
        f"Is “{with_model[0].name}” the ideal answer, or one that a model gave?",
        [
            sheet.reading("The ideal answer", (with_model[0], "expected")),
            no_expected_answers("One that a model gave"),
        ],
    )


def _clearly_named(sheet: Worksheet) -> list[Column]:
    """The columns whose names can only mean an expected answer, best first."""
    numbered = _numbered(sheet)
    if numbered and not sheet.named(["expected", "reference"]):
        return numbered[:1]
    found = sheet.named(header_names.CLEAR_EXPECTED)
    for column in sheet.saying(vocabulary.EXPECTED, but_not=_NOT_EXPECTED):
        is_named = column.says(vocabulary.EXPECTED_ALONE | vocabulary.ANSWER) or any(
            shares_topic(output, column) for output in named_like_outputs(sheet)
        )
        # "answer_correct" says whether an answer is right, and "correct_answer" what is right.
        is_a_mark = column.words[-1] in ("correct", "right") and column.holds_scores
        is_an_id = column.folded == "ref" and column.is_counter
        if is_named and not is_a_mark and not is_an_id and column not in (*found, *numbered):
            found.append(column)
    found.sort(key=lambda column: not column.filled)
    return found


def _numbered(sheet: Worksheet) -> list[Column]:
    """Columns such as "expected_1" and "expected_2", which each hold one accepted answer.

    "answer_1" and "answer_2" are usually two models, unless the later ones are mostly empty.
    """
    numbered = [column for column in sheet.free if header_names.is_numbered_expected(column.name)]
    answers = [column for column in sheet.free if re.fullmatch(r"answer\d+", column.folded)]
    if not numbered and len(answers) > 2 and len(answers[-1].filled) * 3 < len(answers[0].filled):
        return (
            []
            if sheet.expected or sheet.named(header_names.EXPECTED + header_names.OPTION_KEY)
            else answers
        )
    return numbered


def find_accepted(sheet: Worksheet) -> None:
    """Take the numbered columns of further right answers."""
    if not sheet.expected or not sheet.is_open("accepted"):
        return
    is_plain = bool(re.fullmatch(r"answer\d+", sheet.expected.folded)) and not sheet.chosen.expected
    for column in list(sheet.free):
        is_sibling = is_plain and re.fullmatch(r"answer\d+", column.folded)
        if is_sibling or header_names.is_numbered_expected(column.name):
            sheet.give(column, "accepted")


def _choose_among(sheet: Worksheet, clear: list[Column]) -> None:
    first = clear[0]
    if _differs_by_model(sheet, first) and not sheet.outputs and not named_like_outputs(sheet):
        sheet.give(first, "output")  # In translation, the "target" is what a system wrote.
        return
    sheet.give(first, "expected")
    if first.folded in header_names.SEVERAL_EXPECTED and clear[-1].folded == "bestanswer":
        return  # It is accepted beside the others.
    rivals = [column for column in clear[1:] if column.says(_ANSWER_ITSELF | {"true"})]
    has_other_outputs = any(
        column.folded not in header_names.PLAIN_ANSWER for column in named_like_outputs(sheet)
    )
    # A file that lists wrong answers too is a benchmark, and not a model's results.
    lists_wrong_answers = any(column.is_text for column in sheet.saying({"incorrect"}))
    if has_other_outputs or lists_wrong_answers or first.share(_LINK) > 0.5:
        rivals += sheet.named(header_names.PLAIN_ANSWER)
    for rival in rivals:
        if not rival.filled or _agree(first, rival):
            sheet.give(rival, "other")
            continue
        readings = [
            sheet.reading(f"“{first.name}”", (first, "expected"), (rival, "other")),
            sheet.reading(f"“{rival.name}”", (rival, "expected"), (first, "other")),
        ]
        if rival.folded in header_names.PLAIN_ANSWER:
            label = f"“{first.name}”, and “{rival.name}” holds a model's answers"
            others = each_as("output", named_like_outputs(sheet))
            readings.append(sheet.reading(label, (first, "expected"), *others))
        sheet.ask(
            f"Both “{first.name}” and “{rival.name}” could hold the expected answer. Which does?",
            readings,
        )


def _differs_by_model(sheet: Worksheet, column: Column) -> bool:
    return sheet.is_open("output") and has_model_column(sheet) and sheet.varies_within_cases(column)


def _agree(one: Column, other: Column) -> bool:
    """Whether two columns give the same answer: alike, one inside the other, or as key and text."""
    if max(one.share_holding(other), other.share_holding(one)) > 0.8:
        return True
    return one.is_key != other.is_key and not one.share(_LINK)


def _take_plain_answer(sheet: Worksheet, answer: Column) -> None:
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
    scores = [
        column
        for column in sheet.saying(vocabulary.SCORE, but_not=vocabulary.NOT_SCORE)
        if column.holds_scores and not column.says({"points", "marks", "grade", "rank"})
    ]
    is_graded = bool(scores or sheet.chosen.having("score", "grade"))
    has_retrieved = bool(sheet.saying({"retrieved", "contexts"}))
    if (is_graded and not answer.is_key) or (has_retrieved and answer.is_prose):
        return
    grades = [
        column
        for column in sheet.named(["grade", "mark", "marks", "points"])
        if column.holds_scores
    ]
    if grades and answer.is_written_out and grades[0].position == answer.position + 1:
        return
    if grades and answer.is_written_out:
        sheet.ask(
            f"Is “{answer.name}” the answer that is expected, or the one that “{grades[0].name}” grades?",
            [
                sheet.reading("The expected answer", (answer, "expected")),
                sheet.reading("A model's answer", (answer, "output"), (grades[0], "score")),
            ],
        )
    sheet.give(answer, "expected")


def _take_label(sheet: Worksheet, label: Column) -> None:
    """Settle a "label" or a "solution". A label can also grade an answer, or choose between two."""
    outputs = written_out_answers(sheet)
    if not sheet.input and not named_like_outputs(sheet) and not outputs:
        return  # With no question and no answer, a label can only be a grade.
    if label.share(r"\w+ answer") > 0.5 and label.holds_scores:
        return  # "Correct Answer" is what a grader says, also beside answers of one word.
    if not label.says({"solution"}) and not sheet.columns.having("option"):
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


def _implied(sheet: Worksheet) -> Column | None:
    """A column that the others show to be the expected answer, although its name does not."""
    outputs = named_like_outputs(sheet)
    if sheet.input and sheet.input.folded == "q" and not sheet.named(["b"]):
        return next(iter(sheet.named(["a"])), None)
    if any(column.says(vocabulary.PREDICTED) for column in outputs):
        for column in outputs:
            if column.says({"actual"}):
                return column
    key_names = (
        [*header_names.OPTION_KEY, "key"]
        if sheet.columns.having("option")
        else header_names.OPTION_KEY
    )
    for column in sheet.named(key_names):
        is_a_mark = bool(outputs) and column.folded == "correct" and column.holds_scores
        if column.filled and not is_a_mark:
            return column
    is_graded = any(column.holds_scores for column in sheet.saying(vocabulary.SCORE))
    if not outputs and not is_graded and not sheet.columns.model:
        for column in sheet.named(["code", "sql"]):
            if sheet.input and column.position > sheet.input.position and column.is_written_out:
                return column
    has_source_text = sheet.input is not None and not sheet.input.says(vocabulary.INPUT)
    if has_source_text and not is_graded and not sheet.columns.model:
        for column in sheet.named(["summary", "highlights", "translation"]):
            return column
    # Beside "generated_summary", the plain "summary" is the one that a person wrote.
    for output in outputs:
        rest = "".join(word for word in output.words if word not in vocabulary.OUTPUT | {"model"})
        if rest and (twins := sheet.named([rest])) and not vocabulary.names_a_model(rest):
            return twins[0]
    return None


def find_in_unnamed_columns(sheet: Worksheet) -> None:
    """In a file with no header, take the options and the expected answer that follow the input."""
    if sheet.table.header_row != 0 or not sheet.input or not sheet.is_open("expected"):
        return
    later = [column for column in sheet.free if column.position > sheet.input.position]
    labels = [column for column in sheet.free if column.filled and not column.is_counter]
    if len(later) == 1:
        sheet.give(later[0], "expected")
    elif not later and len(labels) == 1 and len(labels[0].values) * 2 <= len(labels[0].filled):
        sheet.give(labels[0], "expected")  # A class that stands before its text.
    elif (
        len(later) > 2
        and later[-1].share(f"[a-{string.ascii_lowercase[min(len(later) - 2, 25)]}]") > 0.9
    ):
        sheet.give(later[-1], "expected")
        if sheet.is_open("option"):
            for column in later[:-1]:
                sheet.give(column, "option")
    elif later:
        readings = [sheet.reading(f"“{column.name}”", (column, "expected")) for column in later]
        sheet.ask(
            "The file has no header. Which column holds the expected answer?",
            [*readings, no_expected_answers("None of them")],
        )
