"""Masking an endpoint's secrets in whatever it sends back."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from evalcore.providers.endpoint.secret_finding import is_token
from evalcore.providers.endpoint.secrets import Kept, is_credential_mark
from evalcore.records.masking import masked
from evalcore.records.text import valid_unicode

_MASK = "[key]"
_SHORTEST_IN_ERRORS = 4
_SHORTEST_IN_ANSWERS = 8
_SHORTEST_WITH_DIGITS = 6
_PLAIN_WORDS = re.compile(r"[^\W\d_]+( [^\W\d_]+)*")


class EchoMask:
    """Masks the secrets of one endpoint.

    An answer is about to be scored, so a value that may well be an ordinary word, such as the name
    of a customer in a header, is left in it. An error loses nothing by having that masked too.
    """

    def __init__(self, secrets: Kept) -> None:
        in_errors, in_answers = set(), set()
        for mark, secret in secrets.items():
            for form in _forms(secret.value):
                if len(form) >= _SHORTEST_IN_ERRORS:
                    in_errors.add(form)
                if _is_telling(form) and (
                    is_credential_mark(mark) or not _PLAIN_WORDS.fullmatch(form)
                ):
                    in_answers.add(form)
        self._in_errors = sorted(in_errors, key=len, reverse=True)
        self._in_answers = sorted(in_answers, key=len, reverse=True)

    def error(self, text: str) -> str:
        """Mask a text that is only shown."""
        return _without(text, self._in_errors)

    def answer(self, value: Any) -> Any:
        """Mask a text that is scored, or every text in some JSON."""
        if isinstance(value, str):
            return _without(value, self._in_answers)
        if isinstance(value, dict):
            return {self.answer(key): self.answer(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.answer(item) for item in value]
        return value


def _without(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = masked(text, secret, _MASK)
    return valid_unicode(text)


def _is_telling(form: str) -> bool:
    if len(form) >= _SHORTEST_IN_ANSWERS:
        return True
    return len(form) >= _SHORTEST_WITH_DIGITS and not form.isalpha() and not form.isdigit()


def _forms(value: str) -> Iterator[str]:
    """A secret, and the parts of it that a server may repeat, such as one cookie or a password."""
    yield value
    yield unquote(value)
    yield from filter(is_token, re.split(r"[\s;,=:]+", value))
    if " " in value and not _PLAIN_WORDS.fullmatch(value):
        yield re.split(r"[\s=]+", value)[-1]
    with suppress(ValueError):
        _, colon, password = base64.b64decode(value, validate=True).decode().partition(":")
        if colon:
            yield password
