"""Telling what form an endpoint's response has, and decoding it."""

import codecs
import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx

from evalcore.providers.endpoint.streams import is_ending
from evalcore.providers.transport import Response
from evalcore.records.endpoint_replies import EndpointResponse, StreamEvent
from evalcore.records.json_size import MAX_VALUES, require_few_values, too_many_values

_EVENT_STREAM = "text/event-stream"
_JSON_LINES = re.compile(r"ndjson|jsonl|json-?lines|stream\+json")
_STARTS_LIKE_EVENTS = re.compile(r"\s*(event: ?[\w.-]+\r?\n)?data: ?[{\[].*\r?\n\r?\n")
_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(!doctype html|html)\b", re.I | re.S)
_PART_OF_PAGE = re.compile(r"\s*<(head|body|title|meta|script|h1|center|form|div)\b", re.I)
_NOT_JSON = object()
_MAX_VALUES_IN_STREAM = 2 * MAX_VALUES
_WHAT = "The reply"


def decoded(response: Response) -> EndpointResponse:
    """Decode a response by what it holds, because many services declare the wrong content type.

    Raises:
        JsonTooLargeError: It holds more values than a reply may.
    """
    content_type = response.headers.get("content-type", "").lower()
    status, text = response.status_code, _text(response.content, content_type)
    if _PAGE.match(text) or ("html" in content_type and _PART_OF_PAGE.match(text)):
        return EndpointResponse(status, "html", text)
    require_few_values(text, _WHAT)
    data = _json(text)
    is_lines = _JSON_LINES.search(content_type) is not None
    if data is not _NOT_JSON and not is_lines:
        if "json" in content_type or isinstance(data, dict | list):
            return EndpointResponse(
                status,
                "json",
                text,
                data=data,
                may_be_text="text/" in content_type and _EVENT_STREAM not in content_type,
            )
        return EndpointResponse(status, "text", text)
    if sum(map(text.count, ",[{")) > _MAX_VALUES_IN_STREAM:
        raise too_many_values(_WHAT, _MAX_VALUES_IN_STREAM)
    is_events = _STARTS_LIKE_EVENTS.match(text) or (
        _EVENT_STREAM in content_type and re.search(r"^(data|event)?:", text, re.MULTILINE)
    )
    if is_events:
        return _stream(status, text, _server_sent_events(text))
    lines = [line for line in text.split("\n") if line.strip()]
    if is_lines or (len(lines) > 1 and all(isinstance(_json(line), dict) for line in lines[:2])):
        stream = _stream(status, text, [_event("message", line.strip()) for line in lines])
        return replace(stream, may_be_text=content_type.startswith("text/plain"))
    problem = ""
    if "json" in content_type and text.lstrip().startswith(("{", "[", '"')):
        problem = "sent JSON that is broken or cut off"
    elif "\x00" in text:
        problem = "sent a file that is not text"
    return EndpointResponse(status, "text", text, problem=problem)


def _text(content: bytes, content_type: str) -> str:
    if charset := re.search(r'charset="?([\w-]+)', content_type):
        with suppress(LookupError, ValueError):
            if codecs.lookup(charset[1]).name != "utf-8":
                return content.decode(charset[1], errors="replace")
    return content.decode("utf-8-sig", errors="replace")


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return _NOT_JSON


def _event(name: str, text: str) -> StreamEvent:
    data = _json(text)
    return StreamEvent(name, text, text if data is _NOT_JSON else data)


def _server_sent_events(text: str) -> list[StreamEvent]:
    from httpx_sse import EventSource

    # The blank line brings out a last event that the server did not end with one.
    whole = httpx.Response(200, headers={"content-type": _EVENT_STREAM}, text=f"{text}\n\n")
    return [_event(event.event, event.data) for event in EventSource(whole).iter_sse()]


def _stream(status: int, text: str, events: list[StreamEvent]) -> EndpointResponse:
    problem = ""
    with_data = [event for event in events if event.text]
    if with_data and not text.endswith(("\n\n", "\r\n\r\n", "\r\r")):
        # Some servers end without a blank line. The last event then has to show that it is whole.
        last = with_data[-1]
        is_whole = isinstance(last.data, dict | list) or is_ending(events[-1])
        last_line = text.rstrip().rpartition("\n")[2]
        if not is_whole or not (last_line.endswith(last.text[-1]) or is_ending(events[-1])):
            problem = "sent a stream that was cut off in the middle of an event"
    return EndpointResponse(status, "events", text, events=tuple(events), problem=problem)
