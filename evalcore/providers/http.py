"""Providers that are reached over HTTP."""

import json
import re
import ssl
import time
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from pydantic_core import to_json

from evalcore.providers.anthropic import AnthropicDialect
from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.dialect import Dialect
from evalcore.providers.endpoints import is_loopback, proxy_for
from evalcore.providers.failures import error_in, failure
from evalcore.providers.gemini import GeminiDialect
from evalcore.providers.keys import without_key
from evalcore.providers.openai import OpenAIDialect
from evalcore.records.calls import REFUSAL, Reply, Request
from evalcore.records.models import Connection, Model
from evalcore.records.text import clip, valid_unicode
from evalcore.records.version import __version__

_CONNECT_SECONDS = 10
_MAX_MODEL_PAGES = 100
_NO_SCHEMAS = re.compile(r"response_format|json_?schema|output_config|structured.output", re.I)
_FILTERED = re.compile(r'"code":\s*"(content_filter|content_policy_violation)"')
_url = lru_cache(maxsize=64)(httpx.URL)


class _Response(NamedTuple):
    status_code: int
    headers: httpx.Headers
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


def _transport(url: str) -> AiohttpTransport:
    """httpx's own pool costs time quadratic in the calls in flight; aiohttp's does not.

    It is used without a client, whose cookies and redirects are unwanted and take a fifth of a
    call's time. A plain server on this machine needs no certificates, which are slow to load.
    """
    proxy = proxy_for(url)
    plain = is_loopback(url) and url.startswith("http:")
    return AiohttpTransport(
        verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if plain else True,
        limits=httpx.Limits(max_connections=None),
        proxy=httpx.Proxy(proxy) if proxy else None,
    )


class HttpProvider:
    """One connection. Redirects are never followed, so a key goes to its own address alone."""

    def __init__(self, connection: Connection, key: str | None) -> None:
        self._connection, self._key = connection, key
        self._dialect: Dialect = (
            AnthropicDialect()
            if connection.kind == "anthropic"
            else GeminiDialect()
            if connection.kind == "gemini"
            else OpenAIDialect(connection.kind)
        )
        self._without_schema: set[str] = set()
        self._headers = httpx.Headers(
            {
                "Accept-Encoding": "identity",
                "Content-Type": "application/json",
                "User-Agent": f"evalcore/{__version__}",
                **(self._dialect.headers(key) if key else {}),
            }
        )
        self._extensions = {"timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()}
        self._transport = _transport(connection.base_url)

    async def send(self, model: Model, request: Request) -> Reply:
        if model.name in self._without_schema:
            request = replace(request, schema=None)
        path, body = self._dialect.request(model, request)
        started = time.perf_counter()
        response = await self._exchange(
            "POST", _url(self._connection.base_url + path), to_json(body)
        )
        latency_ms = (time.perf_counter() - started) * 1000
        if response.status_code in (400, 404, 422, 501):
            if _FILTERED.search(response.text):
                return Reply("", flag=REFUSAL, latency_ms=latency_ms)
            if self._learn(model, request, body, response.text):
                return await self.send(model, request)
        reply: Reply = self._read(response, self._dialect.reply)
        reply.latency_ms = latency_ms
        reply.text = valid_unicode(without_key(str(reply.text), self._key))
        reply.reasoning = valid_unicode(without_key(str(reply.reasoning), self._key))
        return reply

    async def list_models(self) -> list[str]:
        names: list[str] = []
        query: dict[str, str] | None = {}
        for _ in range(_MAX_MODEL_PAGES):
            url = httpx.URL(self._connection.base_url + self._dialect.models_path, params=query)
            page, query = self._read(await self._exchange("GET", url, None), self._dialect.models)
            names += [without_key(str(name), self._key) for name in page]
            if query is None:
                break
        return sorted(set(names))

    async def close(self) -> None:
        await self._transport.aclose()

    def _learn(self, model: Model, request: Request, sent: dict[str, Any], said: str) -> bool:
        """Adapt to a server that says it wants the same request in another form."""
        dialect = self._dialect
        if isinstance(dialect, OpenAIDialect) and "messages" in sent:
            if dialect.has_responses and "v1/responses" in said:
                dialect.responses_only.add(model.name)
                return True
            if (
                "max_tokens" in sent
                and "max_completion_tokens" in said
                and "unsupported" in said.lower()
            ):
                dialect.cap_name = "max_completion_tokens"
                return True
        if request.schema and _NO_SCHEMAS.search(said):
            self._without_schema.add(model.name)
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
            never_sent = isinstance(error, httpx.ConnectTimeout | httpx.ProxyError) or isinstance(
                error.__cause__, aiohttp.ClientConnectorError
            )
            cause = re.sub(r" ssl:(<.*?>|\w+)", "", str(error))
            what = "Cannot reach" if never_sent else "Lost the connection to"
            raise ProviderError(
                f"{what} {self._connection.base_url}: {clip(without_key(cause, self._key), 200)}",
                Failure.UNREACHABLE if never_sent else Failure.TRANSIENT,
                may_be_billed=not never_sent,
            ) from None

    def _read(self, response: _Response, parse: Any) -> Any:
        if response.status_code == 200:
            try:
                body = json.loads(response.content)
                if not error_in(body):
                    return parse(body)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                said = clip(without_key(response.text, self._key), 120)
                raise ProviderError(
                    f"{self._connection.name} sent something that is not its API's reply: {said}",
                    Failure.TRANSIENT,
                    may_be_billed=True,
                ) from None
        raise failure(
            self._connection, self._key, response.status_code, response.headers, response.text
        )
