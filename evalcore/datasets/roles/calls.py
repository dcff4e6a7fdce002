"""Finding the columns that hold tool calls: those that were expected, and those that were made."""

from contextlib import suppress
from itertools import islice

from evalcore.datasets import header_names
from evalcore.datasets.recorded_calls import (
    calls_in_cell,
    cells_of_samples,
    is_blank,
    listed_names,
    names_calls,
    without_calls_words,
)
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import named_like_outputs
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.call_reading import read_calls
from evalcore.records.tool_declarations import tools_in_cell

_SAMPLE_CELLS = 50
_SAMPLE_DECLARATIONS = 200
EXPECTED = vocabulary.EXPECTED - {"best", "standard", "key", "matching"}
TOOL_WORDS = frozenset("tool tools function functions call calls".split())
EARLIER = frozenset("previous prior earlier history past available allowed".split())
_NAMES_OF_WORDS = [
    *header_names.PLAIN_ANSWER,
    "content",
    "text",
    "message",
    "assistant",
    "finalanswer",
]
_NAMES_OF_REPLIES = ("result", "message", "assistant", "content")
_OBJECTS = r"\[\]|\[?\s*(?:\{|\w+\().*"
_SHARED_NAME = "tool_calls"


def set_calls_aside(sheet: Worksheet) -> list[Column]:
    """Take the columns of calls that were made out of the guessing, until the outputs are known."""
    _find_expected_calls(sheet)
    if not sheet.is_open("tool calls"):
        return []
    named = [
        column
        for column in sheet.free
        if names_calls(column.name) and not column.says(EXPECTED | EARLIER)
    ]
    found = [column for column in named if _holds_calls(sheet, column)]
    for column in named:
        if column not in found and column.says({"calls"}) and column.share(_OBJECTS) > 0.5:
            _ask_about_unreadable(sheet, column)
    if not any(filled_cells(sheet, column) for column in found) and len(found) < 2:
        # In one model's file every cell can be empty, while another model's file has calls.
        found = [column for column in found if column.folded in ("toolcalls", "toolscalled")]
    for column in found:
        sheet.free.remove(column)
    if found and not sheet.outputs and sheet.is_open("output"):
        _find_words(sheet)
    return found


def _ask_about_unreadable(sheet: Worksheet, column: Column) -> None:
    """Leaving such a column out unasked would make every answer seem to call nothing."""
    if column.says(TOOL_WORDS - {"calls"}):
        sheet.ask(
            f"Most cells of “{column.name}” cannot be read as tool calls, which are written as "
            '{"name": …, "arguments": {…}}. What do they hold?',
            [
                sheet.reading("Something else", (column, "other")),
                sheet.reading("Calls that the model wrote wrongly", (column, "tool calls")),
            ],
        )


def filled_cells(sheet: Worksheet, column: Column) -> list[str]:
    """The first cells of a column that say more than that there was no call."""
    cells = (cell for cell in sheet.table.values(column.name) if not is_blank(cell))
    return list(islice(cells, _SAMPLE_CELLS))


def _holds_calls(sheet: Worksheet, column: Column) -> bool:
    """Whether most of the filled cells are calls. A list of names counts only under a clear header."""
    cells = filled_cells(sheet, column)
    is_plainly_named = column.says({"call", "calls", "called", "toolcalls"}) and (
        column.words[-1:] != ("calls",) or column.says(TOOL_WORDS - {"calls"})
    )
    holding = [
        cell
        for cell in cells
        if any(read_calls(part, certain=is_plainly_named) for part in cells_of_samples(cell))
    ]
    return 2 * len(holding) >= len(cells)


def offered_names(sheet: Worksheet) -> set[str]:
    """The names of the tools that the table declares, in a sample of its rows."""
    names: set[str] = set()
    for column in sheet.columns.having("tools"):
        for cell in islice(dict.fromkeys(sheet.table.values(column)), _SAMPLE_DECLARATIONS):
            with suppress(ValueError):  # A broken declaration is reported when the cases are made.
                names.update(tool["name"] for tool in tools_in_cell(cell))
    return names


def _find_expected_calls(sheet: Worksheet) -> None:
    """Take a column such as "expected_tool_calls". Ask if another holds the expected words."""
    usual = sheet.named(header_names.CLEAR_EXPECTED)
    about_expected = list(dict.fromkeys([*usual, *sheet.saying(EXPECTED)]))
    named = [
        column
        for column in about_expected
        if column.says(TOOL_WORDS | {"toolcalls"}) and _lists_tools(sheet, column)
    ]
    with_calls = [
        each for each in about_expected if any(map(read_calls, filled_cells(sheet, each)))
    ]
    in_words = [
        column
        for column in about_expected
        if column not in (*named, *with_calls)
        and (column in usual or (column.words[-1] in vocabulary.OUTPUT and column.is_text))
        and filled_cells(sheet, column)
    ]
    # Whole calls say more than the names of their tools.
    found = list(dict.fromkeys([*with_calls, *named]))
    if found and sheet.is_open("expected"):
        if in_words and (with_calls or sheet.columns.having("tools") or _has_made_calls(sheet)):
            _ask_calls_or_words(sheet, found[0], in_words[0])
        elif named and not in_words:
            sheet.give(found[0], "expected")
            if sheet.columns.several_answers is None:
                sheet.columns = sheet.columns.replace(several_answers=False)
        elif not in_words and not usual and found[0].words[-1] not in vocabulary.OUTPUT:
            sheet.give(found[0], "expected")
    for column in named:
        if column in sheet.free:
            sheet.give(column, "other")


def _lists_tools(sheet: Worksheet, column: Column) -> bool:
    """Whether a column has calls, or names that the file shows to be those of tools."""
    cells = filled_cells(sheet, column)
    if any(read_calls(cell, certain=True) for cell in cells):
        return True
    names = {name for cell in cells for name in listed_names(cell)}
    if not names or column.holds_scores:
        return False
    return not names.isdisjoint(offered_names(sheet)) or not names.isdisjoint(_called_names(sheet))


def _called_names(sheet: Worksheet) -> set[str]:
    cells = (cell for row in sheet.table.rows[:_SAMPLE_CELLS] for cell in row)
    return {call["name"] for cell in cells for call in read_calls(cell) or ()}


def _has_made_calls(sheet: Worksheet) -> bool:
    named = (each for each in sheet.free if names_calls(each.name) and not each.says(EXPECTED))
    return any(named) or bool(_called_names(sheet))


def _ask_calls_or_words(sheet: Worksheet, calls: Column, words: Column) -> None:
    sheet.ask(
        f"“{calls.name}” holds the expected tool calls, and “{words.name}” the expected words. "
        "A run grades one of the two. Which?",
        [
            sheet.reading(f"The calls in “{calls.name}”", (calls, "expected")),
            sheet.reading(f"The words in “{words.name}”", (words, "expected")),
        ],
    )


def _find_words(sheet: Worksheet) -> None:
    """Beside a model's calls, a column such as "answer" or "content" holds that model's words."""
    plain = sheet.named(_NAMES_OF_WORDS)
    if not plain or any(column not in plain for column in named_like_outputs(sheet)):
        return
    has_other_input = bool(sheet.input) or any(
        column is not plain[0] for column in sheet.named(header_names.INPUT)
    )
    holds_expected_calls = any(map(read_calls, filled_cells(sheet, plain[0])))
    if (has_other_input or plain[0].folded not in header_names.INPUT) and not holds_expected_calls:
        sheet.give(plain[0], "output")


def give_calls_to_outputs(sheet: Worksheet, found: list[Column]) -> None:
    """Give each column of calls to its output. Calls without a column of words are an output."""
    chosen = [
        sheet[name] for name in sheet.chosen.having("tool calls") if not sheet.chosen.roles[name].of
    ]
    columns = sorted([*found, *chosen], key=lambda column: column.position)
    if not columns and not sheet.outputs and sheet.input and sheet.is_open("output"):
        for column in sheet.named(_NAMES_OF_REPLIES):
            if any(map(read_calls, filled_cells(sheet, column))):
                sheet.give(column, "output")
                break
    outputs = sheet.outputs
    if len(outputs) == 1 and len(found) == 1 and _contradicts(sheet, found[0], outputs[0]):
        ask_whose(sheet, found[0], [])
        return
    if len(outputs) == 1 and len(columns) == 1:
        owner = {columns[0]: outputs[0].name}
    else:
        owner = {column: each.of for column, each in owners(columns, outputs).items()}
    for column in columns:
        if column in owner:
            name = _SHARED_NAME if len(outputs) > 1 else ""
            sheet.give(column, "tool calls", owner[column], name)
        elif not outputs or (_names_its_model(column) and sheet.is_open("output")):
            is_an_answer = sheet.is_open("output") and (
                len(found) > 1 or _may_answer(sheet, column)
            )
            sheet.give(column, "output" if is_an_answer else "other")
        elif len(outputs) == 1:
            sheet.give(column, "tool calls", outputs[0].name)
        else:
            ask_whose(sheet, column, outputs)


def _may_answer(sheet: Worksheet, column: Column) -> bool:
    """A column that nobody has filled in is no model's answers, while "[]" is an answer."""
    return any(cell.strip() for cell in sheet.table.values(column.name))


def _names_its_model(column: Column) -> bool:
    return vocabulary.names_a_model(without_calls_words(column.name))


def _contradicts(sheet: Worksheet, column: Column, output: Column) -> bool:
    """Whether the outputs hold calls of their own, which are not those in the column beside them."""
    rows = zip(sheet.table.values(output.name), sheet.table.values(column.name), strict=True)
    for text, cell in islice(rows, _SAMPLE_CELLS):
        own = read_calls(text)
        if own and not is_blank(cell) and own != calls_in_cell(cell):
            return True
    return False


def ask_whose(sheet: Worksheet, column: Column, outputs: list[Column]) -> None:
    """Ask which output a column of calls belongs to, if any."""
    readings = [
        sheet.reading(f"Those of “{output.name}”", (column, "tool calls"), of={column: output})
        for output in outputs
    ]
    if not sheet.expected:
        readings.append(sheet.reading("The calls that are expected", (column, "expected")))
    if readings and filled_cells(sheet, column):
        readings.append(sheet.reading("Something else", (column, "other")))
        sheet.ask(f"Whose are the tool calls in “{column.name}”?", readings)
    sheet.give(column, "other")
