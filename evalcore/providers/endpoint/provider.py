"""Sending a case to a user's own HTTP service."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin

import aiohttp
import httpx

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoint.echoes import EchoMask
from evalcore.providers.endpoint.reading import STATUSES_WITH_ANSWER, ReplyReader, explanation
from evalcore.providers.endpoint.requests import HttpRequest, build_request
from evalcore.providers.endpoint.responses import decoded
from evalcore.providers.endpoint.secrets import EndpointSecrets, Kept
from evalcore.providers.endpoint.streams import has_ending
from evalcore.providers.failures import retry_after
from evalcore.providers.transport import MAX_REPLY_BYTES, Response, Transport, connection_error
from evalcore.records.calls import Reply, Request
from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.endpoints import Endpoint, origin_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.json_size import JsonTooLargeError
from evalcore.records.models import Model

_MAX_REDIRECTS = 3
_SECONDS_TO_WAIT_FOR_OTHER_STREAMS = 5


class EndpointClient:
    """Makes single requests to one endpoint.

    Attributes:
        mask: Masks the endpoint's secrets. The responses are not masked yet, but their problems are.
    """

    def __init__(self, endpoint: Endpoint, secrets: Kept) -> None:
        self._endpoint = endpoint
        self._secrets = secrets
        self._transport = Transport(endpoint.origin)
        self.mask = EchoMask(secrets)

    async def exchange(self, values: Mapping[str, Any]) -> tuple[EndpointResponse, float | None]:
        """Send one request.

        Returns:
            The response, and the seconds that the server asks us to wait, if it says.

        Raises:
            ProviderError: No response came, or one that is too large.
        """
        request = build_request(self._endpoint, values, self._secrets)
        started = time.perf_counter()
        raw = await self._follow_redirects(request)
        latency_ms = (time.perf_counter() - started) * 1000
        is_success = raw.status_code in STATUSES_WITH_ANSWER
        try:
            if raw.is_too_large and is_success:
                raise JsonTooLargeError(f"The reply is larger than {MAX_REPLY_BYTES // 10**6} MB.")
            response = replace(decoded(raw), latency_ms=latency_ms)
        except JsonTooLargeError as error:
            raise ProviderError(str(error), Failure.REJECTED, may_be_billed=True) from None
        if is_success:
            return response, None
        problem = f"{_meaning_of(raw.status_code)[1]} (HTTP {raw.status_code})"
        said = explanation(response, self.mask, response.data)
        if 300 <= raw.status_code < 400:
            said = self.mask.error(origin_of(_redirect_target(request.url, raw)))
        problem += f": {said}" if said else "."
        return replace(response, problem=problem), retry_after(raw.headers, "")

    async def close(self) -> None:
        """Close its connections."""
        await self._transport.close()

    async def _follow_redirects(self, request: HttpRequest) -> Response:
        """Follow a redirect only on the same host, and only if the request stays as it is."""
        keeping_statuses = (301, 302, 303, 307, 308) if request.method == "GET" else (307, 308)
        for _ in range(_MAX_REDIRECTS + 1):
            response = await self._send(request)
            if response.status_code not in keeping_statuses:
                break
            target = _redirect_target(request.url, response)
            is_same_page = response.status_code >= 307 or _path_of(target) == _path_of(request.url)
            if origin_of(target) != self._endpoint.origin or not is_same_page:
                break  # A redirect to another page is usually one to a form for signing in.
            request = request._replace(url=target)
        return response

    async def _send(self, request: HttpRequest) -> Response:
        try:
            headers = httpx.Headers(request.headers, encoding="utf-8")
            return await self._transport.exchange(
                request.url, headers, request.body, request.method
            )
        except (httpx.HTTPError, aiohttp.ClientError) as error:
            raise connection_error(error, self._endpoint.origin, self.mask.error) from None
        except (httpx.InvalidURL, ValueError):
            raise ProviderError(
                "This case makes the address too long, or not valid. Send it in a body instead.",
                Failure.REJECTED,
            ) from None


class EndpointProvider:
    """A provider whose models are users' endpoints on one host."""

    def __init__(self, secrets: EndpointSecrets) -> None:
        self._secrets = secrets
        self._services: dict[Endpoint, _Service] = {}

    async def send(self, model: Model, request: Request) -> Reply:
        endpoint = model.endpoint
        if endpoint is None or request.values is None:
            raise ProviderError(f"{model.label} can only answer a dataset's cases.", Failure.FATAL)
        if endpoint not in self._services:
            try:
                self._services[endpoint] = _Service(endpoint, self._secrets.of(endpoint))
            except EvalcoreError as error:
                raise ProviderError(str(error), Failure.FATAL) from None
        service = self._services[endpoint]
        return await service.ask(model.label, request.values, expects_calls=request.expects_calls)

    async def list_models(self) -> list[str]:
        return []

    async def check_key(self) -> bool:
        return False

    async def close(self) -> None:
        for service in self._services.values():
            await service.client.close()


class _Service:
    """One endpoint during a job, with what its earlier responses have shown."""

    def __init__(self, endpoint: Endpoint, secrets: Kept) -> None:
        self.client = EndpointClient(endpoint, secrets)
        self._endpoint = endpoint
        self._in_flight = 0
        self._streams_have_endings = False
        self._endings_are_known = asyncio.Event()

    async def ask(self, label: str, values: Mapping[str, Any], *, expects_calls: bool) -> Reply:
        self._in_flight += 1
        try:
            response, wait = await self.client.exchange(values)
        finally:
            self._in_flight -= 1
        if response.status not in STATUSES_WITH_ANSWER:
            failure, _ = _meaning_of(response.status)
            raise ProviderError(f"{label} {response.problem}", failure, retry_after=wait)
        if response.form == "events" and await self._lacks_usual_ending(response):
            response = replace(response, problem="sent a stream that was cut off before its end")
        reader = ReplyReader(self._endpoint, response, self.client.mask)
        return reader.reply(label, expects_calls=expects_calls)

    async def _lacks_usual_ending(self, response: EndpointResponse) -> bool:
        """Whether a stream lacks the ending that the service's other streams have.

        A stream that is cut off often arrives first, so the others get a moment to arrive too.
        """
        if self._endpoint.done:
            return False
        if has_ending(response.events):
            self._streams_have_endings = True
            self._endings_are_known.set()
            return False
        if self._in_flight:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_WAIT_FOR_OTHER_STREAMS):
                    await self._endings_are_known.wait()
        self._endings_are_known.set()
        return self._streams_have_endings


def _meaning_of(status: int) -> tuple[Failure, str]:
    """The kind of failure, and the words for it.

    Only a refused sign-in stops a run. A service may give any other status for one case alone.
    """
    if status == 401:
        return Failure.FATAL, "refused the request's secret, or needs one"
    if status == 429:
        return Failure.THROTTLED, "is limiting the rate of calls"
    if status in (408, 409) or status >= 500:
        return Failure.TRANSIENT, "failed"
    if status in (404, 405):
        return Failure.REJECTED, "has nothing at this address, or not for this method"
    if status >= 400:
        return Failure.REJECTED, "rejected the request"
    if status >= 300:
        return Failure.REJECTED, "redirects elsewhere, where no secret or case is sent"
    return Failure.REJECTED, "took the request, but sent no answer"


def _redirect_target(url: str, response: Response) -> str:
    try:
        return urljoin(url, str(response.headers.get("location", "")))
    except ValueError:
        return ""


def _path_of(url: str) -> str:
    return url.partition("?")[0].rstrip("/")
