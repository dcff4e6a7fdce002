"""Putting an answer together from a stream's events, and telling whether the stream is whole."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from evalcore.providers.endpoint.paths import as_text, find, is_projection
from evalcore.records.endpoint_replies import StreamEvent
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError

END_TEXTS = ("[DONE]", "[END]", "[EOS]")
_END_NAME = re.compile(
    r"((message|response|stream|run|workflow|chat|answer)[._-]?)?"
    r"(done|end|stop|final|finish(ed)?|complete(d)?|close|result)",
    re.IGNORECASE,
)
_START_NAME = re.compile(
    r"message_start|response\.created|(stream_|run_|workflow_)?start(ed)?", re.I
)
_ERROR_NAME = re.compile(r"(.+[._-])?(error|failed)", re.IGNORECASE)
_ASIDE_NAME = re.compile(
    r"ping|heartbeat|keep-?alive|status|progress|meta(data)?|usage|debug|log|sources?|citations?"
    r"|context|(agent_)?thought|thinking|reasoning|tool([._-].+)?|.+\.(reasoning|function_call).*",
    re.IGNORECASE,
)
"""The events that accompany an answer, and whose text is no part of it."""
_END_FLAGS = ("done", "final", "is_final", "finished", "is_finished", "stop", "end")
_FINISH_REASONS = "[finish_reason, choices[0].finish_reason, candidates[0].finishReason]"
_FINAL_NAME = re.compile(r"final|result|complete", re.IGNORECASE)
_SHORTEST_TELLING_TEXT = 4
"""Shorter pieces, such as "1" and "10", can start alike by chance."""


class UnclearReplyError(Exception):
    """A reply cannot be read with certainty. The message follows the endpoint's name in a sentence."""


def kind_of(event: StreamEvent) -> str:
    """An event's name. Many servers put it into the data, as "type" or "event"."""
    if event.name == "message" and isinstance(event.data, dict):
        for key in ("type", "event"):
            if isinstance(event.data.get(key), str):
                return str(event.data[key])
    return event.name


def is_ending(event: StreamEvent) -> bool:
    """Whether an event says, in one of the usual ways, that the answer is complete."""
    if event.text.strip() in END_TEXTS or _END_NAME.fullmatch(kind_of(event)):
        return True
    if not isinstance(event.data, dict):
        return False
    if any(event.data.get(flag) is True for flag in _END_FLAGS):
        return True
    return any(find(_FINISH_REASONS, event.data))


def has_ending(events: Sequence[StreamEvent]) -> bool:
    """Whether a stream says that it is complete."""
    return any(map(is_ending, reversed(events)))


def is_cut_off(endpoint: Endpoint, events: Sequence[StreamEvent]) -> bool:
    """Whether a stream lacks an ending that the endpoint or the stream's own events promise."""
    if endpoint.done:
        return not any(_is_declared_ending(endpoint.done, event) for event in reversed(events))
    return not has_ending(events) and any(map(_promises_ending, events))


def reported_error(endpoint: Endpoint, events: Sequence[StreamEvent]) -> Any:
    """The data of the first event that reports a failure, or None."""
    if not endpoint.error:
        return None
    for event in events:
        if _ERROR_NAME.fullmatch(kind_of(event)):
            return event.data or "it gave no reason"
        if isinstance(event.data, dict) and (error := find(endpoint.error, event.data)):
            return error
    return None


def values_in(path: str, events: Sequence[StreamEvent]) -> list[Any]:
    """What a path finds in each event in which it finds anything."""
    values = (find(path, event.data) for event in events if event.text.strip() not in END_TEXTS)
    return [value for value in values if value is not None]


def streamed_answer(endpoint: Endpoint, events: Sequence[StreamEvent]) -> str | None:
    """The answer in a stream, or None if no event holds any of it."""
    events = [event for event in events if _may_hold_answer(endpoint, event)]
    if endpoint.answer in ("", "@"):
        pieces = _plain_pieces(events)
    else:
        found = ((event, find(endpoint.answer, event.data)) for event in events)
        pieces = [(event, answer_text(endpoint.answer, value)) for event, value in found]
    texts = [(event, text) for event, text in pieces if text is not None]
    if not texts:
        return None
    return _joined([(event, text) for event, text in texts if text], endpoint.stream)


def answer_text(path: str, value: Any) -> str | None:
    """The text of what the answer's path has found. The texts that a filter finds are joined."""
    if isinstance(value, list) and is_projection(path):
        return "\n".join(map(as_text, value)) if value else None
    return None if value is None else as_text(value)


def _may_hold_answer(endpoint: Endpoint, event: StreamEvent) -> bool:
    if event.text.strip() in (*END_TEXTS, endpoint.done or None):
        return False
    if endpoint.event:
        return event.name in endpoint.event or kind_of(event) in endpoint.event
    return not _ASIDE_NAME.fullmatch(kind_of(event))


def _plain_pieces(events: Sequence[StreamEvent]) -> list[tuple[StreamEvent, str | None]]:
    """The pieces of a stream whose data is the text itself, either bare or as JSON strings."""
    if all(isinstance(event.data, dict) or not event.text for event in events):
        return []
    words = [
        event
        for event in events
        if not (is_ending(event) and _is_only_a_signal(event))
        and not (event.name != "message" and isinstance(event.data, dict))
    ]
    are_quoted = all(isinstance(event.data, str) and event.data != event.text for event in words)
    return [(event, event.data if are_quoted else event.text) for event in words]


def _is_only_a_signal(ending: StreamEvent) -> bool:
    return not isinstance(ending.data, str) or ending.name not in ("final", "result")


def _joined(pieces: list[tuple[StreamEvent, str]], mode: str) -> str:
    """Join deltas, unless the last piece is the whole answer."""
    texts = [text for _, text in pieces]
    if mode == "deltas" or len(texts) < 2:
        return "".join(texts)
    if mode == "last":
        return texts[-1]
    if _ends_with_whole_answer(pieces) or _are_snapshots(texts):
        return texts[-1]
    return "".join(texts)


def _ends_with_whole_answer(pieces: list[tuple[StreamEvent, str]]) -> bool:
    """Whether deltas are followed by the answer as a whole, which may have been tidied."""
    (previous_event, _), (last_event, last) = pieces[-2:]
    deltas = "".join(text for _, text in pieces[:-1])
    is_other_kind = kind_of(last_event) != kind_of(previous_event)
    if last.strip() == deltas.strip():
        has_other_keys = _keys_of(last_event) != _keys_of(previous_event)
        is_telling = len(last) >= _SHORTEST_TELLING_TEXT and not last.isdigit()
        return is_other_kind or has_other_keys or is_ending(last_event) or is_telling
    if is_other_kind and _FINAL_NAME.search(kind_of(last_event)):
        return True
    return is_other_kind and is_ending(last_event) and 2 * len(last) >= len(deltas)


def _keys_of(event: StreamEvent) -> set[str]:
    return set(event.data) if isinstance(event.data, dict) else set()


def _are_snapshots(texts: list[str]) -> bool:
    """Whether each text is the answer so far."""
    if not all(after.startswith(before) for before, after in pairwise(texts)):
        return False
    if len(texts[-1]) == len(texts[0]) or not texts[0].strip():
        return False
    if len(set(texts)) == 2 and len(texts[0]) < _SHORTEST_TELLING_TEXT:
        raise UnclearReplyError(
            "sent a stream whose events may be either pieces of the answer or the answer so far. "
            "Set the endpoint's “stream” to “deltas” or to “last”"
        )
    return True


def _is_declared_ending(done: str, event: StreamEvent) -> bool:
    if done in (event.text.strip(), event.name, kind_of(event)):
        return True
    with suppress(EvalcoreError):  # What is no path can only be a name or a text.
        return (
            isinstance(event.data, dict) and done not in END_TEXTS and bool(find(done, event.data))
        )
    return False


def _promises_ending(event: StreamEvent) -> bool:
    """Whether an event is of a format whose streams always say when they are complete."""
    if _START_NAME.fullmatch(kind_of(event)):
        return True
    if not isinstance(event.data, dict):
        return False
    if any(event.data.get(flag) is False for flag in _END_FLAGS):
        return True
    return "finish_reason" in event.data or find("choices[0].delta", event.data) is not None
