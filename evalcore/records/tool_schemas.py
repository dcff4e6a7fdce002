"""Turning the parameters of a tool, however they are written, into the JSON Schema of an object."""

import re
from typing import Any

from evalcore.records.text import quoted

Schema = dict[str, Any]

_SPELLINGS = {
    "string": "string str text char character bytes date datetime time uuid enum callable",
    "integer": "integer int long short byte bigint int32 int64",
    "number": "number float double decimal",
    "boolean": "boolean bool",
    "array": "array list tuple set frozenset sequence iterable arraylist queue stack",
    "object": "object dict dictionary map mapping hashmap hashtable",
    "null": "null none nonetype",
}
_JSON_TYPES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_ANY_TYPE = ("any", "", "type_unspecified")
_GENERIC_TYPE = re.compile(r"(?:typing\.)?(\w+)\s*[\[<](.*)[\]>]", re.DOTALL)
_OPTIONAL_NOTE = re.compile(r",\s*(?:optional|default)\b.*", re.DOTALL | re.IGNORECASE)
_HOLD_SCHEMAS_BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
_HOLD_SCHEMAS = ("items", "additionalProperties", "not", "anyOf", "oneOf", "allOf", "prefixItems")
_MARKS_OF_A_SCHEMA = ("$ref", "$schema", "anyOf", "oneOf", "allOf", "additionalProperties")


def parameters_schema(parameters: object) -> Schema:
    """Read a tool's parameters: a schema, or each parameter under its name, or a list of them.

    Raises:
        ValueError: They are not valid. The message completes a sentence about the tool.
    """
    if isinstance(parameters, list):
        parameters = _by_name(parameters)
    if not isinstance(parameters, dict):
        raise ValueError("has parameters that are not an object")
    if not _is_schema(parameters):
        parameters = _schema_of_named_parameters(parameters)
    schema = {"type": "object"} | _standard(parameters)
    if schema["type"] != "object":
        raise ValueError("has parameters whose type is not “object”")
    return schema


def _by_name(parameters: list[Any]) -> Schema:
    if not all(isinstance(each, dict) and isinstance(each.get("name"), str) for each in parameters):
        raise ValueError("lists a parameter that has no name")
    return {
        each["name"]: {key: value for key, value in each.items() if key != "name"}
        for each in parameters
    }


def _is_schema(parameters: Schema) -> bool:
    """Tell a schema from parameters under their names, one of which may be called "type"."""
    if isinstance(parameters.get("type"), str | list):
        return True
    if "properties" in parameters:
        properties = parameters["properties"]
        return not (isinstance(properties, dict) and isinstance(properties.get("type"), str))
    return any(mark in parameters for mark in _MARKS_OF_A_SCHEMA)


def _schema_of_named_parameters(parameters: Schema) -> Schema:
    """Make a schema of xLAM's and Cohere's form. A parameter is required unless it says otherwise."""
    properties, required = {}, []
    for name, written in parameters.items():
        if written is None:
            continue
        details = dict(written) if isinstance(written, dict) else {"type": written}
        type_text = str(details.get("type"))
        is_optional = (
            "default" in details
            or details.get("optional") is True
            or bool(_OPTIONAL_NOTE.search(type_text))
            or type_text.startswith("Optional[")
        )
        is_required = not is_optional
        if isinstance(details.get("required"), bool):
            is_required = details.pop("required")
        properties[name] = details
        if is_required:
            required.append(name)
    return {"properties": properties} | ({"required": required} if required else {})


def _standard(written: Schema) -> Schema:
    """Copy a schema with JSON Schema's own names for its types. A valid one stays as it is."""
    # Parquet files and SDKs' dumps give each object every key, with null for those that it lacks.
    schema = {
        key: value
        for key, value in written.items()
        if value is not None or key in ("default", "const")
    }
    if "type" in schema:
        implied = _schema_of_type(schema["type"])
        schema = implied | {key: value for key, value in schema.items() if key != "type"}
    if schema.get("nullable") is True and isinstance(schema.get("type"), str):
        del schema["nullable"]
        schema["type"] = list(dict.fromkeys([schema["type"], "null"]))
    for key in _HOLD_SCHEMAS_BY_NAME:
        if key not in schema:
            continue
        if not isinstance(schema[key], dict):
            raise ValueError(f"has “{key}” that are not an object")
        schema[key] = {name: _part(part) for name, part in schema[key].items() if part is not None}
    for key in _HOLD_SCHEMAS:
        if isinstance(schema.get(key), list):
            schema[key] = [_part(part) for part in schema[key]]
        elif key in schema:
            schema[key] = _part(schema[key])
    if not isinstance(schema.get("enum", []), list):
        raise ValueError("has an “enum” that is not a list")
    _gather_required(schema)
    return schema


def _part(written: object) -> Schema | bool:
    if isinstance(written, bool):
        return written
    if isinstance(written, str):
        return _schema_of_type(written)
    if not isinstance(written, dict):
        raise ValueError("describes a parameter by something that is not an object")
    return _standard(written)


def _gather_required(schema: Schema) -> None:
    """List the properties that say `"required": true` of themselves where the standard wants them."""
    marked = []
    for name, part in schema.get("properties", {}).items():
        if isinstance(part, dict) and isinstance(part.get("required"), bool):
            marked += [name] if part.pop("required") else []
    required = schema.get("required", [])
    if isinstance(required, bool):
        required = []  # The object around this one takes it out.
    if not isinstance(required, list) or not all(isinstance(name, str) for name in required):
        raise ValueError("has a “required” that is not a list of names")
    if marked:
        schema["required"] = list(dict.fromkeys([*required, *marked]))


def _schema_of_type(written: object) -> Schema:
    """Make a schema of a type as JSON Schema, Gemini, Python or Java names it, such as "List[int]"."""
    if isinstance(written, list):
        return _either([_schema_of_type("null" if each is None else each) for each in written])
    if not isinstance(written, str):
        raise ValueError("has a type that is not a name")
    if written in _SPELLINGS:
        return {"type": written}
    text = _OPTIONAL_NOTE.sub("", written).strip()
    if len(alternatives := _split(text, "|")) > 1:
        return _schema_of_type(alternatives)
    if text.endswith("[]"):
        return {"type": "array", "items": _schema_of_type(text.removesuffix("[]"))}
    generic = _GENERIC_TYPE.fullmatch(text)
    name = (generic[1] if generic else text).lower()
    inner = [part for part in _split(generic[2], ",") if part != "..."] if generic else []
    if name in _ANY_TYPE:
        return {}
    if name in ("optional", "union"):
        return _schema_of_type(inner)
    if name == "literal" and inner:
        return {"enum": [int(each) if each.isdecimal() else each.strip("'\"") for each in inner]}
    if name not in _JSON_TYPES:
        raise ValueError(f"has a parameter of the unknown type {quoted(written)}")
    if _JSON_TYPES[name] == "array":
        # OpenAI refuses an array that says nothing of its items.
        return {"type": "array", "items": _schema_of_type(inner)}
    return {"type": _JSON_TYPES[name]}


def _either(schemas: list[Schema]) -> Schema:
    """A schema that allows what any of these allows."""
    distinct = [each for place, each in enumerate(schemas) if each not in schemas[:place]]
    if not distinct or {} in distinct:
        return {}
    if len(distinct) == 1:
        return distinct[0]
    if all(each.keys() == {"type"} and isinstance(each["type"], str) for each in distinct):
        return {"type": [each["type"] for each in distinct]}
    return {"anyOf": distinct}


def _split(text: str, separator: str) -> list[str]:
    """Split a type's text at the separators that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for place, character in enumerate(text):
        if character in "[<":
            depth += 1
        elif character in "]>":
            depth -= 1
        elif character == separator and depth == 0:
            parts.append(text[start:place].strip())
            start = place + 1
    return [*parts, text[start:].strip()]
