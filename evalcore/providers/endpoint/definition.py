"""The kind of connection through which an endpoint is called."""

from evalcore.providers.base import Provider
from evalcore.providers.definitions.base import ProviderDefinition
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection

_NOT_A_CONNECTION = (
    "An endpoint is a model of its own, and no connection. Save it on the Models page, or describe "
    "it in a file and name that as endpoint:FILE.yaml."
)


class EndpointDefinition(ProviderDefinition):
    """An endpoint's connection has only its host. The request to send is a part of the model."""

    name = ENDPOINT
    title = "HTTP endpoint"

    def open(self, connection: Connection, key: str | None) -> Provider:
        raise EvalcoreError(_NOT_A_CONNECTION)

    def clean_url(self, url: str) -> str:
        raise EvalcoreError(_NOT_A_CONNECTION)
