"""Calls that a spreadsheet has in two columns: the tool's name, and its arguments."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from evalcore.datasets.nesting.object_columns import keep_from_guesses
from evalcore.datasets.recorded_calls import is_blank, listed_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.table import Table
from evalcore.records.call_reading import read_calls
from evalcore.records.call_spellings import TOOL_NAME
from evalcore.records.call_syntax import decode
from evalcore.records.text import fold
from evalcore.records.tool_calls import NO_CALL
from evalcore.records.tool_declarations import tools_in_cell

_SAMPLE_ROWS = 200
_TOOL_WORDS = frozenset("tool tools function functions toolname functionname".split())
_ARGUMENT_WORDS = frozenset("argument arguments arg args parameters params kwargs".split())
_FILLER = frozenset("name names call called action api input inputs json".split())
_NOT_ARGUMENTS = vocabulary.INPUT | vocabulary.CONTEXT | {"metadata", "meta", "vars", "variables"}
_ABOUT_THE_TOOL = re.compile(
    r"[\W_]*(?:tool|function|action|api)s?(?:[\W_]?(?:names?|called|call))?(?![a-z])", re.IGNORECASE
)
_SETTINGS_WORDS = frozenset(["parameters", "params"])
_NO_TOOL = ("none", "notool", "nocall")
_EXPECTED = "expected"
"""The owner of every header that speaks of what is right, in whichever word."""


def with_whole_calls(table: Table) -> Table:
    """Join each column of tools' names with the column of their arguments."""
    if table.verbatim:
        return table
    for names, arguments in _pairs(table).items():
        owner = _owner(names)
        if owner == _EXPECTED:
            _join_expected(table, names, arguments)
        elif not table.tool and _is_a_models(table, owner):
            _join_made(table, names, arguments)
    return table


def _pairs(table: Table) -> dict[str, str]:
    """For each column of tools' names, the column of its arguments, if it has one."""
    objects = [column for column in table.columns if _may_hold_arguments(table, column)]
    if not objects:
        return {}
    named = [column for column in table.columns if _may_name_tools(table, column)]
    if not named:
        return {}
    known = _known_parameters(table)
    named = [
        column
        for column in named
        if _says(column, _TOOL_WORDS) or not known.keys().isdisjoint(_filled(table, column))
    ]
    candidates = [
        (names, arguments)
        for names in named
        for arguments in objects
        if names != arguments and _go_together(table, names, arguments, known)
    ]

    def unlikeliness(pair: tuple[str, str]) -> tuple[bool, bool, bool, int]:
        names, arguments = pair
        distance = table.columns.index(arguments) - table.columns.index(names)
        is_vague = not _is_named_for_arguments(arguments)
        return _owner(names) != _owner(arguments), is_vague, distance < 0, abs(distance)

    pairs: dict[str, str] = {}
    for names, arguments in sorted(candidates, key=unlikeliness):
        if names not in pairs and arguments not in pairs.values():
            pairs[names] = arguments
    return dict(sorted(pairs.items(), key=lambda pair: table.columns.index(pair[0])))


def _says(header: str, words: frozenset[str]) -> bool:
    return not words.isdisjoint(vocabulary.split_words(header))


def _owner(header: str) -> str:
    """Whose column it is: "gpt" for "gpt_tool_name", and "" for "arguments"."""
    if _says(header, vocabulary.EXPECTED - {"best", "standard", "key", "matching"}):
        return _EXPECTED
    words = vocabulary.split_words(header)
    return "_".join(word for word in words if word not in _TOOL_WORDS | _ARGUMENT_WORDS | _FILLER)


def _filled(table: Table, column: str) -> list[str]:
    return [cell.strip() for cell in table.values(column, _SAMPLE_ROWS) if not is_blank(cell)]


def _is_named_for_arguments(header: str) -> bool:
    is_tools_input = _says(header, vocabulary.INPUT) and _says(header, _TOOL_WORDS | {"action"})
    return is_tools_input or _says(header, _ARGUMENT_WORDS)


def _may_name_tools(table: Table, column: str) -> bool:
    if _is_named_for_arguments(column):
        return False
    if _owner(column) == _EXPECTED:
        # Some cases may expect words, and the first of them may all expect no call.
        return any(not is_blank(cell) and listed_names(cell) for cell in table.values(column))
    return (_says(column, _TOOL_WORDS) or _says(column, frozenset(["action", "api"]))) and all(
        is_blank(cell) or fold(cell) in _NO_TOOL or listed_names(cell)
        for cell in table.values(column)
    )


def _may_hold_arguments(table: Table, column: str) -> bool:
    """Whether a column is named for arguments, or mostly holds objects that are not whole calls."""
    if _is_named_for_arguments(column):
        has_objects = any(cell.lstrip("[ ").startswith("{") for cell in table.values(column))
        return has_objects or _owner(column) == _EXPECTED
    cells = _filled(table, column)
    objects = [cell for cell in cells if cell.startswith("{")]
    return 2 * len(objects) > len(cells) and not any(map(read_calls, objects))


def _known_parameters(table: Table) -> dict[str, set[str]]:
    """The names of each tool's arguments, as the table's declarations and whole calls show them."""
    known: dict[str, set[str]] = defaultdict(set)
    for cell in {cell for row in table.rows[:_SAMPLE_ROWS] for cell in row if "{" in cell}:
        if calls := read_calls(cell):
            for call in calls:
                if isinstance(call["arguments"], dict):
                    known[call["name"]].update(call["arguments"])
            continue
        with suppress(ValueError):
            for tool in tools_in_cell(cell):
                known[tool["name"]].update(tool.get("parameters", {}).get("properties") or ())
    return known


def _go_together(table: Table, names: str, arguments: str, known: dict[str, set[str]]) -> bool:
    """Whether the headers say that these are those tools' arguments, or else the cells do."""
    owner = _owner(arguments)
    if _is_named_for_arguments(arguments):
        # Beside "model", a plain "parameters" may as well hold a temperature.
        if owner == _owner(names) or (not owner and not _says(arguments, _SETTINGS_WORDS)):
            return True
        if owner:
            return False
    elif not (owner and owner == _owner(names)) and (
        _says(arguments, _NOT_ARGUMENTS | vocabulary.OUTPUT) or vocabulary.names_a_model(arguments)
    ):
        return False
    rows = zip(*(table.values(column, _SAMPLE_ROWS) for column in (names, arguments)), strict=True)
    fits = [
        2 * len(value.keys() & known[name.strip()]) > len(value)
        for name, cell in rows
        if name.strip() in known and isinstance(value := decode(cell), dict) and value
    ]
    if not fits:
        return _is_named_for_arguments(arguments)
    return 2 * sum(fits) > len(fits)


def _is_a_models(table: Table, owner: str) -> bool:
    """Whether calls are a model's: their header says so, or another column holds what is expected."""
    if owner == "model" or _says(owner, vocabulary.OUTPUT) or vocabulary.names_a_model(owner):
        return True
    return any(_owner(column) == _EXPECTED for column in table.columns)


def _join_expected(table: Table, names: str, arguments: str) -> None:
    """Write each expected call whole into the column of the tool's name."""
    if table.known.expected is not None:
        return
    index = table.columns.index(names)
    for row, written in zip(table.rows, table.values(arguments), strict=True):
        row[index] = _expected_cell(row[index].strip(), written.strip())
    if all(column in (names, arguments) for column in table.columns if _owner(column) == _EXPECTED):
        table.known = table.known.replace(expected=names)
    keep_from_guesses(table, [arguments])
    table.notes.append(f"Each expected call is the tool in “{names}” with “{arguments}”.")


def _expected_cell(name: str, arguments: str) -> str:
    if fold(name) in _NO_TOOL:
        return NO_CALL
    if is_blank(name) or not (listed_names(name) or TOOL_NAME.fullmatch(name.replace(" ", ""))):
        return name
    calls = _calls(name, arguments) if arguments else [{"name": each} for each in _names(name)]
    return json.dumps(calls[0] if len(calls) == 1 else calls, ensure_ascii=False)


def _join_made(table: Table, names: str, arguments: str) -> None:
    """Add a column of whole calls, which is named for the model that made them."""
    new_column = f"{_ABOUT_THE_TOOL.sub('', names)}_tool_calls".lstrip("_ ")
    if new_column in table.columns:
        return
    cells = zip(table.values(names), table.values(arguments), strict=True)
    for row, (name, written) in zip(table.rows, cells, strict=True):
        is_a_call = not is_blank(name) and fold(name) not in _NO_TOOL
        calls = _calls(name.strip(), written.strip()) if is_a_call else []
        row.append(json.dumps(calls, ensure_ascii=False) if name.strip() else "")
    table.columns.append(new_column)
    keep_from_guesses(table, [names, arguments])
    table.notes.append(f"“{new_column}” is the tool in “{names}” with “{arguments}”.")


def _names(cell: str) -> list[str]:
    return listed_names(cell) or [cell]


def _calls(cell: str, arguments: str) -> list[dict[str, Any]]:
    """Give each tool its own arguments. Those that cannot be read or shared out stay as text."""
    names = _names(cell)
    value = [{}] * len(names) if is_blank(arguments) else decode(arguments)
    values = value if isinstance(value, list) else [value]
    if value is None or len(values) != len(names):
        return [
            {"name": name, "arguments": f"({arguments})" if value else arguments} for name in names
        ]
    return [{"name": name, "arguments": each} for name, each in zip(names, values, strict=True)]
