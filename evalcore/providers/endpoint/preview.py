"""Showing a user what a run would make of an endpoint's response, and what else it holds."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalcore.providers.base import ProviderError
from evalcore.providers.endpoint.echoes import EchoMask
from evalcore.providers.endpoint.paths import as_text, paths_in
from evalcore.providers.endpoint.reading import STATUSES_WITH_ANSWER, ReplyReader
from evalcore.providers.endpoint.streams import END_TEXTS, UnclearReplyError
from evalcore.records.endpoint_replies import (
    EndpointReading,
    EndpointResponse,
    ReplyField,
    StreamEvent,
)
from evalcore.records.endpoint_templates import Place, changed_body
from evalcore.records.endpoints import Endpoint

_MAX_FIELDS = 200
_LIKELY_ANSWER = re.compile(
    r"(answer|text|content|reply|response|output|message|result|completion|delta|token)\W*$", re.I
)
_UNLIKELY_ANSWER = re.compile(
    r"source|context|doc|chunk|citation|passage|error|request|input", re.I
)


def masked_response(response: EndpointResponse, mask: EchoMask) -> EndpointResponse:
    """The response as it may be shown."""
    events = tuple(
        StreamEvent(*mask.answer([event.name, event.text, event.data])) for event in response.events
    )
    text = mask.error(response.text) if response.problem else mask.answer(response.text)
    if (rejoined := _with_split_secrets_masked(events, mask)) != events:
        events = rejoined
        text = "".join(f"event: {event.name}\ndata: {event.text}\n\n" for event in events)
    return replace(response, text=text, data=mask.answer(response.data), events=events)


def _with_split_secrets_masked(
    events: tuple[StreamEvent, ...], mask: EchoMask
) -> tuple[StreamEvent, ...]:
    """Where the pieces of a text add up to a secret, put all of it, masked, into the first event."""
    joined: dict[Place, str] = defaultdict(str)

    def collect(place: Place, piece: str) -> str:
        if piece not in END_TEXTS:
            joined[place] += piece
        return piece

    for event in events:
        changed_body(event.data, collect)
    masked = {place: safe for place, text in joined.items() if (safe := mask.answer(text)) != text}
    if not masked:
        return events

    def whole_then_nothing(place: Place, piece: str) -> str:
        if place not in masked or piece in END_TEXTS:
            return piece
        text, masked[place] = masked[place], ""
        return str(text)

    rejoined = [changed_body(event.data, whole_then_nothing) for event in events]
    return tuple(
        StreamEvent(event.name, as_text(data), data)
        for event, data in zip(events, rejoined, strict=True)
    )


def reading_of(endpoint: Endpoint, response: EndpointResponse, mask: EchoMask) -> EndpointReading:
    """Apply an endpoint's paths to a response, as a run would."""
    reader = ReplyReader(endpoint, response, mask)
    found = {}
    for name, path in endpoint.paths.items():
        values = reader.values(path)
        found[name] = as_text(values[-1]) if values else None
    with suppress(UnclearReplyError):
        found["answer"] = reader.answer()
    fields = _fields(endpoint, response, mask)
    try:
        answer = reader.reply("The service").text
    except ProviderError as error:
        is_refused = response.status not in STATUSES_WITH_ANSWER
        message = f"The service {response.problem}" if is_refused else str(error)
        return EndpointReading(None, message, found, fields)
    return EndpointReading(answer, "", found, fields)


def _fields(
    endpoint: Endpoint, response: EndpointResponse, mask: EchoMask
) -> tuple[ReplyField, ...]:
    documents = [event.data for event in response.events] or [response.data]
    paths = dict.fromkeys(
        path for data in documents if isinstance(data, dict | list) for path in paths_in(data)
    )
    fields = []
    for path in list(paths)[:_MAX_FIELDS]:
        reader = ReplyReader(endpoint.replace(answer=path), response, mask)
        if values := reader.values(path):
            fields.append(_field(path, values[-1], reader))
    return tuple(sorted(fields, key=_rank))


def _field(path: str, value: Any, reader: ReplyReader) -> ReplyField:
    if isinstance(value, str):
        with suppress(UnclearReplyError):
            value = reader.answer() or value
        return ReplyField(path, value, "text")
    if isinstance(value, list):
        return ReplyField(path, as_text(value), "list")
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return ReplyField(path, as_text(value), "number" if is_number else "other")


def _rank(field: ReplyField) -> tuple[bool, bool, bool, int]:
    """Texts come first: those that are named like an answer, and then the longer ones."""
    is_text = field.kind == "text"
    return (
        not is_text,
        is_text and _UNLIKELY_ANSWER.search(field.path) is not None,
        is_text and _LIKELY_ANSWER.search(field.path) is None,
        -len(field.value) if is_text else 0,
    )
