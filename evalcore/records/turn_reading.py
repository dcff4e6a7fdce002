"""Reading one turn of a conversation in any vendor's form: its words, calls and tools' results."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from evalcore.records.call_reading import read_calls, split_tagged_calls
from evalcore.records.call_spellings import one_call
from evalcore.records.call_syntax import decode
from evalcore.records.messages import EarlierCall
from evalcore.records.text import valid_unicode
from evalcore.records.tool_calls import ToolCall

Json = dict[str, Any]

_CALL_ROLES = ("function_call", "tool_call")
_ROLES = {
    **dict.fromkeys(["user", "human", "prompter"], "user"),
    **dict.fromkeys("assistant gpt chatgpt bing bard model chatbot bot ai".split(), "assistant"),
    **dict.fromkeys([*_CALL_ROLES, "reasoning"], "assistant"),
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys("tool function observation ipython tool_result tool_response".split(), "tool"),
    **dict.fromkeys(["function_response", "function_call_output"], "tool"),
}
_CONTENT_KEYS = ("content", "value", "text", "parts")
_ID_KEYS = ("tool_call_id", "call_id", "tool_use_id", "toolcallid", "tooluseid", "id")
_CALL_WRAPPERS = ("functionCall", "function_call", "toolUse")
_RESULT_WRAPPERS = ("functionResponse", "function_response", "toolResult")
_RESULT_KEYS = ("output", "response", "result", *_CONTENT_KEYS)
_THINKING_TYPES = ("thinking", "redacted_thinking", "reasoning")
_MEDIA_TYPES = ("image", "image_url", "input_image", "document", "input_file", "audio")
_TAGGED_RESULT = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", re.DOTALL)


class ToolResult(NamedTuple):
    """What a tool returned. Its call's id and its name are empty where the file gives none."""

    text: str
    call_id: str = ""
    name: str = ""
    is_error: bool = False


@dataclass
class Turn:
    """One object of a conversation. A call's id is the file's, and may be empty."""

    role: str
    words: str = ""
    calls: list[EarlierCall] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)


def is_turn(item: Json) -> bool:
    """Whether an object names a speaker, or is an item of OpenAI's Responses API or of LangChain."""
    if "role" in item or "from" in item:
        return True
    if item.get("type") in ("function_call", "function_call_output", "reasoning"):
        return True
    return item.get("type") in ("human", "ai", "system", "tool") and "content" in _opened(item)


def role_of(item: Json) -> str | None:
    """Who speaks a turn: "system", "user", "assistant" or "tool". None if it is nobody we know."""
    role = _ROLES.get(_written_role(item))
    if role == "user" and (turn := read_turn(item)) and turn.results and not turn.words:
        return "tool"
    return role


def words_of(item: Json) -> str:
    """The words of a turn or of a provider's message, without its calls and its thinking."""
    turn = read_turn(item)
    return turn.words if turn else ""


def read_turn(item: Json) -> Turn | None:
    """Read an object whose keys are in lower case. None if it holds anything else, such as an image."""
    written_role = _written_role(item)
    if written_role not in _ROLES:
        return None
    item = _opened(item)
    turn = Turn(_ROLES[written_role])
    content = next((item[key] for key in _CONTENT_KEYS if item.get(key) is not None), None)
    if written_role == "reasoning":
        return turn
    if written_role in _CALL_ROLES:
        turn.calls = _calls_in(item if content is None else content)
        return turn if turn.calls else None
    if turn.role == "tool":
        turn.results = _results_in(item, content)
        return turn
    for key in ("tool_calls", "toolcalls", "function_call"):
        if item.get(key) and not turn.calls:
            turn.calls = _calls_in(item[key])
    if isinstance(content, list):
        return turn if _add_parts(turn, content) else None
    if not isinstance(content, str):
        return turn if turn.calls and content is None else None
    turn.words = valid_unicode(content)
    _take_out_tags(turn)
    return turn


def earlier_call(call: ToolCall, call_id: str = "") -> EarlierCall:
    """A call as a part of a conversation, with the id that its file gives it."""
    return EarlierCall(id=call_id, name=call["name"], arguments=call["arguments"])


def _written_role(item: Json) -> str:
    return str(item.get("role") or item.get("from") or item.get("type")).lower()


def _opened(item: Json) -> Json:
    """LangChain stores a message's fields under "data"."""
    data = item.get("data")
    return data if isinstance(data, dict) and "content" in data else item


def _add_parts(turn: Turn, parts: list[Any]) -> bool:
    """Add a message's parts to its turn, and return whether all could be read."""
    texts = []
    has_listed_calls = bool(turn.calls)  # LangChain has Anthropic's calls in both places.
    for part in parts:
        if not isinstance(part, dict):
            return False
        if part.get("type") in _THINKING_TYPES or part.get("thought") or "reasoningContent" in part:
            continue
        if result := _result_part(part):
            turn.results.append(result)
        elif part.get("text") is not None:
            texts.append(str(part["text"]))
        elif calls := _calls_in(part):
            turn.calls += [] if has_listed_calls else calls
        else:
            return False
    turn.words = valid_unicode("\n".join(texts))
    return True


def _take_out_tags(turn: Turn) -> None:
    """Read the calls and results that a chat template such as Hermes's has put between tags."""
    if turn.role == "assistant" and not turn.calls:
        words, calls = split_tagged_calls(turn.words)
        if calls and all(call["name"] for call in calls):
            turn.words = words
            turn.calls = list(map(earlier_call, calls))
    elif turn.role == "user" and turn.words.lstrip().startswith("<tool_response>"):
        turn.results = _tagged_results(turn.words)
        turn.words = _TAGGED_RESULT.sub("", turn.words).strip()


def _calls_in(value: object) -> list[EarlierCall]:
    """Read one call or a list of them, with the ids and the signatures that they have."""
    if isinstance(value, str):
        value = decode(value) or value
    calls: list[EarlierCall] = []
    for item in value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            calls += map(earlier_call, read_calls(item, certain=True) or ())
        elif call := one_call(item, certain=True):
            inner = next(
                (item[key] for key in _CALL_WRAPPERS if isinstance(item.get(key), dict)), item
            )
            calls.append(earlier_call(call, _id_in(inner)))
            signature = item.get("thoughtSignature") or item.get("thought_signature")
            if signature and isinstance(signature, str):
                calls[-1]["signature"] = signature
    return calls


def _id_in(item: Json) -> str:
    lowered = {str(key).lower(): value for key, value in item.items()}
    return next((str(lowered[key]) for key in _ID_KEYS if lowered.get(key) is not None), "")


def _results_in(item: Json, content: object) -> list[ToolResult]:
    """Read a tool's turn, which holds one result, or several as parts or between tags."""
    if isinstance(content, str) and content.lstrip().startswith("<tool_response>"):
        return _tagged_results(content)
    if isinstance(content, list) and content and all(isinstance(part, dict) for part in content):
        results = [result for part in content if (result := _result_part(part))]
        if len(results) == len(content):
            return results
    return [_result(item)]


def _result_part(part: Json) -> ToolResult | None:
    if part.get("type") in ("tool_result", "tool-result"):
        return _result(part)
    for key in _RESULT_WRAPPERS:
        if isinstance(part.get(key), dict):
            return _result(part[key])
    return None


def _tagged_results(text: str) -> list[ToolResult]:
    results = []
    for tagged in _TAGGED_RESULT.findall(text):
        value = decode(tagged.strip())
        is_wrapped = isinstance(value, dict) and value.keys() == {"name", "content"}
        results.append(_result(value if is_wrapped else {"content": tagged.strip()}))
    return results


def _result(item: Json) -> ToolResult:
    fields = {str(key).lower(): value for key, value in item.items() if value is not None}
    value = next((fields[key] for key in _RESULT_KEYS if key in fields), fields.get("error", ""))
    is_error = (
        True in (fields.get("is_error"), fields.get("iserror"))
        or fields.get("status") in ("error", "failed")
        or bool(fields.get("error"))
    )
    if "response" in fields and isinstance(value, dict) and value.keys() in ({"output"}, {"error"}):
        # Gemini wraps a result in an object whose key says whether the tool failed.
        is_error = "error" in value
        [value] = value.values()
    name = fields.get("name") or fields.get("tool_name") or fields.get("toolname") or ""
    return ToolResult(valid_unicode(_result_text(value)), _id_in(item), str(name), is_error)


def _result_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and value and all(map(_is_content_block, value)):
        return "\n".join(map(_block_text, value))
    return json.dumps(value, ensure_ascii=False, default=str)


def _is_content_block(part: object) -> bool:
    if not isinstance(part, dict):
        return False
    is_text = part.get("type") in ("text", "input_text", "output_text") and "text" in part
    return is_text or part.get("type") in _MEDIA_TYPES or part.keys() in ({"text"}, {"json"})


def _block_text(block: Json) -> str:
    if block.get("type") in _MEDIA_TYPES:
        return f"({block['type']} left out)"
    return _result_text(block["text"] if "text" in block else block["json"])
