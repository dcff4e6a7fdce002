"""Connections, keys, saved models, prices and spending."""

import re

from evalcore.guard import CallFailed, Guard, call_policy, run_async
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.endpoints import PROVIDER_DEFAULTS, clean_url, require_reachable, usual_url
from evalcore.providers.registry import require_usable
from evalcore.records.base import Record
from evalcore.records.calls import Amount, CallOptions, Limit
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import PROVIDERS, Connection, Price, SavedModel, Settings
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import find_name
from evalcore.store import Store
from evalcore.store.ledger import Ledger


class Offer(Record):
    """The models that a connection listed when it was last asked."""

    names: tuple[str, ...]


class Models:
    """Nothing here ever returns a key."""

    def __init__(self, store: Store) -> None:
        self._store, self._resolver = store, ModelResolver(store)
        self._offers = store.documents.collection("offer", Offer)

    def connections(self) -> dict[str, Connection]:
        """Those that were saved, and the providers whose key is in its variable."""
        saved = self._resolver.saved_connections.all()
        usual = {
            name: connection
            for name, connection in self._resolver.connections().items()
            if connection.base_url and self._resolver.keys.variable(connection)
        }
        return usual | saved

    def key_source(self, connection: Connection) -> str | None:
        """ "pasted", the name of a variable, or None if it has no key."""
        return (
            "pasted"
            if self._resolver.keys.pasted(connection)
            else self._resolver.keys.variable(connection)
        )

    def conventions(self, kind: str) -> tuple[str, str]:
        """A provider's usual address, and the variable for its key."""
        provider = self._resolver.connection(kind).kind
        return usual_url(provider), PROVIDER_DEFAULTS[provider].key_variables[0]

    def connect(
        self, name: str, kind: str, base_url: str = "", key: str | None = None, **limits: int | None
    ) -> Connection:
        """Save a connection. A key pasted before is kept only while the address stays the same."""
        name = name.strip()
        if not re.fullmatch(r"\w[\w .-]{0,49}", name):
            raise EvalcoreError(
                "A connection's name is up to 50 letters, digits, spaces, dots and dashes."
            )
        name = find_name(name, self._resolver.connections()) or name
        if name in PROVIDERS and name != kind:
            raise EvalcoreError(f"“{name}” is another provider's name. Choose a different one.")
        connection = Connection.parse({"name": name, "kind": kind, **limits}, "The connection")
        connection = connection.replace(
            base_url=clean_url(connection.kind, base_url) or usual_url(connection.kind)
        )
        if not connection.base_url and kind != "copilot":
            raise EvalcoreError("Give the server's address, such as http://localhost:8000/v1.")
        self._resolver.keys.set(
            connection, (key or "").strip() or self._resolver.keys.pasted(connection)
        )
        self._resolver.saved_connections.put(name, connection)
        return connection

    def disconnect(self, name: str) -> None:
        """Forget a connection and its key."""
        self._resolver.keys.set(self._resolver.connection(name), None)
        self._resolver.saved_connections.delete(name)

    def on_offer(self, provider: str, base_url: str | None = None) -> list[str]:
        """Ask a provider or connection for its models. This tests its address and key for free."""
        connection = self._resolver.connection(provider, base_url)
        require_usable(connection, self._resolver.keys)
        require_reachable(connection)

        async def ask() -> list[str]:
            async with Guard.open(
                self._store, call_policy(CallOptions(), [], Limit()), Limit()
            ) as guard:
                return await guard.list_models(connection)

        try:
            names = run_async(ask())
        except CallFailed as error:
            raise EvalcoreError(str(error)) from None
        if base_url is None:
            self._offers.put(connection.name, Offer(names=tuple(names)))
        return names

    def choices(self) -> list[str]:
        """The saved models, then PROVIDER:NAME for all that the connections listed last."""
        offers = self._offers.all()
        listed = [
            f"{c}:{name}" for c in self.connections() if c in offers for name in offers[c].names
        ]
        return [*self.saved(), *listed]

    def is_saved(self, connection: str) -> bool:
        """Whether a connection was saved, and is not just a key in a variable."""
        return self._resolver.saved_connections.get(connection) is not None

    def price(self, model: str) -> Price | None:
        """The price of PROVIDER:NAME: the user's, or else the list price."""
        provider, _, name = model.partition(":")
        return self._resolver.price(self._resolver.connection(provider), name)

    def set_price(self, model: str, price: Price | None) -> None:
        """Override the price of PROVIDER:NAME, or go back to the list price."""

        def change(settings: WorkspaceSettings) -> WorkspaceSettings:
            others = {name: old for name, old in settings.prices.items() if name != model}
            return settings.replace(prices=others | ({model: price} if price else {}))

        self._store.documents.change_settings(change)

    def saved(self) -> dict[str, SavedModel]:
        """The models that were saved under a name."""
        return self._resolver.saved_models.all()

    def save(self, name: str, model: str, **settings: object) -> SavedModel:
        """Keep a model with its prompt and settings under a name."""
        saved = SavedModel.parse({"name": name.strip(), "model": model, **settings}, "The model")
        if ":" in saved.name:
            raise EvalcoreError("A saved model's name cannot hold “:”.")
        if ":" not in saved.model:
            raise EvalcoreError("Choose the model, as PROVIDER:NAME.")
        self._resolver.model(model, Settings.model_validate(saved.chosen()))
        self._resolver.saved_models.put(saved.name, saved)
        return saved

    def forget(self, name: str) -> None:
        """Delete a saved model. Its runs stay."""
        self._resolver.saved_models.delete(name)

    def spent_this_month(self) -> Amount:
        """By every command in the workspace, with what calls in flight may yet cost."""
        with Ledger(self._store.home) as ledger:
            return ledger.used()
