"""Reading calls in the spellings that prompts ask for: ReAct's steps, XML, and code.

These spellings may leave out the names or the types of arguments, so they are read with the help
of the tools' declarations.
"""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from evalcore.datasets.expected_calls import comparable_name
from evalcore.records.call_reading import Calls
from evalcore.records.call_syntax import decode, literal_arguments
from evalcore.records.tool_calls import Tool, ToolCall

_BRACKET_OR_TEXT = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|["'(\[{}\])]""", re.DOTALL)
_REACT_STEP = re.compile(
    r"\b(?:Action|Tool|Function)(?: \d+| name)?\**:[*`\s]*+([\w.-]++)[*`\s]*+"
    r"(?:(?:Action|Tool|Function)[ _])?(?:Input|Arguments|Args|Parameters)(?: \d+)?\**:"
    r"[*\s]*+(?:`+(?:json)?\s*)?(?=\{)",
    re.IGNORECASE,
)
_XML_CALL = re.compile(
    r"""<((?:\w+:)?(?:invoke|function|tool\w*))(?:\s+name=["']|=)([\w.-]+)["']?\s*>"""
)
_XML_ARGUMENT = re.compile(
    r"""\s*<([\w:.-]+)(?:(?:\s+name=["']|=)([^"'>]+)["']?)?>(.*?)</\1>""", re.DOTALL
)
_OPENING_TAG = re.compile(r"<([\w.-]+)>")
_START_OF_CODE = re.compile(r"(?<![\w.-])([A-Za-z_][\w.-]{0,127})\(")
_NAMESPACE = re.compile(r"^(?:functions|tools|default_api)\.|\.call$")
_SENTENCE = re.compile(r"[^\W\d_] [^\W\d_]")
_HEDGE = re.compile(
    r"\?|n['’]t\b|\b(?:can|cannot|could|would|might|may|should|if|once|not|no|never|unable"
    r"|without|instead|example|e\.g|like|such as|you)\b",
    re.IGNORECASE,
)
"""With one of these, a sentence may offer, explain or decline a call, and not make it."""
_NEARBY_CHARS = 200


class UnclearCallError(ValueError):
    """A text has what looks like a call of the tool `name`, and it cannot be read for certain."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


class _Found(NamedTuple):
    """A call, and where it starts and ends in a text."""

    call: ToolCall
    start: int
    end: int


def bracketed(text: str, start: int) -> str:
    """The text from the bracket at `start` to the one that closes it. Empty if none does."""
    depth = 0
    for token in _BRACKET_OR_TEXT.finditer(text, start):
        if token[0] in ('"', "'"):
            break  # This quotation mark is never closed.
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth -= 1
        if depth == 0:
            return text[start : token.end()]
    return ""


class CallReader:
    """Reads the calls in the answers to one case, which offers `tools` and expects some calls."""

    def __init__(self, tools: Sequence[Tool], expected: Calls) -> None:
        self._expected = expected
        self._declared: dict[str, dict[str, Any]] = {
            comparable_name(tool["name"]): tool.get("parameters", {}).get("properties") or {}
            for tool in tools
        }
        self._known = {*self._declared, *(comparable_name(call["name"]) for call in expected)}

    @property
    def parameter_names(self) -> set[str]:
        """The names of all the arguments that are declared or expected."""
        expected = [call["arguments"] or {} for call in self._expected]
        return {name for names in (*self._declared.values(), *expected) for name in names}

    def split(self, text: str) -> tuple[Calls, str]:
        """Return the calls in a text, and the text without them. Raises `UnclearCallError`."""
        for read in (self._react_steps, self._xml_calls, self._code_calls):
            if found := list(read(text)):
                ends = [0, *(each.end for each in found)]
                starts = [*(each.start for each in found), len(text)]
                rest = "\n".join(text[end:start] for end, start in zip(ends, starts, strict=True))
                return _without_announcements(text, found), rest
        return (), text

    def _react_steps(self, text: str) -> Iterator[_Found]:
        end = 0
        while step := _REACT_STEP.search(text, end):
            written = bracketed(text, step.end())
            arguments = decode(written)
            if not isinstance(arguments, dict):
                raise UnclearCallError(step[1])
            end = step.end() + len(written)
            yield _Found(ToolCall(name=step[1], arguments=arguments), step.start(), end)

    def _xml_calls(self, text: str) -> Iterator[_Found]:
        """Read calls that open with <invoke name="search"> or <function=search>, or else <search>."""
        openings = [(tag, tag[2]) for tag in _XML_CALL.finditer(text)] or [
            (tag, tag[1])
            for tag in _OPENING_TAG.finditer(text)
            if comparable_name(tag[1]) in self._known
        ]
        end = 0
        for tag, name in openings:
            if tag.start() < end:
                continue
            closing = f"</{tag[1]}>"
            inner, is_closed, _ = text[tag.end() :].partition(closing)
            if not is_closed:
                raise UnclearCallError(name)
            end = tag.end() + len(inner) + len(closing)
            call = ToolCall(name=name, arguments=self._xml_arguments(name, inner.strip()))
            yield _Found(call, tag.start(), end)

    def _xml_arguments(self, name: str, inner: str) -> dict[str, Any]:
        if isinstance(as_json := decode(inner), dict):
            return as_json
        arguments = {}
        position = 0
        while position < len(inner):
            element = _XML_ARGUMENT.match(inner, position)
            # Nested elements could stand for a list, an object or a text.
            if element is None or "</" in element[3]:
                raise UnclearCallError(name)
            parameter = element[2] or element[1]
            if not element[2] and parameter not in self.parameter_names:
                raise UnclearCallError(name)
            arguments[parameter] = self._typed(name, parameter, html.unescape(element[3].strip()))
            position = element.end()
        return arguments

    def _typed(self, name: str, parameter: str, written: str) -> Any:
        """XML has no types, so a value is a text where one is wanted, and otherwise JSON."""
        schema = self._declared.get(comparable_name(name), {}).get(parameter)
        wanted = [(call["arguments"] or {}).get(parameter) for call in self._expected]
        if written in wanted or (isinstance(schema, dict) and schema.get("type") == "string"):
            return written
        try:
            return json.loads(written.lower() if written in ("True", "False") else written)
        except (ValueError, RecursionError):
            return written

    def _code_calls(self, text: str) -> Iterator[_Found]:
        end = 0
        while opening := _START_OF_CODE.search(text, end):
            name, end = opening[1], opening.end()
            if comparable_name(name) not in self._known:
                name = _NAMESPACE.sub("", name)
            if comparable_name(name) not in self._known:
                continue
            written = bracketed(text, end - 1)
            end += len(written) - 1
            call = ToolCall(name=name, arguments=self._code_arguments(name, written))
            yield _Found(call, opening.start(), end)

    def _code_arguments(self, name: str, written: str) -> dict[str, Any]:
        """Read arguments in brackets. Those without names take them from the tool's declaration."""
        arguments = literal_arguments(written)
        if arguments is None:
            raise UnclearCallError(name)
        positional, named = arguments
        declared = self._declared.get(comparable_name(name), {})
        if len(positional) == 1 and isinstance(positional[0], dict) and not named:
            first = next(iter(declared.values()), None)
            is_first_value = isinstance(first, dict) and first.get("type") == "object"
            if not is_first_value or positional[0].keys() <= declared.keys():
                return positional[0]
        by_position = dict(zip(declared, positional, strict=False))
        if len(by_position) < len(positional) or by_position.keys() & named.keys():
            raise UnclearCallError(name)
        return by_position | named


def _without_announcements(text: str, found: Sequence[_Found]) -> Calls:
    """Drop a call in a sentence if it is also made apart. Raises if a sentence may only mention one."""
    beside = [_words_beside(text, found, number) for number in range(len(found))]
    in_sentence = [bool(_SENTENCE.search(words)) for words in beside]
    apart = [each.call for each, is_in in zip(found, in_sentence, strict=True) if not is_in]
    calls = []
    for each, words, is_in in zip(found, beside, in_sentence, strict=True):
        if is_in and each.call in apart:
            continue
        is_code = text[each.end - 1] == ")"
        if is_in and is_code and (apart or _HEDGE.search(words) or not each.call["arguments"]):
            raise UnclearCallError(each.call["name"])
        calls.append(each.call)
    return tuple(calls)


def _words_beside(text: str, found: Sequence[_Found], number: int) -> str:
    """What stands on the line of one call, as far as the calls before and after it."""
    _, start, end = found[number]
    earliest = found[number - 1].end if number else 0
    latest = found[number + 1].start if number + 1 < len(found) else len(text)
    before = text[max(earliest, start - _NEARBY_CHARS) : start].rpartition("\n")[2]
    after = text[end : min(latest, end + _NEARBY_CHARS)].partition("\n")[0]
    return f"{before}call{after}"
