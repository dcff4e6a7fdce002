"""Finding all that depends on a connection or on a saved model."""

from collections.abc import Callable

from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.records.jobs import GATE
from evalcore.records.text import find_name, quoted
from evalcore.store import Store
from evalcore.workspace.saved_gates import MODEL_KEYS, Stage, gates_naming, gates_where
from evalcore.workspace.saved_suites import suites_where


def connection_dependents(store: Store, name: str, connection_names: list[str]) -> list[str]:
    """Describe what calls a connection, directly or through a saved model."""

    def is_on_connection(reference: str) -> bool:
        connection, colon, _ = reference.partition(":")
        return bool(colon) and find_name(connection, connection_names) == name

    saved_models = SavedModels(store)
    saved_names = [
        title
        for title in saved_models.all()
        if any(is_on_connection(saved.model) for saved in saved_models.versions(title))
    ]
    found = [f"the saved model {quoted(title)}" for title in saved_names]
    for role, reference in _defaults(store).items():
        if is_on_connection(reference) or saved_models.name_in(reference) in saved_names:
            found.append(f"the default {role}, {quoted(reference)}")
    found += _gates(store, [name, *saved_names])
    found += _suites(
        store, lambda model: is_on_connection(model) or saved_models.name_in(model) in saved_names
    )
    for job in store.jobs.unfinished():
        connections = {model.connection.name for model in job.models if model.connection}
        if job.is_ended_trial:
            continue
        if name in connections and not job.imported and job.parent_id is None:
            found.append(f"the unfinished job {job.id}, {quoted(job.title)}")
    return found


def saved_model_dependents(store: Store, name: str) -> list[str]:
    """Describe what names a saved model. A job has its own copy, unless it is a gate's."""
    found = []
    for role, reference in _defaults(store).items():
        if SavedModels(store).name_in(reference) == name:
            found.append(f"the default {role}")
    found += _gates(store, [name])
    found += _suites(store, lambda model: SavedModels(store).name_in(model) == name)
    for job in store.jobs.unfinished():
        if job.kind == GATE and any(model.family == name for model in job.models):
            found.append(f"the unfinished job {job.id}, {quoted(job.title)}")
    return found


def _defaults(store: Store) -> dict[str, str]:
    settings = store.documents.settings()
    defaults = {"model": settings.model, "judge": settings.judge}
    return {role: reference for role, reference in defaults.items() if reference}


def _suites(store: Store, matches: Callable[[str], bool]) -> list[str]:
    """Describe the saved suites that have such a model or judge."""
    return [f"the suite {quoted(title)}" for title in suites_where(store, MODEL_KEYS, matches)]


def _gates(store: Store, names: list[str]) -> list[str]:
    """Describe the gates that name any of these connections, or a version of these saved models."""
    saved_models = SavedModels(store)

    def names_a_version(stage: Stage) -> bool:
        references = [node.value for key in MODEL_KEYS for node in stage.get(key, ())]
        return any(saved_models.name_in(reference) in names for reference in references)

    titles = {title for name in names for title in gates_naming(store, name)}
    titles.update(gates_where(store, names_a_version))
    return [f"the gate {quoted(title)}" for title in sorted(titles)]
