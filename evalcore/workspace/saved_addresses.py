"""Turning an address that was typed for one command into a connection that a saved model can name."""

from itertools import count

from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.registry import provider_definition, takes_base_url
from evalcore.records.text import as_typed, find_name
from evalcore.store import Store
from evalcore.workspace.models import Models


def at_saved_address(store: Store, models: Models, model: str, base_url: str | None) -> str:
    """Return a PROVIDER:NAME that means, without `base_url`, what `model` means with it.

    If no connection has that address, one is saved. A price that was set for the model follows it.
    """
    resolver = ModelResolver(store)
    provider, _, name = as_typed(model).partition(":")
    typed = resolver.connection(provider.strip(), base_url)
    if not base_url or not takes_base_url(typed.name):
        return model
    with store.database.locked():
        connections = resolver.connections()
        for connection in connections.values():
            if (connection.kind, connection.base_url) == (typed.kind, typed.base_url):
                return f"{connection.name}:{name}"
        stem = provider_definition(typed.kind).suggested_connection_name
        candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        free_name = next(each for each in candidates if not find_name(each, connections))
        models.connect(free_name, typed.kind, base_url)
        if price := models.price(model):
            models.set_price(f"{free_name}:{name}", price)
    return f"{free_name}:{name}"
