"""Putting the tool calls that a file records into the outputs that they belong to."""

import re
from collections.abc import Sequence

from evalcore.datasets.structured import cell_text
from evalcore.records.call_reading import Calls, read_calls, read_output
from evalcore.records.call_spellings import TOOL_NAME
from evalcore.records.call_syntax import decode
from evalcore.records.tool_calls import NO_CALL, ToolCall, with_calls

_BLANK = frozenset(["", "[]", "{}", "null", "none", "nan", "n/a", "-", "[null]"])
_NAME = r"[A-Za-z_][\w.:/-]*"
_NAMES = re.compile(rf"{_NAME}(?:[ \t\r]*[,;|\n]\s*{_NAME})*")
_CALLS_HEADER = re.compile(
    r"(?:tool|function|fn|api)s?[\W_]?(?:calls?|called|uses?|used|invocations?)(?![a-z])"
    r"|(?:called|used)[\W_]?(?:tool|function)s?(?![a-z])|(?<![a-z])calls$",
    re.IGNORECASE,
)


def names_calls(header: str) -> bool:
    """Whether a header such as "tool_calls" or "gpt_tools_called" says that it holds tool calls."""
    return bool(_CALLS_HEADER.search(header))


def without_calls_words(header: str) -> str:
    """What is left of such a header, which may name a model."""
    return _CALLS_HEADER.sub(" ", header)


def is_blank(cell: str) -> bool:
    """Whether a cell in a column of calls says that there was none."""
    return cell.strip().casefold() in _BLANK


def listed_names(cell: str) -> list[str]:
    """The names in a cell such as `search, book` or `["search", "book"]`. Any other cell has none."""
    text = cell.strip()
    if text.startswith("[") and "{" not in text:
        items = decode(text) or []
        are_names = all(isinstance(item, str) and TOOL_NAME.fullmatch(item) for item in items)
        return items if are_names else []
    return re.findall(_NAME, text) if _NAMES.fullmatch(text) else []


def calls_in_cell(cell: str) -> Calls:
    """Read a cell that is known to hold calls. What cannot be read is kept as a malformed call."""
    if is_blank(cell):
        return ()
    calls = read_calls(cell, certain=True)
    if calls is not None:
        return calls
    if (steps := cells_of_samples(cell)) != [cell]:
        return tuple(call for step in steps for call in read_calls(step, certain=True) or ())
    if names := listed_names(cell):
        return tuple(ToolCall(name=name, arguments=None) for name in names)
    return (ToolCall(name="", arguments=cell),)


def calls_in(value: object) -> Calls:
    """Read the calls in a value of a record, whose numbers are still the texts that the file has."""
    return read_calls(cell_text("A message", value)) or ()


def recorded_output(words: str, calls: Sequence[ToolCall]) -> str:
    """Make the output that a dataset keeps for an answer.

    Calls without words are put under a key. That tells them from a list that a model wrote as text.
    """
    output = with_calls(words, calls)
    if calls and not words.strip():
        return f'{{"tool_calls": {output}}}'
    return output


def cells_of_samples(cell: str) -> list[str]:
    """Split a cell that has a list of calls for each sample. Any other cell stays whole."""
    lists = decode(cell) if cell.startswith(("[[", "[null", "[None")) else None
    if lists and all(each is None or isinstance(each, list) for each in lists):
        return [cell_text("A list of calls", each) for each in lists]
    return [cell]


def with_recorded_calls(texts: list[str | None], cell: str) -> list[str | None]:
    """Add the calls in a cell to the samples in its row. It may list the calls of each sample."""
    cells = cells_of_samples(cell)
    if len(cells) != len(texts):
        cells = [cell] * len(texts)
    return [add_calls(text, calls_in_cell(own)) for text, own in zip(texts, cells, strict=True)]


def add_calls(text: str | None, calls: Calls) -> str | None:
    """Add calls to an output. One that holds calls already keeps its own."""
    words, own_calls = read_output(text or "")
    if not calls or own_calls:
        return text
    if words.strip() in ("None", "null", "nan"):
        words = ""
    return recorded_output(words, calls)


def as_only_calls(cell: str) -> str:
    """The output for a cell in a column that records an answer by its calls alone."""
    if is_blank(cell):
        return NO_CALL
    if read_output(cell)[0] not in ("", cell):
        return cell  # It has words beside its calls.
    calls = read_calls(cell, certain=True)
    return recorded_output("", calls) if calls else cell
