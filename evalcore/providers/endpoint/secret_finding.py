"""Telling which values of an endpoint's request are secrets, and putting marks in their place."""

import os
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from evalcore.providers.endpoint.checks import checked, require_header_value, split_server
from evalcore.records.addresses import looks_like_a_token
from evalcore.records.endpoint_templates import VARIABLE, Place, changed_texts, names_in
from evalcore.records.endpoints import MARK, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import as_typed

_ORDINARY_HEADER = re.compile(
    r"accept(-\w+)?|content-(type|language)|cache-control|pragma|user-agent|origin|dnt|priority"
    r"|sec-(ch|fetch)-.+|x-requested-with|(.+-)?version",
    re.IGNORECASE,
)
_CREDENTIAL_NAME = re.compile(
    r"(api|access|app|auth|client|functions|license|private|secret|subscription)[\W_]?key"
    r"|token(?!s|i[sz])|secret|pass(word|wd|phrase)|authori[sz]ation|authentication|credential"
    r"|cookie|signature|(?<![a-z])(auth|bearer|jwt|pass|pat|pwd|sig)(?![a-z])",
    re.IGNORECASE,
)
_ENDS_IN_KEY = re.compile(r"key$", re.IGNORECASE)
_SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token|Api-?Key|Key) +)?", re.IGNORECASE)
_VARIABLE_OR_MARK = re.compile(rf"(\$\{{[A-Za-z_]\w*\}}|{MARK.pattern[1:-1]})")
_RUN_OF_TOKEN_CHARACTERS = re.compile(r"(?<![\w{%-])[A-Za-z0-9][A-Za-z0-9_.~+=%-]*")
_MIXED_RUN = re.compile(r"(?=[A-Za-z0-9]{6})[A-Za-z0-9]*[A-Za-z][0-9]+[A-Za-z]+[0-9]")
_CAMEL_CASE = re.compile(r"[A-Za-z][a-z]+([A-Z][a-z]{2,})*(V?\d{1,2})?")


class Secret(NamedTuple):
    """A value that must not be stored with an endpoint."""

    place: Place
    value: str
    written: str
    """The value as it was written, which may name variables."""
    is_credential: bool
    """Whether it surely only grants access, so that another one makes no other model."""


def with_marks(
    endpoint: Endpoint,
    mark_for: Callable[[str, Secret], str],
    *,
    reads_variables: bool,
    keeps_variables: bool = False,
) -> Endpoint:
    """Check an endpoint, and put `mark_for(origin, secret)` in the place of each of its secrets.

    With `keeps_variables`, a secret's value still names its variables, for a user to fill in.

    Raises:
        EvalcoreError: It is not valid, or names a variable that is not set or may not be read.
    """
    expand = partial(expanded, reads_variables=reads_variables)
    server, rest = split_server(endpoint.url)
    endpoint = checked(endpoint.replace(url=expand(server).rstrip("/") + rest))
    public_headers = {name.lower() for name in endpoint.public_headers}

    def hide(place: Place, text: str) -> str:
        def mark(written: str, *, is_credential: bool) -> str:
            value = written if keeps_variables else expand(written, place)
            secret = Secret(place, value, written, is_credential)
            return mark_for(endpoint.origin, secret)

        is_public = place.part == "header" and place.name.lower() in public_headers
        if is_public or not _is_secret_place(place) or names_in(text):
            return _with_parts_hidden(text, mark, finds_tokens=place.part != "header")
        scheme = _SCHEME.match(text)
        assert scheme
        value = text[scheme.end() :]
        if not value or MARK.fullmatch(value):
            return text
        if MARK.search(value):
            raise EvalcoreError(
                f"The value of {place} mixes a hidden secret with other text. Enter all of it again."
            )
        names = [place.name, *VARIABLE.findall(value)]
        is_credential = bool(scheme[0]) or any(map(_names_credential, names))
        if place.part == "body" and not scheme[0]:  # There, "key" may as well name a setting.
            is_credential = any(map(_CREDENTIAL_NAME.search, names))
        return scheme[0] + mark(value, is_credential=is_credential)

    return changed_texts(endpoint, hide)


def expanded(text: str, place: Place | None = None, *, reads_variables: bool = True) -> str:
    """A text with the value of each `${VARIABLE}`, in the form that its place needs."""

    def value_of(match: re.Match[str]) -> str:
        if not reads_variables:
            raise EvalcoreError(
                f"The endpoint names the variable {match[0]}, but the dashboard reads no variables. "
                "Enter the value itself on the Models page, where it is kept like a key."
            )
        value = as_typed(os.environ.get(match[1], ""))
        if not value:
            raise EvalcoreError(f"The endpoint needs the variable {match[1]}, which is not set.")
        if place and place.part == "header":
            require_header_value(place.name, value)
        if place and place.part in ("path", "query"):
            return quote(value, safe="/:" if place.part == "path" else "")
        return value

    return VARIABLE.sub(value_of, text)


def is_token(text: str) -> bool:
    """Whether a text without spaces looks like a token, and not like a word or a name."""
    if all(_CAMEL_CASE.fullmatch(word) for word in re.split(r"[_.-]", text)):
        return len(text) >= 12 and bool(re.search(r"^(sk|pk|tok|pat)[-_]|secret", text, re.I))
    return looks_like_a_token(text) or bool(_MIXED_RUN.search(text))


def _names_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name) or _ENDS_IN_KEY.search(name))


def _is_secret_place(place: Place) -> bool:
    if place.part == "header":
        return not _ORDINARY_HEADER.fullmatch(place.name)
    return _names_credential(place.name) or place == Place("query", "code")


def _with_parts_hidden(text: str, mark: Callable[..., str], *, finds_tokens: bool) -> str:
    """Hide each variable in a text, and each part of it that looks like a token."""
    columns = " ".join(names_in(text))

    def hide_token(match: re.Match[str]) -> str:
        if match[0] in columns or not is_token(match[0]):
            return match[0]
        return mark(match[0], is_credential=False)

    pieces = []
    for piece in _VARIABLE_OR_MARK.split(text):
        if variable := VARIABLE.fullmatch(piece):
            pieces.append(mark(piece, is_credential=_names_credential(variable[1])))
        elif finds_tokens and not MARK.fullmatch(piece):
            pieces.append(_RUN_OF_TOKEN_CHARACTERS.sub(hide_token, piece))
        else:
            pieces.append(piece)
    return "".join(pieces)
