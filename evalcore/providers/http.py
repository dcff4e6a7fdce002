"""The HTTP code that the providers with a JSON API share."""

import json
import re
import ssl
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from pydantic_core import to_json

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.dialect import Dialect, Json
from evalcore.providers.endpoints import is_loopback, proxy_for
from evalcore.providers.failures import error_in, failure
from evalcore.providers.keys import without_key
from evalcore.records.calls import REFUSAL, Reply, Request
from evalcore.records.models import Connection, Model
from evalcore.records.text import clip, valid_unicode
from evalcore.records.version import __version__

_CONNECT_SECONDS = 10
_MAX_MODEL_PAGES = 100
_REJECTED_STATUSES = (400, 404, 422, 501)
"""The statuses with which servers reject the content or the form of a request."""
_ABOUT_SCHEMAS = re.compile(r"response_format|json_?schema|output_config|structured.output", re.I)
_CONTENT_FILTERED = re.compile(r'"code":\s*"(content_filter|content_policy_violation)"')
_cached_url = lru_cache(maxsize=64)(httpx.URL)
_Parsed = TypeVar("_Parsed")


class _Response(NamedTuple):
    """An HTTP response that has been read to its end."""

    status_code: int
    headers: httpx.Headers
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


def _transport(url: str) -> AiohttpTransport:
    """Make a transport over aiohttp, since httpx's own pool is quadratic in the calls in flight.

    It is used without a client, whose cookies and redirects are unwanted and take a fifth of a
    call's time. A plain server on this machine needs no certificates, which are slow to load.
    """
    proxy = proxy_for(url)
    is_plain_and_local = is_loopback(url) and url.startswith("http:")
    return AiohttpTransport(
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain_and_local else True,
        limits=httpx.Limits(max_connections=None),
        proxy=httpx.Proxy(proxy) if proxy else None,
    )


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
        self._models_without_schemas: set[str] = set()
        headers = {
            "Accept-Encoding": "identity",
            "Content-Type": "application/json",
            "User-Agent": f"evalcore/{__version__}",
        }
        if key:
            headers |= dialect.headers(key)
        self._headers = httpx.Headers(headers)
        self._extensions = {"timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()}
        self._transport = _transport(connection.base_url)

    async def send(self, model: Model, request: Request) -> Reply:
        if model.name in self._models_without_schemas:
            request = replace(request, schema=None)
        path, body = self._dialect.request(model, request)
        url = _cached_url(self._connection.base_url + path)
        started = time.perf_counter()
        response = await self._exchange("POST", url, to_json(body))
        latency_ms = (time.perf_counter() - started) * 1000
        if response.status_code in _REJECTED_STATUSES:
            if _CONTENT_FILTERED.search(response.text):
                return Reply("", flag=REFUSAL, latency_ms=latency_ms)
            if self._adapt(model, request, body, response.text):
                return await self.send(model, request)
        reply = self._read(response, self._dialect.reply)
        reply.latency_ms = latency_ms
        reply.text = valid_unicode(without_key(str(reply.text), self._key))
        reply.reasoning = valid_unicode(without_key(str(reply.reasoning), self._key))
        return reply

    async def list_models(self) -> list[str]:
        names: set[str] = set()
        query: dict[str, str] = {}
        for _ in range(_MAX_MODEL_PAGES):
            url = httpx.URL(self._connection.base_url + self._dialect.models_path, params=query)
            response = await self._exchange("GET", url, None)
            page = self._read(response, self._dialect.models)
            names.update(without_key(str(name), self._key) for name in page.names)
            if page.next_query is None:
                break
            query = page.next_query
        return sorted(names)

    async def close(self) -> None:
        await self._transport.aclose()

    def _adapt(self, model: Model, request: Request, sent_body: Json, error_text: str) -> bool:
        """Adapt to a server that wants the request in another form, and say whether we did."""
        if self._dialect.adapt(model, sent_body, error_text):
            return True
        if request.schema and _ABOUT_SCHEMAS.search(error_text):
            self._models_without_schemas.add(model.name)
            return True
        return False

    async def _exchange(self, method: str, url: httpx.URL, body: bytes | None) -> _Response:
        request = httpx.Request(
            method, url, headers=self._headers, content=body, extensions=self._extensions
        )
        try:
            response = await self._transport.handle_async_request(request)
            assert isinstance(response.stream, httpx.AsyncByteStream)
            try:  # No compression is asked for, so the bytes need none of httpx's decoding.
                content = b"".join([chunk async for chunk in response.stream])
            finally:
                await response.stream.aclose()
            return _Response(response.status_code, response.headers, content)
        except (httpx.HTTPError, aiohttp.ClientError) as error:
            raise self._connection_error(error) from None

    def _connection_error(self, error: Exception) -> ProviderError:
        cause = re.sub(r" ssl:(<.*?>|\w+)", "", str(error))
        detail = f"{self._connection.base_url}: {clip(without_key(cause, self._key), 200)}"
        never_sent = isinstance(error, httpx.ConnectTimeout | httpx.ProxyError) or isinstance(
            error.__cause__, aiohttp.ClientConnectorError
        )
        if never_sent:
            return ProviderError(f"Cannot reach {detail}", Failure.UNREACHABLE)
        return ProviderError(
            f"Lost the connection to {detail}", Failure.TRANSIENT, may_be_billed=True
        )

    def _read(self, response: _Response, parse: Callable[[Json], _Parsed]) -> _Parsed:
        """Parse a successful response, or raise the `ProviderError` that fits any other."""
        if response.status_code == 200:
            try:
                body = json.loads(response.content)
                if not error_in(body):
                    return parse(body)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                excerpt = clip(without_key(response.text, self._key), 120)
                raise ProviderError(
                    f"{self._connection.name} sent something that is not its API's reply: {excerpt}",
                    Failure.TRANSIENT,
                    may_be_billed=True,
                ) from None
        raise failure(
            self._connection,
            self._key,
            status=response.status_code,
            headers=response.headers,
            text=response.text,
            key_advice=self._key_advice,
            forbidden_means_moderated=self._dialect.forbidden_means_moderated,
        )
