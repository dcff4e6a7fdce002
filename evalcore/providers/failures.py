"""Reading a provider's error: what it says, and whether trying again can help."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.keys import without_key
from evalcore.records.models import Connection
from evalcore.records.text import clip, valid_unicode

_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active|usage_limit_exceeded"
    "|spend_limit_(exceeded|reached)|PerDay|credit balance is too low|specified API usage limits"
)
_BAD_KEY = re.compile("API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error")


def error_in(body: Any) -> Any:
    """Find the error in a body. Some servers send one with HTTP 200, or inside a choice."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
        return body.get("error")
    error = choices[0].get("error") or body.get("error")
    if not error and choices[0].get("finish_reason") == "error":
        return "generation failed"
    return error


def failure(
    connection: Connection,
    key: str | None,
    status: int,
    headers: Mapping[str, str],
    text: str,
    *,
    key_advice: str = "",
    forbidden_means_moderated: bool = False,
) -> ProviderError:
    """Make the error for a response that holds no answer.

    Args:
        connection: The connection that was called.
        key: The key that was sent, which is masked in the message.
        status: The response's HTTP status.
        headers: The response's headers.
        text: The response's body.
        key_advice: The variables to name if the key was refused.
        forbidden_means_moderated: Whether HTTP 403 is about the prompt, and not about the key.
    """
    error = None
    with suppress(ValueError, RecursionError):
        error = error_in(json.loads(text))
    came_with_200 = status == 200
    if came_with_200:
        status = _status_inside(error)
    retry_after = _retry_after(headers, text)
    moderated = status == 403 and forbidden_means_moderated

    if _NO_CREDIT.search(text) or (status == 402 and retry_after is None):
        kind, problem = Failure.FATAL, "has no credit or quota left"
    elif (status in (401, 403) and not moderated) or _BAD_KEY.search(text):
        kind, problem = Failure.FATAL, "refused the API key. Set it on the Models page"
        if key_advice:
            problem += f", or in {key_advice}"
    else:
        kind, problem = _classify_status(connection, status)

    should_retry = headers.get("x-should-retry")
    if kind is not Failure.FATAL and should_retry == "false":
        kind = Failure.REJECTED
    elif kind is Failure.REJECTED and should_retry == "true":
        kind = Failure.TRANSIENT

    message = f"{connection.name} {problem} (HTTP {status})"
    if explanation := _server_explanation(error, text, key):
        message += f": {explanation}"
    return ProviderError(
        message, kind, retry_after=retry_after, may_be_billed=came_with_200 and status >= 500
    )


def _server_explanation(error: Any, text: str, key: str | None) -> str:
    """The server's own words about an error, on one short line and without the key."""
    explanation = error or text
    if isinstance(error, dict):
        explanation = error.get("message", error)
    return clip(valid_unicode(without_key(str(explanation), key)), 300)


def _status_inside(error: Any) -> int:
    """The status of an error that came with HTTP 200. If it names none, the server is at fault."""
    code = str(error.get("code")) if isinstance(error, dict) else ""
    return int(code) if re.fullmatch(r"[45]\d\d", code) else 502


def _classify_status(connection: Connection, status: int) -> tuple[Failure, str]:
    """The kind of failure, and the words that follow the connection's name in its message."""
    if 300 <= status < 400:
        return (
            Failure.FATAL,
            "redirects elsewhere, where no key or prompt is sent. Use that address",
        )
    if status in (404, 405):
        return (
            Failure.FATAL,
            f"has no such model, or {connection.base_url} is not its API's address",
        )
    if status in (402, 429):
        return Failure.THROTTLED, "is limiting the rate of calls"
    if status in (408, 409) or status >= 500:
        return Failure.TRANSIENT, "failed"
    return Failure.REJECTED, "rejected the request"


def _retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that the server asks us to wait. Gemini says so in the body."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', text)
    return float(delay[1]) if delay else None
