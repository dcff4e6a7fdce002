"""The values in an example request, of which the user picks the one that is the question."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, unquote_plus

from evalcore.records.endpoint_templates import names_in
from evalcore.records.endpoints import Endpoint
from evalcore.records.text import fold

_QUESTION_NAMES = re.compile(
    r"(user|chat)?(q|question|query|prompt|inputs?|message|msg|text|content|utterance)(text)?"
)
_OTHER_NAMES = re.compile(r".*(system|instruction|history|context|model|lang|session|id$)")
_CONVERSATION_ID = re.compile(r"(session|conversation|thread|chat)(id|uuid)$")
_GRAPHQL = re.compile(r"\s*(query|mutation)\b[^{]*\{")
_MAX_VALUES = 300


class RequestValue(NamedTuple):
    """One text of a request.

    Attributes:
        is_in_body: Whether it is in the body, and not in the address.
        keys: The keys and indexes that lead to it. In the address, "path" or "query" and a position.
        name: What to call it, such as `messages[0].content`.
        text: The text.
        role: The speaker, if it is within a message of a conversation.
    """

    is_in_body: bool
    keys: tuple[str | int, ...]
    name: str
    text: str
    role: str = ""


def request_values(endpoint: Endpoint) -> list[RequestValue]:
    """List the texts of a body, and then of the address's query and path. Credentials are left out."""
    values = list(_body_values(endpoint.body, (), "", ""))[-_MAX_VALUES:]
    address, _, query = endpoint.url.partition("?")
    for position, parameter in enumerate(query.split("&")):
        name, equals, text = parameter.partition("=")
        if equals:
            keys = ("query", position)
            values.append(RequestValue(False, keys, unquote_plus(name), unquote_plus(text)))
    for position, part in list(enumerate(address.split("/")))[3:]:
        if part:
            name = f"part {position - 2} of the path"
            values.append(RequestValue(False, ("path", position), name, unquote(part)))
    return [value for value in values if "secret~" not in value.text]


def _body_values(
    value: Any, keys: tuple[str | int, ...], name: str, role: str
) -> Iterator[RequestValue]:
    if isinstance(value, str):
        yield RequestValue(True, keys, name or "the whole body", value, role)
    elif isinstance(value, dict):
        role = str(value.get("role", role))
        for key, item in value.items():
            yield from _body_values(item, (*keys, key), f"{name}.{key}".lstrip("."), role)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _body_values(item, (*keys, index), f"{name}[{index}]", role)


def likely_question(values: Sequence[RequestValue]) -> RequestValue | None:
    """Return the value that is most like a question, or None if none is like one."""

    def likeness(value: RequestValue) -> int:
        names = [key for key in value.keys if isinstance(key, str)] if value.is_in_body else []
        name = fold(names[-1] if names else value.name)
        points = 3 * bool(_QUESTION_NAMES.fullmatch(name))
        points += 2 * (" " in value.text.strip())
        points += value.text.rstrip().endswith(("?", "？"))
        if _OTHER_NAMES.match(fold("".join(names) or name)) or value.role not in ("", "user"):
            points -= 4
        if _GRAPHQL.match(value.text):
            points -= 5
        return points

    # Of several turns that are alike, the last is the question.
    turns = [value for value in values if value.role == "user" and likeness(value) >= 3]
    best = turns[-1] if turns else max(values, key=likeness, default=None)
    return best if best and likeness(best) > 0 else None


def conversation_ids(endpoint: Endpoint) -> list[str]:
    """Name the fixed values by which a service may put all the cases into one conversation."""
    return [
        value.name
        for value in request_values(endpoint)
        if _CONVERSATION_ID.search(fold(value.name)) and value.text and not names_in(value.text)
    ]


def with_text(endpoint: Endpoint, value: RequestValue, text: str) -> Endpoint:
    """Return the endpoint with `text` in the place of one of its values."""
    if value.is_in_body:
        holder = [copy.deepcopy(endpoint.body)]
        *parents, last = (0, *value.keys)
        parent: Any = holder
        for key in parents:
            parent = parent[key]
        parent[last] = text
        return endpoint.replace(body=holder[0])
    address, mark, query = endpoint.url.partition("?")
    position, text = int(value.keys[1]), quote(text, safe="{}\\", errors="replace")
    if value.keys[0] == "query":
        parameters = query.split("&")
        parameters[position] = f"{parameters[position].partition('=')[0]}={text}"
        return endpoint.replace(url=f"{address}?{'&'.join(parameters)}")
    parts = address.split("/")
    parts[position] = text
    return endpoint.replace(url="/".join(parts) + mark + query)
