"""Refusing an endpoint that could not be called, or whose host or headers a case could change.

No message here repeats a value, because any of them may be a secret.
"""

import base64
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from evalcore.providers.endpoint.paths import compile_path
from evalcore.records.endpoint_templates import names_in, parse_endpoint_yaml, request_texts
from evalcore.records.endpoints import FORM, PLAIN_TEXT, Endpoint, origin_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import as_typed

_HEADERS_OF_THE_CONNECTION = frozenset(
    ["accept-encoding", "connection", "content-length", "expect", "transfer-encoding", "upgrade"]
)
"""A copied request has these, but they describe how that one request travelled."""
_SERVER = re.compile(r"[^/?#]*//[^/?#]*|[^/?#]*")
_STARTS_LIKE_JSON = re.compile(r"""\s*(\{\s*["']|\[\s*[\["{])""")
_HOST = re.compile(r"[\w.:-]+")


def split_server(url: str) -> tuple[str, str]:
    """Split an address before its path. Any text can be split."""
    match = _SERVER.match(url)
    assert match
    return match[0], url[match.end() :]


def checked(endpoint: Endpoint) -> Endpoint:
    """The endpoint in its usual form, in which a password is a header and not in the address.

    Raises:
        EvalcoreError: Its address, a header or a path is not valid, or a column is out of place.
    """
    server, rest = split_server(as_typed(endpoint.url))
    if "{" in server:
        raise EvalcoreError(
            "A column cannot be a part of an endpoint's host, because a case could then send the "
            "request elsewhere. Name it in the address's path or query, or in the body."
        )
    origin = origin_of(server)
    if not origin or not rest.isprintable() or not _HOST.fullmatch(urlsplit(origin).hostname or ""):
        raise EvalcoreError("An endpoint's address looks like http://localhost:8000/ask.")
    headers = {
        name: as_typed(value)
        for name, value in endpoint.headers.items()
        if name.lower() not in _HEADERS_OF_THE_CONNECTION
    }
    if "@" in server:
        headers = _with_basic_authorization(headers, server)
    endpoint = endpoint.replace(url=origin + rest.partition("#")[0], headers=headers)
    endpoint = endpoint.replace(body=_structured_body(endpoint))
    _require_fixed_shape(endpoint)
    for path in (*endpoint.paths.values(), endpoint.error):
        if path:
            compile_path(path)
    return endpoint


def require_header_value(name: str, value: str) -> None:
    """Refuse a value that cannot be sent in a header."""
    if not value.isprintable():
        raise EvalcoreError(f"The header “{name}” holds a line break or another control character.")


def _with_basic_authorization(headers: dict[str, str], server: str) -> dict[str, str]:
    if "authorization" in map(str.lower, headers):
        raise EvalcoreError(
            "The endpoint has both a password in its address and an Authorization header. Keep one."
        )
    parts = urlsplit(server)
    login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return headers | {"Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"}


def _structured_body(endpoint: Endpoint) -> Any:
    """The body with its structure taken apart, if it was written as one text.

    A case's text is encoded as a value of that structure, and is never pasted into its notation.
    """
    body, content_type = endpoint.body, endpoint.content_type
    if body is None or content_type.startswith(PLAIN_TEXT):
        return body
    if content_type.startswith(FORM):
        fields = parse_qsl(body, keep_blank_values=True) if isinstance(body, str) else None
        if isinstance(body, dict) or (fields and len(dict(fields)) == len(fields)):
            return dict(fields) if fields else body
        raise EvalcoreError("A form's body is a set of fields with different names, as in a=1&b=2.")
    if "json" not in content_type:
        raise EvalcoreError(
            "An endpoint's body is sent as JSON, as a URL-encoded form or as plain text. Change its "
            "Content-Type header to one of these, or leave that out."
        )
    if isinstance(body, str) and _STARTS_LIKE_JSON.match(body):
        return parse_endpoint_yaml(body, "The endpoint's body")
    return body


def _require_fixed_shape(endpoint: Endpoint) -> None:
    for name, value in endpoint.headers.items():
        require_header_value(name, value)
        if name.lower() == "host":
            raise EvalcoreError("An endpoint takes no Host header. Its address gives the host.")
        if names_in(value):
            raise EvalcoreError(
                f"The header “{name}” names a column, but a case's text is never put into a "
                "header. Name the column in the body or in the address."
            )
    parameters = [place.name for place, _ in request_texts(endpoint) if place.part == "query"]
    for key in (*parameters, *_keys(endpoint.body)):
        if names := names_in(key):
            raise EvalcoreError(
                f"The endpoint has {{{names[0]}}} as the name of a field, so a case could change "
                "the request's shape. A column can only be a value."
            )


def _keys(body: Any) -> Iterator[str]:
    if isinstance(body, dict):
        yield from body
        body = list(body.values())
    if isinstance(body, list):
        for item in body:
            yield from _keys(item)
