"""Reading a provider's error: what it says, and whether trying again can help."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoints import PROVIDER_DEFAULTS
from evalcore.providers.keys import without_key
from evalcore.records.models import Connection
from evalcore.records.text import clip, valid_unicode

_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active|usage_limit_exceeded"
    "|spend_limit_(exceeded|reached)|PerDay|credit balance is too low|specified API usage limits"
)
_BAD_KEY = re.compile("API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error")


def error_in(body: Any) -> Any:
    """The error that a body holds, even when it came with HTTP 200."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    if isinstance(choices, list) and choices and isinstance(choices[0], dict):
        if choices[0].get("finish_reason") == "error":
            return choices[0].get("error") or body.get("error") or "generation failed"
        return choices[0].get("error") or body.get("error")
    return body.get("error")


def failure(
    connection: Connection, key: str | None, status: int, headers: Mapping[str, str], text: str
) -> ProviderError:
    """The error for a response that holds no answer."""
    error = None
    with suppress(ValueError, RecursionError):
        error = error_in(json.loads(text))
    said = error.get("message", error) if isinstance(error, dict) else error or text
    said = clip(valid_unicode(without_key(str(said), key)), 300)
    inside_200 = status == 200
    if inside_200:
        code = str(error.get("code") if isinstance(error, dict) else "")
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 502
    wait = _retry_after(headers, text)
    kind, problem = _classify(connection, status, text, wait)
    if kind is not Failure.FATAL and headers.get("x-should-retry") == "false":
        kind = Failure.REJECTED
    elif kind is Failure.REJECTED and headers.get("x-should-retry") == "true":
        kind = Failure.TRANSIENT
    return ProviderError(
        f"{connection.name} {problem} (HTTP {status}){': ' if said else ''}{said}",
        kind,
        retry_after=wait,
        may_be_billed=inside_200 and status >= 500,
    )


def _classify(
    connection: Connection, status: int, text: str, wait: float | None
) -> tuple[Failure, str]:
    if _NO_CREDIT.search(text) or (status == 402 and wait is None):
        return Failure.FATAL, "has no credit or quota left"
    moderated = status == 403 and connection.kind == "openrouter"
    if (status in (401, 403) and not moderated) or _BAD_KEY.search(text):
        usual = PROVIDER_DEFAULTS[connection.kind]
        variables = usual.key_variables[0]
        if connection.kind == "compatible":
            variables += f" together with {usual.url_variable}"
        return Failure.FATAL, f"refused the API key. Set it on the Models page, or in {variables}"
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
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', text)
    return float(delay[1]) if delay else None
