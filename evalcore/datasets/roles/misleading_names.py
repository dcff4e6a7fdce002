"""Finding the models whose names suggest another role, as "Comet" and "Judge" do."""

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import (
    NOT_AN_UNNAMED_OUTPUT,
    gives_expected_answers,
    model_words,
)
from evalcore.datasets.roles.worksheet import Worksheet

_METRICS = frozenset("bleu rouge meteor comet".split())
"""The metrics that are also ordinary names."""
_NEVER_A_NAME = frozenset(
    """id ids index indexes indices idx type types format category difficulty tag tags metadata
    length len count words chars tokens ms latency timestamp date position offset start end url urls
    path title note notes comment comments description explanation explanations rationale
    justification keywords rubric criteria options choices wrong incorrect distractor distractors
    is has was does""".split()
)
_OTHER_TEXTS = (
    vocabulary.CONTEXT | vocabulary.INPUT | vocabulary.OPTION | vocabulary.REMARK | {"system"}
) - {"judge"}
"""Words for the texts that can state the expected answer without being an answer."""
_MODES = frozenset("thinking reasoning cot".split())
_OFTEN = 0.1
_MOST_GRADES = 10


def misnamed_answers(sheet: Worksheet, siblings: list[Column]) -> list[Column]:
    """The columns that are named and filled like models' answers, but for a word in their headers.

    Args:
        sheet: The table.
        siblings: The columns that hold answers, or seem to.
    """
    if sheet.columns.model or sheet.columns.input is None:
        return []
    named = [sibling for sibling in siblings if model_words(sibling)]
    found = []
    for column in map(sheet.__getitem__, sheet.table.columns):
        if column in siblings or not _may_be_a_model(sheet, column):
            continue
        if _is_about_an_answer(sheet, column, siblings):
            continue
        alike = [sibling for sibling in named if _answer_words(sibling) == _answer_words(column)]
        is_alone = not siblings and _is_a_lone_answer(sheet, column)
        if is_alone or any(_reads_like(sheet, column, sibling) for sibling in alike):
            found.append(column)
    return found


def is_surely_a_model(sheet: Worksheet, column: Column) -> bool:
    """Whether one of the `misnamed_answers` is named after a metric, and cannot be that metric."""
    if not set(column.words) & NOT_AN_UNNAMED_OUTPUT <= _METRICS or not column.says(_METRICS):
        return False
    if _states_expected(sheet, column):
        return not column.is_flag
    # A metric can be written out, as in "P = 0.31, R = 0.22".
    return _is_varied_text(column) and column.share(r".*\d\.\d.*") < 0.9


def _answer_words(column: Column) -> list[str]:
    """The words around a model's name, which are "answer" in "answer_Atlas" and none in "Atlas"."""
    return [word for word in column.words if word in vocabulary.OUTPUT]


def _may_be_a_model(sheet: Worksheet, column: Column) -> bool:
    """Whether only a word in its header keeps a column from the models, and that could be a name."""
    if not column.says(NOT_AN_UNNAMED_OUTPUT) or column.says(_NEVER_A_NAME) or column.is_counter:
        return False
    if column.name in sheet.chosen.named_columns:
        return False
    if column is sheet.expected:
        return column.says({"standard", "best"})
    if column.says(vocabulary.EXPECTED) and sheet.expected:
        is_a_copy = sheet.expected.share_holding(column) == 1
        if is_a_copy:
            return False
    if column in sheet.free or sheet.is_in_doubt(column):
        return True
    given = sheet.columns.roles.get(column.name)
    return given is not None and given.role in ("other", "system")


def _is_about_an_answer(sheet: Worksheet, column: Column, siblings: list[Column]) -> bool:
    """Whether a column describes another model's answers, as "Atlas score" does."""
    if any(column.says(model_words(sibling)[:1]) for sibling in siblings):
        # "Atlas thinking" is a model of its own if it holds bare answers, and not thoughts.
        return not (column.says(_MODES) and gives_expected_answers(sheet, column))
    if column.says(_METRICS) or not column.says(vocabulary.SCORE):
        return False
    return len(siblings) < 2 and column.holds_scores and len(column.values) <= _MOST_GRADES


def _reads_like(sheet: Worksheet, column: Column, sibling: Column) -> bool:
    """Whether a column's cells are the kind of answers that a model's column holds."""
    if column.is_flag and not sibling.is_flag:
        return False
    if column.share_equal(sibling) >= _OFTEN:
        return True
    if column is not sheet.expected and _states_expected(sheet, column):
        return True
    if column.says(_METRICS):
        # A model can be wrong throughout, and these metrics are seldom words or whole numbers.
        if column.is_numeric:
            return sibling.is_numeric and _holds_whole_numbers(column)
        return column.is_text and not column.is_nested and not column.holds_scores
    if not _is_varied_text(column) or not _is_varied_text(sibling):
        return False
    leads_in = column.position < sibling.position and not _answer_words(column)
    if leads_in and column.says(_OTHER_TEXTS - _MODES):
        return False  # A "context" or a "source" before the answers is part of the question.
    if column.says(_OTHER_TEXTS) and not _hold_expected_alike(sheet, column, sibling):
        return False
    is_as_long = max(column.length, sibling.length) <= 4 * min(column.length, sibling.length)
    return is_as_long and column.is_nested == sibling.is_nested


def _is_a_lone_answer(sheet: Worksheet, column: Column) -> bool:
    """Whether a column such as "answer_Comet" holds answers, in a file with no other model."""
    if not _answer_words(column) or column is sheet.expected:
        return False
    if sheet.expected:
        return _states_expected(sheet, column)
    if column.says(_METRICS) and _holds_whole_numbers(column):
        return True
    return _is_varied_text(column) and not column.says(_OTHER_TEXTS)


def _states_expected(sheet: Worksheet, column: Column) -> bool:
    """Whether a column often gives the expected answer, alone or within a sentence."""
    if gives_expected_answers(sheet, column):
        return True
    if not sheet.expected or not column.is_prose or column.says(_OTHER_TEXTS):
        return False
    return column.share_holding(sheet.expected) >= _OFTEN


def _hold_expected_alike(sheet: Worksheet, column: Column, sibling: Column) -> bool:
    expected = sheet.expected
    if expected is None:
        return True
    return (column.share_holding(expected) >= _OFTEN) == (sibling.share_holding(expected) >= _OFTEN)


def _holds_whole_numbers(column: Column) -> bool:
    return column.share(r"-?\d+") > 0.9 and not column.is_flag


def _is_varied_text(column: Column) -> bool:
    is_mostly_filled = 2 * len(column.filled) > len(column.cells)
    is_varied = 2 * len(column.values) > len(column.filled)
    return column.is_text and is_mostly_filled and is_varied and not column.holds_scores
