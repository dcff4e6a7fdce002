"""Sending one test request to an endpoint."""

import asyncio
from collections.abc import Mapping
from typing import Any

from evalcore.guard.event_loop import run_async
from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoint.preview import masked_response
from evalcore.providers.endpoint.provider import EndpointClient
from evalcore.providers.endpoint.secrets import Kept
from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError


def send_test_request(
    endpoint: Endpoint, secrets: Kept, values: Mapping[str, Any], timeout: float
) -> EndpointResponse:
    """Send one request, without retries, and return its response with the secrets masked.

    Raises:
        EvalcoreError: No response came.
    """

    async def send() -> EndpointResponse:
        client = EndpointClient(endpoint, secrets)
        try:
            async with asyncio.timeout(timeout):
                response, _ = await client.exchange(values)
            return masked_response(response, client.mask)
        finally:
            await client.close()

    try:
        return run_async(send())
    except ProviderError as error:
        message = str(error)
        if error.failure is Failure.UNREACHABLE:
            message = f"Check the address, and that the service is running. {message}"
        raise EvalcoreError(message) from None
    except TimeoutError:
        raise EvalcoreError(f"{endpoint.origin} gave no answer in {timeout:g} seconds.") from None
