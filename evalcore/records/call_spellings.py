"""The ways in which providers and frameworks spell one tool call as an object."""

import json
import re
from typing import Any

from evalcore.records.tool_calls import ToolCall

TOOL_NAME = re.compile(r"[A-Za-z_][\w.:/-]{0,127}")
_TYPES = ("function", "function_call", "tool_use", "tool_call", "tool-call", "custom_tool_call")
"""The types that mark an object as a call. A tool that the provider ran itself has another."""
_WRAPPERS = ("function", "functionCall", "function_call", "toolUse", "tool_use", "tool_call")
_NAME_KEYS = ("name", "tool_name", "toolName", "function_name", "tool", "function")
_ARGUMENT_KEYS = (
    *"arguments args input parameters params input_parameters inputParameters".split(),
    *"tool_input tool_args tool_arguments tool_kwargs kwargs".split(),
)
_VENDORS_ARGUMENT_KEYS = ("arguments", "args", "input")
_ID_KEYS = frozenset("id call_id tool_call_id toolCallId toolUseId tool_id".split())
_OTHER_KEYS = frozenset(
    "type index status description reasoning output result error log parse_error view "
    "thought thoughtSignature thought_signature extra_content".split()
)
_CALL_KEYS = frozenset([*_NAME_KEYS, *_ARGUMENT_KEYS, *_ID_KEYS, *_OTHER_KEYS])


def one_call(value: object, *, certain: bool) -> ToolCall | None:
    """Read an object as one call, or return None if it is anything else.

    Unless it is `certain` to be a call, or is marked as one, it must have a tool's name, an object
    of arguments, and no key that a call would not have.
    """
    if not isinstance(value, dict):
        return None
    for key in _WRAPPERS:
        if isinstance(inner := value.get(key), dict):
            is_marked = key != "function" or value.get("type") in _TYPES
            if not certain and not _filled_keys(value) <= _CALL_KEYS | {key}:
                return None
            if key == "function" and not certain and _argument_key(inner) in (None, "parameters"):
                return None  # This is how a tool is declared.
            if key in ("functionCall", "function_call") and _argument_key(inner) is None:
                inner = inner | {"args": {}}  # Gemini leaves out the arguments if there are none.
            return _flat_call(inner, certain=certain or is_marked)
    return _flat_call(value, certain=certain)


def is_marked_as_call(value: object) -> bool:
    """Whether a call has a provider's type, wrapper or id, which a model's own JSON would not."""
    if not isinstance(value, dict):
        return False
    has_wrapper = any(isinstance(value.get(key), dict) for key in _WRAPPERS)
    has_id = not _ID_KEYS.isdisjoint(value) and _argument_key(value) in _VENDORS_ARGUMENT_KEYS
    return has_wrapper or has_id or value.get("type") in _TYPES


def has_fields_of_a_record(value: object) -> bool:
    """Whether an object has more than a call needs, as {"name": …, "parameters": …, "price": …} has.

    Reading it as a call would leave those fields ungraded.
    """
    if not isinstance(value, dict) or is_marked_as_call(value):
        return False
    if not any(isinstance(value.get(key), str) for key in _NAME_KEYS):
        return False
    key = _argument_key(value)
    if "name" in value and key in (None, "parameters", "params", "input"):
        return not _filled_keys(value) <= {"name", key}
    return not _filled_keys(value) <= _CALL_KEYS


def arguments_key(value: dict[str, Any]) -> str | None:
    """The key under which an object that names a tool has its arguments, if it is such an object."""
    return _argument_key(value) if any(key in value for key in _NAME_KEYS) else None


def _filled_keys(value: dict[str, Any]) -> set[str]:
    """The keys that have a value. A library that writes its objects out adds a null for the rest."""
    return {key for key, item in value.items() if item is not None}


def _flat_call(value: dict[str, Any], *, certain: bool) -> ToolCall | None:
    name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
    key = _argument_key(value)
    if name is None or _is_declaration(value):
        return None
    if key is None:
        is_bare = _filled_keys(value) <= _CALL_KEYS
        if is_bare and (certain or value.get("type") in _TYPES[1:]):
            return ToolCall(name=name, arguments=None)
        return None
    if not (certain or value.get("type") in _TYPES or _looks_like_call(value, name, key)):
        return None
    if value[key] is None and key in ("input_parameters", "inputParameters"):
        return ToolCall(name=name, arguments=None)  # deepeval may record only the tool's name.
    return ToolCall(name=name, arguments=decoded_arguments(value[key]))


def _argument_key(value: dict[str, Any]) -> str | None:
    keys = [key for key in _ARGUMENT_KEYS if key in value]
    return next((key for key in keys if value[key] is not None), keys[0] if keys else None)


def _looks_like_call(value: dict[str, Any], name: str, key: str) -> bool:
    if not TOOL_NAME.fullmatch(name) or not _filled_keys(value) <= _CALL_KEYS:
        return False
    arguments = value[key]
    if isinstance(arguments, str) and key in ("arguments", "args"):
        return not arguments or arguments.lstrip().startswith("{")
    return isinstance(arguments, dict) or key in ("input_parameters", "inputParameters")


def _is_declaration(value: dict[str, Any]) -> bool:
    """Whether an object describes a tool, with a schema where a call would have its values."""
    schema = value.get("parameters")
    if not isinstance(schema, dict) or _argument_key(value) != "parameters":
        return False
    is_schema = str(schema.get("type")).lower() in ("object", "dict")
    return "description" in value or (is_schema and ("properties" in schema or len(schema) == 1))


def decoded_arguments(arguments: object) -> Any:
    """Decode arguments that came as JSON text. A text that is not JSON is kept as it came."""
    if arguments is None:
        return {}
    if not isinstance(arguments, str):
        return arguments
    if not arguments.strip():
        return {}
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
