"""Reading a conversation out of a cell, with each earlier call of a tool followed by its result."""

import json
import re
from collections.abc import Sequence

from evalcore.records.call_reading import read_calls
from evalcore.records.call_syntax import decode
from evalcore.records.cell_values import nested_value
from evalcore.records.messages import EarlierCall, Message
from evalcore.records.text import valid_unicode
from evalcore.records.turn_reading import Json, ToolResult, Turn, earlier_call, is_turn, read_turn

NO_RESULT = "(No result was recorded.)"
"""What stands for the result of a call that has none, since providers refuse such a conversation."""
_USABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_END_OF_TEXT = "<|endoftext|>"
_GLAIVE_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(USER|ASSISTANT|FUNCTION RESPONSE): ")


def conversation(cell: str) -> tuple[Message, ...]:
    """Read the turns in a list of messages, in any vendor's form. Other cells have none."""
    turns = read_turns(turn_objects(cell))
    if not turns:
        return ()
    used_ids: set[str] = set()
    messages: list[Message] = []
    for turn in _with_results_attached(turns):
        messages += _messages(turn, used_ids)
    return tuple(messages)


def turn_objects(cell: str) -> list[Json]:
    """The objects in a cell that is a list of turns, with their keys in lower case."""
    if cell[:50].lstrip().startswith("USER: ") and _END_OF_TEXT in cell:
        return _glaive_turns(cell)
    if "{" not in cell[:50]:
        return []
    objects = _objects(cell, numbers_as_text=False)
    if any(isinstance(each.get("content"), int | float) for each in objects):
        # A turn that is only a number keeps its spelling, while a call's arguments keep their types.
        for each, as_text in zip(objects, _objects(cell, numbers_as_text=True), strict=True):
            if isinstance(each.get("content"), int | float):
                each["content"] = as_text["content"]
    return objects if all(map(is_turn, objects)) else []


def _objects(cell: str, *, numbers_as_text: bool) -> list[Json]:
    items = nested_value(cell, numbers_as_text=numbers_as_text)
    if not items:  # NumPy prints no commas between the objects of an array.
        items = nested_value(cell.replace("}\n {", "}, {"), numbers_as_text=numbers_as_text)
    if isinstance(items, list) and len(items) == 1 and isinstance(items[0], list):
        items = items[0]  # BFCL has a list for each round, even where there is only one.
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        return []
    return [{str(key).lower(): value for key, value in item.items()} for item in items]


def _glaive_turns(cell: str) -> list[Json]:
    """Read the plain text in which Glaive's function-calling data has its conversations."""
    _, *pieces = _GLAIVE_SPEAKER.split(cell)
    return [
        {
            "role": "tool" if speaker == "FUNCTION RESPONSE" else speaker.lower(),
            "content": text.replace(_END_OF_TEXT, "").strip(),
        }
        for speaker, text in zip(pieces[::2], pieces[1::2], strict=True)
    ]


def read_turns(objects: Sequence[Json]) -> list[Turn]:
    """Read `turn_objects`, or give no turns if one of them cannot be read.

    The Responses API has an object for each call, and these become one turn.
    """
    turns: list[Turn] = []
    for item in objects:
        turn = read_turn(item)
        if turn is None:
            return []
        if item.get("type") == "reasoning":
            continue
        last = turns[-1] if turns else None
        if last and last.role == turn.role == "assistant" and (last.calls or turn.calls):
            last.words = "\n".join(filter(None, (last.words, turn.words)))
            last.calls += turn.calls
        else:
            turns.append(turn)
    return turns


def _with_results_attached(turns: Sequence[Turn]) -> list[Turn]:
    """Move each result to the turn before it, which has made the call if anyone has."""
    attached: list[Turn] = []
    for turn in turns:
        if turn.results:
            if not attached:
                attached.append(Turn("tool"))
            caller = attached[-1]
            is_text = caller.role == "assistant" and not caller.calls
            if is_text and (calls := read_calls(caller.words, certain=True)):
                # The result shows that a text such as `[search(query="x")]` was a call.
                caller.words, caller.calls = "", list(map(earlier_call, calls))
            caller.results += turn.results
        if turn.words or not turn.results:
            attached.append(Turn(turn.role, turn.words, turn.calls))
    return attached


def _messages(turn: Turn, used_ids: set[str]) -> list[Message]:
    """Write a turn, and then a result for each of its calls, in the order of the calls."""
    results, unclaimed = _matched(turn.calls, turn.results)
    messages = [] if turn.role == "tool" else [Message(role=turn.role, content=turn.words)]
    if turn.calls:
        calls = [_valid(call) | {"id": _own_id(call["id"], used_ids)} for call in turn.calls]
        messages[0]["tool_calls"] = calls
        for place, call in enumerate(calls):
            result = results.get(place, ToolResult(NO_RESULT))
            messages.append(
                Message(
                    role="tool", content=result.text, tool_call_id=call["id"], name=call["name"]
                )
            )
            if result.is_error:
                messages[-1]["is_error"] = True
    for result in unclaimed:  # Providers refuse a result without its call.
        outcome = "Error from" if result.is_error else "Result of"
        text = f"{outcome} {valid_unicode(result.name) or 'a tool'}: {result.text}"
        messages.append(Message(role="user", content=text))
    return messages


def _matched(
    calls: Sequence[EarlierCall], results: Sequence[ToolResult]
) -> tuple[dict[int, ToolResult], list[ToolResult]]:
    """Match results to calls by their ids, else by the tools' names, and else in their order.

    Returns:
        The result of each call by the call's place, and the results that belong to no call.
    """
    if len(results) == 1 < len(calls) and not (results[0].call_id or results[0].name):
        listed = decode(results[0].text)
        if isinstance(listed, list) and len(listed) == len(calls):
            # ShareGPT's files list the results of parallel calls in one turn.
            results = [ToolResult(json.dumps(each, ensure_ascii=False)) for each in listed]
    matched: dict[int, ToolResult] = {}
    open_calls = dict(enumerate(calls))
    for belongs in (_has_its_id, _has_its_name, _may_be_its_result):
        left = []
        for result in results:
            place = next((at for at, call in open_calls.items() if belongs(call, result)), None)
            if place is None:
                left.append(result)
            else:
                matched[place] = result
                del open_calls[place]
        results = left
    return matched, list(results)


def _has_its_id(call: EarlierCall, result: ToolResult) -> bool:
    return bool(call["id"]) and call["id"] == result.call_id and result.name in ("", call["name"])


def _has_its_name(call: EarlierCall, result: ToolResult) -> bool:
    return call["name"] == result.name


def _may_be_its_result(call: EarlierCall, result: ToolResult) -> bool:
    if call["id"] and result.call_id:
        return call["id"] == result.call_id
    return not result.name


def _own_id(written: str, used_ids: set[str]) -> str:
    """Keep a call's id if it is unique and all providers allow it, or else make one."""
    call_id, number = written, len(used_ids)
    while call_id in used_ids or not _USABLE_ID.fullmatch(call_id):
        number += 1
        call_id = f"call{number:05}"  # Mistral's servers demand nine letters and digits.
    used_ids.add(call_id)
    return call_id


def _valid(call: EarlierCall) -> EarlierCall:
    """The call with only values that JSON can hold, and only valid texts."""
    valid: EarlierCall = json.loads(
        valid_unicode(json.dumps(call, ensure_ascii=False, default=str))
    )
    return valid
