"""Expected calls that a spreadsheet has in two columns: the tool's name, and its arguments."""

import json
import re

from evalcore.datasets.nesting.object_columns import keep_from_guesses
from evalcore.datasets.table import Table
from evalcore.records.call_spellings import TOOL_NAME
from evalcore.records.call_syntax import decode
from evalcore.records.text import fold

_TOOL_HEADER = re.compile(r"(?:expected|gold|reference|target)(?:tool|function)(?:name)?")
_ARGUMENTS_HEADER = re.compile(
    r"(?:expected|gold|reference|target)(?:tool|function)?(?:arguments|args|parameters|params)"
)
_NO_TOOL = ("none", "notool", "nocall")


def with_whole_calls(table: Table) -> Table:
    """Write each expected call whole into the column of the tool's name, and make that the expected one."""
    names = [name for name in table.columns if _TOOL_HEADER.fullmatch(fold(name))]
    arguments = [name for name in table.columns if _ARGUMENTS_HEADER.fullmatch(fold(name))]
    if len(names) != 1 or len(arguments) != 1 or table.known.expected is not None:
        return table
    name_index, arguments_index = table.columns.index(names[0]), table.columns.index(arguments[0])
    if not any(TOOL_NAME.fullmatch(row[name_index].strip()) for row in table.rows):
        return table
    for row in table.rows:
        row[name_index] = _whole_call(row[name_index].strip(), row[arguments_index].strip())
    table.known = table.known.replace(expected=names[0])
    keep_from_guesses(table, arguments)
    table.notes.append(f"Each expected call is the tool in “{names[0]}” with “{arguments[0]}”.")
    return table


def _whole_call(name: str, arguments: str) -> str:
    if not TOOL_NAME.fullmatch(name.replace(" ", "")):
        return name
    if fold(name) in _NO_TOOL:
        return "[]"
    if not arguments:
        return json.dumps({"name": name})
    decoded = decode(arguments)
    call = {"name": name, "arguments": arguments if decoded is None else decoded}
    return json.dumps(call, ensure_ascii=False)
