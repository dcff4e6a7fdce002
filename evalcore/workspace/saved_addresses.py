"""Turning an address that was typed for one command into a connection that a saved model can name."""

from contextlib import suppress

from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.registry import takes_base_url
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection
from evalcore.records.text import as_typed
from evalcore.store import Store
from evalcore.workspace.models import Models


def at_known_address(store: Store, model: str, base_url: str | None) -> str:
    """Return a compatible:NAME as CONNECTION:NAME if a connection has its address, or as it is."""
    resolver = ModelResolver(store)
    typed = _typed_connection(resolver, model, base_url)
    if typed and (saved := resolver.saved_at(typed)):
        return f"{saved.name}:{as_typed(model).partition(':')[2].strip()}"
    return model


def at_saved_address(store: Store, models: Models, model: str, base_url: str | None) -> str:
    """Return a PROVIDER:NAME that means, without `base_url`, what `model` means with it.

    If no connection has that address, one is saved. The prices that held at the address follow it.
    """
    resolver = ModelResolver(store)
    typed = _typed_connection(resolver, model, base_url)
    if not base_url or typed is None:
        return model
    with store.database.locked():
        known = resolver.saved_at(typed)
        name = models.providers()[typed.kind].connection_name
        saved = known or models.connect(name, typed.kind, base_url)
        prices = store.documents.settings().prices
        for priced, price in prices.items():
            provider, _, model_name = priced.partition(":")
            if provider == typed.name and f"{saved.name}:{model_name}" not in prices:
                models.set_price(f"{saved.name}:{model_name}", price)
    if known is None:
        with suppress(EvalcoreError):  # Not every server lists its models.
            models.on_offer(saved.name)
    return at_known_address(store, model, base_url)


def _typed_connection(
    resolver: ModelResolver, model: str, base_url: str | None
) -> Connection | None:
    """The connection that `base_url` makes for a model, if the model's provider takes an address."""
    provider, colon, _ = as_typed(model).partition(":")
    if base_url and colon and takes_base_url(provider.strip().lower()):
        return resolver.connection(provider.strip(), base_url)
    return None
