"""What an endpoint is sent for a case: the value of each placeholder in its request."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from evalcore.records.call_syntax import decode
from evalcore.records.endpoint_columns import Meanings, QuestionPart
from evalcore.records.endpoint_templates import AS_JSON, placeholders
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.messages import Message
from evalcore.records.text import find_name, listing
from evalcore.records.whole_question import Question


def require_usable_names(label: str, meanings: Meanings, names: list[str]) -> None:
    """Refuse a request that names what the dataset lacks, or that is the same for every case."""
    if meanings.unknown:
        raise EvalcoreError(
            f"The request of “{label}” names {listing(meanings.unknown)}, which the dataset lacks. "
            f"Its columns are {listing(names)}. For a literal brace, write \\{{."
        )
    if not meanings.known:
        raise EvalcoreError(
            f"The request of “{label}” names no column, so every case would be asked the same. Put "
            "{input} into its body or its address, where the case's input belongs."
        )


def request_values(
    meanings: Meanings, question: Question, cell: Callable[[str], str]
) -> dict[str, Any]:
    """The value of each placeholder.

    Args:
        meanings: What the placeholders mean.
        question: The question, with the model's system text, and without the instruction, the
            context and the options where those are not to be a part of the input.
        cell: Gives the text of a column.
    """
    values = {}
    for written, meaning in meanings.known.items():
        value = cell(meaning) if isinstance(meaning, str) else _part(meaning, meanings, question)
        if written.endswith(AS_JSON) and written != meaning and isinstance(value, str):
            value = _json_in(value)
        values[written] = value
    return values


def sample_values(endpoint: Endpoint, texts: Mapping[str, str]) -> dict[str, Any]:
    """The values for a test request, for which a user gives texts and there is no dataset."""
    meanings = Meanings({}, [])
    for written in placeholders(endpoint, texts):
        name = written.removesuffix(AS_JSON).strip()
        part = find_name(name, [part.value for part in QuestionPart])
        meanings.known[written] = QuestionPart(part) if part else name

    def text_of(name: str) -> str:
        return texts.get(find_name(name, texts) or name, "")

    question = Question(text_of("input"), system=text_of("system"))
    return request_values(meanings, question, text_of)


def _part(part: QuestionPart, meanings: Meanings, question: Question) -> Any:
    """A part of the question. What has no place of its own in the request goes with the input."""
    if part is QuestionPart.SYSTEM:
        return question.system
    if part is QuestionPart.TOOLS:
        return [{"type": "function", "function": tool} for tool in question.tools]
    if part is QuestionPart.HISTORY:
        return [_chat_message(turn) for turn in question.earlier]
    if meanings.has(QuestionPart.SYSTEM):
        question = replace(question, system="")
    if part is QuestionPart.MESSAGES:
        return [_chat_message(turn) for turn in question.messages()]
    if meanings.has(QuestionPart.MESSAGES):
        return question.prompt
    if meanings.has(QuestionPart.HISTORY):
        question = replace(question, earlier=())
    text = replace(question, system="", tools=()).transcript
    return f"{question.system}\n\n{text}" if question.system else text


def _chat_message(turn: Message) -> dict[str, Any]:
    """A turn in the form of OpenAI's chat API, which most services follow."""
    message: dict[str, Any] = {"role": turn["role"], "content": turn["content"]}
    if "tool_call_id" in turn:
        message["tool_call_id"] = turn["tool_call_id"]
    if "tool_calls" in turn:
        message["tool_calls"] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])},
            }
            for call in turn["tool_calls"]
        ]
    return message


def _json_in(cell: str) -> Any:
    """The value that a cell writes. An empty cell is null, and one that is not JSON stays text."""
    if not cell.strip():
        return None
    try:
        return json.loads(cell, parse_constant=str)
    except (ValueError, RecursionError):
        literal = decode(cell)
        return {"True": True, "False": False}.get(cell, cell) if literal is None else literal
