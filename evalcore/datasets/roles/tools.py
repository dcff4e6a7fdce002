"""Finding the column that declares the tools which a model may call."""

import re

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.worksheet import Worksheet
from evalcore.records.tool_declarations import GLAIVE_OPENING, SCHEMA_KEYS, tools_in_cell

_NAMES = frozenset(
    "tool tools toolset function functions api apis actions plugins toolconfig".split()
)
_NOT_OFFERED = vocabulary.EXPECTED | frozenset(
    "call calls called used use choice result results output outputs response chosen selected".split()
)
_SAMPLE_CELLS = 200
_SCHEMA_KEY = re.compile(rf"""["'](?:{"|".join(SCHEMA_KEYS)})\\?["']\s*:""")
_VENDORS_FORM = re.compile(
    r"""["'](?:properties|function_?declarations|input_?schema)\\?["']\s*:"""
    r"""|["']type\\?["']\s*:\s*\\?["'](?:function|object|dict)\\?["']""",
    re.IGNORECASE,
)
_CALL_KEY = re.compile(r"""["'](?:arguments|args)\\?["']\s*:""")
_NAME = re.compile(r"""["']name["']\s*:\s*["']([^"']+)["']""")
_NAME_IN_CODE = re.compile(r"\w+[_.][\w.]+|[a-z]+[A-Z]\w*")


def find_tools(sheet: Worksheet) -> None:
    """Take the column of tools. Its name is not enough, since "tools" may as well list hammers."""
    if not sheet.is_open("tools"):
        return
    for column in sheet.free:
        if not is_named_like_tools(column.name):
            continue
        cells = _distinct_cells(sheet, column)
        if any(map(declares_tools, cells)) or _names_called_tools(sheet, column, cells):
            sheet.give(column, "tools")
            return
    for column in sheet.named(["system"]):
        if all(map(GLAIVE_OPENING.match, sheet.table.values(column.name))):
            sheet.give(column, "tools")


def is_named_like_tools(header: str) -> bool:
    """Whether a header speaks of tools, and not of the calls that were made or are expected."""
    words = vocabulary.split_words(header)
    return not _NAMES.isdisjoint(words) and _NOT_OFFERED.isdisjoint(words)


def _distinct_cells(sheet: Worksheet, column: Column) -> list[str]:
    """Some cells that hold an object. In many files, only a few cases have any tools."""
    cells = (cell for cell in sheet.table.values(column.name) if "{" in cell)
    return list(dict.fromkeys(cells))[:_SAMPLE_CELLS]


def _names_called_tools(sheet: Worksheet, column: Column, cells: list[str]) -> bool:
    """Whether another column holds calls of what these cells name, with little else said of it."""
    listing = (cell.casefold() for cell in cells if not _CALL_KEY.search(cell))
    names = {name for cell in listing for name in _NAME.findall(cell)}
    others = (sheet[name] for name in sheet.table.columns if name != column.name)
    return any(
        _CALL_KEY.search(cell) and names.intersection(_NAME.findall(cell))
        for other in others
        for cell in other.filled
    )


def declares_tools(cell: str) -> bool:
    """Whether a cell is meant to declare tools. A broken one counts, so that it is then refused."""
    try:
        tools = tools_in_cell(cell)
    except ValueError:
        is_a_call = _CALL_KEY.search(cell) and not _SCHEMA_KEY.search(cell)
        return not is_a_call and bool(_VENDORS_FORM.search(cell))
    if _VENDORS_FORM.search(cell) or any("parameters" in tool for tool in tools):
        return True
    return any("description" in tool and _NAME_IN_CODE.fullmatch(tool["name"]) for tool in tools)
