"""Telling whether expected answers are tool calls, and reading those that are."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice

from evalcore.datasets.recorded_calls import is_blank, listed_names
from evalcore.records.call_reading import Calls, read_expected_calls, read_output
from evalcore.records.call_spellings import has_fields_of_a_record
from evalcore.records.call_syntax import decode
from evalcore.records.datasets import Case, Dataset
from evalcore.records.tool_calls import ToolCall

_SAMPLE_CELLS = 1000
_NO_CALL = re.compile(
    r"\s*(?:\[\s*\]|no[ _-](?:(?:tool|function)[ _-]?)?calls?\.?)\s*", re.IGNORECASE
)
_VAGUE_NOTHING = re.compile(r"\s*(?:\{\s*\}|none|null|nan|n/a|no[ _-]tools?|-)\s*", re.IGNORECASE)
"""These may mean that no tool should be called, or that nobody filled in the cell."""
_STRUCTURE = re.compile(r"\s*(?:```\w*\s*)?(?:[\[{]|<tool|<function|[A-Za-z_][\w.]*\()")
_OBJECTS = re.compile(r"[\s\[]*(?:```\w*[\s\[]*)?\{")
_CALL_KEY = re.compile(r"""["']?\b(?:arguments|args|parameters|function|tool\w*)["']?\s*:""")
_BROKEN_CALL = re.compile(r'[\s\[]*\{\s*"name"\s*:\s*"[\w.-]+"\W+arguments"')
_CALLS_HEADER = re.compile(r"(?<![a-z])tool|(?<![a-z])calls?$|functioncalls?$", re.IGNORECASE)
_COMPOUND_NAME = re.compile(r"[a-z]+[_.A-Z][\w.]*")


class UnreadableCallError(ValueError):
    """An expected answer seems to be about tool calls, and cannot be read as any."""


def comparable_name(name: str) -> str:
    """A tool's name without dots. Most providers allow none, so they are sent as underscores."""
    return name.replace(".", "_")


def tool_names(case: Case) -> list[str]:
    """The names of the tools that a case offers."""
    return [tool["name"] for tool in case.tools]


def names_tools(header: str | None) -> bool:
    """Whether a column's name, such as "expected_tool", says that it holds tools or calls."""
    return bool(_CALLS_HEADER.search(header or ""))


def expected_calls(cell: str, offered: Collection[str]) -> Calls | None:
    """Read an expected answer in a dataset that expects calls, and perhaps words in other cases.

    Args:
        cell: The expected answer.
        offered: The names of the tools that the case offers, if they are known.

    Returns:
        The calls, which are none for `[]`, or None if the case expects words. The arguments of a
        call are None if only its tool is to be checked.

    Raises:
        UnreadableCallError: If it is neither. The message is a clause that says why.
    """
    if _NO_CALL.fullmatch(cell):
        return ()
    if _VAGUE_NOTHING.fullmatch(cell):
        raise UnreadableCallError("only [] stands for no call")
    calls = _clear_calls(cell, offered)
    if calls is None and _STRUCTURE.match(cell):
        calls = read_expected_calls(cell, certain=True)
        if calls and (offered or _is_list_of_words(cell, calls)):
            if _OBJECTS.match(cell) and '"name"' in cell:
                return calls
            calls = None
    if calls is None:
        if _seems_meant_as_call(cell, offered):
            raise UnreadableCallError('it is not of the form {"name": …, "arguments": {…}}')
        return None
    for call in calls:
        if not call["name"] or not isinstance(call["arguments"], dict | None):
            raise UnreadableCallError("its arguments are not a JSON object")
    return calls


def is_about_calls(cell: str) -> bool:
    """Whether a cell in a column of calls is one answer, and so must not be split into several."""
    try:
        return expected_calls(cell, ()) is not None or bool(read_expected_calls(cell, certain=True))
    except UnreadableCallError:
        return True


def clearly_expects_calls(cell: str, offered: Collection[str]) -> bool:
    """Whether one cell shows by itself that it is about calls, whatever the other cases expect."""
    return bool(offered and _NO_CALL.fullmatch(cell)) or bool(_clear_calls(cell, offered))


def dataset_expects_calls(dataset: Dataset, cases: Callable[[], Iterable[Case]]) -> bool:
    """Whether a dataset expects tool calls. One from an earlier release is judged by its first cases."""
    if dataset.expects_calls is not None:
        return dataset.expects_calls
    return cases_expect_calls(list(islice(cases(), _SAMPLE_CELLS)), dataset.columns.expected)


def cases_expect_calls(cases: Sequence[Case], header: str | None) -> bool:
    """Whether the expected answers of these cases are tool calls, or calls and words."""
    cells = [case.answers[0] if case.answers else "" for case in cases]
    if names_tools(header) and _are_only_words(cases, cells):
        return False
    return are_calls(cells, header or "", lambda index: _known_names(cases[index]))


def _are_only_words(cases: Sequence[Case], cells: Sequence[str]) -> bool:
    """Whether tools such as ["hammer", "drill"] are ordinary words, which nothing declares or calls."""
    names = [listed_names(cell) for cell in cells if not is_blank(cell)]
    if not names or not all(names) or not any(case.outputs for case in cases):
        return False
    if any(_COMPOUND_NAME.fullmatch(name) for listed in names for name in listed):
        return False
    return not any(map(_known_names, cases))


def _known_names(case: Case) -> list[str]:
    """The tools that a case offers, or else those that its recorded answers call."""
    if names := tool_names(case):
        return names
    # An extracted record can have a name and "parameters" too.
    outputs = [
        output
        for output in case.outputs.values()
        if '"parameters"' not in output and not _is_record(output)
    ]
    return [call["name"] for output in outputs for call in read_output(output)[1]]


def _is_record(cell: str) -> bool:
    value = decode(cell)
    return any(map(has_fields_of_a_record, value if isinstance(value, list) else [value]))


def are_calls(cells: Sequence[str], header: str, offered: Callable[[int], Collection[str]]) -> bool:
    """Whether a column of expected answers holds tool calls, and not the JSON of another task.

    Args:
        cells: All its cells. The calls may come after any number of `[]` or of words.
        header: Its name.
        offered: Gives the names of the tools that are offered in the row with an index.
    """
    no_calls, structured, plain = [], [], []
    for index, cell in enumerate(cells):
        if _NO_CALL.fullmatch(cell):
            no_calls.append(index)
        elif _STRUCTURE.match(cell):
            structured.append(index)
        elif cell.strip():
            plain.append(index)
    is_named_so = names_tools(header)
    calls = sum(bool(_named_calls(cells[index], offered(index))) for index in plain[:_SAMPLE_CELLS])
    other_json = 0
    for index in structured[:: max(1, len(structured) // _SAMPLE_CELLS)]:
        cell, names = cells[index], offered(index)
        if not names and not is_named_so and _is_record(cell):
            other_json += 1
        elif _are_surely_calls(cell, names) or _likely_calls(
            cell, is_named_so, bool(no_calls or names)
        ):
            calls += 1
        elif decode(cell) is not None:
            other_json += 1
    if calls or other_json:
        return calls >= other_json
    return bool(no_calls) and (not plain or is_named_so or bool(offered(no_calls[0])))


def _clear_calls(cell: str, offered: Collection[str]) -> Calls | None:
    if _STRUCTURE.match(cell) and cell.strip() not in offered:
        return read_expected_calls(cell, tool_names=offered)
    return _named_calls(cell, offered)


def _named_calls(cell: str, offered: Collection[str]) -> Calls | None:
    """Read a cell such as `search, book`, if it names offered tools and no ordinary word."""
    names = [cell.strip()] if cell.strip() in offered else listed_names(cell)
    unknown = [name for name in names if name not in offered]
    if len(unknown) == len(names) or not all(map(_COMPOUND_NAME.fullmatch, unknown)):
        return None
    return tuple(ToolCall(name=name, arguments=None) for name in names)


def _are_surely_calls(cell: str, offered: Collection[str]) -> bool:
    """Whether a cell is calls, even broken ones, and not a record like {"name": "Lamp", "parameters": …}."""
    if calls := _clear_calls(cell, offered):
        name = calls[0]["name"]
        is_like_record = '"parameters"' in cell and name.isalpha() and name.istitle()
        return bool(offered) or not is_like_record
    return bool(_BROKEN_CALL.match(cell)) and decode(cell) is None


def _likely_calls(cell: str, is_named_so: bool, has_other_signs: bool) -> bool:
    """Whether a spelling that ordinary answers have too, such as {"name": "search"}, means calls."""
    calls = read_expected_calls(cell, certain=True)
    if not calls or is_named_so:
        return bool(calls)
    value = decode(cell)
    items = value if isinstance(value, list) else [value]
    are_like_tools = all(_COMPOUND_NAME.fullmatch(call["name"]) for call in calls)
    if all(isinstance(item, dict) and "name" in item for item in items):
        # An extraction that can find nothing gives a list each time, and never a bare object.
        return are_like_tools or (has_other_signs and isinstance(value, dict))
    if not cell.lstrip().startswith("[") or all(call["arguments"] is None for call in calls):
        return False
    # What remains are BFCL's two forms: lists of accepted values, and a list of calls as code.
    has_form = all(not isinstance(item, dict) or _lists_values(item) for item in items)
    return has_form and (are_like_tools or has_other_signs)


def _lists_values(item: dict[str, object]) -> bool:
    return all(
        isinstance(arguments, dict) and all(isinstance(each, list) for each in arguments.values())
        for arguments in item.values()
    )


def _is_list_of_words(cell: str, calls: Calls) -> bool:
    """Whether a list such as ["Paris", "Lyon"] is more likely an answer than the names of tools."""
    return (
        "{" not in cell and "(" not in cell and not any(call["name"][0].islower() for call in calls)
    )


def _seems_meant_as_call(cell: str, offered: Collection[str]) -> bool:
    if not _STRUCTURE.match(cell):
        return False
    if cell.lstrip("[ \"'").partition("(")[0] in offered or cell.lstrip().startswith("<"):
        return True
    if not _OBJECTS.match(cell):
        return False
    is_broken = decode(cell.strip().strip("`").removeprefix("json")) is None
    names_a_tool = any(f'"{name}"' in cell for name in offered)
    return is_broken or names_a_tool or bool(_CALL_KEY.search(cell))
