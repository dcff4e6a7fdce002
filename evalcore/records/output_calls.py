"""The words and the tool calls in an answer's output, for scorers, judges and readers.

An output can hold calls that the model made, and a call that it merely wrote out as JSON. The
second is still text to a text scorer or a judge, because writing that JSON may be the very task.
"""

from collections.abc import Collection, Sequence

from evalcore.records.call_reading import Calls, read_calls, read_expected_calls, read_output
from evalcore.records.call_spellings import is_marked_as_call
from evalcore.records.call_syntax import decode
from evalcore.records.thinking import split_thinking
from evalcore.records.tool_calls import ToolCall, readable_calls, words_and_calls

CALLS_TITLE = "Tool calls"


def split_made_calls(text: str) -> tuple[str, Calls]:
    """Split a model's text into its words and the calls that a provider's form or a tag marks."""
    words, calls = read_output(text)
    if not calls or words or text.lstrip().startswith(("<", "[TOOL_CALLS]")):
        return words, calls
    value = decode(text)
    items = value if isinstance(value, list) else [value]
    is_message = isinstance(value, dict) and not value.keys().isdisjoint(("tool_calls", "content"))
    if is_message or any(map(is_marked_as_call, items)):
        return words, calls
    return text, ()


def split_reply(text: str) -> tuple[str, str, Calls]:
    """Split a text that may hold its own calls into its words, its thinking and those calls."""
    calls: Calls = ()
    if text.startswith(("{", "[{")) or words_and_calls(text)[1]:
        # These are taken out first, since an argument may hold what looks like a thinking tag.
        text, calls = split_made_calls(text)
    words, thinking = split_thinking(text)
    if not calls:
        words, calls = split_made_calls(words)
    return words, thinking, calls


def split_for_judge(output: str) -> tuple[str, Calls]:
    """Split a stored output into what a judge is given as words, and what as calls."""
    words, calls = words_and_calls(output)
    if calls:
        return words, read_calls(output) or ()
    return split_made_calls(output) if output.startswith(("{", "[{")) else (output, ())


def split_for_reader(output: str) -> tuple[str, Calls]:
    """Split an output into what a person is shown as words, and what as calls.

    A call that is still in tags or in a code block was only written out, and a reader should see that.
    """
    if words_and_calls(output)[1] or decode(output) is not None:
        return read_output(output)
    return output, ()


def readable_output(output: str) -> str:
    """Write an output for a reader, with a line for each of its calls."""
    words, calls = split_for_reader(output)
    if calls and not words:
        return readable_calls(calls)
    return _with_titled_calls(words, calls)


def calls_first(output: str) -> str:
    """Write an output for a cell that is cut short, where its words could hide its calls."""
    words, calls = split_for_reader(output)
    return " · ".join(filter(None, [readable_calls(calls), words]))


def readable_expected(answer: str, offered: Collection[str]) -> str:
    """Write an expected answer with a line for each of its calls, given the tools that are offered."""
    calls = read_expected_calls(answer, tool_names=offered)
    if calls == () and offered:
        return "no tool call"
    if calls and offered and answer.lstrip().startswith(("{", "[", "`")):
        return readable_calls(calls)
    return readable_output(answer)


def judged_output(output: str) -> str:
    """Write an output as one text for a model, with its calls under a title."""
    return _with_titled_calls(*split_for_judge(output))


def _with_titled_calls(words: str, calls: Sequence[ToolCall]) -> str:
    if not calls:
        return words
    return f"{words}\n\n{CALLS_TITLE}:\n{readable_calls(calls)}".lstrip()
