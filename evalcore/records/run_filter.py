"""Narrowing a list of runs by date, dataset, model and words."""

from collections.abc import Sequence

from evalcore.records.errors import EvalcoreError
from evalcore.records.periods import Period
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing, quoted


def filter_runs(
    runs: Sequence[Run], *, period: Period, dataset: str | None, model: str | None, search: str
) -> list[Run]:
    """Keep the runs that pass every filter. `dataset` is an exact name, or NAME@VERSION."""
    if model:
        wanted = _model_named(model, runs)
        runs = [run for run in runs if wanted in _names_of(run)]
    if dataset:
        runs = [run for run in runs if dataset in (run.dataset.name, run.dataset.ref)]
    if search:
        runs = [run for run in runs if run.matches(search)]
    return [run for run in runs if period.holds(run.created_at)]


def model_names(runs: Sequence[Run]) -> list[str]:
    """List the models of some runs in alphabetical order, with all the versions of one as one."""
    return sorted({run.spec.model.family for run in runs}, key=str.casefold)


def _model_named(name: str, runs: Sequence[Run]) -> str:
    found = find_name(name, {each for run in runs for each in _names_of(run)})
    if found is None:
        known = f" The models are {listing(model_names(runs))}." if runs else ""
        raise EvalcoreError(f"No run is of the model {quoted(name)}.{known}")
    return found


def _names_of(run: Run) -> set[str]:
    model = run.spec.model
    names = {run.model, model.family, model.versioned_label}
    if model.connection:
        names |= {model.name, f"{model.connection.name}:{model.name}"}
    return names
