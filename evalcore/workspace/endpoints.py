"""Users' own HTTP services: trying them, and saving them as models."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalcore.jobs.planning.endpoint_sources import EndpointSources, parse_endpoint
from evalcore.jobs.planning.endpoint_values import sample_values
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.saved_endpoints import SavedEndpoints
from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.providers.endpoint.echoes import EchoMask
from evalcore.providers.endpoint.secrets import EndpointSecrets, Kept
from evalcore.records.endpoint_files import endpoint_yaml
from evalcore.records.endpoint_replies import EndpointReading, EndpointResponse
from evalcore.records.endpoint_templates import (
    AS_JSON,
    PLACEHOLDER,
    parse_endpoint_yaml,
    placeholders,
    request_texts,
)
from evalcore.records.endpoints import ENDPOINT, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.models import SavedModel
from evalcore.records.text import as_typed, quoted
from evalcore.store import Store
from evalcore.workspace.connections import name_taken
from evalcore.workspace.model_dependents import saved_model_dependents

if TYPE_CHECKING:
    from evalcore.workspace.endpoint_editor import EndpointEditor

EndpointSource = Endpoint | Mapping[str, Any] | Upload | str | Path
"""An endpoint, its fields, or its file."""
TEST_SECONDS = 120.0


class Endpoints:
    """A workspace's endpoints, reached as `workspace.endpoints`.

    A saved endpoint is a saved model, so `workspace.models` lists its versions, restores one and
    deletes it. No method returns a secret: a mark such as `secret~1a2b3c4d` stands in its place. An
    endpoint that is passed back with its marks keeps those secrets, as long as its host is the same.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs
        self._sources = EndpointSources(store, inputs)
        self._models = SavedModels(store)

    def all(self) -> dict[str, SavedModel]:
        """List the saved endpoints.

        Returns:
            The latest version of each saved model that has an `endpoint`, by name.
        """
        return {name: saved for name, saved in self._models.all().items() if saved.endpoint}

    def check(self, endpoint: EndpointSource) -> Endpoint:
        """Check an endpoint. Nothing is sent or stored.

        Args:
            endpoint: An `Endpoint`, a dict of its fields, or its file.

        Returns:
            The endpoint as it may be shown. New secrets are not kept yet, so save what you passed.

        Raises:
            EvalcoreError: It is not valid, or a secret or a variable is missing.
        """
        return self._separate(endpoint)[0]

    def parse_body(self, text: str) -> Any:
        """Read a request's body as a user types it.

        Args:
            text: JSON or YAML, in which a placeholder such as {input} need not be in quotes.

        Returns:
            The value for an endpoint's `body`, which is None for an empty text.

        Raises:
            EvalcoreError: The text is neither JSON nor YAML.
        """
        return parse_endpoint_yaml(text, "The body")

    def columns(self, endpoint: EndpointSource) -> list[str]:
        """List the texts that a test request needs.

        Args:
            endpoint: An `Endpoint`, a dict of its fields, or its file.

        Returns:
            The columns that it names. "input" also stands for {messages}.

        Raises:
            EvalcoreError: As for `check`.
        """
        names = [name.removesuffix(AS_JSON) for name in placeholders(self.check(endpoint))]
        names = ["input" if name.lower() == "messages" else name for name in names]
        return [name for name in dict.fromkeys(names) if name.lower() not in ("history", "tools")]

    def test(
        self, endpoint: EndpointSource, texts: Mapping[str, str], *, timeout: float = TEST_SECONDS
    ) -> EndpointResponse:
        """Send one request, without retries. Nothing is stored, and no budget counts it.

        Args:
            endpoint: An `Endpoint`, a dict of its fields, or its file.
            texts: The text for each of its `columns`. One that is left out is empty.
            timeout: The seconds to wait.

        Returns:
            The response, whatever its status, with the secrets masked. Give it to `read`.

        Raises:
            EvalcoreError: The endpoint is not valid, or no response came.
        """
        from evalcore.guard.endpoint_check import send_test_request

        stored, secrets = self._separate(endpoint)
        return send_test_request(stored, secrets, sample_values(stored, texts), timeout)

    def read(self, endpoint: EndpointSource, response: EndpointResponse) -> EndpointReading:
        """Apply an endpoint's paths to a response, as a run would. Nothing is sent.

        Args:
            endpoint: An `Endpoint`, a dict of its fields, or its file.
            response: What `test` returned. The paths may have changed since.

        Returns:
            The answer or the error, what each path finds, and the fields that can be picked.

        Raises:
            EvalcoreError: As for `check`.
        """
        from evalcore.providers.endpoint.preview import reading_of

        stored, secrets = self._separate(endpoint)
        return reading_of(stored, response, EchoMask(secrets))

    def save(
        self,
        name: str,
        endpoint: EndpointSource,
        *,
        replace: bool = False,
        system: str | None = None,
        prompt: str | None = None,
        tools: object = None,
    ) -> SavedModel:
        """Save an endpoint as a model. Saving the same one again changes nothing.

        A new credential or pace alone makes no new version. It takes the place of the old one.

        Args:
            name: The name, which can then be given wherever a model is asked for.
            endpoint: An `Endpoint`, a dict of its fields, or its file.
            replace: Whether it may become the next version of a different saved model of that name,
                or replace its credential.
            system: A system text, which is sent as {system}, in {messages}, or before the input.
            prompt: A template for what is sent as {input}.
            tools: Tools to send as {tools}.

        Returns:
            The model as it was saved, with its version.

        Raises:
            NameTakenError: Something else is saved under that name.
            EvalcoreError: The name or the endpoint is not valid, or it names no column.
        """
        stored, secrets = self._separate(endpoint)
        if not any(PLACEHOLDER.search(text) for _, text in request_texts(stored)):
            raise EvalcoreError(
                "The request names no column, so every case would be asked the same. Put {input} "
                "into its body or its address, where the case's input belongs."
            )
        settings = {"system": system, "prompt": prompt, "tools": tools}
        fields = {"name": as_typed(name), "model": ENDPOINT, "endpoint": stored, **settings}
        new = SavedModel.parse(fields, "The endpoint")
        if ":" in new.name:
            raise EvalcoreError("A saved model's name cannot hold “:”.")
        saved_endpoints = SavedEndpoints(self._store)
        with self._store.database.locked():
            new = new.replace(name=self._models.name_to_save_as(new.name))
            if not replace and (loss := saved_endpoints.what_would_change(new, secrets)):
                message = f"There is already a saved model {quoted(new.name)}. {loss}"
                raise name_taken(message, saved_model_dependents(self._store, new.name))
            return saved_endpoints.save(new, secrets)

    def to_yaml(self, name: str) -> str:
        """Write a saved endpoint as a file for `--model endpoint:FILE.yaml`.

        Args:
            name: Its name, or NAME@VERSION for an earlier version.

        Returns:
            The file's text, which names a variable in the place of each secret.

        Raises:
            EvalcoreError: No endpoint is saved under that name.
        """
        saved = self._models.find(as_typed(name))
        if saved is None or saved.endpoint is None:
            raise EvalcoreError(f"There is no saved endpoint {quoted(name)}.")
        return endpoint_yaml(saved.endpoint, saved.name)

    def editor(self) -> "EndpointEditor":
        """Begin to edit endpoints, as the Models page does.

        Returns:
            An editor, which reads curl commands and holds secrets that are not saved yet.
        """
        from evalcore.workspace.endpoint_editor import EndpointEditor

        return EndpointEditor(self._store, self._inputs)

    def missing_secret(self, endpoint: Endpoint) -> str | None:
        """Check that a stored endpoint's secrets are at hand, which after a restore they may not be.

        Args:
            endpoint: The endpoint of a saved model or of a run.

        Returns:
            A message that says which secret to enter again, or None if none is missing.
        """
        try:
            EndpointSecrets(self._store.home).of(endpoint)
        except EvalcoreError as error:
            return str(error)
        return None

    def _separate(self, source: EndpointSource) -> tuple[Endpoint, Kept]:
        if isinstance(source, str | Path):
            return self._sources.read(source)
        if isinstance(source, Upload):
            return self._sources.separate(parse_endpoint(source))
        return self._sources.separate(Endpoint.parse(source, "The endpoint"))
