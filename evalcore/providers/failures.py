"""Reading a provider's error: what it says, and whether trying again can help."""

import json
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.keys import without_key
from evalcore.providers.registry import key_variable
from evalcore.records.addresses import hidden_address
from evalcore.records.models import Connection
from evalcore.records.text import as_typed, clip, valid_unicode

_NO_CREDIT = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active|usage_limit_exceeded"
    "|spend_limit_(exceeded|reached)|PerDay|credit balance is too low|specified API usage limits"
    "|Key limit exceeded"
)
_BAD_KEY = re.compile("API_KEY_INVALID|API key not valid|invalid_api_key|authentication_error")
_DISABLED_ACCOUNT = re.compile(
    "CONSUMER_SUSPENDED|account_deactivated|access_terminated|organization has been disabled"
)
_POLICY_CODES = (
    "invalid_prompt",
    "content_filter",
    "content_policy_violation",
    "image_content_policy_violation",
    "misalignment_policy_violation",
    "bio_policy",
    "cyber_policy",
)
"""The codes with which OpenAI, Azure and their gateways block a request for its content."""
_POLICY_WORDS = re.compile(
    "blocked by content filtering policy|input was flagged|flagged as potentially violating", re.I
)
"""The same, in the messages of Anthropic, of OpenRouter, and of gateways that drop the code."""


class Rejection(NamedTuple):
    """What a response that holds no answer says."""

    status: int
    """The HTTP status, or the one inside an error that came with HTTP 200."""
    message: str
    """The server's own words, on one short line and without the key."""
    is_policy_block: bool
    """Whether the provider declined the content. That is a refusal, and not a failure."""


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


def read_rejection(status: int, text: str, key: str | None) -> Rejection:
    """Read the body of a response that holds no answer."""
    error = None
    with suppress(ValueError, RecursionError):
        body = json.loads(text)
        error = error_in(body)
        if not error and isinstance(body, dict) and "message" in body:
            error = body  # Some servers put the fields of an error at the top of the body.
    if status == 200:
        status = _status_inside(error)
    message = _server_explanation(error, text, key)
    has_policy_code = isinstance(error, dict) and error.get("code") in _POLICY_CODES
    return Rejection(status, message, has_policy_code or bool(_POLICY_WORDS.search(message)))


def failure(
    connection: Connection,
    key: str | None,
    status: int,
    headers: Mapping[str, str],
    text: str,
    *,
    key_advice: str = "",
    advice: str = "",
    forbidden_means_moderated: bool = False,
) -> ProviderError:
    """Make the error for a response that holds no answer.

    Args:
        connection: The connection that was called.
        key: The key that was sent, which is masked in the message.
        status: The response's HTTP status.
        headers: The response's headers.
        text: The response's body.
        key_advice: The variables to name if the server wants a key and none was sent.
        advice: A sentence to end the message with.
        forbidden_means_moderated: Whether HTTP 403 is about the prompt, and not about the key.
    """
    came_with_200 = status == 200
    status, explanation, _ = read_rejection(status, text, key)
    wait = retry_after(headers, text)
    moderated = status == 403 and forbidden_means_moderated

    if _NO_CREDIT.search(text) or (status == 402 and wait is None):
        kind, problem = Failure.FATAL, "has no credit or quota left"
    elif _DISABLED_ACCOUNT.search(text):
        kind, problem = Failure.FATAL, "has disabled the account"
    elif (status in (401, 403) and not moderated) or _BAD_KEY.search(text):
        kind, problem = Failure.FATAL, _key_problem(connection, key, key_advice)
    else:
        kind, problem = _classify_status(connection, status)

    should_retry = headers.get("x-should-retry")
    if kind is not Failure.FATAL and should_retry == "false":
        kind = Failure.REJECTED
    elif kind is Failure.REJECTED and should_retry == "true":
        kind = Failure.TRANSIENT

    message = f"{connection.name} {problem} (HTTP {status})"
    if explanation:
        message += f": {explanation}"
    if advice:
        message = f"{message.rstrip('.')}. {advice}"
    return ProviderError(
        message, kind, retry_after=wait, may_be_billed=came_with_200 and status >= 500
    )


def _key_problem(connection: Connection, key: str | None, key_advice: str) -> str:
    """The words about a refused key, which depend on where it came from.

    A pasted key takes precedence over a variable, so setting the variable would not help then.
    """
    if not key:
        problem = "needs an API key. Paste one on the Models page"
        return f"{problem}, or set {key_advice}" if key_advice else problem
    variable = key_variable(connection.replace(base_url=hidden_address(connection.base_url)))
    if variable and as_typed(os.environ[variable]) == key:
        return f"refused the API key in {variable}. Correct it, or paste one on the Models page"
    return "refused the API key that was saved for it. Paste another on the Models page"


def _server_explanation(error: Any, text: str, key: str | None) -> str:
    """The server's own words about an error, on one short line and without the key."""
    explanation = error or text
    if isinstance(error, dict):
        explanation = error.get("message", error)
    return clip(valid_unicode(without_key(str(explanation), key)), 300)


def _status_inside(error: Any) -> int:
    """The status of an error that came with HTTP 200. If it names none, the server is at fault."""
    if isinstance(error, str) and error.startswith("Unexpected endpoint"):  # This is LM Studio's.
        return 404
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


def retry_after(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that the server asks us to wait. Gemini says so in the body."""
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', text)
    return float(delay[1]) if delay else None
