"""Turning a curl command's request into an endpoint that does not name its question yet."""

import re
from typing import Any
from urllib.parse import parse_qsl

from evalcore.records.curl.request import CurlRequest
from evalcore.records.endpoint_templates import (
    PLACEHOLDER,
    VARIABLE,
    Place,
    changed_texts,
    is_json,
    names_in,
    parse_endpoint_yaml,
)
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import quoted

_FORM = "application/x-www-form-urlencoded"
_POSTMAN_VARIABLE = re.compile(r"\{\{ *([A-Za-z_][\w.-]*) *\}\}")
_STAND_IN = re.compile(
    r"(?:^|(?<= ))(?:<([\w -]+)>|\{(\w+)\}|\$([A-Z_][A-Z0-9_]+)|((?i:your)[_-][\w-]+))$"
)
"""What documentation writes where the reader's own key belongs."""


def endpoint_of(request: CurlRequest) -> Endpoint:
    """Return the endpoint that sends this request. Its secrets are still as they were written."""
    headers = dict(request.headers)
    body = None
    if request.body:
        body, content_type = _body(request.body, request.header("Content-Type") or "")
        headers = {name: value for name, value in headers.items() if name.lower() != "content-type"}
        headers["Content-Type"] = content_type
    fields = {"url": request.url, "method": request.method, "headers": headers, "body": body}
    endpoint = Endpoint.parse(fields, "The command")
    # Whoever wrote {input} knows that braces name columns. In any other command they are text.
    names_columns = "{input}" in f"{request.url} {request.body}".replace("${", "")

    def rewritten(place: Place, text: str) -> str:
        if place.part != "header" and names_columns:
            return text
        text = _POSTMAN_VARIABLE.sub(_as_variable, text)
        if place.part != "body" or re.fullmatch(r"[<$]\S+|(?i:your)[_-]\S+", text):
            text = _STAND_IN.sub(_as_variable, text)
        pieces = re.split(r"(\$\{\w+\})", text)
        return "".join(each if VARIABLE.fullmatch(each) else _literal(each) for each in pieces)

    return changed_texts(endpoint, rewritten)


def _as_variable(match: re.Match[str]) -> str:
    name = re.sub(r"^(?=\d)|\W", "_", match[match.lastindex or 0], flags=re.ASCII)
    return f"${{{name}}}"


def _literal(text: str) -> str:
    """Escape the braces that would be taken for a column's name, or for an escape."""

    def escaped(match: re.Match[str]) -> str:
        if match[0] == "\\{":
            return "\\\\{"
        return match[0].replace("{", "\\{") if names_in(match[0]) else match[0]

    return PLACEHOLDER.sub(escaped, text)


def _body(text: str, content_type: str) -> tuple[Any, str]:
    """Return the body as a value, and the content type with which to send it."""
    kind = content_type.partition(";")[0].strip().lower()
    looks_like_json = text.lstrip().startswith(("{", "[")) and (
        kind != "text/plain" or is_json(text)
    )
    if "json" in kind or looks_like_json:
        if re.match(r'[{\[\s]+\\"', text):  # Windows PowerShell needs each quote escaped.
            text = text.replace('\\"', '"')
        # Postman and shells leave a variable without quotes where it stands for a number.
        if not is_json(text):
            text = re.sub(r"(?<=[:,\[])\s*(\$\{\w+\}|\{\{?\w+\}\}?)(?=\s*[,}\]])", r'"\1"', text)
        if not is_json(text):
            raise EvalcoreError(
                "The command's body is not valid JSON. Check its quotes and commas, or copy the "
                "whole command again."
            )
        # Without -H, curl calls any body a form, but only a real form can be sent as one.
        sent_as = content_type if kind not in ("", _FORM) else "application/json"
        return parse_endpoint_yaml(text, "The command's body"), sent_as
    if kind == _FORM or (not kind and re.match(r"[\w.%\[\]-]+=", text)):
        pairs = parse_qsl(text, keep_blank_values=True)
        if len(dict(pairs)) < len(pairs):
            raise EvalcoreError("The command's form has a field twice, which Evalcore cannot send.")
        return dict(pairs), content_type or _FORM
    if kind in ("", "text/plain"):
        return text, content_type or "text/plain"
    raise EvalcoreError(
        f"The command's body is {quoted(kind)}. Evalcore can send JSON, a form or plain text."
    )
