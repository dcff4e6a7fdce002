"""The secrets of an endpoint that is being edited, which are only in memory until it is saved."""

import base64
import re
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple
from urllib.parse import quote

from evalcore.providers.endpoint.checks import require_header_value
from evalcore.providers.endpoint.secret_finding import Secret, with_marks
from evalcore.providers.endpoint.secrets import (
    EndpointSecrets,
    Kept,
    KeptSecret,
    is_credential_mark,
    new_mark,
)
from evalcore.records.endpoint_templates import VARIABLE, Place, changed_texts, request_texts
from evalcore.records.endpoints import MARK, Endpoint
from evalcore.records.text import as_typed


class MissingSecret(NamedTuple):
    """A secret that the user has yet to enter."""

    mark: str
    place: Place
    variable: str = ""
    """The name of the variable that stood for it, if one did."""
    scheme: str = ""
    """What precedes it in a header, such as "Bearer"."""


class UnsavedSecrets:
    """Puts marks in the place of an endpoint's secrets, and remembers what they stand for.

    A variable is never looked up. It becomes a mark whose secret is missing.
    """

    def __init__(self, home: Path) -> None:
        self._saved = EndpointSecrets(home)
        self._entered: Kept = {}
        self._with_variables: Kept = {}
        self._successors: dict[tuple[str, Place, str], str] = {}
        """The mark of what was entered for a missing secret, by its host, its place and its mark."""

    def hide(self, endpoint: Endpoint) -> Endpoint:
        """Check an endpoint, and return it with marks. Some of their secrets may be missing."""
        hidden = with_marks(endpoint, self._remember, reads_variables=False, keeps_variables=True)
        # A form that is sent just after a secret was entered still has the earlier mark.
        return self._with_successors(hidden)

    def missing(self, endpoint: Endpoint) -> list[MissingSecret]:
        """List the secrets that an endpoint from `hide` lacks for its host."""
        kept = self._saved.all() | self._entered
        missing = []
        for place, text in request_texts(endpoint):
            for mark in MARK.findall(text):
                if mark in kept and kept[mark].is_for(endpoint.origin, place):
                    continue
                variable = VARIABLE.search(self._written(mark, place, endpoint.origin))
                scheme = text.partition(mark)[0].strip() if place.part == "header" else ""
                missing.append(MissingSecret(mark, place, variable[1] if variable else "", scheme))
        return list(dict.fromkeys(missing))

    def enter(self, endpoint: Endpoint, missing: MissingSecret, typed: str) -> Endpoint:
        """Return the endpoint with the mark of a missing secret replaced by that of `typed`."""
        place, value = missing.place, as_typed(typed)
        if missing.scheme:
            value = re.sub(rf"(?i)^{re.escape(missing.scheme)} +", "", value)
        if missing.scheme.lower() == "basic" and ":" in value:
            value = base64.b64encode(value.encode(errors="replace")).decode()
        if place.part == "header":
            require_header_value(place.name, value)
        elif place.part != "body":
            value = quote(value, safe="", errors="replace")
        if missing.variable:
            written = self._written(missing.mark, place, endpoint.origin)
            value = written.replace(f"${{{missing.variable}}}", value)
        secret = Secret(place, value, value, is_credential_mark(missing.mark))
        mark = self._remember(endpoint.origin, secret)
        if mark != missing.mark:
            self._successors[endpoint.origin, place, missing.mark] = mark
        return self._with_successors(endpoint)

    def separate(self, endpoint: Endpoint) -> tuple[Endpoint, Kept]:
        """Do as `EndpointSecrets.separate` does, with these secrets beside the saved ones."""
        return self._saved.separate(endpoint, reads_variables=False, unsaved=self._entered)

    def _remember(self, origin: str, secret: Secret) -> str:
        mark = new_mark(origin, secret, "")
        secrets = self._entered
        if VARIABLE.search(secret.value):
            # Its mark is always a new one, so that the value is asked for each time it is pasted.
            mark = mark.partition("~")[0] + "~" + token_hex(4)
            secrets = self._with_variables
        secrets[mark] = KeptSecret(origin, *secret.place, secret.value)
        return mark

    def _with_successors(self, endpoint: Endpoint) -> Endpoint:
        def renewed(place: Place, text: str) -> str:
            return MARK.sub(
                lambda mark: self._successors.get((endpoint.origin, place, mark[0]), mark[0]), text
            )

        return changed_texts(endpoint, renewed)

    def _written(self, mark: str, place: Place, origin: str) -> str:
        """The text with variables that a mark stands for. It too may hold a secret for one host."""
        secret = self._with_variables.get(mark)
        return secret.value if secret and secret.is_for(origin, place) else ""
