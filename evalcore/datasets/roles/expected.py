"""Finding the expected answer."""

import re
import string

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.models import has_model_column
from evalcore.datasets.roles.outputs import named_like_outputs, shares_topic
from evalcore.datasets.roles.vague_answers import (
    ask_about_ideal_answer,
    is_graded,
    take_label,
    take_plain_answer,
)
from evalcore.datasets.roles.worksheet import Worksheet, each_as, no_expected_answers
from evalcore.records.text import fold

_NOT_EXPECTED = (
    vocabulary.ABOUT
    | vocabulary.CONTEXT
    | vocabulary.WRONG
    | vocabulary.REMARK
    | vocabulary.SCORE - {"correct", "acceptable"}
    | vocabulary.PREDICTED
    | {"is", "tools", "doc"}
)
_LABEL_NAMES = "label labels class solution solutions lsolutions canonicalsolution".split()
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
    if clear and answers and len(clear[0].filled) * 2 < len(answers[0].filled):
        # A "correct_answer" that is mostly blank is a note on a few wrong ones.
        sheet.give(clear.pop(0), "other")
    if clear:
        _choose_among(sheet, clear)
    elif answers:
        take_plain_answer(sheet, answers[0])
    elif labels := sheet.named(_LABEL_NAMES):
        take_label(sheet, labels[0])
    elif column := _implied(sheet):
        sheet.give(column, "expected")
    else:
        ask_about_ideal_answer(sheet)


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
    if first.folded in ("ref", "reference", "references") and not rivals and _holds_links(first):
        sheet.ask(
            f"“{first.name}” holds links. Are they the answers that are expected?",
            [sheet.reading("Yes", (first, "expected")), no_expected_answers("No")],
        )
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


def _holds_links(column: Column) -> bool:
    return column.share(r"""\[?['"]?https?://.*""") > 0.5


def _differs_by_model(sheet: Worksheet, column: Column) -> bool:
    return sheet.is_open("output") and has_model_column(sheet) and sheet.varies_within_cases(column)


def _agree(one: Column, other: Column) -> bool:
    """Whether two columns give the same answer: alike, one inside the other, or as key and text."""
    if max(one.share_holding(other), other.share_holding(one)) > 0.8:
        return True
    return one.is_key != other.is_key and not one.share(_LINK)


def _implied(sheet: Worksheet) -> Column | None:
    """A column that the others show to be the expected answer, although its name does not."""
    outputs = named_like_outputs(sheet)
    if sheet.input and sheet.input.folded == "q" and not sheet.named(["b"]):
        return next(iter(sheet.named(["a"])), None)
    if any(column.says(vocabulary.PREDICTED) for column in outputs):
        for column in outputs:
            if column.says({"actual"}):
                return column
    plain = sheet.named(["output"])
    by_a_model = [
        column for column in outputs if column.says(vocabulary.PREDICTED | {"model", "generated"})
    ]
    if plain and by_a_model and "instruction" in {fold(name) for name in sheet.table.columns}:
        return plain[0]  # A fine-tuning file, to which a model's answers were added.
    key_names = (
        [*header_names.OPTION_KEY, "key"]
        if sheet.columns.having("option")
        else header_names.OPTION_KEY
    )
    for column in sheet.named(key_names):
        is_a_mark = bool(outputs) and column.folded == "correct" and column.holds_scores
        if column.filled and not is_a_mark:
            return column
    if written := _written_by_people(sheet):
        return written
    # Beside "generated_summary", the plain "summary" is the one that a person wrote.
    for output in outputs:
        rest = "".join(word for word in output.words if word not in vocabulary.OUTPUT | {"model"})
        if rest and (twins := sheet.named([rest])) and not vocabulary.names_a_model(rest):
            return twins[0]
    return None


def _written_by_people(sheet: Worksheet) -> Column | None:
    """In a file that names no model, the query, the code or the summary that is asked for."""
    if sheet.input is None or sheet.columns.model:
        return None
    candidates = [column for column in sheet.named(["query"]) if column.is_sql]
    if not is_graded(sheet):
        if not named_like_outputs(sheet):
            candidates += [
                column
                for column in sheet.named(["code", "sql"])
                if column.position > sheet.input.position and column.is_written_out
            ]
        if not sheet.input.says(vocabulary.INPUT):
            candidates += sheet.named(["summary", "highlights", "translation"])
    return candidates[0] if candidates else None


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
