"""The command that renames a dataset, a run, a model, a rubric or a suite."""

from typing import Annotated, Literal

import typer

from evalcore.cli import options
from evalcore.cli.output import show_json, show_text
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import find_name, listing
from evalcore.workspace import Workspace


def rename(
    kind: Annotated[
        Literal["dataset", "run", "model", "rubric", "suite"],
        typer.Argument(case_sensitive=False, show_default=False),
    ],
    old: Annotated[str, typer.Argument(metavar="OLD", show_default=False)],
    new: Annotated[str, typer.Argument(metavar="NEW", show_default=False)],
    dataset: Annotated[
        str | None, options.option(value="NAME", help="The dataset that records the model.")
    ] = None,
    saved: Annotated[
        bool, typer.Option("--saved", help="Mean the saved model, if a dataset records a namesake.")
    ] = False,
    format: options.Plain = "text",
) -> None:
    """Give something a new name. Runs, saved gates and suites, baselines and defaults follow it.

    A run is given by its id, or by its name if no other run has that. A model is one whose outputs
    a dataset records, or else a saved one.
    """
    if dataset and kind != "model":
        raise EvalcoreError("--dataset goes only with “rename model”.")
    if saved and (dataset or kind != "model"):
        raise EvalcoreError("--saved goes only with “rename model”, and without --dataset.")
    workspace = Workspace()
    if kind == "dataset":
        new = workspace.datasets.rename(old, new).name
    elif kind == "rubric":
        new = workspace.rubrics.rename(old, new).name
    elif kind == "suite":
        new = workspace.suites.rename(old, new)
    elif kind == "run":
        new = workspace.runs.rename(workspace.runs.find_by_name(old).id, new).model
    elif saved or (not dataset and _is_only_saved(workspace, old)):
        new = workspace.models.rename(old, new).name
    else:
        workspace.datasets.rename_model(dataset or _dataset_recording(workspace, old), old, new)
    if format == "json":
        show_json({"kind": kind, "old": old, "new": new})
    else:
        show_text([f"Renamed the {kind} “{old}” to “{new}”."])


def _is_only_saved(workspace: Workspace, model: str) -> bool:
    is_recorded = any(find_name(model, each.outputs) for each in workspace.datasets.all())
    return not is_recorded and workspace.models.find(model) is not None


def _dataset_recording(workspace: Workspace, model: str) -> str:
    """The name of the only dataset that has a model's outputs."""
    names = sorted(
        {each.name for each in workspace.datasets.all() if find_name(model, each.outputs)}
    )
    if not names:
        raise EvalcoreError(f"No dataset records a model “{model}”.")
    if len(names) > 1:
        raise EvalcoreError(
            f"“{model}” is recorded in {listing(names)}. Choose one with --dataset."
        )
    return names[0]
