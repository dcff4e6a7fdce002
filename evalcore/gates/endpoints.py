"""Endpoints in gates: the name by which a stage finds one, and its file in the zip for CI."""

import re
from collections.abc import Collection
from itertools import count

from evalcore.jobs.planning.saved_endpoints import SavedEndpoints
from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.providers.endpoint.secrets import EndpointSecrets
from evalcore.records.endpoint_files import endpoint_yaml, with_variables
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model, SavedModel
from evalcore.records.text import quoted
from evalcore.store import Store

_MAX_NAME_CHARS = 60


def as_saved_endpoint(store: Store, model: Model) -> Model:
    """Return a run's endpoint under a saved name and version, by which a stage can name it.

    One that came from a file or from Python is saved first, under a name that means nothing else.
    """
    assert model.endpoint
    saved_models = SavedModels(store)
    versions = saved_models.versions(model.saved_name) if model.saved_name else []
    for saved in versions:
        if saved.version == model.version and model.endpoint.answers_like(saved.endpoint):
            return model

    kept = EndpointSecrets(store.home).all()
    if any(mark in kept and kept[mark].from_variable for mark in model.endpoint.marks):
        raise EvalcoreError(
            f"A secret of {quoted(model.label)} came from a variable, and is not kept. Save the "
            "endpoint on the Models page and run it from there, or write “model: endpoint:FILE.yaml” "
            "in a gate file for the command line."
        )
    secrets = EndpointSecrets(store.home).of(model.endpoint)
    endpoints, stem = SavedEndpoints(store), _plain_name(model)
    with store.database.locked():
        for number in count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            name = saved_models.name_in(name) or name
            saved = SavedModel(name=name, model=ENDPOINT, endpoint=model.endpoint)
            if endpoints.what_would_change(saved, secrets) is None:
                break
        saved = endpoints.save(saved, secrets)
    return model.replace(saved_name=saved.name, version=saved.version)


class EndpointFiles:
    """Writes the endpoints of one zip. Two different secrets never get the same variable.

    Attributes:
        advice: A sentence about each variable that the files so far name, by its name.
    """

    def __init__(self, store: Store, taken_variables: Collection[str]) -> None:
        self.advice: dict[str, str] = {}
        self._secrets = EndpointSecrets(store.home)
        self._meanings: dict[str, object] = dict.fromkeys(taken_variables)

    def file_of(self, model: Model) -> tuple[str, str]:
        """Return the name and the text of the file for a model's endpoint."""
        endpoint, stem = model.endpoint, _plain_name(model)
        assert endpoint
        values = [secret.value for secret in self._secrets.of(endpoint).values()]
        for number in count(1):
            name = stem if number == 1 else f"{stem}-{number}"
            _, places = with_variables(endpoint, name)
            meanings = {
                variable: (endpoint.origin, place, values) for variable, place in places.items()
            }
            if all(
                self._meanings.get(key, meaning) == meaning for key, meaning in meanings.items()
            ):
                break
        self._meanings |= meanings
        for variable, place in places.items():
            self.advice[variable] = (
                f"Set {variable} to the secret in {place} for {endpoint.origin}, without any "
                "word such as “Bearer” before it."
                if place.part == "header"
                else f"Set {variable} to the secret of {place} for {endpoint.origin}."
            )
        return f"{name}.yaml", endpoint_yaml(endpoint, name)


def _plain_name(model: Model) -> str:
    """A name that suits both a saved model and a file."""
    name = re.sub(r"[^\w-]+", "-", model.saved_name or model.name)
    return name[:_MAX_NAME_CHARS].strip("-") or "service"
