"""Finding the columns of calls that only their cells show, such as "actions" beside "output"."""

from evalcore.datasets.recorded_calls import listed_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.calls import (
    EARLIER,
    EXPECTED,
    TOOL_WORDS,
    ask_whose,
    filled_cells,
    offered_names,
)
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import named_like_outputs
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.call_reading import read_calls

_NOT_MADE = (
    EXPECTED
    | EARLIER
    | vocabulary.INPUT
    | vocabulary.CONTEXT
    | frozenset("system messages conversation example examples shot shots rejected".split())
)
_CALL_WORDS = TOOL_WORDS | frozenset("action actions steps trace trajectory".split())


def set_unnamed_calls_aside(sheet: Worksheet) -> list[Column]:
    """Take out of the guessing each column whose cells are the calls of an answer beside it.

    A column that is named for an answer, or only for a model, is an output whatever it holds.
    """
    if not sheet.is_open("tool calls"):
        return []
    offered = offered_names(sheet)
    candidates = [
        column
        for column in sheet.free
        if not column.says(_NOT_MADE)
        and (column.says(_CALL_WORDS) or not column.says(vocabulary.OUTPUT))
    ]
    found = [column for column in candidates if _holds_calls(sheet, column, offered)]
    if not found:
        return []
    # A model that never calls a tool has a column of the same name with nothing in it.
    endings = [column.words[-1:] for column in found]
    found += [
        column
        for column in candidates
        if column.words[-1:] in endings and not filled_cells(sheet, column)
    ]
    endings = [column.words[-1:] for column in found]
    named_for_models = [each for each in sheet.free if vocabulary.names_a_model(each.name)]
    answers = dict.fromkeys([*sheet.outputs, *named_like_outputs(sheet), *named_for_models])
    words = [column for column in answers if column not in found]
    owned = owners(found, words)
    lacks_calls = not any(any(map(read_calls, filled_cells(sheet, each))) for each in words)

    taken = []
    for column in found:
        if column in owned:
            # "gpt-4-mini" is no column of "gpt-4", but another model.
            is_a_part = column.says(_CALL_WORDS) or endings.count(column.words[-1:]) > 1
            if is_a_part or sheet[owned[column].of].says(vocabulary.OUTPUT):
                taken.append(column)
        elif column in answers or not lacks_calls or _has_only_names(sheet, column):
            continue
        elif sheet.expected and (words or sheet.columns.model or len(found) > 1):
            taken.append(column)
        elif words and sheet.is_open("expected"):
            ask_whose(sheet, column, words)
    for column in taken:
        sheet.free.remove(column)
    return taken


def _holds_calls(sheet: Worksheet, column: Column, offered: set[str]) -> bool:
    """Whether most filled cells are calls. A bare name counts only under a header about tools."""
    cells = filled_cells(sheet, column)
    calls = sum(
        bool(read_calls(cell, tool_names=offered))
        or (column.says(_CALL_WORDS) and not offered.isdisjoint(listed_names(cell)))
        for cell in cells
    )
    return 2 * calls > len(cells)


def _has_only_names(sheet: Worksheet, column: Column) -> bool:
    """Names that are nobody's may as well say which tools a case is about."""
    return all(map(listed_names, filled_cells(sheet, column)))
