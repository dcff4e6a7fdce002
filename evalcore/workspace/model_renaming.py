"""Renaming a saved model, wherever the workspace names it."""

from collections.abc import Iterator

from yaml import ScalarNode

from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import GATE
from evalcore.records.models import Model, SavedModel
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import quoted
from evalcore.store import Store
from evalcore.workspace.renaming import checked_new_name, store_renamed_runs
from evalcore.workspace.saved_gates import MODEL_KEYS, Stage, rename_in_gates
from evalcore.workspace.saved_suites import rename_in_suites, rename_model_in_rounds


def rename_saved_model(store: Store, old: str, new: str) -> SavedModel:
    """Rename every version of a saved model, and return the latest."""
    saved_models = SavedModels(store)
    with store.database.write():
        name = saved_models.name_in(old)
        if name is None:
            raise EvalcoreError(f"There is no saved model {quoted(old)}.")
        if "@" in old and "@" not in name:
            raise EvalcoreError("All the versions of a model share a name. Give it without “@”.")
        new = checked_new_name(new, saved_models.all().keys() - {name}, "saved model")
        if ":" in new or "@" in new:
            raise EvalcoreError("A saved model's new name cannot hold “:” or “@”.")
        _require_no_unfinished_gate(store, name)
        _rename_references(store, name, new)
        runs = [run for run in store.runs.all() if run.spec.model.saved_name == name]
        store_renamed_runs(
            store,
            [
                run.replace(spec=run.spec.replace(model=_renamed(run.spec.model, new)))
                for run in runs
            ],
        )
        rename_model_in_rounds(store, name, new)
        saved_models.rename(name, new)
        return saved_models.all()[new]


def _require_no_unfinished_gate(store: Store, name: str) -> None:
    """A gate is checked again when it is resumed, and would take the model for another."""
    for job in store.jobs.unfinished():
        if job.kind == GATE and any(model.saved_name == name for model in job.models):
            raise EvalcoreError(
                f"The gate {quoted(job.title)} uses it, and is unfinished. Finish or remove job "
                f"{job.id} first."
            )


def _rename_references(store: Store, old: str, new: str) -> None:
    """Write the new name in the saved gates and suites, the defaults and the prices."""
    saved_models = SavedModels(store)

    def renamed(reference: str) -> str:
        if saved_models.name_in(reference) != old:
            return reference
        version = saved_models.version_in(reference)
        return new if version is None else f"{new}@{version}"

    def in_stage(stage: Stage) -> Iterator[tuple[ScalarNode, str]]:
        for key in MODEL_KEYS:
            for node in stage.get(key, ()):
                if renamed(node.value) != node.value:
                    yield node, renamed(node.value)

    def with_new_defaults(settings: WorkspaceSettings) -> WorkspaceSettings:
        defaults = {"model": settings.model, "judge": settings.judge}
        prices = dict(settings.prices)
        if saved_models.all()[old].endpoint and f"{ENDPOINT}:{old}" in prices:
            prices[f"{ENDPOINT}:{new}"] = prices.pop(f"{ENDPOINT}:{old}")
        return settings.replace(
            prices=prices, **{role: renamed(each) for role, each in defaults.items() if each}
        )

    rename_in_gates(store, in_stage)
    for key in MODEL_KEYS:
        rename_in_suites(store, key, renamed)
    store.documents.change_settings(with_new_defaults)


def _renamed(model: Model, new: str) -> Model:
    """A run's model under its new saved name. A run that was given a name of its own keeps that."""
    label = model.label
    if model.family == model.saved_name:
        label = new if label == model.saved_name else f"{new}@{model.version}"
    model = model.replace(saved_name=new, label=label)
    if model.endpoint:  # An endpoint has no other name than the one under which it is saved.
        model = model.replace(name=new, endpoint=model.endpoint.replace(name=new))
    return model
