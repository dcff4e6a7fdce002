"""The list of providers, and the questions about a connection that depend on its provider.

A stored connection or run may name a provider that is not listed, such as one from a later version.
It can still be read and shown. Only the functions that prepare a call refuse it.
"""

import os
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
from evalcore.providers.keys import KeyRing, clean_key
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Connection
from evalcore.records.text import listing, quoted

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


def provider_definition(kind: str) -> ProviderDefinition:
    """Look a provider up by its name, and refuse one that is not listed."""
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
    for variable in PROVIDERS[connection.kind].key_variables_for(connection):
        if os.environ.get(variable, "").strip():
            return variable
    return None


def find_key(connection: Connection, keys: KeyRing) -> str | None:
    """The key that was pasted for the connection, or else the one in its variable."""
    if pasted := keys.get(connection):
        return pasted
    if variable := key_variable(connection):
        return clean_key(os.environ[variable], source=variable)
    return None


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
    if definition.needs_key and not find_key(connection, keys):
        raise EvalcoreError(
            f"There is no API key for {connection.name} at {connection.base_url}. Paste one on the "
            f"Models page{_or_set(definition.main_key_variable)}."
        )


def _or_set(variable: str) -> str:
    return f", or set {variable}" if variable else ""


def open_provider(connection: Connection, home: Path) -> Provider:
    """Open the connection's provider with its key. `home` is the workspace's folder."""
    definition = provider_definition(connection.kind)
    return definition.open(connection, find_key(connection, KeyRing(home)), home)


def environment_variables() -> list[str]:
    """Every variable from which some provider reads its address or its key."""
    variables = []
    for definition in PROVIDERS.values():
        if definition.url_variable:
            variables.append(definition.url_variable)
        variables.extend(definition.key_variables)
    return variables
