"""Reading the declarations of tools in any vendor's form, and writing them for people to read."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalcore.records.cell_values import nested_value
from evalcore.records.text import quoted, valid_unicode
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_schemas import Schema, parameters_schema

SCHEMA_KEYS = (
    "parameters",
    "input_schema",
    "inputSchema",
    "parametersJsonSchema",
    "parameters_json_schema",
    "parameter_definitions",
    "args_schema",
)
"""The keys under which vendors and frameworks put a tool's parameters."""
_WRAPPER_KEYS = (
    "function",
    "toolSpec",
    "functionDeclarations",
    "function_declarations",
    "tools",
    "functions",
    "toolConfig",
    "result",
)
"""The keys of objects that only hold a declaration, or a list of them."""
_FUNCTION_TYPES = (None, "function", "custom", "tool")
_NO_TOOLS = ("", "null", "none", "nan", "n/a", "-")
_BETWEEN_TAGS = re.compile(r"<tools>\s*([\[{].*?)</tools>", re.DOTALL)
GLAIVE_OPENING = re.compile(
    r"SYSTEM: You are a helpful assistant,? with (?:no access to external functions\.?"
    r"|access to the following functions\. Use them if required -)\s*"
)
"""What stands before the declarations in the "system" column of Glaive's function-calling data."""
_BETWEEN_VALUES = re.compile(r"[\s,]*")


def read_tools(value: object) -> tuple[Tool, ...]:
    """Read tools as OpenAI, Anthropic, Gemini, Bedrock, MCP or a benchmark declares them.

    Args:
        value: One declaration or a list of them, as objects, as JSON or as a Python literal.

    Raises:
        ValueError: A declaration is broken. The message is a clause that says how.
    """
    tools: dict[str, Tool] = {}
    try:
        for number, declaration in enumerate(declarations_in(value), start=1):
            tool = _tool(declaration, number)
            if tools.setdefault(tool["name"], tool) != tool:
                raise ValueError(f"two different tools are called {quoted(tool['name'])}")
    except RecursionError:
        raise ValueError("the tools are nested too deeply") from None
    return tuple(tools.values())


@lru_cache(maxsize=256)
def tools_in_cell(cell: str) -> tuple[Tool, ...]:
    """Do as `read_tools` does for a cell, which most cases of a dataset often share."""
    return read_tools(cell)


def names_a_file(tools: object) -> bool:
    """Whether a user has given the path of a file in place of the declarations themselves."""
    if isinstance(tools, str):
        return bool(tools.strip()) and "{" not in tools and not tools.lstrip().startswith("[")
    return isinstance(tools, Path)


def combined_tools(first: Iterable[Tool], later: Iterable[Tool]) -> tuple[Tool, ...]:
    """Join two lists of tools. A later tool takes the place of an earlier one of its name."""
    return tuple({tool["name"]: tool for tool in (*first, *later)}.values())


def declarations_in(value: object) -> Iterator[dict[str, Any]]:
    """Take the object of each tool out of the texts, lists and wrappers around it."""
    if isinstance(value, str):
        value = _decoded(value)
    if value is None or value == {}:
        return
    if isinstance(value, list | tuple):
        for item in value:
            yield from declarations_in(item)
        return
    if not isinstance(value, dict):
        raise ValueError("a tool must be an object with a name and parameters")
    if value.get("name") is None or value.get("type") in ("function", "namespace"):
        for key in _WRAPPER_KEYS:
            if value.get(key) is not None:
                yield from declarations_in(value[key])
                return
    if "name" not in value and all(map(_has_parameters, value.values())):
        yield from ({"name": name} | declaration for name, declaration in value.items())
    else:
        yield value


def _has_parameters(value: object) -> bool:
    return isinstance(value, dict) and any(key in value for key in SCHEMA_KEYS)


def _decoded(text: str) -> object:
    """Read the JSON or the Python literal in a text. It may hold several values in a row."""
    text = text.strip()
    if opening := GLAIVE_OPENING.match(text):
        text = text[opening.end() :]
    if text.lower() in _NO_TOOLS:
        return None
    if (value := nested_value(text, numbers_as_text=False)) is not None:
        return value
    if tagged := _BETWEEN_TAGS.search(text):
        return [tagged[1]]
    if not text.startswith(("[", "{", '"')):
        raise ValueError(f"{quoted(text)} is not the JSON of a tool, with its name and parameters")
    values, place = [], 0
    while place < len(text):
        try:
            value, place = json.JSONDecoder().raw_decode(text, place)
        except json.JSONDecodeError as error:
            raise ValueError(f"the JSON is broken at character {error.pos + 1:,}") from None
        values.append(value)
        if gap := _BETWEEN_VALUES.match(text, place):
            place = gap.end()
    return values


def _tool(declaration: dict[str, Any], number: int) -> Tool:
    name, kind = declaration.get("name"), declaration.get("type")
    if kind not in _FUNCTION_TYPES:
        raise ValueError(
            f"tool {number} is of the type {quoted(str(kind))}, and only functions can be sent"
        )
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"tool {number} has no name")
    tool = Tool(name=valid_unicode(name.strip()))
    try:
        if description := declaration.get("description"):
            if not isinstance(description, str):
                raise ValueError("has a description that is not a text")
            tool["description"] = valid_unicode(description)
        if (parameters := _written_parameters(declaration)) is not None:
            tool["parameters"] = parameters_schema(parameters)
    except ValueError as error:
        raise ValueError(f"the tool {quoted(name)} {error}") from None
    if isinstance(declaration.get("strict"), bool):
        tool["strict"] = declaration["strict"]
    return tool


def _written_parameters(declaration: dict[str, Any]) -> object:
    """A tool's parameters as plain JSON values, or None if it has none."""
    key = next((key for key in SCHEMA_KEYS if declaration.get(key) not in (None, "")), None)
    if key is None:
        for unread in ("arguments", "args", "input", "params", "properties", "schema"):
            if declaration.get(unread):
                raise ValueError(f"has “{unread}” where a declaration has “parameters”")
        return None
    parameters = declaration[key]
    if isinstance(parameters, str):
        parameters = nested_value(parameters, numbers_as_text=False)
        if parameters is None:
            raise ValueError("has parameters that are not valid JSON")
    if key == "inputSchema" and isinstance(parameters, dict) and parameters.keys() == {"json"}:
        parameters = parameters["json"]  # Bedrock wraps the schema once more.
    try:
        text = json.dumps(parameters, ensure_ascii=False, allow_nan=False, default=str)
    except (TypeError, ValueError):
        raise ValueError("has parameters that JSON cannot hold") from None
    return json.loads(valid_unicode(text))


def readable_tools(tools: Iterable[Tool]) -> str:
    """Write tools for a person or a judge, with a line for each parameter. No detail is left out."""
    return "\n\n".join(map(_readable_tool, tools))


def _readable_tool(tool: Tool) -> str:
    schema = dict(tool.get("parameters", {}))
    schema.pop("type", None)
    properties, required = schema.pop("properties", {}), schema.pop("required", [])
    heading = f"{tool['name']}({', '.join(properties)})"
    if tool.get("strict"):
        heading += ", strict"
    lines = [f"{heading}: {tool['description']}" if "description" in tool else heading]
    for name, part in properties.items():
        details = part if isinstance(part, dict) else {"allowed": part}
        lines.append(f"  {name}{_readable_parameter(details, is_required=name in required)}")
    if schema:
        lines.append(f"  ({'; '.join(_readable_keywords(schema))})")
    return "\n".join(lines)


def _readable_parameter(schema: Schema, *, is_required: bool) -> str:
    others = dict(schema)
    kind, description = others.pop("type", "any type"), others.pop("description", "")
    facts = [
        " or ".join(kind) if isinstance(kind, list) else kind,
        "required" if is_required else "optional",
        *_readable_keywords(others),
    ]
    return f" ({'; '.join(facts)})" + (f": {description}" if description else "")


def _readable_keywords(schema: Schema) -> list[str]:
    return [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in schema.items()]
