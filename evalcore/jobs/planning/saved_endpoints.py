"""Saving an endpoint as a version of a model, together with its secrets."""

from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.providers.endpoint.secrets import (
    EndpointSecrets,
    Kept,
    is_credential_mark,
    new_credential_mark,
    with_other_marks,
)
from evalcore.records.endpoint_templates import request_texts
from evalcore.records.endpoints import MARK, Endpoint
from evalcore.records.models import SavedModel
from evalcore.store import Store


class SavedEndpoints:
    """The saved models that are endpoints.

    The versions of one name share a credential for as long as it is the same, so replacing it serves
    them all. Two names never share one, because a service may tell its applications apart by it.
    """

    def __init__(self, store: Store) -> None:
        self._models = SavedModels(store)
        self._secrets = EndpointSecrets(store.home)

    def what_would_change(self, new: SavedModel, secrets: Kept) -> str | None:
        """A sentence about what saving would replace, or None if it would replace nothing."""
        old = self._models.all().get(new.name)
        if old is None:
            return None
        if not (old.endpoint and new.endpoint and old.answers_like(new)):
            return f"This would become its version {old.version + 1}, and the name would then mean that."
        kept = self._secrets.all()
        for old_mark, mark in _paired_marks(old.endpoint, new.endpoint):
            if old_mark in kept and kept[old_mark].value != secrets[mark].value:
                return "Its secret would be replaced."
        return None

    def save(self, new: SavedModel, secrets: Kept) -> SavedModel:
        """Save a model whose endpoint has these secrets, as a new version if it answers otherwise."""
        assert new.endpoint
        endpoint = new.endpoint.replace(name="")
        secrets = {
            mark: each._replace(written="", source="saved model", from_variable=False)
            for mark, each in secrets.items()
        }
        old = self._models.all().get(new.name)
        if old and old.endpoint and old.answers_like(new):
            pairs = _paired_marks(old.endpoint, endpoint)
            self._secrets.keep({old_mark: secrets[mark] for old_mark, mark in pairs})
            endpoint = old.endpoint.replace(
                requests_per_minute=endpoint.requests_per_minute,
                public_headers=endpoint.public_headers,
            )
            return self._models.rewrite(old.replace(endpoint=endpoint))

        own = self._own_secrets(new.name)
        marks = {}
        for mark, secret in secrets.items():
            if is_credential_mark(mark):
                same = [own_mark for own_mark, kept in own.items() if kept == secret]
                marks[mark] = same[0] if same else new_credential_mark()
        self._secrets.keep({marks.get(mark, mark): secret for mark, secret in secrets.items()})
        return self._models.add(new.replace(endpoint=with_other_marks(endpoint, marks)))

    def forget_secrets(self, name: str) -> None:
        """Delete the secrets of a saved model's versions that no other saved model has."""
        in_use = {
            mark for other in self._models.all() if other != name for mark in self._marks(other)
        }
        self._secrets.forget(self._marks(name) - in_use)

    def _marks(self, name: str) -> set[str]:
        versions = self._models.versions(name)
        return {mark for saved in versions if saved.endpoint for mark in saved.endpoint.marks}

    def _own_secrets(self, name: str) -> Kept:
        marks = self._marks(name)
        return {mark: secret for mark, secret in self._secrets.all().items() if mark in marks}


def _paired_marks(old: Endpoint, new: Endpoint) -> list[tuple[str, str]]:
    """The marks that stand in the same places of two endpoints that answer alike."""
    return list(zip(_marks_by_place(old), _marks_by_place(new), strict=True))


def _marks_by_place(endpoint: Endpoint) -> list[str]:
    texts = sorted(request_texts(endpoint), key=lambda each: each[0])
    return [mark for _, text in texts for mark in MARK.findall(text)]
