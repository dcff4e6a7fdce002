"""Finding the columns that hold models' answers."""

from collections import defaultdict

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.datasets.table import NULL
from evalcore.records.call_reading import read_calls
from evalcore.records.text import listing

_NOT_AN_OUTPUT = (
    vocabulary.ABOUT
    | vocabulary.REMARK
    | vocabulary.SCORE
    | vocabulary.CONTEXT
    | vocabulary.ERROR
    | vocabulary.WRONG
    | vocabulary.EXPECTED
    | {"options", "choices"}
)
NOT_AN_UNNAMED_OUTPUT = (
    _NOT_AN_OUTPUT | vocabulary.INPUT | vocabulary.OPTION | {"system", "label", "ctx", "history"}
)
_NESTED_ANSWERS = frozenset("solution text content message value result".split())
"""The keys under which an object that is named after its model keeps that model's answer."""
_BESIDE_A_MODEL = "text content message summary translation hypothesis result solution".split()
"""The names that mean an output in a file that says whose it is."""
_SETTINGS = vocabulary.CONTEXT | set(
    "cot reasoning thinking no version level language test".split()
)
"""Words that can be part of what a model was given, and so of its name."""
_UNNAMED = vocabulary.OUTPUT | vocabulary.FILLER | vocabulary.EXTRACTED


def model_words(column: Column) -> tuple[str, ...]:
    """The words of an output's header that say whose answers it holds. There may be none."""
    words = column.words
    if "." in column.name and words and words[-1] in _NESTED_ANSWERS:
        words = words[:-1]
    return tuple(word for word in words if word not in _UNNAMED)


def shares_topic(column: Column, expected: Column) -> bool:
    """Whether two headers name the same thing, as "gpt_summary" and "reference_summary" do."""
    topic = set(expected.words) - vocabulary.EXPECTED - _UNNAMED - {"ground", "label"}
    is_marked = expected.says(vocabulary.EXPECTED | {"actual"})
    return is_marked and bool(topic) and topic <= set(column.words)


def named_like_outputs(sheet: Worksheet) -> list[Column]:
    """The free columns whose headers say that they hold answers."""
    found = [column for column in sheet.saying(vocabulary.OUTPUT) if _may_be_output(column)]
    # A number or a flag beside answers in words is a fact about them, as "answer_found" is.
    texts = [column for column in (*found, *sheet.outputs) if column.is_text]
    texts += [c for c in sheet.free if c.is_prose and vocabulary.names_a_model(c.name)]
    return [
        column
        for column in found
        if not texts
        or not column.filled
        or any(_are_named_alike(column, text) for text in texts)
        or gives_expected_answers(sheet, column)
    ]


def _are_named_alike(one: Column, other: Column) -> bool:
    """Whether two headers differ in no more than one word, as "output_a" and "output_b" do."""
    if len(one.words) != len(other.words):
        return False
    return sum(mine != theirs for mine, theirs in zip(one.words, other.words, strict=True)) <= 1


def _may_be_output(column: Column) -> bool:
    """Whether no word of a header says otherwise. Words that a model's name can have are allowed."""
    if header_names.is_numbered_expected(column.name):
        return False
    if column.words[-1:] == ("model",) and all(map(vocabulary.names_a_model, column.values)):
        return False  # "response_model" says who answered.
    if column.says({"better", "preferred", "winning"}) and not column.is_prose:
        return False
    objections = _NOT_AN_OUTPUT.intersection(column.words)
    if column.words[:1] in (("is",), ("has",), ("was",), ("does",)):
        return False
    if objections and column.is_text and column.words[-1] not in objections:
        # As in "no_context_answer" or "cot_response".
        objections -= _SETTINGS
    return not objections


def gives_expected_answers(sheet: Worksheet, column: Column) -> bool:
    """Whether a column of numbers or flags could be answers of the kind that is expected."""
    expected = sheet.expected
    if expected is None or column.share_equal(expected) < 0.1:
        return False
    return not column.is_flag or expected.is_flag


def find_outputs(sheet: Worksheet) -> None:
    """Take the outputs that their headers or their cells show, and ask about those in doubt."""
    if not sheet.is_open("output"):
        return
    found = named_like_outputs(sheet)
    found += [column for column in _named_after_models(sheet) if column not in found]
    found += [column for column in _nested_under_models(sheet) if column not in found]
    if expected := sheet.expected:
        on_topic = [
            column
            for column in sheet.free
            if shares_topic(column, expected) and _may_be_output(column) and column.is_text
        ]
        if on_topic:
            # Beside "true_intent" and "predicted_intent", a "response" answers another question.
            named = [column for column in found if vocabulary.names_a_model(column.name)]
            found = list(dict.fromkeys(on_topic + named))
    if not found and not sheet.outputs and (sheet.columns.model or not sheet.input):
        found = [column for column in sheet.named(_BESIDE_A_MODEL) if column.is_text][:1]
    if not found and not sheet.outputs and sheet.expected:
        found = sheet.named(["hypothesis", "hyp", "mt", "translation", "samples"])[:1]
    for column in _without_extracts(sheet, found):
        sheet.give(column, "output")
    _ask_about_nameless(sheet)


def settle_blank_outputs(sheet: Worksheet) -> None:
    """Keep a column that nobody has filled in yet from losing to the others with a score of 0.

    Beside other answers it is asked about, and alone it is no model. A column of nulls holds
    errors, and one with scores, errors or calls of its own belongs to a model that did run.
    """
    roles = sheet.columns.roles.values()
    signs_of_a_run = ("score", "grade", "error", "tool calls", "retrieved ids")
    have_run = {role.of for role in roles if role.role in signs_of_a_run}
    blank = [
        column
        for column in sheet.outputs
        if not column.filled
        and column.name not in (sheet.chosen.outputs or ())
        and not have_run & {"", column.name}
        and all(cell is not NULL and not cell.strip() for cell in sheet.table.values(column.name))
    ]
    if not blank or sheet.columns.model:
        return
    filled = [column for column in sheet.outputs if column not in blank]
    if not filled:
        for column in blank:
            sheet.give(column, "other")
        return
    leave_out = (*each_as("output", filled), *each_as("other", blank))
    sheet.ask(
        f"No row has an answer under {listing(column.name for column in blank)}. Is that a model "
        "whose answers were all empty?",
        [
            sheet.reading("No, it is not filled in yet", *leave_out),
            sheet.reading("Yes, score them as empty answers", *each_as("output", blank)),
        ],
    )


def _ask_about_nameless(sheet: Worksheet) -> None:
    """Ask about outputs such as "pred" and "ans", whose headers do not tell two models apart."""
    nameless = [column for column in sheet.outputs if not _has_own_name(column)]
    if len(nameless) < 2 or sheet.chosen.outputs or sheet.columns.model:
        return
    readings = [sheet.reading("Yes, each is a model", *each_as("output", nameless))]
    for only in nameless:
        others = each_as("other", (column for column in nameless if column is not only))
        readings.append(sheet.reading(f"No, only “{only.name}” is", (only, "output"), *others))
    if not sheet.expected:
        first, *later = nameless
        label = f"No, “{first.name}” is the expected answer"
        readings.append(sheet.reading(label, (first, "expected"), *each_as("output", later)))
    names = listing(column.name for column in nameless)
    sheet.ask(f"Are {names} the answers of different models?", readings)


def _has_own_name(column: Column) -> bool:
    return bool(model_words(column)) or column.says({"llm", "ai"})


def _named_after_models(sheet: Worksheet) -> list[Column]:
    found = []
    never_right = []
    for column in sheet.free:
        if not vocabulary.names_a_model(column.name) or not _may_be_output(column):
            continue
        if column.says(vocabulary.INPUT) and named_like_outputs(sheet):
            continue  # Beside "new_response", "new_prompt" is what was sent.
        parent = column.name.rpartition(".")[0]
        if parent and any(each.name.startswith(f"{parent}.") for each in named_like_outputs(sheet)):
            continue  # Beside "gemini.response", "gemini.provider" is a fact about it.
        is_a_choice = column.may_choose_a_side and len(written_out_answers(sheet)) == 2
        is_a_verdict = column.holds_scores or is_a_choice
        if gives_expected_answers(sheet, column) or (column.is_text and not is_a_verdict):
            found.append(column)
        elif column.is_numeric and not column.is_flag:
            never_right.append(column)
    # Numbers are scores, unless a model beside them gives the expected numbers.
    if any(column.is_numeric for column in found):
        found += never_right
    return found


def written_out_answers(sheet: Worksheet) -> list[Column]:
    """The columns that have, or will get, the role of an output, and hold more than labels."""
    named = [
        column
        for column in sheet.free
        if vocabulary.names_a_model(column.name) and _may_be_output(column)
    ]
    columns = dict.fromkeys([*sheet.outputs, *named_like_outputs(sheet), *named])
    return [column for column in columns if column.is_written_out]


def _nested_under_models(sheet: Worksheet) -> list[Column]:
    """Columns such as "small.solution" and "large.solution"."""
    by_key = defaultdict(list)
    for column in sheet.free:
        key = column.name.rpartition(".")[2].casefold()
        is_nested_answer = "." in column.name and key in _NESTED_ANSWERS and column.is_text
        if is_nested_answer and not column.says(NOT_AN_UNNAMED_OUTPUT):
            by_key[key].append(column)
    return next((columns for columns in by_key.values() if len(columns) > 1), [])


def _without_extracts(sheet: Worksheet, found: list[Column]) -> list[Column]:
    """Leave out a column that is cut from the same model's full answer, as "pred" often is."""
    kept = []
    for column in found:
        same_model = [
            other
            for other in (*sheet.outputs, *found)
            if other is not column and model_words(other) == model_words(column)
        ]
        is_derived = any(_is_derived(sheet, column, other) for other in (*sheet.outputs, *found))
        if is_derived or any(_is_extract(column, other) for other in same_model):
            sheet.give(column, "other")
        else:
            kept.append(column)
    return kept


def _is_derived(sheet: Worksheet, column: Column, output: Column) -> bool:
    """Whether a column such as "response_truncated" or "answer1_label" is made from an output."""
    if not set(output.words) < set(column.words) or not output.is_written_out:
        return False
    is_another_model = set(model_words(column)) - {"json"} != set(model_words(output))
    if (
        is_another_model
        and not output.says(vocabulary.OUTPUT)
        and any(map(read_calls, column.filled))
    ):
        return False  # "gpt-4-mini" may call tools where "gpt-4" only talks.
    if column.is_nested != output.is_nested:
        return True
    if not column.is_written_out:
        return sheet.expected is None or column.share_holding(sheet.expected) < 0.1
    return output.share_holding(column) > 0.9 > output.share_equal(column) or column.says(
        {"truncated"}
    )


def _is_extract(column: Column, whole: Column) -> bool:
    if not column.filled:
        return bool(whole.filled)
    if column.share_equal(whole) == 1:
        return column.position > whole.position
    if column.says(vocabulary.EXTRACTED) and not whole.says(vocabulary.EXTRACTED):
        return True
    if column.length >= whole.length:
        return False
    return whole.share_holding(column) > 0.7 or column.length * 10 < whole.length
