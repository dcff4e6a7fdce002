"""Making the model that calls an endpoint."""

from evalcore.records.endpoints import ENDPOINT, Endpoint
from evalcore.records.models import Connection, Model, Price, Settings

APPLIED_SETTINGS = ("system", "prompt", "tools")
"""The settings that shape what an endpoint is sent. Any other belongs in its body."""


def endpoint_model(
    endpoint: Endpoint, label: str, settings: Settings, price: Price | None
) -> Model:
    """The model for a stored endpoint.

    It is paid if its cost can be known: because it reports that, or its tokens and has a `price`.
    """
    if endpoint.cost or not (endpoint.input_tokens or endpoint.output_tokens):
        price = None
    connection = Connection(
        name=label,
        kind=ENDPOINT,
        base_url=endpoint.origin,
        requests_per_minute=endpoint.requests_per_minute,
    )
    return Model(
        label=label,
        source="provider",
        name=endpoint.name,
        connection=connection,
        endpoint=endpoint,
        paid=bool(endpoint.cost) or bool(price and (price.input or price.output)),
        price=price,
        price_given=price is not None,
        **{name: getattr(settings, name) for name in APPLIED_SETTINGS},
    )
