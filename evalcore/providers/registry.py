"""The list of providers, and the questions about a connection that depend on its provider.

A stored connection or run may name a provider that is not listed, such as one from a later version.
It can still be read and shown. Only the functions that prepare a call refuse it.
"""

import os
from contextlib import suppress
from pathlib import Path

from evalcore.providers.base import Provider
from evalcore.providers.definitions.anthropic import Anthropic
from evalcore.providers.definitions.azure import Azure
from evalcore.providers.definitions.base import ProviderDefinition
from evalcore.providers.definitions.compatible import Compatible
from evalcore.providers.definitions.copilot import Copilot
from evalcore.providers.definitions.gemini import Gemini
from evalcore.providers.definitions.ollama import Ollama
from evalcore.providers.definitions.openai import OpenAI
from evalcore.providers.definitions.openrouter import OpenRouter
from evalcore.providers.endpoint.definition import EndpointDefinition
from evalcore.providers.endpoint.secrets import EndpointSecrets
from evalcore.providers.hidden_address import AddressHidingProvider
from evalcore.providers.keys import KeyRing, clean_key
from evalcore.providers.named_variables import named_key_variables
from evalcore.records.addresses import has_hidden_part, hidden_address
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Connection
from evalcore.records.text import as_typed, listing, quoted

PROVIDERS: dict[str, ProviderDefinition] = {
    definition.name: definition
    for definition in (
        OpenAI(),
        Anthropic(),
        Gemini(),
        Azure(),
        OpenRouter(),
        Ollama(),
        Copilot(),
        Compatible(),
    )
}
"""Every provider by name, in the order in which the Models page and messages list them."""

ADDRESSES_VARIABLE = "EVALCORE_ADDRESSES"
"""The variable that holds whole addresses, separated by spaces, for a workspace that lacks them."""


def provider_definition(kind: str) -> ProviderDefinition:
    """Look a provider up by its name, and refuse one that is not listed."""
    if kind == ENDPOINT:  # It is not in the list, because no connection can be saved for it.
        return EndpointDefinition()
    if kind not in PROVIDERS:
        raise EvalcoreError(
            f"This version of Evalcore has no provider {quoted(kind)}. Its providers are "
            f"{listing(PROVIDERS, limit=len(PROVIDERS))}."
        )
    return PROVIDERS[kind]


def takes_base_url(name: str) -> bool:
    """Whether the `base_url` option applies to the models that are written as `name`:MODEL."""
    return name in PROVIDERS and PROVIDERS[name].takes_base_url


def key_variable(connection: Connection) -> str | None:
    """The environment variable that holds a key for the connection, if one does."""
    if connection.kind not in PROVIDERS:
        return None
    definition = PROVIDERS[connection.kind]
    named_variables = named_key_variables(definition, connection.base_url)
    for variable in (*named_variables, *definition.key_variables_for(connection)):
        if as_typed(os.environ.get(variable, "")):
            return variable
    return None


def find_key(connection: Connection, keys: KeyRing) -> str | None:
    """The key that was pasted for the connection, or else the one in its variable."""
    if pasted := keys.get(connection):
        return pasted
    if variable := key_variable(connection):
        return clean_key(os.environ[variable], source=variable)
    return None


def whole_address(connection: Connection, keys: KeyRing) -> str:
    """The address to call: the connection's, with any hidden part put back.

    A hidden part is put back only into the very address that it came from.
    """
    if not has_hidden_part(connection.base_url):
        return connection.base_url
    definition = provider_definition(connection.kind)
    known_addresses = [
        *keys.whole_addresses(),
        *os.environ.get(ADDRESSES_VARIABLE, "").split(),
        os.environ.get(definition.url_variable, ""),
    ]
    for known in known_addresses:
        if has_hidden_part(known):
            continue
        if hidden_address(known) == connection.base_url:
            return known
        with suppress(EvalcoreError):  # It may be an address for another provider.
            # An address in a gate's text is hidden before it is cleaned, and any other after.
            cleaned = definition.clean_url(known)
            forms = (hidden_address(cleaned), definition.clean_url(hidden_address(known)))
            if connection.base_url in forms:
                return cleaned
    raise EvalcoreError(
        f"A part of {connection.base_url} is hidden, as it may be a token, and this workspace does "
        f"not hold it. Give the whole address again, or put it in {ADDRESSES_VARIABLE}."
    )


def require_usable(connection: Connection, keys: KeyRing) -> None:
    """Refuse a connection that lacks its provider, its package, its address or its key."""
    definition = provider_definition(connection.kind)
    definition.require_installed()
    if definition.needs_address and not connection.base_url:
        hint = f" ({Hint.BASE_URL})" if definition.takes_base_url else ""
        raise EvalcoreError(
            f"{connection.name} has no address. Give one{hint}, save a connection on the Models "
            f"page{_or_set(definition.url_variable)}."
        )
    whole_address(connection, keys)
    key = find_key(connection, keys)
    if definition.needs_key and not key:
        definition.usual_url()  # If the variable is not valid, that is the cause to name.
        raise EvalcoreError(
            f"There is no API key for {connection.name} at {connection.base_url}. Paste one on the "
            f"Models page{_or_set(definition.main_key_variable)}."
        )


def _or_set(variable: str) -> str:
    return f", or set {variable}" if variable else ""


def open_provider(connection: Connection, home: Path) -> Provider:
    """Open the connection's provider with its key. `home` is the workspace's folder."""
    if connection.kind == ENDPOINT:
        from evalcore.providers.endpoint.provider import EndpointProvider

        return EndpointProvider(EndpointSecrets(home))
    definition = provider_definition(connection.kind)
    keys = KeyRing(home)
    address = whole_address(connection, keys)
    provider = definition.open(connection.replace(base_url=address), find_key(connection, keys))
    if address == connection.base_url:
        return provider
    return AddressHidingProvider(provider, address)


def variable_problems() -> list[str]:
    """A message for each variable that holds what can be no address, or no key."""
    problems = []
    for definition in PROVIDERS.values():
        try:
            definition.usual_url()
            for variable in definition.key_variables:
                clean_key(os.environ.get(variable, ""), source=variable)
        except EvalcoreError as error:
            problems.append(str(error))
    return problems
