"""What must be said about a provider so that it can be configured, priced and called."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress

from evalcore.providers.base import Provider
from evalcore.providers.dialect import Dialect
from evalcore.providers.endpoints import is_loopback, require_valid_url
from evalcore.providers.prices import list_price
from evalcore.records.addresses import hidden_address
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection, Price
from evalcore.records.text import as_typed


class ProviderDefinition(ABC):
    """All that sets one provider apart from the others.

    A subclass gives `name`, `title` and `open`, and overrides whichever defaults do not fit. A
    provider with a JSON API subclasses `HttpProviderDefinition` instead.
    """

    name: str
    """What users write as PROVIDER in PROVIDER:NAME. Runs store it, so it must never change."""
    title: str
    """What the Models page calls the provider."""
    short_title: str = ""
    """What messages call the provider, if not `title`."""
    suggested_connection_name: str = ""
    """The name that the Models page proposes for a new connection, if not `name`."""

    default_url: str = ""
    """The vendor's own address, if it has one."""
    url_variable: str = ""
    """The environment variable that takes the place of `default_url`."""
    needs_address: bool = True
    takes_base_url: bool = False
    """Whether a command's `base_url` option gives this provider its address."""

    key_variables: tuple[str, ...] = ()
    """The environment variables that may hold the key. The first one that is set is used."""
    needs_key: bool = False

    takes_context: bool = False
    """Whether a connection's `context_tokens` is sent to the server."""

    price_list_name: str = ""
    """The provider's id in the genai-prices library. Without one, no model has a list price."""
    unsupported_settings: tuple[str, ...] = ()
    """The fields of `Settings` that the provider cannot apply, and that are therefore refused."""
    takes_tools = True
    """Whether its models can be offered tools, and give their calls back without running them."""

    @abstractmethod
    def open(self, connection: Connection, key: str | None) -> Provider:
        """Make the object that sends the calls."""

    def usual_url(self) -> str:
        """The address in the provider's variable, or else its default one, as it may be stored.

        Raises:
            EvalcoreError: The variable holds no valid address. The message names it.
        """
        try:
            url = self.clean_url(os.environ.get(self.url_variable, ""))
        except EvalcoreError as error:
            raise EvalcoreError(f"The variable {self.url_variable} is not valid. {error}") from None
        return hidden_address(url or self.clean_url(self.default_url))

    def clean_url(self, url: str) -> str:
        """Turn an address, however the user wrote it, into the base to which paths are added."""
        url = as_typed(url).rstrip("/").removesuffix("/chat/completions")
        if not url:
            return ""
        url = self.expand_short_url(url)
        require_valid_url(url)
        return self.api_base(url)

    def expand_short_url(self, url: str) -> str:
        """Write out a short form of address that the provider allows, such as a bare host."""
        return url

    def api_base(self, url: str) -> str:
        """Add to or remove from the path of a valid address, so that the API's paths follow it."""
        return url

    @property
    def main_key_variable(self) -> str:
        """The key variable that messages name. It is empty if the provider has none."""
        return self.key_variables[0] if self.key_variables else ""

    @property
    def key_advice(self) -> str:
        """The variables to name when the server refuses a key."""
        return self.main_key_variable

    def key_variables_for(self, connection: Connection) -> tuple[str, ...]:
        """The variables whose key may be sent to this connection.

        A key in the environment is meant for the usual address, and never goes to another.
        """
        with suppress(EvalcoreError):  # A variable that is not valid names no address.
            if connection.base_url == self.usual_url():
                return self.key_variables
        return ()

    def require_installed(self) -> None:  # noqa: B027  Most providers have nothing to check.
        """Refuse the provider if it needs an optional package that is not installed."""

    def require_supported(self, settings: Collection[str]) -> None:
        """Refuse these names of settings if the provider cannot apply one of them."""
        if "tools" in settings and not self.takes_tools:
            raise EvalcoreError(f"{self.short_title or self.title} cannot be given tools.")
        if not any(name in settings for name in self.unsupported_settings):
            return
        *others, last = self.unsupported_settings
        names = f"{', '.join(others)} or {last}" if others else last
        raise EvalcoreError(f"{self.short_title or self.title} takes no {names}.")

    def list_price(self, connection: Connection, model_name: str) -> Price | None:
        """The published price of a model on this connection, if one is known."""
        if not self.price_list_name:
            return None
        return list_price(self.price_list_name, model_name)

    def default_concurrency(self, connection: Connection) -> int | None:
        """The calls that the server works on at once, if it queues any more than that."""
        return None

    def is_paid(self, connection: Connection, model_name: str, *, has_key: bool) -> bool:
        """Whether a model whose price is unknown may cost money.

        Only a model on this machine that is called without a key is taken to be free.
        """
        return self.needs_key or has_key or not is_loopback(connection.base_url)


class HttpProviderDefinition(ProviderDefinition):
    """A provider with a JSON API, which needs only a `Dialect` over the shared HTTP code."""

    dialect: type[Dialect]
    """Each connection gets its own instance, which may keep what it learns about the server."""

    def open(self, connection: Connection, key: str | None) -> Provider:
        from evalcore.providers.http import HttpProvider

        return HttpProvider(connection, key, self.dialect(), key_advice=self.key_advice)
