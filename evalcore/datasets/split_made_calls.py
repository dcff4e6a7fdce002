"""A model's call that a spreadsheet has in two columns: the tool's name, and its arguments."""

import json
import re

from evalcore.datasets.nesting.object_columns import keep_from_guesses
from evalcore.datasets.recorded_calls import NO_CALL, is_blank
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.table import Table
from evalcore.records.call_spellings import TOOL_NAME
from evalcore.records.call_syntax import decode
from evalcore.records.text import fold

_TOOL_HEADER = re.compile(r"(.*?)[\W_]*(?:tool|function)(?:[\W_]?(?:name|called))?", re.IGNORECASE)
_ARGUMENTS_ENDING = "(?:tool|function)?(?:arguments|args|parameters|params)|toolinput"
_EXPECTED_STARTS = ("expected", "reference", "gold", "groundtruth")
_NO_TOOL = ("notool", "nocall")


def with_whole_made_calls(table: Table) -> Table:
    """Add a column of whole calls for each pair such as "gpt_tool" and "gpt_arguments"."""
    for name_column in list(table.columns):
        header = _TOOL_HEADER.fullmatch(name_column)
        if header is None or table.tool or table.verbatim:
            continue
        owner = header[1]
        arguments_column = _arguments_column(table, owner)
        new_column = f"{owner}_tool_calls".lstrip("_")
        if not arguments_column or new_column in table.columns or not _is_a_models(table, owner):
            continue
        names, arguments = table.values(name_column), table.values(arguments_column)
        if not any(isinstance(decode(cell), dict) for cell in arguments):
            continue
        if not all(is_blank(name) or TOOL_NAME.fullmatch(name.replace(" ", "")) for name in names):
            continue
        table.columns.append(new_column)
        for row, name, written in zip(table.rows, names, arguments, strict=True):
            row.append(_whole_call(name.strip(), written.strip()))
        keep_from_guesses(table, [name_column, arguments_column])
        table.notes.append(
            f"“{new_column}” is the tool in “{name_column}” with “{arguments_column}”."
        )
    return table


def _arguments_column(table: Table, owner: str) -> str | None:
    header = re.compile(f"{re.escape(fold(owner))}(?:{_ARGUMENTS_ENDING})")
    return next((column for column in table.columns if header.fullmatch(fold(column))), None)


def _is_a_models(table: Table, owner: str) -> bool:
    """Under plain headers, calls are a model's only if another column holds what is expected."""
    if owner:
        words = vocabulary.split_words(owner)
        is_named_so = not vocabulary.OUTPUT.isdisjoint(words) or vocabulary.names_a_model(owner)
        return vocabulary.EXPECTED.isdisjoint(words) and (is_named_so or fold(owner) == "model")
    return any(fold(column).startswith(_EXPECTED_STARTS) for column in table.columns)


def _whole_call(name: str, arguments: str) -> str:
    if is_blank(name) or fold(name) in _NO_TOOL:
        return NO_CALL
    decoded = {} if is_blank(arguments) else decode(arguments)
    call = {"name": name, "arguments": arguments if decoded is None else decoded}
    return json.dumps([call], ensure_ascii=False)
