"""Reading the endpoints that a command or a Python program gives, and keeping their secrets."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.providers.endpoint.secrets import EndpointSecrets, Kept
from evalcore.records.endpoint_templates import parse_endpoint_yaml
from evalcore.records.endpoints import ENDPOINT, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, load
from evalcore.records.models import Connection, Model
from evalcore.records.options import ModelReference
from evalcore.records.text import as_typed, find_name, quoted
from evalcore.store import Store

_MAX_FILE_BYTES = 1_000_000
FILE_ENDINGS = (".yaml", ".yml", ".json")


def parse_endpoint(file: Upload) -> Endpoint:
    """Read an endpoint from YAML or JSON. Its secrets and variables are still as they were written."""
    subject = f"The endpoint {file.name}"
    text = load(file, _MAX_FILE_BYTES).data.decode("utf-8-sig", errors="replace")
    data = parse_endpoint_yaml(text, subject)
    if not isinstance(data, dict):
        raise EvalcoreError(
            f"{subject} must hold “url”, and may hold “headers”, “body” and “answer”."
        )
    return Endpoint.parse(data, subject)


def endpoint_file_in(store: Store, reference: str) -> str | None:
    """The FILE of endpoint:FILE. For any other name of a model it is None."""
    provider, colon, file = (part.strip() for part in as_typed(reference).partition(":"))
    if not colon or provider.lower() != ENDPOINT:
        return None
    connections = store.documents.collection("connection", Connection).names()
    if find_name(provider, connections) and not file.lower().endswith(FILE_ENDINGS):
        return None  # The workspace has a connection that is called "endpoint".
    return file


class EndpointSources:
    """Turns files and Python values into endpoints that may be stored.

    Files and variables are read only if `inputs` may read files, which the dashboard's never may.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs
        self._secrets = EndpointSecrets(store.home)

    def resolve(self, models: Sequence[ModelReference]) -> list[ModelReference]:
        """Put each endpoint:FILE and each endpoint into its stored form. Other models stay as they are."""
        files = {
            position: file
            for position, model in enumerate(models)
            if isinstance(model, str) and (file := endpoint_file_in(self._store, model)) is not None
        }
        resolved = list(models)
        for position, model in enumerate(models):
            if isinstance(model, Endpoint):
                endpoint, secrets = self.separate(model)
                parts = urlsplit(endpoint.url)
                name = parts.netloc + parts.path.partition("{")[0].rstrip("/")
            elif position in files:
                endpoint, secrets = self.read(files[position])
                name = self._name_of(files[position], files.values())
            else:
                continue
            self._secrets.keep(secrets)
            resolved[position] = endpoint = endpoint.replace(name=endpoint.name or name[-100:])
            if position in files and (path := self._inputs.file(files[position])):
                self._secrets.note_file(endpoint, path.resolve())
        return resolved

    def separate(self, endpoint: Endpoint) -> tuple[Endpoint, Kept]:
        """Check an endpoint, and take its secrets out. Nothing is written."""
        return self._secrets.separate(endpoint, reads_variables=self._inputs.folder is not None)

    def read(self, file: str | Path) -> tuple[Endpoint, Kept]:
        """Do as `separate` does, for the endpoint in a file."""
        if not str(file):
            raise EvalcoreError("Name the endpoint's file, as in endpoint:bot.yaml.")
        if self._inputs.folder is None:
            raise EvalcoreError(
                f"The dashboard reads no files, so it cannot use the endpoint in {quoted(str(file))}. "
                "Save the endpoint on the Models page, and choose it by its name."
            )
        path = self._inputs.file(file)
        if path is None:
            raise EvalcoreError(f"There is no endpoint file {quoted(str(file))}.")
        written = parse_endpoint(load(path, _MAX_FILE_BYTES))
        return self._secrets.separate(written, reads_variables=True, file=path.resolve())

    def renew_secrets(self, models: Iterable[Model]) -> None:
        """Read the credentials of earlier runs' endpoints again, from their variables and files.

        Nothing else is taken from a file, so that a run never mixes two versions of a service.
        """
        for endpoint in self._local_endpoints(models):
            file = self._secrets.file_of(endpoint)
            if file is None or not file.is_file():
                self._secrets.read_variables_again(endpoint.marks)
            # The file says which host its variables are now meant for.
            elif now := self._as_it_is_now(endpoint):
                self._secrets.keep(now[1])

    def changed_file_notes(self, models: Iterable[Model]) -> list[str]:
        """A sentence for each endpoint whose file has been edited since it was read."""
        return [
            f"The file of “{endpoint.name}” has changed. The request stays as it was before, "
            "and only new credentials are taken from the file. To use the rest, run the file anew."
            for endpoint in self._local_endpoints(models)
            if (now := self._as_it_is_now(endpoint)) and not endpoint.answers_like(now[0])
        ]

    def _local_endpoints(self, models: Iterable[Model]) -> list[Endpoint]:
        """The models' endpoints, or none if files and variables may not be read."""
        if self._inputs.folder is None:
            return []
        return list(dict.fromkeys(model.endpoint for model in models if model.endpoint))

    def _as_it_is_now(self, endpoint: Endpoint) -> tuple[Endpoint, Kept] | None:
        """What an endpoint's file now holds, or None if there is no such file or it is not valid."""
        file = self._secrets.file_of(endpoint)
        if file and file.is_file():
            with suppress(EvalcoreError):
                return self.read(file)
        return None

    def _name_of(self, file: str, all_files: Iterable[str]) -> str:
        """A file's path from the current folder without its ending, or elsewhere only its own name."""
        folder = (self._inputs.folder or Path()).absolute()
        path = Path(os.path.normpath(folder / Path(file).expanduser()))
        if path.is_relative_to(folder):
            return path.relative_to(folder).with_suffix("").as_posix()
        has_namesake = any(other != file and Path(other).stem == path.stem for other in all_files)
        return f"{path.parent.name}/{path.stem}" if has_namesake else path.stem
