"""What a form needs to edit an endpoint without ever holding one of its secrets."""

from collections.abc import Mapping
from typing import Any

from evalcore.jobs.planning.endpoint_models import endpoint_model
from evalcore.jobs.planning.endpoint_sources import parse_endpoint
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.providers.endpoint.secrets import Kept
from evalcore.providers.endpoint.unsaved_secrets import MissingSecret, UnsavedSecrets
from evalcore.records.curl.endpoint import endpoint_of
from evalcore.records.curl.request import read_curl
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.endpoints import Endpoint
from evalcore.records.files import Upload
from evalcore.records.models import Settings
from evalcore.store import Store
from evalcore.workspace.endpoints import TEST_SECONDS, Endpoints, EndpointSource

__all__ = ["EndpointEditor", "MissingSecret"]


class EndpointEditor(Endpoints):
    """The workspace's endpoints as one visitor sees them, made by `workspace.endpoints.editor()`.

    It holds in memory the secrets that the visitor has entered, so that `test`, `read` and `save`
    also take endpoints whose secrets are not saved yet. It reads no file and no variable.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        super().__init__(store, inputs)
        self._unsaved = UnsavedSecrets(store.home)

    def hide(self, endpoint: Mapping[str, Any] | Upload) -> Endpoint:
        """Take the secrets out of an endpoint.

        Args:
            endpoint: Its fields, or its uploaded file.

        Returns:
            The endpoint with a mark in the place of each secret and each variable.

        Raises:
            EvalcoreError: It is not valid.
        """
        if isinstance(endpoint, Upload):
            return self._unsaved.hide(parse_endpoint(endpoint))
        return self._unsaved.hide(Endpoint.parse(endpoint, "The endpoint"))

    def read_curl(self, command: str) -> tuple[Endpoint, list[str]]:
        """Read a pasted curl command, without running it.

        Args:
            command: The command, as it was written for bash, PowerShell or the Windows prompt.

        Returns:
            Its request as `hide` gives it, and a note for each part that was left out.

        Raises:
            EvalcoreError: It cannot be read, or needs a file or another program.
        """
        request = read_curl(command)
        return self._unsaved.hide(endpoint_of(request)), request.notes

    def missing(self, endpoint: Endpoint) -> list[MissingSecret]:
        """List the secrets that must be entered before an endpoint can be tested or saved.

        Args:
            endpoint: An endpoint with marks.

        Returns:
            Those that were variables, were given for another host, or are no longer held.
        """
        return self._unsaved.missing(endpoint)

    def enter(self, endpoint: Endpoint, missing: MissingSecret, value: str) -> Endpoint:
        """Supply a missing secret.

        Args:
            endpoint: An endpoint with marks.
            missing: One of its missing secrets.
            value: The secret. For basic authentication it may be name:password.

        Returns:
            The endpoint with that secret's mark.

        Raises:
            EvalcoreError: The value cannot be sent in its place.
        """
        return self._unsaved.enter(endpoint, missing, value)

    def test_case(
        self, endpoint: Endpoint, settings: Settings, dataset: Dataset, case: Case
    ) -> tuple[EndpointResponse, dict[str, Any]]:
        """Send one case as a run would, without retries. Nothing is stored.

        Args:
            endpoint: An endpoint with marks.
            settings: Its system text, prompt and tools.
            dataset: The dataset that the case belongs to.
            case: The case.

        Returns:
            The response, and the value that was sent for each placeholder.

        Raises:
            EvalcoreError: The request names a column that the dataset lacks, or no response came.
        """
        from evalcore.guard.endpoint_check import send_test_request

        stored, secrets = self._separate(endpoint)
        model = endpoint_model(stored, stored.origin, settings, None)
        values = PromptBuilder(model, dataset).request(case, 0).values or {}
        return send_test_request(stored, secrets, values, TEST_SECONDS), values

    def _separate(self, source: EndpointSource) -> tuple[Endpoint, Kept]:
        return self._unsaved.separate(Endpoint.parse(source, "The endpoint"))
