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
    r"|token(?!s|i[sz])|secret(?!ar)|pass(word|wd|phrase)|authori[sz]ation|authentication|credential"
    r"|cookie|signature|(?<![a-z])(auth|bearer|jwt|pass|pat|pwd|sig)(?![a-z])",
    re.IGNORECASE,
)
_ENDS_IN_KEY = re.compile(r"key$", re.IGNORECASE)
_SCHEME = re.compile(r"(?:(?:Bearer|Basic|Token|Api-?Key|Key) +)?", re.IGNORECASE)
_VARIABLE_OR_MARK = re.compile(rf"(\$\{{[A-Za-z_]\w*\}}|{MARK.pattern[1:-1]})")
_RUN_OF_TOKEN_CHARACTERS = re.compile(r"(?<![\w{%-])[A-Za-z0-9][A-Za-z0-9_.~+=%-]*")
_MIXED_RUN = re.compile(r"(?=[A-Za-z0-9]{6})[A-Za-z0-9]*[A-Za-z][0-9]+[A-Za-z]+[0-9]")
_WORD = re.compile(r"[A-Za-z][a-z]{1,18}([A-Z][a-z]{2,18})*(V?\d{1,2})?|v\d{1,2}((alpha|beta)\d?)?")
_KNOWN_TOKEN = re.compile(r"((sk|pk|tok|pat|gh[opsu]|xox[abp])[-_]|eyJ|AIza)[\w.-]{9,}")
_SETTING_NAME = re.compile(
    r"((?<![a-z])(?i:ids?|uuid)|Ids?|(?i:model|version|variant|index|deployment|name))$"
)
_PASSWORD_NAME = re.compile(r"pass(word|wd|phrase)|secret(?!ar)|cookie", re.IGNORECASE)
_SMALLEST_SECRET_NUMBER = 100_000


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
    server = expand(server)
    endpoint = checked(endpoint.replace(url=(server.rstrip("/") if rest else server) + rest))
    _require_secrets_as_text(endpoint.body)
    public_headers = {name.lower() for name in endpoint.public_headers}

    def hide(place: Place, text: str) -> str:
        def mark(written: str, *, is_credential: bool) -> str:
            value = written if keeps_variables else expand(written, place)
            secret = Secret(place, value, written, is_credential)
            return mark_for(endpoint.origin, secret)

        scheme = _SCHEME.match(text)
        assert scheme
        value = text[scheme.end() :]
        is_public = place.part == "header" and place.name.lower() in public_headers
        if is_public or names_in(text) or not _is_secret(place, value, has_scheme=bool(scheme[0])):
            return _with_parts_hidden(place, text, mark)
        if not value or MARK.fullmatch(value):
            return text
        if MARK.search(value):
            raise EvalcoreError(
                f"The value of {place} mixes a hidden secret with other text. Enter all of it again."
            )
        return scheme[0] + mark(
            value, is_credential=bool(scheme[0]) or _is_credential(place, value)
        )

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
    if _KNOWN_TOKEN.match(text):
        return True
    if all(_WORD.fullmatch(word) for word in re.split(r"[_.-]", text)):
        return len(text) >= 12 and re.search(r"secret|token\b", text, re.IGNORECASE) is not None
    return looks_like_a_token(text) or _MIXED_RUN.search(text) is not None


def _names_credential(name: str) -> bool:
    return bool(_CREDENTIAL_NAME.search(name) or _ENDS_IN_KEY.search(name))


def _is_secret(place: Place, value: str, *, has_scheme: bool) -> bool:
    """Whether the whole value at a place is to be hidden."""
    if place.part == "header":
        return not _ORDINARY_HEADER.fullmatch(place.name)
    if " " in value:  # A field such as "email_signature" holds ordinary words.
        return _PASSWORD_NAME.search(place.name) is not None
    if has_scheme and is_token(value):
        return True
    return _names_credential(place.name) or place == Place("query", "code")


def _is_credential(place: Place, value: str) -> bool:
    """Whether a hidden value only grants access. Otherwise it may choose what answers."""
    if _KNOWN_TOKEN.match(value) or any(map(_names_credential, VARIABLE.findall(value))):
        return True
    if place.part == "body":  # There, "key" may as well name a setting.
        return _CREDENTIAL_NAME.search(place.name) is not None
    if _names_credential(place.name):
        return True
    return is_token(value) and not _SETTING_NAME.search(place.name)


def _with_parts_hidden(place: Place, text: str, mark: Callable[..., str]) -> str:
    """Hide each variable in a text, and each part of it that looks like a token.

    An order's number in a prompt, or the id of an index, looks like one too, and must not be masked
    in the answers. So there, only a token of a well-known form is hidden.
    """
    columns = " ".join(names_in(text))
    is_strict = place.part == "header" or " " in text or _SETTING_NAME.search(place.name)

    def hide_token(match: re.Match[str]) -> str:
        is_known = _KNOWN_TOKEN.match(match[0]) is not None
        if match[0] in columns or not (is_known if is_strict else is_token(match[0])):
            return match[0]
        return mark(match[0], is_credential=is_known)

    pieces = []
    for piece in _VARIABLE_OR_MARK.split(text):
        if variable := VARIABLE.fullmatch(piece):
            pieces.append(mark(piece, is_credential=_names_credential(variable[1])))
        elif MARK.fullmatch(piece):
            pieces.append(piece)
        else:
            pieces.append(_RUN_OF_TOKEN_CHARACTERS.sub(hide_token, piece))
    return "".join(pieces)


def _require_secrets_as_text(body: object, key: str = "") -> None:
    """Refuse a long number under a name such as "api_key", because only a text can hold a mark."""
    if isinstance(body, dict):
        for name, value in body.items():
            _require_secrets_as_text(value, name)
    elif isinstance(body, list):
        for item in body:
            _require_secrets_as_text(item, key)
    elif isinstance(body, int) and body >= _SMALLEST_SECRET_NUMBER and _CREDENTIAL_NAME.search(key):
        raise EvalcoreError(
            f"Put quotes around the value of “{key}”, so that it can be kept secret."
        )
