"""Sending one HTTP request, and reading no more of its response than a reply can be."""

import re
import socket
import ssl
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoints import is_loopback, proxy_for
from evalcore.records.text import clip

MAX_REPLY_BYTES = 16_000_000
"""This is many times the longest reply that any model can write."""
_MAX_ERROR_BYTES = 64_000
_CONNECT_SECONDS = 10
_KEEP_ALIVE_OPTIONS = {
    "TCP_KEEPIDLE": 30,  # The seconds of silence before the first probe.
    "TCP_KEEPALIVE": 30,  # The same, under its name on macOS.
    "TCP_KEEPINTVL": 15,  # The seconds between probes.
    "TCP_KEEPCNT": 6,  # The unanswered probes after which the connection counts as lost.
}
_GZIP_OR_ZLIB_HEADER = zlib.MAX_WBITS | 32
_END_OF_STREAM = re.compile(rb"\ndata: ?\[DONE\]\r?\n\r?\n\Z")
_cached_url = lru_cache(maxsize=64)(httpx.URL)


class Response(NamedTuple):
    """An HTTP response that has been read."""

    status_code: int
    headers: httpx.Headers
    content: bytes
    is_too_large: bool = False
    """Whether the body went past its limit. The content is then only the start of it."""

    @property
    def text(self) -> str:
        return self.content.decode(errors="replace")


class Transport:
    """The connections to one server.

    It runs on aiohttp, since httpx's own pool is quadratic in the calls in flight. It uses no httpx
    client, whose cookies and redirects are unwanted and take a fifth of a call's time.
    """

    def __init__(self, base_url: str) -> None:
        proxy = proxy_for(base_url)
        # A plain server on this machine needs no certificates, which are slow to load.
        is_plain_and_local = is_loopback(base_url) and base_url.startswith("http:")
        self._transport = _KeepAliveTransport(
            verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_plain_and_local else True,
            proxy=httpx.Proxy(proxy) if proxy else None,
        )
        self._extensions = {"timeout": httpx.Timeout(None, connect=_CONNECT_SECONDS).as_dict()}

    async def exchange(
        self, url: str, headers: httpx.Headers, body: bytes | None, method: str | None = None
    ) -> Response:
        """POST the body, or without one, GET the address, unless another `method` is given.

        Raises:
            httpx.HTTPError, aiohttp.ClientError: The connection failed.
        """
        request = httpx.Request(
            method or ("GET" if body is None else "POST"),
            _cached_url(url),
            headers=headers,
            content=body,
            extensions=self._extensions,
        )
        response = await self._transport.handle_async_request(request)
        limit = MAX_REPLY_BYTES if response.is_success else _MAX_ERROR_BYTES
        content = await _read_just_past(response, limit)
        # No compression is asked for, but some gateways apply it all the same.
        if response.headers.get("content-encoding", "").lower() in ("gzip", "deflate"):
            content = _decompress_just_past(content, limit)
        return Response(
            response.status_code,
            response.headers,
            content[:limit],
            is_too_large=len(content) > limit,
        )

    async def close(self) -> None:
        await self._transport.aclose()


def connection_error(error: Exception, address: str, mask: Callable[[str], str]) -> ProviderError:
    """Make the error for an exchange that failed. `mask` takes the secrets out of its cause."""
    cause = re.sub(r" ssl:(<.*?>|\w+)", "", str(error))
    detail = f"{address}: {clip(mask(cause), 200)}"
    never_sent = isinstance(error, httpx.ConnectTimeout | httpx.ProxyError) or isinstance(
        error.__cause__, aiohttp.ClientConnectorError
    )
    if never_sent:
        return ProviderError(f"Cannot reach {detail}", Failure.UNREACHABLE)
    return ProviderError(f"Lost the connection to {detail}", Failure.TRANSIENT, may_be_billed=True)


class _KeepAliveTransport(AiohttpTransport):
    """A transport whose sockets send TCP keep-alive probes. The base ignores `socket_options`."""

    def get_client(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            limit=0,  # The guard limits the calls in flight.
            keepalive_timeout=self.limits.keepalive_expiry,
            socket_factory=_keep_alive_socket,
        )
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


def _keep_alive_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """Make a socket that probes its peer while it waits.

    A model can think in silence for minutes. Routers and firewalls drop a connection that is idle
    for so long, and the call is then paid for and never answered.
    """
    family, kind, protocol, _, _ = address
    new_socket = socket.socket(family, kind, protocol)
    new_socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _KEEP_ALIVE_OPTIONS.items():
        with suppress(AttributeError, OSError):  # Each system has only some of the options.
            new_socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return new_socket


async def _read_just_past(response: httpx.Response, limit: int) -> bytes:
    """Read a body to its end, or until it is longer than `limit` bytes."""
    assert isinstance(response.stream, httpx.AsyncByteStream)
    is_stream = "text/event-stream" in response.headers.get("content-type", "")
    content = bytearray()
    try:
        async for chunk in response.stream:
            content += chunk
            # Some servers leave the connection open after a stream's last event.
            if len(content) > limit or (is_stream and _END_OF_STREAM.search(content[-32:])):
                break
    finally:
        await response.stream.aclose()
    return bytes(content)


def _decompress_just_past(content: bytes, limit: int) -> bytes:
    """Decompress until the result is longer than `limit` bytes. What is not valid stays as it is."""
    try:
        return zlib.decompressobj(_GZIP_OR_ZLIB_HEADER).decompress(content, limit + 1)
    except zlib.error:
        return content
