"""From the names that users give models to all that a call needs."""

from evalcore.providers.endpoints import NEEDS_KEY, clean_url, is_loopback, usual_url
from evalcore.providers.keys import KeyRing
from evalcore.providers.prices import list_price
from evalcore.providers.registry import require_usable
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import (
    DEFAULT_MAX_TOKENS,
    PROVIDERS,
    Connection,
    Model,
    Price,
    SavedModel,
    Settings,
)
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.text import find_name, listing
from evalcore.scorers.functions import function_name
from evalcore.store import Store


class ModelResolver:
    """The connections, saved models and prices of a workspace."""

    def __init__(self, store: Store) -> None:
        self._documents = store.documents
        self.keys = KeyRing(store.home)
        self.saved_connections = store.documents.collection("connection", Connection)
        self.saved_models = store.documents.collection("model", SavedModel)

    def connections(self) -> dict[str, Connection]:
        """The providers at their usual addresses, and the saved connections."""
        usual: dict[str, Connection] = {
            kind: Connection(name=kind, kind=kind, base_url=usual_url(kind)) for kind in PROVIDERS
        }
        return {**usual, **self.saved_connections.all()}

    def connection(self, name: str, base_url: str | None = None) -> Connection:
        """The connection of that name. `base_url` applies to `compatible` alone."""
        known = self.connections()
        found = find_name(name, known)
        if found is None:
            raise EvalcoreError(
                f"There is no provider or connection “{name}”. Use {listing(known)}."
            )
        if found == "compatible" and base_url:
            return known[found].replace(base_url=clean_url("compatible", base_url))
        return known[found]

    def price(self, connection: Connection, name: str) -> Price | None:
        """The user's price for a model, or else its list price."""
        own = self._documents.settings().prices.get(f"{connection.name}:{name}")
        own_server = connection.kind == "copilot" and connection.base_url
        return own or (None if own_server else list_price(connection.kind, name))

    def model(
        self,
        written: str | Function,
        settings: Settings,
        base_url: str | None = None,
        price: Price | None = None,
        *,
        override_price: bool = True,
    ) -> Model:
        """Resolve PROVIDER:NAME, a saved model's name or a function.

        A saved model keeps its own settings, so that it means the same in every run, and takes
        from `settings` only those that it leaves open.
        """
        chosen = settings.chosen()
        if not isinstance(written, str):
            name = function_name(written)
            return Model.model_validate(
                {"label": name, "source": "function", "name": name, **chosen}
            )
        label = written = written.strip()
        saved = self.saved_models.all()
        if found := ":" not in written and find_name(written, saved):
            label, written, chosen = found, saved[found].model, chosen | saved[found].chosen()
        provider, _, name = (part.strip() for part in written.partition(":"))
        if not name:
            raise EvalcoreError(
                f"“{written}” is not a model. Write PROVIDER:NAME, as in openai:gpt-6-luna"
                + (f", or one of the saved {listing(saved)}." if saved else ".")
            )
        connection = self.connection(provider, base_url)
        require_usable(connection, self.keys)
        if connection.kind == "copilot" and chosen.keys() & {"temperature", "top_p", "seed"}:
            raise EvalcoreError("Copilot takes no temperature, top_p or seed.")
        known = self.price(connection, name)
        price = (price or known) if override_price else (known or price)
        paid = self._is_paid(connection, name, price)
        if paid:
            chosen.setdefault("max_tokens", DEFAULT_MAX_TOKENS)
        return Model.model_validate(
            {"label": label, "source": "provider", "name": name, **chosen}
            | {"connection": connection, "paid": paid, "price": price}
        )

    def judge(
        self, written: str | Function, options: ProviderOptions, *, alone: bool = True
    ) -> Model:
        """A judge. Beside contenders, it takes the command's price only if it has none."""
        settings = Settings(max_tokens=options.judge_max_tokens)
        price, override = options.judge_price or options.price, alone or bool(options.judge_price)
        judge = self.model(written, settings, options.base_url, price, override_price=override)
        cap = options.judge_max_tokens or judge.max_tokens
        return judge.replace(prompt=None, max_tokens=cap)

    def _is_paid(self, connection: Connection, name: str, price: Price | None) -> bool:
        """Only a model on this machine, with no key and no price, is taken to be free."""
        if price is not None:
            return price.input > 0 or price.output > 0
        in_cloud = connection.kind == "ollama" and name.endswith("cloud")
        has_key = connection.kind in NEEDS_KEY or bool(self.keys.get(connection))
        return in_cloud or has_key or not is_loopback(connection.base_url)
