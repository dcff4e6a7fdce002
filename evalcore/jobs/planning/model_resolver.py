"""Turning the names that users give models into all that a call needs."""

from contextlib import suppress

from evalcore.jobs.planning.endpoint_models import endpoint_model
from evalcore.jobs.planning.endpoint_sources import FILE_ENDINGS, endpoint_file_in
from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.providers.endpoint.secrets import EndpointSecrets
from evalcore.providers.keys import KeyRing
from evalcore.providers.registry import (
    PROVIDERS,
    find_key,
    provider_definition,
    require_usable,
    takes_base_url,
)
from evalcore.records.addresses import gate_addresses, has_hidden_part
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import (
    DEFAULT_MAX_TOKENS,
    Connection,
    Model,
    Price,
    Settings,
)
from evalcore.records.options import Function, ModelReference, ProviderOptions, RunOptions
from evalcore.records.text import as_typed, find_name, listing, quoted
from evalcore.scorers.functions import function_name
from evalcore.store import Store


class ModelResolver:
    """A look-up of models among a workspace's connections, saved models and prices."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.endpoint_secrets = EndpointSecrets(store.home)
        self._documents = store.documents
        self.keys = KeyRing(store.home)
        self.saved_connections = store.documents.collection("connection", Connection)
        self.saved_models = SavedModels(store)

    def connections(self) -> dict[str, Connection]:
        """Each provider at its usual address, and the saved connections, which take precedence.

        A provider whose address variable is not valid is left out, and `connection` says why.
        """
        usual = {}
        for name, definition in PROVIDERS.items():
            with suppress(EvalcoreError):
                usual[name] = Connection(name=name, kind=name, base_url=definition.usual_url())
        return usual | self.saved_connections.all()

    def connection(self, name: str, base_url: str | None = None) -> Connection:
        """Find a connection by name. `base_url` applies only to a provider that takes it."""
        saved = self.saved_connections.all()
        names = list(PROVIDERS | saved)
        exact_name = find_name(name, names)
        if exact_name is None:
            raise EvalcoreError(
                f"There is no provider or connection “{name}”. Use {listing(names)}."
            )
        connection = saved.get(exact_name) or Connection(name=exact_name, kind=exact_name)
        if base_url and takes_base_url(exact_name):
            return connection.replace(base_url=self.address(exact_name, base_url))
        if exact_name in saved:
            return connection
        return connection.replace(base_url=PROVIDERS[exact_name].usual_url())

    def saved_at(self, connection: Connection) -> Connection | None:
        """The saved connection to the same server, if there is one. Its own name comes first."""
        saved = self.saved_connections.all()
        for each in (saved.get(connection.name), *saved.values()):
            if each and each.server == connection.server:
                return each
        return None

    def address(self, kind: str, url: str) -> str:
        """Turn an address that a user gave for a provider into the form that may be stored.

        If a part of it is to be hidden, the whole address is kept with the keys.
        """
        url = provider_definition(kind).clean_url(url)
        return url if has_hidden_part(url) else self.keys.keep_address(url)

    def hide_addresses(self, gate_text: str) -> str:
        """Put each `base_url` in a gate's text into the form that may be stored."""
        for url in gate_addresses(gate_text):
            gate_text = gate_text.replace(url, self.keys.keep_address(as_typed(url)))
        return gate_text

    def price(self, connection: Connection, name: str) -> Price | None:
        """The user's price for a model, or else its list price.

        At a typed address, a price that is set for a saved connection to that server holds too.
        """
        prices = self._documents.settings().prices
        saved = self.saved_at(connection) if takes_base_url(connection.name) else None
        for each in (connection, saved):
            if each and (users_price := prices.get(f"{each.name}:{name}")):
                return users_price
        if connection.kind not in PROVIDERS:
            return None
        return PROVIDERS[connection.kind].list_price(connection, name)

    def model(
        self,
        reference: ModelReference,
        settings: Settings,
        base_url: str | None = None,
        price: Price | None = None,
        *,
        override_price: bool = True,
    ) -> Model:
        """Resolve PROVIDER:NAME, a saved model's NAME or NAME@VERSION, a stored endpoint or a function.

        A saved model keeps its own settings, so that it means the same in every run, and takes
        from `settings` only those that it leaves open. Without `override_price`, `price` is used
        only for a model whose price is not known.
        """
        chosen_settings = settings.chosen()
        if isinstance(reference, Endpoint):
            return self._endpoint_model(reference, reference.name, settings, price)
        if not isinstance(reference, str):
            name = function_name(reference)
            return Model.model_validate(
                {"label": name, "source": "function", "name": name, **chosen_settings}
            )

        label = reference = as_typed(reference)
        saved = self.saved_models.find(reference)
        if saved:
            label = self.saved_models.label(reference, saved)
            reference = saved.model
            chosen_settings |= saved.chosen()
        if saved and saved.endpoint:
            endpoint = saved.endpoint.replace(name=saved.name)
            price = price or self._documents.settings().prices.get(saved.priced_as)
            model = self._endpoint_model(endpoint, label, settings.replace(**saved.chosen()), price)
            return model.replace(saved_name=saved.name, version=saved.version)
        if endpoint_file_in(self._store, reference) is not None:
            raise EvalcoreError(
                f"{quoted(reference)} names an endpoint's file, which cannot be used here. Save the "
                "endpoint on the Models page or with workspace.endpoints.save, and use its name."
            )
        connection_name, name = self._split_reference(reference)

        connection = self.connection(connection_name, base_url)
        require_usable(connection, self.keys)
        provider_definition(connection.kind).require_supported(chosen_settings)
        known_price = self.price(connection, name)
        price_given = price is not None and (override_price or not known_price)
        if not price_given:
            price = known_price
        paid = self.is_paid(connection, name, price)
        if paid and "max_tokens" not in chosen_settings:
            chosen_settings |= {"max_tokens": DEFAULT_MAX_TOKENS, "cap_is_default": True}
        return Model.model_validate(
            {
                "label": label,
                "source": "provider",
                "name": name,
                "connection": connection,
                "paid": paid,
                "price": price,
                "price_given": price_given,
                "address_given": bool(base_url) and takes_base_url(connection.name),
                "saved_name": saved.name if saved else None,
                "version": saved.version if saved else None,
                **chosen_settings,
            }
        )

    def models(self, options: RunOptions) -> list[Model]:
        """Resolve each of the models that a command's options name, under its settings."""
        return [
            self.model(name, options, options.base_url, options.price) for name in options.models
        ]

    def judge(
        self, reference: str | Function, options: ProviderOptions, *, alone: bool = True
    ) -> Model:
        """Resolve a judge. `alone` says that it is the only model that the command calls.

        Beside other models, the command's `price` is meant for them, and the judge takes it only
        if its own price is not known.
        """
        if isinstance(reference, str) and self._is_endpoint(as_typed(reference)):
            raise EvalcoreError(
                f"{quoted(reference)} is an endpoint, which can answer cases but cannot judge. A "
                "judge must follow Evalcore's own instructions, so choose a provider's model."
            )
        judge = self.model(
            reference,
            Settings(max_tokens=options.judge_max_tokens),
            base_url=options.base_url,
            price=options.judge_price or options.price,
            override_price=alone or options.judge_price is not None,
        )
        return judge.replace(prompt=None, max_tokens=options.judge_max_tokens or judge.max_tokens)

    def is_paid(self, connection: Connection, name: str, price: Price | None) -> bool:
        """Whether calls to a model at this price may cost money."""
        if price is not None:
            return price.input > 0 or price.output > 0
        has_key = bool(find_key(connection, self.keys))
        return provider_definition(connection.kind).is_paid(connection, name, has_key=has_key)

    def _endpoint_model(
        self, endpoint: Endpoint, label: str, settings: Settings, price: Price | None
    ) -> Model:
        self.endpoint_secrets.of(endpoint)  # It refuses an endpoint whose secret is missing.
        return endpoint_model(endpoint, label, settings, price)

    def _is_endpoint(self, reference: str) -> bool:
        if saved := self.saved_models.find(reference):
            return saved.endpoint is not None
        return endpoint_file_in(self._store, reference) is not None

    def _split_reference(self, reference: str) -> tuple[str, str]:
        """Split PROVIDER:NAME. If it is not of that form, the error offers the saved models."""
        connection_name, _, model_name = reference.partition(":")
        if not model_name.strip() and reference.lower().endswith(FILE_ENDINGS):
            raise EvalcoreError(
                f"To use a file as a model, write {quoted(f'endpoint:{reference}')}."
            )
        if not model_name.strip():
            message = f"“{reference}” is not a model. Write PROVIDER:NAME, as in openai:gpt-6-luna"
            if saved_names := list(self.saved_models.all()):
                message += f", or one of the saved {listing(saved_names)}"
            raise EvalcoreError(f"{message}.")
        return connection_name.strip(), model_name.strip()
