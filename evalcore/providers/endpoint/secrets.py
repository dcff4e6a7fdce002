"""Keeping endpoints' secrets with the keys.

A stored endpoint holds only marks. The secret behind a mark is handed out for the host and the place
in the request that it was given for, and for no other. So nobody can read it by editing an endpoint.
"""

import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from evalcore.providers.endpoint.checks import split_server
from evalcore.providers.endpoint.held_values import held_values
from evalcore.providers.endpoint.secret_finding import Secret, expanded, with_marks
from evalcore.records.endpoint_templates import VARIABLE, Part, Place, changed_texts, request_texts
from evalcore.records.endpoints import MARK, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.secrets_file import SecretsFile
from evalcore.records.text import digest

_PREFIX = "/endpoint/"
"""The start of the name of each entry. The rest is the secret's mark."""
_FILES = "/endpoint-files"


class KeptSecret(NamedTuple):
    """A secret's entry in the file of keys."""

    origin: str
    part: Part
    name: str
    value: str
    written: str = ""
    """The value as it was written, if it names variables that can be read again."""
    source: Literal["saved model", "file", "value"] = "value"
    """What it came with. A secret is shared only among endpoints that were given as values."""
    from_variable: bool = False
    """Whether only the process that read it holds the value. Elsewhere the value is empty."""

    def is_for(self, origin: str, place: Place) -> bool:
        """Whether it was given for this host and this place."""
        return (self.origin, self.part, self.name.lower()) == (
            origin,
            place.part,
            place.name.lower(),
        )


Kept = dict[str, KeptSecret]
"""Secrets by their marks."""


class EndpointSecrets(SecretsFile):
    """The secrets of all the endpoints of a workspace."""

    def separate(
        self,
        endpoint: Endpoint,
        *,
        reads_variables: bool,
        file: Path | None = None,
        unsaved: Kept | None = None,
    ) -> tuple[Endpoint, Kept]:
        """Check an endpoint, and take its secrets out. Nothing is written.

        Its marks may stand for secrets that are kept, or for those in `unsaved`.

        Returns:
            The endpoint as it may be stored, and the secret behind each of its marks.

        Raises:
            EvalcoreError: It is not valid, or already has a mark for which no secret is kept.
        """
        kept = self.all()
        found: Kept = {}
        # Where the host is a variable too, a secret's variable may later be set for another host.
        has_fixed_host = not VARIABLE.search(split_server(endpoint.url)[0])

        def mark_for(origin: str, secret: Secret) -> str:
            written = secret.written if has_fixed_host and VARIABLE.search(secret.written) else ""
            # One place can hold several secrets, as the items of a list do.
            earlier = sum(each.is_for(origin, secret.place) for each in found.values())
            mark = new_mark(origin, secret, f"{file} {earlier}" if file else "")
            entry = KeptSecret(
                origin,
                *secret.place,
                secret.value,
                written,
                source="file" if file else "value",
                from_variable=secret.value != secret.written,
            )
            if secret.is_credential and not file:
                mark = next((old for old, each in kept.items() if each == entry), mark)
            found[mark] = entry
            return mark

        stored = with_marks(endpoint, mark_for, reads_variables=reads_variables)
        return stored, _secrets_of(stored, kept | (unsaved or {}) | found)

    def all(self) -> Kept:
        """Every secret that is kept."""
        held = held_values(self._path.parent)
        return {
            mark: secret._replace(value=held.get(mark, "")) if secret.from_variable else secret
            for mark, secret in self._written().items()
        }

    def _written(self) -> Kept:
        return {
            name.removeprefix(_PREFIX): KeptSecret(**cast(dict[str, Any], entry))
            for name, entry in self._read().items()
            if name.startswith(_PREFIX)
        }

    def of(self, endpoint: Endpoint) -> Kept:
        """The secrets of a stored endpoint. Raises an EvalcoreError if one is missing."""
        return _secrets_of(endpoint, self.all())

    def keep(self, found: Kept) -> None:
        """Keep secrets, in the place of any that have the same marks."""
        written = self._written()
        changed = {}
        for mark, secret in found.items():
            old = written.get(mark)
            if old and old.source == "saved model" and secret.source != "saved model":
                continue  # The saved model still needs the value.
            if secret.from_variable:
                held_values(self._path.parent)[mark] = secret.value
            entry = secret._replace(value="") if secret.from_variable else secret
            if entry != old:
                changed[_PREFIX + mark] = entry._asdict()
        if changed:
            with self._changing() as entries:
                entries.update(changed)

    def forget(self, marks: Collection[str]) -> None:
        """Delete the secrets behind some marks."""
        if self.all().keys().isdisjoint(marks):
            return
        with self._changing() as entries:
            for mark in marks:
                entries.pop(_PREFIX + mark, None)

    def note_file(self, endpoint: Endpoint, file: Path) -> None:
        """Remember which file a stored endpoint came from. No backup or report can then name one."""
        if self.file_of(endpoint) != file:
            with self._changing() as entries:
                entries.setdefault(_FILES, {})[digest(endpoint.model_dump_json())] = str(file)

    def file_of(self, endpoint: Endpoint) -> Path | None:
        """The file that a stored endpoint came from, if it came from one."""
        file = self._read().get(_FILES, {}).get(digest(endpoint.model_dump_json()))
        return Path(file) if file else None

    def read_variables_again(self, marks: Iterable[str]) -> None:
        """Give the secrets that came from variables their present values, where those are set.

        A value that may be a setting is taken only if it is still the same.
        """
        kept = self.all()
        renewed = {}
        for mark in marks:
            secret = kept.get(mark)
            if secret and secret.written:
                with suppress(EvalcoreError):
                    place = Place(secret.part, secret.name)
                    value = expanded(secret.written, place)
                    as_setting = Secret(place, value, secret.written, is_credential=False)
                    if is_credential_mark(mark) or mark == new_mark(secret.origin, as_setting, ""):
                        renewed[mark] = secret._replace(value=value)
        self.keep(renewed)


def is_credential_mark(mark: str) -> bool:
    """Whether the secret behind a mark can be exchanged without making another model."""
    return mark.startswith("secret~")


def new_credential_mark() -> str:
    """A mark that says nothing about its secret."""
    return f"secret~{secrets.token_hex(4)}"


def with_other_marks(endpoint: Endpoint, replacements: dict[str, str]) -> Endpoint:
    """The endpoint with some of its marks replaced by other texts."""
    return changed_texts(
        endpoint, lambda _, text: MARK.sub(lambda mark: replacements.get(mark[0], mark[0]), text)
    )


def new_mark(origin: str, secret: Secret, source: str) -> str:
    """The mark for a secret. A credential that is read again from its source gets the same one."""
    where = (origin, *secret.place)
    if not secret.is_credential:
        return f"hidden~{digest(*where, secret.value)[:8]}"
    if source:
        return f"secret~{digest(*where, source)[:8]}"
    return new_credential_mark()


def _secrets_of(endpoint: Endpoint, kept: Kept) -> Kept:
    found = {}
    for place, text in request_texts(endpoint):
        for mark in MARK.findall(text):
            if mark not in kept:
                raise EvalcoreError(
                    f"This workspace does not hold the secret for {place} of {endpoint.origin}. "
                    "Enter it again: on the Models page, or in the endpoint's file."
                )
            if kept[mark].from_variable and not kept[mark].value:
                raise EvalcoreError(
                    f"The secret for {place} of {endpoint.origin} came from a variable, and is not "
                    "kept. Use the command line or Python, with that variable set as before."
                )
            if not kept[mark].is_for(endpoint.origin, place):
                raise EvalcoreError(
                    f"The secret in {place} was given for another host or another part of the "
                    f"request, and is sent nowhere else. Enter it again for {endpoint.origin}."
                )
            found[mark] = kept[mark]
    return found
