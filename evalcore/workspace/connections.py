"""Connections to providers, and their keys."""

import re
from contextlib import suppress

from evalcore.guard.connection_check import ConnectionCheck, check_connection
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.endpoints import require_reachable
from evalcore.providers.keys import clean_key
from evalcore.providers.registry import (
    PROVIDERS,
    key_variable,
    provider_definition,
    require_usable,
    variable_problems,
    whole_address,
)
from evalcore.records.addresses import hidden_address
from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.models import Connection
from evalcore.records.text import as_typed, find_name, first_free, quoted
from evalcore.store import Store


class ProviderInfo(Record):
    """What a form needs to know about a provider.

    Attributes:
        title: The provider's name as people write it.
        connection_name: A name to propose for a new connection, which none has yet.
        needs_address: Whether a connection must have an address.
        takes_context: Whether a connection can set the length of the models' context.
    """

    title: str
    connection_name: str
    needs_address: bool
    takes_context: bool


class _OfferedModels(Record):
    """The models that a connection listed when it was last asked."""

    names: tuple[str, ...]


class Connections:
    """The methods of `workspace.models` that concern connections."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._resolver = ModelResolver(store)
        self._offers = store.documents.collection("offer", _OfferedModels)

    def providers(self) -> dict[str, ProviderInfo]:
        """List the providers that a connection can use.

        Returns:
            Each provider, under the name that `connect` takes as `kind`.
        """
        taken = list(self.connections())
        return {
            name: ProviderInfo(
                title=definition.title,
                connection_name=_free_name(definition.suggested_connection_name or name, taken),
                needs_address=definition.needs_address,
                takes_context=definition.takes_context,
            )
            for name, definition in PROVIDERS.items()
        }

    def connections(self) -> dict[str, Connection]:
        """List the connections that have been set up.

        Returns:
            By name, the providers whose key is in an environment variable, and then the saved
            connections.
        """
        from_environment = {
            name: connection
            for name, connection in self._resolver.connections().items()
            if connection.base_url and key_variable(connection)
        }
        return from_environment | self._resolver.saved_connections.all()

    def key_source(self, connection: Connection) -> str | None:
        """Say where a connection's key comes from.

        Args:
            connection: One of `connections()`.

        Returns:
            The word "pasted", the name of an environment variable, or None if it has no key.
        """
        if self._resolver.keys.get(connection):
            return "pasted"
        return key_variable(connection)

    def conventions(self, kind: str) -> tuple[str, str]:
        """Look up a provider's usual address and the environment variable for its key.

        Args:
            kind: The name of a provider, or of a connection to it.

        Returns:
            The address and the variable's name. Either is empty if the provider has none. The
            address is also empty if the variable that gives it is not valid.

        Raises:
            EvalcoreError: There is no such provider.
        """
        if kind not in PROVIDERS:
            kind = self._resolver.connection(kind).kind
        definition = provider_definition(kind)
        try:
            return definition.usual_url(), definition.main_key_variable
        except EvalcoreError:
            return "", definition.main_key_variable

    def variable_problems(self) -> list[str]:
        """Check the environment variables from which providers take their addresses and keys.

        Returns:
            A message for each one that is not valid. It blocks only its own provider.
        """
        return variable_problems()

    def connect(
        self,
        name: str,
        kind: str,
        base_url: str = "",
        key: str | None = None,
        *,
        replace: bool = False,
        **limits: int | None,
    ) -> Connection:
        """Save a connection. No call is made, and saving the same one again changes nothing.

        Args:
            name: What to write as PROVIDER in PROVIDER:NAME.
            kind: The provider, which is one of `providers()`.
            base_url: The server's address. By default it is the provider's usual one.
            key: The API key. Without it, a key that was pasted before is kept, but only while the
                address stays the same.
            replace: Whether it may take the place of a different connection of that name.
            **limits: `requests_per_minute`, `tokens_per_minute` and, for Ollama, `context_tokens`.

        Returns:
            The connection as it was saved.

        Raises:
            NameTakenError: A connection of that name has another address, key or limit.
            EvalcoreError: The name, provider, address, key or a limit is not valid.
        """
        name = as_typed(name)
        if not re.fullmatch(r"\w[\w .-]{0,49}", name):
            raise EvalcoreError(
                "A connection's name is up to 50 letters, digits, spaces, dots and dashes."
            )
        name = self._exact_name(name)
        if name in PROVIDERS and name != kind:
            raise EvalcoreError(f"“{name}” is another provider's name. Choose a different one.")
        connection = Connection.parse({"name": name, "kind": kind, **limits}, "The connection")
        definition = provider_definition(connection.kind)
        if connection.context_tokens and not definition.takes_context:
            raise EvalcoreError(f"The provider {quoted(kind)} takes no context length.")
        address = definition.clean_url(base_url) if as_typed(base_url) else definition.usual_url()
        if definition.needs_address and not address:
            raise EvalcoreError("Give the server's address, such as http://localhost:8000/v1.")
        keys = self._resolver.keys
        address = whole_address(connection.replace(base_url=address), keys)
        connection = connection.replace(base_url=hidden_address(address))
        new_key = clean_key(key or "", source="The key")
        with self._store.database.locked():
            old = self._resolver.saved_connections.get(name)
            if old and _has_address(old, connection):
                connection = connection.replace(base_url=old.base_url)
            if old and not replace:
                self._require_same(old, connection, new_key)
            keys.keep_address(address)
            keys.set(connection, new_key or keys.get(connection))
            self._resolver.saved_connections.put(name, connection)
            if old and (old.kind, old.base_url) != (connection.kind, connection.base_url):
                self._forget_server(old)
        return connection

    def disconnect(self, name: str) -> None:
        """Forget a saved connection and its pasted key. See `connection_dependents` first.

        Args:
            name: The connection's name.

        Raises:
            EvalcoreError: There is no such connection.
        """
        connection = self._resolver.connection(name)
        self._resolver.keys.set(connection, None)
        self._resolver.saved_connections.delete(connection.name)
        self._forget_server(connection)

    def on_offer(self, provider: str, base_url: str | None = None) -> list[str]:
        """Ask a provider for its models, at no cost.

        Unless `base_url` is given, the list is remembered for `choices`.

        Args:
            provider: The name of a provider or of a saved connection.
            base_url: The server's address, for the provider "compatible".

        Returns:
            The names of the models, in alphabetical order.

        Raises:
            EvalcoreError: The connection is unknown or incomplete, or the call failed.
        """
        return self._check(provider, base_url, verify_key=False).models

    def check(self, name: str) -> ConnectionCheck:
        """Ask a connection for its models as `on_offer` does, and check its key where that is free.

        Args:
            name: The name of a provider or of a saved connection.

        Returns:
            The `models` on offer, and in `key_verified` whether the server was seen to check the key.

        Raises:
            EvalcoreError: The connection is unknown or incomplete, or the key or a call was refused.
        """
        return self._check(name, None, verify_key=True)

    def is_saved(self, connection: str) -> bool:
        """Tell a saved connection from one that exists only through a key in the environment.

        Args:
            connection: The connection's name.

        Returns:
            Whether it was saved with `connect`.
        """
        return self._resolver.saved_connections.get(connection) is not None

    def connection_dependents(self, name: str) -> list[str]:
        """List what depends on a connection.

        Args:
            name: The connection's name.

        Returns:
            A phrase for each saved model, default, gate and unfinished job that calls it.
        """
        from evalcore.workspace.model_dependents import connection_dependents

        return connection_dependents(self._store, self._exact_name(name), self._names())

    def _check(self, name: str, base_url: str | None, *, verify_key: bool) -> ConnectionCheck:
        connection = self._resolver.connection(name, base_url)
        require_usable(connection, self._resolver.keys)
        require_reachable(connection)
        result = check_connection(connection, self._store.home, verify_key=verify_key)
        if base_url is None:
            self._offers.put(connection.name, _OfferedModels(names=tuple(result.models)))
        return result

    def _names(self) -> list[str]:
        return list(PROVIDERS | self._resolver.saved_connections.all())

    def _exact_name(self, name: str) -> str:
        return find_name(name, self._names()) or name

    def _require_same(self, old: Connection, new: Connection, new_key: str) -> None:
        """Raise `NameTakenError` if saving `new` would lose anything of `old`."""
        old_key = self._resolver.keys.get(old)
        keeps_key = not old_key or new_key in ("", old_key)
        if old == new and keeps_key:
            return
        message = f"There is already a connection {quoted(old.name)}"
        if old.base_url:
            message += f", to {old.base_url}"
        message += "."
        if not keeps_key or (old_key and not self._resolver.keys.get(new)):
            message += " Replacing it deletes its key."
        raise name_taken(message, self.connection_dependents(old.name))

    def _forget_server(self, old: Connection) -> None:
        """Forget what was known about the server of a connection that has moved or gone."""
        self._offers.delete(old.name)
        saved = self._resolver.saved_connections.all().values()
        if all(connection.base_url != old.base_url for connection in saved):
            self._resolver.keys.forget_address(old.base_url)


def _has_address(old: Connection, new: Connection) -> bool:
    """Whether two connections lead to one server. An earlier version may have spelled it otherwise."""
    with suppress(EvalcoreError):
        definition = provider_definition(new.kind)
        return old.kind == new.kind and definition.clean_url(old.base_url) == new.base_url
    return False


def _free_name(wanted: str, taken: list[str]) -> str:
    return first_free(wanted, lambda name: find_name(name, taken), lambda n: f"{wanted}-{n}")


def name_taken(message: str, dependents: list[str]) -> NameTakenError:
    """The error for a save that would replace something, which names what depends on that."""
    if dependents:
        message += f" It is used by {'; '.join(dependents)}."
    error = NameTakenError(message)
    error.add_note("To replace it, pass replace=True.")
    return error
