"""Tool calls that are written out in a text: between a chat template's tags, or as Python code."""

import ast
import json
import re
import warnings
from typing import Any

from evalcore.records.cell_values import nested_value
from evalcore.records.tool_calls import ToolCall

_MAX_CODE_CHARS = 100_000
_OPENING_TAG = re.compile(
    r"<(?P<tag>tool_calls?|function_?call|toolcall)>(?=\s*(?:[{\[]|<function=))"
    r"|(?:\[TOOL_CALLS\]|<\|python_tag\|>)(?=\s*(?:[{\[]|[\w.-]+(?:\[ARGS\])?\{))"
    r"|(?=<function=[\w.-]+>)",
    re.IGNORECASE,
)
_START_OF_TAG = re.compile(r"<(?i:tool|function|\|python_tag)")
"""It rules out most texts, and is many times quicker to look for than `_OPENING_TAG`."""
_END_OF_TURN = re.compile(r"(?:<\|(?:eom_id|eot_id|im_end|endoftext)\|>|</s>)\s*$")
_FUNCTION_TAG = re.compile(r"<function=([\w.-]+)>(.*?)(?:</function>)?", re.DOTALL)
_NAME_THEN_OBJECT = re.compile(r"([\w.-]+)(?:\[ARGS\])?(\{.*)", re.DOTALL)
_STARTS_LIKE_CODE = re.compile(r"\[?\s*[A-Za-z_][\w.]*\(")
_STARTS_LIKE_PRINTED = re.compile(
    r"\s*\[?\s*(?=[A-Z])\w{0,40}(?:Tool|Function|Message|Block|Completion|Part)\w{0,40}\(\s*\w+="
)
_JSON_CONSTANTS = {"true": True, "false": False, "null": None}


def decode(text: str) -> Any:
    """Read the list or object in a text, as JSON or as a Python literal. None if there is none."""
    value = nested_value(text, numbers_as_text=False)
    if not isinstance(value, dict | list):
        return None
    return _as_json(value)


def _as_json(value: object) -> Any:
    """Turn tuples into lists and keys into texts. None if JSON cannot hold the value."""
    try:
        return json.loads(json.dumps(value))
    except (TypeError, ValueError, RecursionError):
        return None


def split_tags(text: str) -> tuple[str, list[str]]:
    """Split a text into its words and what stands in each of its tool call tags.

    A tag inside backticks is an example that the answer shows, and stays among the words. So does a
    call with a tag for each argument, because only the tool's declaration can tell 5 from "5" there.
    """
    may_have_tags = ("<" in text and _START_OF_TAG.search(text)) or "[TOOL_CALLS]" in text
    if not may_have_tags or "<parameter=" in text:
        return text, []
    openings = list(_OPENING_TAG.finditer(text))
    words, tagged = [], []
    position = backticks = counted_to = 0
    for number, opening in enumerate(openings):
        if opening.start() < position:
            continue
        backticks += text.count("`", max(position, counted_to), opening.start())
        counted_to = opening.start()
        if backticks % 2:
            continue
        closing = f"</{opening['tag']}>" if opening["tag"] else "</function>"
        limit = _start_of_next(openings, number, len(text))
        end = text.find(closing, opening.end(), limit)
        words.append(text[position : opening.start()])
        if end < 0:
            end = position = limit
        else:
            position = end + len(closing)
        tagged.append(_END_OF_TURN.sub("", text[opening.end() : end]).strip())
    if not tagged:
        return text, []
    words.append(_END_OF_TURN.sub("", text[position:]))
    return "\n".join(part.strip() for part in words if part.strip()), tagged


def _start_of_next(openings: list[re.Match[str]], number: int, length: int) -> int:
    """Where the next call starts. A <function=…> directly inside a tag is a part of that call."""
    opening = openings[number]
    for later in openings[number + 1 : number + 3]:
        is_inside = bool(opening[0]) and not later.string[opening.end() : later.start()].strip()
        if not is_inside:
            return later.start()
    return length


def named_in_tag(tagged: str) -> dict[str, Any] | None:
    """Read a tagged call whose name stands before its arguments, as Llama and Mistral write."""
    match = _FUNCTION_TAG.fullmatch(tagged) or _NAME_THEN_OBJECT.fullmatch(tagged)
    return {"name": match[1], "arguments": match[2].strip()} if match else None


def calls_in_code(text: str) -> tuple[ToolCall, ...] | None:
    """Read calls such as `search(query="refunds")`, in a list or one to a line. Nothing is run."""
    if len(text) > _MAX_CODE_CHARS or not _STARTS_LIKE_CODE.match(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(text).body
        nodes: list[ast.AST] = []
        for statement in statements:
            node = statement.value if isinstance(statement, ast.Expr) else statement
            nodes += node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
        return tuple(map(_call_in_code, nodes))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _call_in_code(node: ast.AST) -> ToolCall:
    if not isinstance(node, ast.Call) or node.args:
        raise ValueError("Only a call whose arguments all have names is a tool call.")
    return ToolCall(name=ast.unparse(node.func), arguments=_named_arguments(node))


def literal_arguments(written: str) -> tuple[list[Any], dict[str, Any]] | None:
    """Read `("Paris", days=1)` as its values without names and with them. Nothing is run."""
    if len(written) > _MAX_CODE_CHARS:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            node = ast.parse(f"tool{written}", mode="eval").body
        if not isinstance(node, ast.Call):
            return None
        return [_literal(value) for value in node.args], _named_arguments(node)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _named_arguments(node: ast.Call) -> dict[str, Any]:
    arguments = {}
    for keyword in node.keywords:
        if keyword.arg is None:
            raise ValueError("An argument has no name.")
        arguments[keyword.arg] = _literal(keyword.value)
    return arguments


def _literal(node: ast.AST) -> Any:
    return json.loads(json.dumps(ast.literal_eval(_JsonConstants().visit(node))))


def printed_objects(text: str) -> Any:
    """Read a library's objects as Python prints them, with each object as a dict. Nothing is run.

    That is how they reach a CSV file that pandas writes. For any other text it is None.
    """
    if len(text) > _MAX_CODE_CHARS or not _STARTS_LIKE_PRINTED.match(text):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = _ObjectsAsDicts().visit(ast.parse(text.strip(), mode="eval"))
        return json.loads(json.dumps(ast.literal_eval(tree), default=repr))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


class _JsonConstants(ast.NodeTransformer):
    """Lets a call spell True, False and None as JSON does."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id in _JSON_CONSTANTS:
            return ast.Constant(_JSON_CONSTANTS[node.id])
        return node


class _ObjectsAsDicts(_JsonConstants):
    """Turns `Function(name="search")` into `{"name": "search"}`."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Dict(
            keys=[ast.Constant(keyword.arg) for keyword in node.keywords],
            values=[self.visit(keyword.value) for keyword in node.keywords],
        )
