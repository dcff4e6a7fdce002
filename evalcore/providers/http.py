"""The HTTP code that the providers with a JSON API share."""

import json
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar
from urllib.parse import urlencode, urlsplit

import aiohttp
import httpx
from pydantic_core import to_json

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.dialect import Dialect, Json, NoAnswer, UnsoundCall
from evalcore.providers.failures import error_in, failure, read_rejection
from evalcore.providers.keys import without_key
from evalcore.providers.sent_calls import cleaned_call
from evalcore.providers.token_caps import TokenCaps
from evalcore.providers.tool_names import ToolNames
from evalcore.providers.transport import MAX_REPLY_BYTES, Response, Transport, connection_error
from evalcore.records.calls import REFUSAL, Reply, Request, Tokens
from evalcore.records.json_size import JsonTooLargeError, require_few_values
from evalcore.records.models import Connection, Model
from evalcore.records.text import clip, valid_unicode
from evalcore.records.version import __version__

_MAX_MODEL_PAGES = 100
_MAX_DIGITS = 1000
_MAX_MASKED_CHARS = 64_000
"""Masking the key is slow for a huge body, of which a message shows only the start."""
_REJECTED_STATUSES = (400, 404, 422, 501)
"""The statuses with which servers reject the content or the form of a request."""
_ABOUT_SCHEMAS = re.compile(r"response_format|json.?schema|output_config|structured.output", re.I)
_UNSOUND_CALL = re.compile(
    "tool_use_failed|error parsing tool call|failed to parse tool call|malformed_function_call",
    re.I,
)
"""The errors with which Groq, Ollama, llama.cpp and gateways report a call that they cannot read."""
_UNKNOWN_ENDPOINT = re.compile(rb'\{\s*"error":\s*"Unexpected endpoint')
_SHAPE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading a body raises when it is not JSON, or not of the shape that a dialect expects."""
_HEADERS_WITHOUT_KEY = {
    "Accept-Encoding": "identity",
    "Content-Type": "application/json",
    "User-Agent": f"evalcore/{__version__}",
}
_Parsed = TypeVar("_Parsed")


class HttpProvider:
    """A connection to a JSON API, whose wire format a `Dialect` gives.

    Redirects are never followed, so that a key goes to its own address alone.
    """

    def __init__(
        self, connection: Connection, key: str | None, dialect: Dialect, *, key_advice: str
    ) -> None:
        self._connection = connection
        self._key = key
        self._dialect = dialect
        self._key_advice = key_advice
        self._api_base = dialect.api_base(connection.base_url)
        self._models_without_schemas: set[str] = set()
        self._caps = TokenCaps()
        key_headers = dialect.headers(key) if key else {}
        self._headers = httpx.Headers(_HEADERS_WITHOUT_KEY | key_headers)
        self._transport = Transport(connection.base_url)

    async def send(self, model: Model, request: Request) -> Reply:
        names = ToolNames(request, self._dialect.allowed_tool_name)
        request = names.request()
        cap = self._caps.first_cap(model, request)
        while True:  # A rejected request costs nothing, so it is corrected and sent again at once.
            if model.name in self._models_without_schemas:
                request = replace(request, schema=None)
            capped = model if cap == model.max_tokens else model.replace(max_tokens=cap)
            path, body = self._dialect.request(capped, request)
            started = time.perf_counter()
            response = await self._call(path, to_json(body))
            latency_ms = (time.perf_counter() - started) * 1000

            reply = self._parse(response, partial(self._answer, capped, request))
            if reply is not None:
                break
            rejection = read_rejection(response.status_code, response.text, self._key)
            if rejection.is_policy_block:
                reply = self._blocked_reply(response)
                break
            if request.tools and (unsound := _UNSOUND_CALL.search(response.text)):
                reply = UnsoundCall(unsound[0], self._billed(response)).billed
                break
            if rejection.status not in _REJECTED_STATUSES:
                raise self._failure(response)
            if self._adapt(model, request, body, response.text):
                continue
            cap = self._caps.lower_cap(model, request, cap, rejection.message)
            if cap is None:
                raise self._failure(response)

        reply.latency_ms = latency_ms
        reply.text = self._cleaned(reply.text)
        reply.reasoning = self._cleaned(reply.reasoning)
        reply.tool_calls = tuple(
            cleaned_call(names.restored(call), self._cleaned) for call in reply.tool_calls
        )
        return reply

    async def list_models(self) -> list[str]:
        names: set[str] = set()
        path = self._dialect.models_path
        for _ in range(_MAX_MODEL_PAGES):
            response = await self._call(path)
            page = self._parse(response, self._dialect.models)
            if page is None:
                raise self._failure(response)
            names.update(self._cleaned(name) for name in page.names)
            if page.next_query is None:
                break
            path = f"{self._dialect.models_path}?{urlencode(page.next_query)}"
        return sorted(names)

    async def check_key(self) -> bool:
        if not self._key:
            return False
        path = self._dialect.key_check_path or self._dialect.models_path
        response = await self._call(path)
        if response.status_code in (401, 403):
            raise self._failure(response)
        if response.status_code != 200:
            return False
        # Many servers answer this request for anyone, and their answer says nothing of the key.
        anonymous = await self._exchange(self._api_base + path, httpx.Headers(_HEADERS_WITHOUT_KEY))
        return anonymous.status_code in (401, 403)

    async def close(self) -> None:
        await self._transport.close()

    def _answer(self, model: Model, request: Request, body: Json) -> Reply:
        try:
            return self._dialect.answer(model, body)
        except UnsoundCall as problem:
            if not request.tools:
                raise
            return problem.billed

    def _adapt(self, model: Model, request: Request, sent_body: Json, error_text: str) -> bool:
        """Adapt to a server that wants the request in another form, and say whether we did."""
        if self._dialect.adapt(model, sent_body, error_text):
            return True
        if request.schema and _ABOUT_SCHEMAS.search(error_text):
            self._models_without_schemas.add(model.name)
            return True
        return False

    async def _call(self, path: str, body: bytes | None = None) -> Response:
        """Call a path of the API.

        Programs such as LM Studio show their address without the "/v1" that their API needs, while
        others serve it at the root. So an address with no path is tried both ways.
        """
        base = self._api_base
        response = await self._exchange(base + path, self._headers, body)
        if not _is_unknown_path(response) or not self._dialect.usual_path or urlsplit(base).path:
            return response
        base += self._dialect.usual_path
        second_response = await self._exchange(base + path, self._headers, body)
        if not _is_unknown_path(second_response):
            self._api_base = base
        elif b"model" in response.content and b"model" not in second_response.content:
            return response  # The API is at the root, and it lacks only the model.
        return second_response

    async def _exchange(
        self, url: str, headers: httpx.Headers, body: bytes | None = None
    ) -> Response:
        try:
            return await self._transport.exchange(url, headers, body)
        except (httpx.HTTPError, aiohttp.ClientError) as error:
            raise connection_error(error, self._connection.base_url, self._cleaned) from None

    def _parse(self, response: Response, parse: Callable[[Json], _Parsed]) -> _Parsed | None:
        """Parse a successful response. It gives None for one that reports an error.

        Raises:
            ProviderError: The response claims success, but holds nothing that can be used.
        """
        if response.status_code != 200:
            return None
        name = self._connection.name
        if response.is_too_large:
            raise ProviderError(
                f"{name} sent more than {MAX_REPLY_BYTES // 10**6} MB, which is too large for a reply.",
                Failure.REJECTED,
                may_be_billed=True,
            )
        try:
            require_few_values(response.text, f"The reply of {name}")
            body = json.loads(response.content, parse_int=_integer)
            return None if error_in(body) else parse(body)
        except JsonTooLargeError as error:
            raise ProviderError(str(error), Failure.REJECTED, may_be_billed=True) from None
        except NoAnswer as problem:
            raise ProviderError(
                f"{name} gave no answer: {clip(self._cleaned(problem), 300)}",
                problem.failure,
                may_be_billed=True,
                billed=problem.billed,
            ) from None
        except _SHAPE_ERRORS:
            excerpt = clip(self._cleaned(response.text[:_MAX_MASKED_CHARS]), 120)
            raise ProviderError(
                f"{name} sent something that is not its API's reply: {excerpt}",
                Failure.TRANSIENT,
                may_be_billed=True,
            ) from None

    def _blocked_reply(self, response: Response) -> Reply:
        """The refusal that a content filter's error stands for, with whatever it cost."""
        if response.status_code != 200:  # A rejected request is not billed.
            return Reply("", flag=REFUSAL, tokens=Tokens(0, 0), cost_usd=0.0)
        return replace(self._billed(response), flag=REFUSAL)

    def _billed(self, response: Response) -> Reply:
        """An empty reply with the usage and the cost that a response gives beside its error."""
        billed = Reply("")
        with suppress(*_SHAPE_ERRORS):
            try:
                billed = self._dialect.reply(json.loads(response.content))
            except NoAnswer as problem:
                billed = problem.billed
        return Reply("", tokens=billed.tokens, cost_usd=billed.cost_usd)

    def _failure(self, response: Response) -> ProviderError:
        return failure(
            self._connection,
            self._key,
            status=response.status_code,
            headers=response.headers,
            text=response.text,
            key_advice=self._key_advice,
            advice=self._dialect.advice(response.text),
            forbidden_means_moderated=self._dialect.forbidden_means_moderated,
        )

    def _cleaned(self, value: object) -> str:
        """A server's words as valid text, without the key."""
        return valid_unicode(without_key(str(value), self._key))


def _integer(digits: str) -> int | None:
    """Read an integer of JSON. One that is too long for Python must not cost the whole reply."""
    return int(digits) if len(digits) <= _MAX_DIGITS else None


def _is_unknown_path(response: Response) -> bool:
    """Whether a server may have no such path. LM Studio says so with HTTP 200."""
    if response.status_code != 200:
        return response.status_code in (404, 405)
    return _UNKNOWN_ENDPOINT.match(response.content) is not None
