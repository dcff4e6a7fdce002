"""Making a job. It is checked here, before anything is stored or paid for."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.endpoints import require_reachable
from evalcore.records.calls import CallPolicy
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.store import Store


class Judges(NamedTuple):
    """The models that a user named for a job, and those of them that are Python functions."""

    models: list[Model]
    functions: dict[str, Function]


def resolve_judges(
    store: Store, names: Iterable[str | Function], options: ProviderOptions
) -> Judges:
    """Resolve each name or function. Two different functions of one name get different labels."""
    resolver = ModelResolver(store)
    judges = Judges([], {})
    for number, name in enumerate(names, 1):
        model = resolver.judge(name, options)
        if callable(name):
            if judges.functions.get(model.label, name) is not name:
                model = model.replace(label=f"{model.label} ({number})")
            judges.functions[model.label] = name
        judges.models.append(model)
    return judges


def new_job(
    kind: str,
    title: str,
    policy: CallPolicy,
    *,
    spec: Mapping[str, Any] | None = None,
    models: Iterable[Model] = (),
    run_ids: Sequence[str] = (),
    parent_id: str | None = None,
) -> Job:
    """A job that is ready to be stored. `spec` must hold only what JSON can."""
    now = datetime.now(UTC)
    return Job(
        uid=uuid.uuid4().hex,
        kind=kind,
        title=title,
        created_at=now,
        updated_at=now,
        spec=dict(spec or {}),
        policy=policy,
        models=tuple(dict.fromkeys(models)),
        run_ids=tuple(run_ids),
        parent_id=parent_id,
    )


def require_servers(models: Iterable[Model]) -> None:
    """Refuse a server at which nothing listens."""
    for connection in {model.connection for model in models if model.connection}:
        require_reachable(connection)
