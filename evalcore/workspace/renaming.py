"""Renaming datasets, runs, recorded models and rubrics, wherever the workspace names them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from yaml import ScalarNode

from evalcore.datasets.builder import describe
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.columns import Columns
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.jobs import PAIRWISE, REASONS, RUNS
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.templates import Template
from evalcore.records.text import find_name, listing, printable
from evalcore.reports.sentences.jobs import pairwise_title, reasons_title, runs_title
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.store import Store
from evalcore.workspace import dependents
from evalcore.workspace.saved_gates import Stage, rename_in_gates, values_naming
from evalcore.workspace.saved_suites import (
    rename_dataset_in_rounds,
    rename_in_suites,
    rename_output_in_suites,
)

Value = TypeVar("Value")
_MAX_NAME_CHARS = 100


def rename_dataset(store: Store, inputs: InputResolver, old: str, new: str) -> Dataset:
    """Rename every version of a dataset, and return the latest."""
    if "@" in old:
        raise EvalcoreError("All the versions of a dataset share a name. Give it without “@”.")
    with store.database.write():
        old = inputs.stored_dataset(old).name
        everything = store.datasets.all()
        new = checked_new_name(new, {each.name for each in everything} - {old}, "dataset")
        rename_in_suites(store, "dataset", _renamer(old, new, {each.name for each in everything}))
        versions = [each for each in everything if each.name == old]
        for version in versions:
            store.datasets.update(version.replace(name=new))
        store.tags.rename_dataset(old, new)
        runs = _runs_on(store, versions)
        store_renamed_runs(
            store, [run.replace(dataset=run.dataset.replace(name=new)) for run in runs]
        )
        store.documents.change_settings(
            lambda settings: settings.replace(baselines=_with_key(settings.baselines, old, new))
        )
        _rename_in_stages(store, "dataset", old, new)
        rename_dataset_in_rounds(store, old, new, {run.id for run in runs})
    return versions[0].replace(name=new)


def rename_run(store: Store, run: Run, new: str) -> Run:
    """Change what a run's model is called in pages and reports. What it calls stays the same."""
    new = _valid_name(new)
    with store.database.write():
        run = store.runs.get(run.id)
        store_renamed_runs(store, [_with_model(run, label=new)])
    return store.runs.get(run.id)


def rename_model(store: Store, inputs: InputResolver, dataset: str, old: str, new: str) -> Dataset:
    """Rename a recorded model in every version of a dataset that has it, and return the latest."""
    with store.database.write():
        name = inputs.stored_dataset(dataset).name
        versions = [each for each in store.datasets.all() if each.name == name]
        models = list(dict.fromkeys(model for each in versions for model in each.outputs))
        found = find_name(old, models)
        if found is None:
            choices = f" Its models are {listing(models)}." if models else ""
            raise EvalcoreError(f"“{name}” has no recorded model “{old}”.{choices}")
        columns = {column for each in versions for column in each.column_names}
        new = checked_new_name(new, columns - {found}, "column or model of this dataset")
        for version in versions:
            if found in version.outputs:
                _rename_model_in(store, version, found, new)

        def in_stage(stage: Stage) -> Iterator[tuple[ScalarNode, str]]:
            if values_naming(stage, name, ["dataset"]):
                for node in (*stage.get("output", ()), *stage.get("outputs", ())):
                    if find_name(found, [node.value]):
                        yield node, new

        rename_in_gates(store, in_stage)
        rename_output_in_suites(store, lambda each: dependents.is_named(each, name), found, new)
        return inputs.stored_dataset(name)


def rename_rubric(store: Store, inputs: InputResolver, old: str, new: str) -> Rubric:
    """Rename every version of a saved rubric, and return the latest."""
    with store.database.write():
        old = dependents.rubric_name(inputs, old)
        if old in inputs.presets():
            raise EvalcoreError(
                f"The rubric “{old}” is built in, and keeps its name. Save it under another instead."
            )
        new = checked_new_name(new, inputs.rubrics().keys() - {old}, "rubric")
        naming = dependents.datasets_naming_rubric(store, old)
        if naming and not find_name(old, [new]):
            raise EvalcoreError(
                f"Cases of {listing(naming)} name “{old}” as their rubric, and would no longer "
                "find it. Change those cells first."
            )
        runs = dependents.runs_graded_by(store, inputs.saved_rubrics.versions(old))
        store_renamed_runs(store, [_with_rubric_name(run, old, new) for run in runs])
        rename_in_suites(store, "rubric", _renamer(old, new, inputs.rubrics()))
        inputs.saved_rubrics.rename(old, new)
        for job in store.jobs.all():
            if job.spec.get("rubric") == old:
                store.jobs.update(job.id, spec=job.spec | {"rubric": new})

        def with_new_default(settings: WorkspaceSettings) -> WorkspaceSettings:
            if not dependents.is_named(settings.rubric, old):
                return settings
            return settings.replace(rubric=_keeping_version(settings.rubric or "", new))

        store.documents.change_settings(with_new_default)
        _rename_in_stages(store, "rubric", old, new)
        return inputs.rubrics()[new]


def _rename_model_in(store: Store, dataset: Dataset, old: str, new: str) -> None:
    """The fingerprint covers the models' names, so the original file is then another version."""
    runs = _runs_on(store, [dataset])
    for run in runs:
        if old in _columns_in_templates(run):
            raise EvalcoreError(
                f"The prompt or the rubric of run {run.id} names the column “{old}”, so it has to "
                "keep that name. Rename its runs instead."
            )
    cases = [
        replace(
            case,
            outputs=_with_key(case.outputs, old, new),
            samples=_with_key(case.samples, old, new),
        )
        for case in store.datasets.cases(dataset)
    ]
    columns = _with_model_name(dataset.columns, old, new)
    described = describe(dataset.name, cases, columns, [], [], tool=dataset.tool).dataset
    renamed = dataset.replace(
        columns=columns,
        outputs=_with_item(dataset.outputs, old, new),
        without_text=_with_item(dataset.without_text, old, new),
        repeats=_with_key(dataset.repeats, old, new),
        retrieval=_with_key(dataset.retrieval, old, new),
        warnings=tuple(text.replace(f"“{old}”", f"“{new}”") for text in dataset.warnings),
        fingerprint=described.fingerprint,
    )
    store.datasets.update(renamed)
    store.datasets.rename_model(dataset, old, new)
    changed = []
    for run in runs:
        model = run.spec.model
        updated = run.replace(dataset=renamed)
        if model.source == "recorded" and model.name == old:
            label = new if model.label == old else model.label
            updated = _with_model(updated, name=new, label=label)
        changed.append(updated)
    store_renamed_runs(store, changed)


def _with_model_name(columns: Columns, old: str, new: str) -> Columns:
    """Rename a model in a dataset's roles. A choice may name its winner, so former names are kept."""
    names = {former: new if name == old else name for former, name in columns.model_names.items()}
    if columns.having("choice"):
        names.setdefault(old, new)
    columns = columns.replace(model_names=names)
    if columns.model or columns.having("model"):
        return columns
    roles = {
        column: given.replace(of=new) if given.of == old else given
        for column, given in columns.roles.items()
    }
    return columns.replace(outputs=_with_item(columns.outputs or (), old, new), roles=roles)


def _columns_in_templates(run: Run) -> list[str]:
    scoring, names = run.spec.scoring, run.dataset.column_names
    columns = Template(run.spec.model.prompt or "", names).columns
    for rubric in (scoring.rubric, *scoring.case_rubrics.values()):
        if rubric:
            columns += rubric_template(rubric, names).columns
    return columns


def store_renamed_runs(store: Store, runs: Sequence[Run]) -> None:
    """Store renamed runs, and bring the titles and the models of their jobs into line."""
    jobs = dependents.jobs_on(store, [], runs)
    dependents.require_ended(store, jobs)
    for run in runs:
        store.runs.rename(run)
    for job in jobs:
        its_runs = store.runs.of_job(job)
        if job.kind == RUNS:
            models = [model for run in its_runs for model in run.spec.called_models]
            called = () if job.imported else tuple(dict.fromkeys(models))
            store.jobs.rename(job, runs_title(its_runs), called)
        elif job.kind == PAIRWISE:
            store.jobs.rename(job, pairwise_title(job.models[0], *its_runs), job.models)
        elif job.kind == REASONS:
            store.jobs.rename(job, reasons_title(job.models[0], its_runs), job.models)


def _rename_in_stages(store: Store, key: str, old: str, new: str) -> None:
    def in_stage(stage: Stage) -> Iterator[tuple[ScalarNode, str]]:
        for node in values_naming(stage, old, [key]):
            yield node, _keeping_version(node.value, new)

    rename_in_gates(store, in_stage)
    for job in store.jobs.unfinished():  # A gate is checked again when it is resumed.
        if job.spec.get("gate"):
            spec = deepcopy(job.spec)
            folder = Path(spec["folder"]) if spec["folder"] else None
            for stage in spec["gate"]["stages"]:
                name = stage.get(key)
                is_ours = isinstance(name, str) and dependents.is_named(name, old)
                if is_ours and not InputResolver(store, folder).file(name):
                    stage[key] = _keeping_version(name, new)
            if spec != job.spec:
                store.jobs.update(job.id, spec=spec)


def _runs_on(store: Store, datasets: Sequence[Dataset]) -> list[Run]:
    ids = {dataset.id for dataset in datasets}
    return [run for run in store.runs.all() if run.dataset.id in ids]


def _with_model(run: Run, **changes: str) -> Run:
    return run.replace(spec=run.spec.replace(model=run.spec.model.replace(**changes)))


def _with_rubric_name(run: Run, old: str, new: str) -> Run:
    def renamed(rubric: Rubric) -> Rubric:
        return rubric.replace(name=new) if rubric.name == old else rubric

    scoring = run.spec.scoring
    scoring = scoring.replace(
        rubric=renamed(scoring.rubric) if scoring.rubric else None,
        case_rubrics={cell: renamed(rubric) for cell, rubric in scoring.case_rubrics.items()},
    )
    return run.replace(spec=run.spec.replace(scoring=scoring))


def _renamer(old: str, new: str, names: Collection[str]) -> Callable[[str], str]:
    """Return what gives NAME or NAME@VERSION the new name, if among `names` it means the old one."""

    def renamed(reference: str) -> str:
        is_ours = find_name(reference.partition("@")[0], names) == old
        return _keeping_version(reference, new) if is_ours else reference

    return renamed


def _keeping_version(reference: str, new: str) -> str:
    """NAME or NAME@VERSION with a new name."""
    _, separator, version = reference.partition("@")
    return new + separator + version


def _with_key(mapping: Mapping[str, Value], old: str, new: str) -> dict[str, Value]:
    return {(new if key == old else key): value for key, value in mapping.items()}


def _with_item(names: Iterable[str], old: str, new: str) -> tuple[str, ...]:
    return tuple(new if name == old else name for name in names)


def _valid_name(name: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise EvalcoreError("The new name is empty.")
    if len(name) > _MAX_NAME_CHARS:
        raise EvalcoreError(f"A name can have at most {_MAX_NAME_CHARS} characters.")
    if printable(name) != name:
        raise EvalcoreError("A name cannot hold control characters.")
    return name


def checked_new_name(name: str, taken: Iterable[str], noun: str) -> str:
    """A valid name that is none of `taken`, even in another letter case or punctuation."""
    name = _valid_name(name)
    if "@" in name and noun in ("dataset", "rubric"):
        raise EvalcoreError(f"A {noun}'s name cannot hold “@”, which comes before a version.")
    for other in taken:
        if find_name(name, [other]):
            raise NameTakenError(f"Another {noun} is named “{other}”. Choose a different name.")
    return name
