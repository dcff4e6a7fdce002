"""What a provider's recorded reply says about why it holds no answer."""

from typing import Any

from evalcore.datasets.nesting.paths import decode_cell, search
from evalcore.datasets.recorded_calls import recorded_output
from evalcore.records.call_reading import read_calls
from evalcore.records.tool_calls import UNSOUND_CALL_REASON, ToolCall

_REASON_KEYS = ("finishReason", "finish_reason", "native_finish_reason", "stop_reason")
_ERROR = "(error || body.error || response.body.error || response.error || result.error).message"
_ENDING = "(candidates || choices)[0] | finishReason || finish_reason"


def malformed_call(reply: dict[Any, Any]) -> str | None:
    """The output for a reply that the provider ended because the model wrote no valid call.

    That is the model's fault, and leaving it out as an error would raise the model's score.
    """
    for key in _REASON_KEYS:
        reason = reply.get(key)
        if isinstance(reason, str) and UNSOUND_CALL_REASON.fullmatch(reason):
            written = reply.get("finishMessage") or reply.get("finish_message") or ""
            call = ToolCall(name="", arguments=f"({reason}) {written}".strip())
            return recorded_output("", [call])
    return None


def ended_normally(cell: str) -> bool:
    """Whether an output cell reports neither an error nor an early end, such as at a token cap."""
    value = decode_cell(cell)
    return not search(_ERROR, value) and str(search(_ENDING, value) or "stop").lower() == "stop"


def lists_no_call(cell: str) -> bool:
    """Whether a cell is an empty list of calls, or a reply that has one. A blank cell is neither."""
    return read_calls(search("choices[0].message", decode_cell(cell)) or cell) == ()


def recorded_error(cell: str) -> str | None:
    """The reason that an output cell gives for holding no answer, if it gives one."""
    value = decode_cell(cell)
    if not isinstance(value, dict):
        return None
    if message := search(_ERROR, value):
        return f"The recorded reply is an error: {message}"
    if reason := search(_ENDING, value):
        return f"The recorded reply ended with “{reason}”, and holds no answer."
    return None
