"""Filling a case's values and the secrets into an endpoint's request.

Each text of the request is filled in one pass, and after the request has been taken apart. So
whatever a value holds, it stays inside the JSON text, the path segment or the parameter it is put in.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from pydantic_core import to_json

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.endpoint.checks import split_server
from evalcore.providers.endpoint.paths import as_text
from evalcore.providers.endpoint.secrets import Kept
from evalcore.records.endpoint_templates import PLACEHOLDER, Place, changed_texts
from evalcore.records.endpoints import FORM, MARK, PLAIN_TEXT, Endpoint
from evalcore.records.version import __version__

_PLACEHOLDER_OR_MARK = re.compile(f"{PLACEHOLDER.pattern}|(?P<mark>{MARK.pattern})")


class HttpRequest(NamedTuple):
    """A request that is ready to be sent."""

    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None


def build_request(endpoint: Endpoint, values: Mapping[str, Any], secrets: Kept) -> HttpRequest:
    """Fill in `values`, which has the value of each placeholder under its name as it is written."""

    def fill(place: Place, text: str) -> Any:
        return _filled(place, text, {} if place.part == "header" else values, secrets)

    filled = changed_texts(endpoint, fill)
    headers = {"accept-encoding": "identity", "user-agent": f"evalcore/{__version__}"}
    headers |= {name.lower(): value for name, value in filled.headers.items()}
    body = None
    if endpoint.body is not None:
        body = _encoded(filled.body, headers.setdefault("content-type", "application/json").lower())
    # The host is the very one that the secrets were checked against.
    url = endpoint.origin + split_server(filled.url)[1]
    return HttpRequest(endpoint.method, url, headers, body)


def shown_request(endpoint: Endpoint, values: Mapping[str, Any]) -> str:
    """The method, the address and the body for some values, with marks in the place of secrets."""
    try:
        filled = changed_texts(
            endpoint.replace(headers={}), lambda place, text: _filled(place, text, values, {})
        )
    except ProviderError as error:
        return str(error)
    lines = [f"{endpoint.method} {filled.url}"]
    if endpoint.body is not None and endpoint.content_type.startswith((FORM, PLAIN_TEXT)):
        lines.append(_encoded(filled.body, endpoint.content_type).decode())
    elif endpoint.body is not None:
        lines.append(json.dumps(filled.body, ensure_ascii=False, indent=2))
    return "\n".join(lines)


def _filled(place: Place, text: str, values: Mapping[str, Any], secrets: Kept) -> Any:
    whole = PLACEHOLDER.fullmatch(text)
    if place.part == "body" and whole and _name(whole) in values:
        return values[_name(whole)]

    def replacement(match: re.Match[str]) -> str:
        if match["mark"]:
            return secrets[match[0]].value if match[0] in secrets else match[0]
        if _name(match) not in values:
            return "{" if match[0] == "\\{" else match[0]
        value = as_text(values[_name(match)])
        return value if place.part == "body" else quote(value, safe="")

    filled = _PLACEHOLDER_OR_MARK.sub(replacement, text)
    if place.part != "path" or filled == text:
        return filled
    if not filled:
        raise ProviderError(
            f"{text} is empty in this case, so the request would go to another path.",
            Failure.REJECTED,
        )
    return filled.replace(".", "%2E") if filled in (".", "..") else filled


def _name(match: re.Match[str]) -> str:
    return match["double"] or match["single"] or ""


def _encoded(body: Any, content_type: str) -> bytes:
    if content_type.startswith(FORM) and isinstance(body, dict):
        return urlencode({name: as_text(value) for name, value in body.items()}).encode()
    if content_type.startswith(PLAIN_TEXT) and isinstance(body, str):
        return body.encode()
    return to_json(body)
