"""Making a reply, or an error, of an endpoint's response."""

import json
import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoint.echoes import EchoMask
from evalcore.providers.endpoint.paths import as_text, find, is_projection, over_all_items, paths_in
from evalcore.providers.endpoint.streams import (
    UnclearReplyError,
    answer_text,
    is_cut_off,
    reported_error,
    streamed_answer,
    values_in,
)
from evalcore.records.call_reading import read_calls
from evalcore.records.calls import Reply, Tokens
from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.endpoints import CONTEXT_COLUMN, RETRIEVED_COLUMN, Endpoint
from evalcore.records.text import clip, listing
from evalcore.records.tool_calls import NO_CALL, ToolCall

STATUSES_WITH_ANSWER = (200, 201, 203)
_MAX_MASKED_CHARS = 64_000
_TEXT_KEYS = ("text", "content", "page_content", "passage", "chunk", "snippet", "body")
_ID_KEYS = ("id", "doc_id", "document_id", "_id")
_LARGEST_FIGURE = 10**12
_NO_ERROR = ("", "none", "null", "false", "ok", "success")


class ReplyReader:
    """Applies an endpoint's paths to one response."""

    def __init__(self, endpoint: Endpoint, response: EndpointResponse, mask: EchoMask) -> None:
        self._endpoint = endpoint
        self._response = response
        if response.may_be_text and not endpoint.paths:
            self._response = replace(response, form="text", data=None, events=(), problem="")
        self._mask = mask

    def reply(self, label: str, *, expects_calls: bool = False) -> Reply:
        """The reply in the response.

        If the case `expects_calls`, an empty list of calls is an answer, even without words.

        Raises:
            ProviderError: The response holds no answer. Its message starts with `label`.
        """
        if failure := self._failure():
            raise self._error(label, *failure)
        try:
            calls, text = self._tool_calls(), self.answer()
        except UnclearReplyError as problem:
            raise self._error(label, str(problem), Failure.REJECTED) from None
        reply = self._usage()
        reply.has_calls_field = bool(self.values(self._endpoint.tool_calls))
        if expects_calls and not calls:
            if not reply.has_calls_field:
                reply.unread_calls_path = self._unread_calls_path()
            elif is_projection(self._endpoint.tool_calls) and (path := self._unread_calls_path()):
                unread = f"sent calls at “{path}”, which its “tool_calls” path does not find"
                raise self._error(label, unread, Failure.REJECTED)
            elif not (text or "").strip():
                text = NO_CALL
        if text is None and not calls:
            why = self._why_no_answer()
            if reply.unread_calls_path:
                why = (
                    f"sent no words, and calls at “{reply.unread_calls_path}”. Make that its "
                    "“tool_calls” path"
                )
            raise self._error(label, why, Failure.REJECTED)
        reply.text, reply.tool_calls = text or "", calls
        reply.latency_ms = self._response.latency_ms
        for column, path, keys in (
            (CONTEXT_COLUMN, self._endpoint.context, _TEXT_KEYS),
            (RETRIEVED_COLUMN, self._endpoint.retrieved, _ID_KEYS),
        ):
            if (texts := self._texts(path, keys)) is not None:
                reply.columns[column] = json.dumps(texts, ensure_ascii=False)
        return reply

    def answer(self) -> str | None:
        """The answer's words, or None if the response has none. It may raise `UnclearReplyError`."""
        response, path = self._response, self._endpoint.answer
        text = None
        if response.form == "events":
            text = streamed_answer(self._endpoint, response.events)
        elif response.form == "text" and path in ("", "@"):
            text = response.text or None
        elif response.form == "json" and (path or not isinstance(response.data, dict | list)):
            text = answer_text(path, find(path or "@", response.data))
        return None if text is None else str(self._mask.answer(text))

    def values(self, path: str) -> list[Any]:
        """What a path finds: one value or none in JSON, and any number in a stream."""
        if not path:
            return []
        if self._response.form == "events":
            values = values_in(path, self._response.events)
        else:
            values = [find(path, self._response.data)]
        return [self._mask.answer(value) for value in values if value is not None]

    def _failure(self) -> tuple[str, Failure] | None:
        """What makes the response an error, whatever its answer's path finds."""
        endpoint, response = self._endpoint, self._response
        if response.form == "html":
            return f"sent a web page, and no answer: {self._excerpt()}", Failure.REJECTED
        error = None
        if response.form == "events":
            error = reported_error(endpoint, response.events)
        elif endpoint.error and not endpoint.answer.startswith(endpoint.error):
            error = find(endpoint.error, response.data)
        if error and as_text(error).strip().lower() not in _NO_ERROR:
            return f"reported an error: {self._excerpt(error)}", Failure.TRANSIENT
        if response.problem:
            return response.problem, Failure.TRANSIENT
        if response.form == "events" and is_cut_off(endpoint, response.events):
            return "sent a stream that was cut off before its end", Failure.TRANSIENT
        return None

    def _why_no_answer(self) -> str:
        response, path = self._response, self._endpoint.answer
        if not response.text.strip():
            return "sent an empty reply"
        if response.form == "text":
            return f"sent text that is not JSON, so it has no “{path}”: {self._excerpt()}"
        if not path:
            return f"sent JSON, and no path says which field holds the answer: {self._excerpt()}"
        fields = ""
        if isinstance(response.data, dict) and response.data:
            fields = f". Its fields are {listing(map(self._mask.error, response.data))}"
        return f"sent a reply that has nothing at “{path}”{fields}: {self._excerpt()}"

    def _excerpt(self, error: Any = None) -> str:
        return explanation(self._response, self._mask, error)

    def _error(self, label: str, problem: str, failure: Failure) -> ProviderError:
        usage = self._usage()
        is_reported = usage.tokens is not None or usage.cost_usd is not None
        message = f"{label} {problem}"
        return ProviderError(
            message if ": " in problem else f"{message}.",
            failure,
            may_be_billed=True,
            billed=usage if is_reported else None,
        )

    def _usage(self) -> Reply:
        """A reply that has only the tokens and the cost."""
        tokens_in = self._figure(self._endpoint.input_tokens)
        tokens_out = self._figure(self._endpoint.output_tokens)
        tokens = None
        if tokens_in is not None or tokens_out is not None:
            tokens = Tokens(round(tokens_in or 0), round(tokens_out or 0))
        return Reply("", tokens=tokens, cost_usd=self._figure(self._endpoint.cost))

    def _figure(self, path: str) -> float | None:
        """The last number that a path finds. Some services write their numbers as text."""
        for value in reversed(self.values(path)):
            with suppress(ValueError):
                number = float(as_text(value).strip().removeprefix("$"))
                if math.isfinite(number) and 0 <= number < _LARGEST_FIGURE:
                    return number
        return None

    def _texts(self, path: str, keys: tuple[str, ...]) -> list[str] | None:
        """The texts that a path finds. Of an object, the first of `keys` that it has is taken."""
        values = self.values(path)
        if not values:
            return None
        texts = []
        for value in _without_repeats(values):
            for item in value if isinstance(value, list) else [value]:
                found = [item[key] for key in keys if key in item] if isinstance(item, dict) else []
                if item is not None:
                    texts.append(as_text(found[0] if found else item))
        return texts

    def _tool_calls(self) -> list[ToolCall]:
        values = [value for value in self.values(self._endpoint.tool_calls) if value]
        if self._response.form == "events":
            values = _whole_calls(values) or _without_repeats(values)
        calls: list[ToolCall] = []
        for value in values:
            found = read_calls(value, certain=True)
            if found is None:
                raise UnclearReplyError(
                    f"sent something at “{self._endpoint.tool_calls}” that is no call of a tool: "
                    f"{self._excerpt(as_text(value))}"
                )
            calls += found
        self._require_all_calls(values)
        return calls

    def _require_all_calls(self, values: list[Any]) -> None:
        """Refuse a path to one call of a list, if the list has more. They would go unscored."""
        path = self._endpoint.tool_calls
        if not any(isinstance(value, dict) for value in values) or over_all_items(path) == path:
            return
        for items in self.values(over_all_items(path)):
            if isinstance(items, list) and sum(1 for item in items if read_calls(item)) > 1:
                raise UnclearReplyError(
                    f"sent several calls, and its “tool_calls” path “{path}” finds only one. Use "
                    f"“{over_all_items(path)}”"
                )

    def _unread_calls_path(self) -> str:
        """The path of a part of the reply that is unmistakably a call or a list of calls, or ""."""
        for data in [event.data for event in self._response.events] or [self._response.data]:
            for path in paths_in(data):
                value = find(path, data)
                if isinstance(value, dict) and read_calls(value):
                    return self._mask.error(over_all_items(path))
        return ""


def explanation(response: EndpointResponse, mask: EchoMask, error: Any = None) -> str:
    """What a response, or an error in it, says: on one short line, and without the secrets."""
    if isinstance(error, dict):
        error = error.get("error") or error
    if isinstance(error, dict):
        error = error.get("message") or error
    text = mask.error((response.text if error is None else as_text(error))[:_MAX_MASKED_CHARS])
    if response.form == "html":
        title = re.search(r"<(title|h1)[^<>]*>([^<]+)", text, re.IGNORECASE)
        text = title[2] if title else re.sub(r"<[^<>]*>", " ", text)
    return clip(text, 300)


def _without_repeats(values: list[Any]) -> list[Any]:
    """A stream may send the same list again in each event, or once more at its end."""
    return list({as_text(value): value for value in values}.values())


def _whole_calls(values: list[Any]) -> list[Any]:
    """Join calls that were streamed in numbered fragments, as OpenAI does. Others give none."""
    fragments = [item for value in values if isinstance(value, list) for item in value]
    calls: dict[str, dict[str, str]] = {}
    for fragment in fragments:
        function = find("function", fragment)
        if not isinstance(function, dict) or "index" not in fragment:
            return []
        call = calls.setdefault(str(fragment["index"]), {"name": "", "arguments": ""})
        call["name"] = function.get("name") or call["name"]
        call["arguments"] += as_text(function.get("arguments") or "")
    return list(calls.values())
