"""Proposing a suite that repeats the runs that the workspace already has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from evalcore.analysis.contenders import can_be_ranked
from evalcore.gates.stage_writer import scoring_options
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.results import PYTHON
from evalcore.records.runs import Run
from evalcore.records.suites import Suite
from evalcore.records.text import count
from pages.common.shell import workspace
from pages.parts.suites.entries import StoredDatasets

_Settings = dict[str, dict[str, Any]]
"""Prompts and settings, by the name of the model or the dataset that has them."""


class Proposal(NamedTuple):
    """A suite, its size in words, and what it does not take over from the runs."""

    suite: Suite
    size: str
    notes: list[str]


def propose(runs: Sequence[Run], title: str = "Weekly") -> Proposal | None:
    """Propose a suite, if at least two models have each been run on at least two datasets.

    It has the latest group of datasets that share their models, and are in no saved suite yet.
    `runs` must be newest first. Each dataset is scored as in its latest run.
    """
    saved_names = workspace().models.saved()
    taken = _datasets_of_other_suites(title)
    latest: dict[tuple[str, str], Run] = {}
    for run in runs:
        if run.dataset.name not in taken and _can_be_repeated(run, saved_names):
            latest.setdefault((run.dataset.name, run.model), run)
    chosen = _latest_group(list(latest.values()))
    if not chosen:
        return None

    by_dataset = _grouped(chosen, lambda run: run.dataset.name)
    by_model = _grouped([run for run in chosen if run.spec.model.source != "recorded"], _row)
    notes = [
        f"The runs on {name} were scored in different ways. The latest way is used."
        for name, found in by_dataset.items()
        if len({run.spec.scoring.fingerprint for run in found}) > 1
    ]
    of_models, of_datasets = _place_settings(chosen, saved_names, notes)
    options: dict[str, Any] = {"title": title}
    addresses = _given_addresses(chosen)
    if len(addresses) == 1:
        options["base_url"] = addresses[0]
    options["models"] = [
        _model(found[0], saved_names, of_models[row], has_own_address=len(addresses) > 1)
        for row, found in by_model.items()
    ]
    options["datasets"] = [
        _dataset(found, saved_names, by_model) | of_datasets[name]
        for name, found in by_dataset.items()
    ]
    rows = {run.model for run in chosen}
    size = f"{count(len(rows), 'model')} on {count(len(by_dataset), 'dataset')}"
    try:
        return Proposal(Suite.parse(options, "The suite"), size, notes)
    except EvalcoreError:
        return None  # The form then starts empty.


def _datasets_of_other_suites(title: str) -> set[str]:
    """Return the names of the datasets in saved suites.

    The suite with this title is left out, so that the second click of a double click on Save still
    finds the same proposal.
    """
    suites = [suite for suite in workspace().suites.all().values() if suite.title != title]
    if not suites:
        return set()
    stored = StoredDatasets()
    found = [stored.find(entry) for suite in suites for entry in suite.datasets]
    return {dataset.name for dataset in found if dataset}


def _latest_group(runs: Sequence[Run]) -> list[Run]:
    """Return the runs of the latest dataset that shares its models with others, and of those others.

    `runs` are newest first, with one for each model on each dataset.
    """
    runs = _of_recurring_models(runs)
    models_on: dict[str, set[str]] = defaultdict(set)
    for run in runs:
        models_on[run.dataset.name].add(run.model)
    for models in models_on.values():
        group = {name for name, others in models_on.items() if _are_alike(models, others)}
        if len(group) > 1:
            return _of_recurring_models([run for run in runs if run.dataset.name in group])
    return []


def _of_recurring_models(runs: Sequence[Run]) -> list[Run]:
    """Leave out the models that were run on only one dataset."""
    datasets_of_model = Counter(run.model for run in runs)
    return [run for run in runs if datasets_of_model[run.model] > 1]


def _are_alike(models: set[str], others: set[str]) -> bool:
    """Return whether two datasets have at least two models, and half of all theirs, in common."""
    return len(models & others) >= max(2, len(models | others) / 2)


def _row(run: Run) -> str:
    return run.model


def _grouped(runs: Sequence[Run], name_of: Callable[[Run], str]) -> dict[str, list[Run]]:
    """Group runs under names in alphabetical order. Within a group, they keep their order."""
    return {name: list(found) for name, found in groupby(sorted(runs, key=name_of), key=name_of)}


def _reference(model: Model, saved_names: Collection[str]) -> str | None:
    """Return the name under which a suite can ask for a model, or None if it has none."""
    if model.source == "recorded":
        return model.name
    if model.saved_name in saved_names:
        return model.label if model.family == model.saved_name else model.saved_name
    if model.connection is None or model.endpoint:
        return None
    return f"{model.connection.name}:{model.name}"


def _can_be_repeated(run: Run, saved_names: Collection[str]) -> bool:
    scoring = run.spec.scoring
    if run.imported or not can_be_ranked(run) or not _reference(run.spec.model, saved_names):
        return False
    if scoring.judge and not _reference(scoring.judge, saved_names):
        return False
    return all(scorer.kind != PYTHON for scorer in scoring.scorers)


def _given_addresses(runs: Sequence[Run]) -> list[str]:
    """Return the addresses that were typed for the runs' models and judges."""
    called = [model for run in runs for model in (run.spec.model, run.spec.scoring.judge) if model]
    given = {each.connection.base_url for each in called if each.connection and each.address_given}
    return sorted(filter(None, given))


def _place_settings(
    runs: Sequence[Run], saved_names: Collection[str], notes: list[str]
) -> tuple[_Settings, _Settings]:
    """Give each prompt or setting to the models or else to the datasets, whichever it goes by.

    A saved model has its own already.
    """
    unsaved = [
        run
        for run in runs
        if run.spec.model.connection and run.spec.model.saved_name not in saved_names
    ]
    settings = {run.id: run.spec.model.without_default_cap.chosen() for run in unsaved}
    of_models: _Settings = defaultdict(dict)
    of_datasets: _Settings = defaultdict(dict)
    places = (
        (of_models, _grouped(unsaved, _row)),
        (of_datasets, _grouped(unsaved, lambda run: run.dataset.name)),
    )
    for setting in sorted({name for chosen in settings.values() for name in chosen}):
        for placed, groups in places:
            values = {
                name: [settings[run.id].get(setting) for run in found]
                for name, found in groups.items()
            }
            if all(each.count(each[0]) == len(each) for each in values.values()):
                for name, each in values.items():
                    if each[0] is not None:
                        placed[name][setting] = each[0]
                break
        else:
            notes.append(
                f"The runs differ in their {setting.replace('_', ' ')}, which is left out here. To "
                "keep it, save each model with its own on the Models page, and choose those."
            )
    return of_models, of_datasets


def _model(
    run: Run, saved_names: Collection[str], settings: dict[str, Any], *, has_own_address: bool
) -> str | dict[str, Any] | None:
    """Return the suite's entry for a run's model, which is only its name if that says it all."""
    model = run.spec.model
    reference = _reference(model, saved_names)
    own = dict(settings)
    if model.label != reference:
        own["name"] = model.label
    if has_own_address and model.address_given and model.connection:
        own["base_url"] = model.connection.base_url
    if model.price_given:
        own["price"] = model.price
    return {"model": reference, **own} if own else reference


def _dataset(
    runs: Sequence[Run], saved_names: Collection[str], called: Collection[str]
) -> dict[str, Any]:
    """Return the suite's entry for the dataset of these runs, which are newest first."""
    scoring = runs[0].spec.scoring
    options = {"dataset": runs[0].dataset.name, **scoring_options(scoring)}
    del options["case_rubrics"]  # The dataset's cases name them.
    if judge := scoring.judge:
        options["judge"] = _reference(judge, saved_names)
        options["judge_price"] = judge.price if judge.price_given else None
    if scoring.rubric:
        saved = workspace().rubrics.all().get(scoring.rubric.name)
        if saved and saved.fingerprint == scoring.rubric.fingerprint:
            options["rubric"] = saved.name
    if all(run.spec.limit for run in runs):
        options["limit"] = runs[0].spec.limit
    recorded = {run.spec.model.name for run in runs if run.model not in called}
    # Left unnamed, they also take in a model that a later version of the file adds.
    if called or recorded != set(runs[0].dataset.outputs):
        options["outputs"] = sorted(recorded) or None
    return {name: value for name, value in options.items() if value is not None}
