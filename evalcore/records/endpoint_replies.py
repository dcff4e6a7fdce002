"""What an endpoint sent back, and what its paths find there."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class StreamEvent(NamedTuple):
    """One server-sent event, or one line of newline-delimited JSON."""

    name: str
    """The event's name. It is "message" if the server gave none."""
    text: str
    """Its data, as it was sent."""
    data: Any
    """Its data as JSON, or else the same text."""


@dataclass(frozen=True, slots=True)
class EndpointResponse:
    """An endpoint's response to one request, before any path is applied.

    Attributes:
        status: The HTTP status.
        form: What the body is. "events" are server-sent events or newline-delimited JSON.
        text: The whole body.
        data: The body as JSON, if that is its form.
        events: The events of a stream.
        latency_ms: The time from sending the request to the end of the response.
        problem: Why no path could make an answer of it, such as an error status, or else "".
        may_be_text: Whether it was sent as text, and only holds JSON. Without a path for the answer,
            all of it is then the answer.
    """

    status: int
    form: Literal["json", "text", "events", "html"]
    text: str
    data: Any = None
    events: tuple[StreamEvent, ...] = ()
    latency_ms: float = 0.0
    problem: str = ""
    may_be_text: bool = False


class ReplyField(NamedTuple):
    """A part of a reply that a user can pick."""

    path: str
    value: str
    """What the path finds, as text. In a stream, the pieces of a text are joined."""
    kind: Literal["text", "number", "list", "other"]


@dataclass(frozen=True, slots=True)
class EndpointReading:
    """What a run would make of a response.

    Attributes:
        answer: The answer's words, or None if the response would be an error.
        error: The error that would be stored instead, or else "".
        found: For each path that is set, what it finds as text, or None if it finds nothing.
        fields: The parts of the reply that can be picked, with the likeliest answer first.
    """

    answer: str | None
    error: str = ""
    found: dict[str, str | None] = field(default_factory=dict)
    fields: tuple[ReplyField, ...] = ()
