"""Taking apart a column of whole requests, so that their tools are not sent as the question's text."""

import json
from dataclasses import replace
from typing import Any

from evalcore.datasets import header_names
from evalcore.datasets.table import NULL, Table
from evalcore.records.call_syntax import decode
from evalcore.records.columns import ColumnRole, Role
from evalcore.records.text import fold, valid_unicode

_REQUEST_NAMES = ("request", "requestbody", "body", "payload", "inputs", *header_names.INPUT)
_QUESTION_KEYS = ("messages", "contents", "input", "question", "query", "prompt")
_KEYS_BY_ROLE: dict[Role, tuple[str, ...]] = {
    "tools": ("tools", "functions", "toolConfig"),
    "system": ("system", "instructions", "systemInstruction", "system_instruction"),
}
_SETTING_KEYS = frozenset(
    "model temperature top_p seed max_tokens max_completion_tokens max_output_tokens stream store "
    "tool_choice function_call parallel_tool_calls metadata user generationConfig thinking "
    "reasoning reasoning_effort stop n stream_options options".split()
)
"""The keys of a request that are no part of its question."""
_KNOWN_KEYS = _SETTING_KEYS.union(_QUESTION_KEYS, *_KEYS_BY_ROLE.values())


def with_requests_opened(table: Table) -> Table:
    """Keep only the question in a column of requests, and give their tools and system text columns."""
    if table.tool or table.known.input is not None:
        return table
    for column in table.columns:
        if fold(column) in _REQUEST_NAMES and (requests := _requests_with_tools(table, column)):
            return _opened(table, column, requests)
    return table


def _requests_with_tools(table: Table, column: str) -> list[dict[str, Any]]:
    """The request in each row. There are none unless every row has one, and some have tools."""
    requests = []
    for cell in table.values(column):
        request = decode(cell)
        if not isinstance(request, dict) or not request.keys() <= _KNOWN_KEYS:
            return []
        if sum(key in request for key in _QUESTION_KEYS) != 1:
            return []
        requests.append(request)
    return requests if any(_cell(request, _KEYS_BY_ROLE["tools"]) for request in requests) else []


def _opened(table: Table, column: str, requests: list[dict[str, Any]]) -> Table:
    index = table.columns.index(column)
    rows = [
        [*row[:index], _cell(request, _QUESTION_KEYS), *row[index + 1 :]]
        for row, request in zip(table.rows, requests, strict=True)
    ]
    columns, known = list(table.columns), table.known.replace(input=column)
    for role, keys in _KEYS_BY_ROLE.items():
        cells = [_cell(request, keys) for request in requests]
        name = f"{column}.{role}"
        if any(cells) and name not in columns:
            columns.append(name)
            known = known.with_role(name, ColumnRole(role=role))
            for row, cell in zip(rows, cells, strict=True):
                row.append(cell)
    note = f"Of each request in “{column}”, the messages, system text and tools are sent."
    return replace(table, columns=columns, rows=rows, known=known, notes=[*table.notes, note])


def _cell(request: dict[str, Any], keys: tuple[str, ...]) -> str:
    value = next((request[key] for key in keys if request.get(key)), None)
    if value is None:
        return NULL
    return valid_unicode(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
