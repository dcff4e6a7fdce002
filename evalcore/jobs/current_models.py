"""Bringing the stored models of earlier work up to date with their connections and prices.

What shapes a model's answers stays as it was stored: its name, its prompt and its settings.
"""

from collections.abc import Iterable, Sequence

from evalcore.jobs.planning.endpoint_models import endpoint_model
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.registry import provider_definition, takes_base_url
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import DEFAULT_MAX_TOKENS, Connection, Model, Price
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import RunSpec
from evalcore.reports.sentences.resuming import model_changes
from evalcore.store import Store


class CurrentModels:
    """Gives each model its connection's present address, limits and price.

    An address or a price that the first command gave is kept, unless `changes` gives another.
    """

    def __init__(self, store: Store, changes: ProviderOptions) -> None:
        self._resolver = ModelResolver(store)
        self._changes = changes

    def judges(self, models: Iterable[Model]) -> list[Model]:
        """The models of a job that only judges."""
        price = self._changes.judge_price or self._changes.price
        return [self._current(model, price) for model in models]

    def spec(self, spec: RunSpec) -> RunSpec:
        """A run's settings, with the models that it calls brought up to date."""
        model, scoring = spec.model, spec.scoring
        generates = model.source != "recorded" and not spec.outputs_from
        if generates:
            model = self._current(model, self._changes.price)
        if scoring.judge:
            price = self._changes.judge_price
            # As in a new run, the command's price is for the judge only if it has no other.
            if price is None and (not generates or scoring.judge.price is None):
                price = self._changes.price
            scoring = scoring.replace(judge=self._current(scoring.judge, price))
        return spec.replace(model=model, scoring=scoring)

    def notes_on_judges(self, models: Sequence[Model]) -> list[str]:
        """What `judges` changes, in sentences."""
        return model_changes(models, self.judges(models))

    def notes_on_specs(self, specs: Sequence[RunSpec]) -> list[str]:
        """What `spec` changes in any of these, in sentences."""
        stored = [model for spec in specs for model in spec.called_models]
        current = [model for spec in specs for model in self.spec(spec).called_models]
        return model_changes(stored, current)

    def _current(self, model: Model, new_price: Price | None) -> Model:
        if model.connection is None:
            return model
        if model.endpoint:
            return self._current_endpoint(model, model.endpoint, new_price)
        connection = self._connection(model, model.connection)
        price = new_price or model.price
        if new_price is None and not model.price_given:
            price = self._resolver.price(connection, model.name) or model.price
        has_new_address = bool(self._changes.base_url) and takes_base_url(connection.name)
        model = model.replace(
            connection=connection,
            price=price,
            paid=self._resolver.is_paid(connection, model.name, price),
            address_given=model.address_given or has_new_address,
            price_given=model.price_given or new_price is not None,
        )
        if model.paid and model.max_tokens is None:  # Without a cap, no budget could be kept.
            return model.replace(max_tokens=DEFAULT_MAX_TOKENS, cap_is_default=True)
        return model

    def _current_endpoint(self, model: Model, endpoint: Endpoint, new_price: Price | None) -> Model:
        """An endpoint keeps its address, because another one may be another version of a service."""
        if new_price is None:
            return model
        priced = endpoint_model(endpoint, model.label, model, new_price)
        return model.replace(price=priced.price, price_given=priced.price_given, paid=priced.paid)

    def _connection(self, model: Model, stored: Connection) -> Connection:
        if model.address_given and not takes_base_url(stored.name):
            return stored  # A gate wrote this connection out, so the workspace need not have it.
        definition = provider_definition(stored.kind)
        saved = self._resolver.saved_connections.get(stored.name)
        if saved is None and stored.name != stored.kind:
            raise EvalcoreError(
                f"The connection “{stored.name}”, through which {model.label} was called, has been "
                "removed. Add it again under that name on the Models page."
            )
        if saved and saved.kind != stored.kind:
            raise EvalcoreError(
                f"The connection “{stored.name}” now leads to another provider than when "
                f"{model.label} was called through it. Change it back, or start anew."
            )
        base_url = self._changes.base_url
        if not base_url and model.address_given:
            base_url = stored.base_url
        current = self._resolver.connection(stored.name, base_url)
        # The work may have begun where the provider's variable was set. That this process lacks
        # the variable must not send the cases to the vendor's own address.
        is_fallback = current.base_url == definition.clean_url(definition.default_url)
        if saved is None and is_fallback:
            return stored
        return current


def require_use_of_address(models: Iterable[Model], changes: ProviderOptions) -> None:
    """Refuse a new address that none of these models would take."""
    names = [model.connection.name for model in models if model.connection]
    if changes.base_url and names and not any(map(takes_base_url, names)):
        raise EvalcoreError(
            f"The server's address ({Hint.BASE_URL}) applies to compatible:NAME alone. For any "
            "other model, change its connection on the Models page."
        )
