"""Finding the jobs, runs, gates, suites and datasets that depend on a dataset, a run or a rubric."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from evalcore.gates.baselines import PINNED
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import PLAYGROUND, Job
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing
from evalcore.store import Store
from evalcore.workspace.saved_gates import Stage, gates_where, values_naming
from evalcore.workspace.saved_suites import suites_where


def jobs_on(store: Store, datasets: Sequence[Dataset], runs: Sequence[Run]) -> list[Job]:
    """The jobs that make or read these runs, or that read cases which only these datasets have."""
    run_ids = {run.id for run in runs}
    fingerprints = {dataset.cases_fingerprint for dataset in datasets}
    ids = {dataset.id for dataset in datasets}
    if datasets:
        others = [each for each in store.datasets.all() if each.id not in ids]
        fingerprints -= {each.cases_fingerprint for each in others}
    return [
        job
        for job in store.jobs.all()
        if not run_ids.isdisjoint(job.run_ids)
        or job.spec.get("cases_fingerprint") in fingerprints
        or job.spec.get("playground_dataset") in ids
    ]


def playgrounds_sharing(store: Store, runs: Sequence[Run]) -> list[str]:
    """The datasets of these runs on which the playground has tried one of the same models."""
    refs = []
    for job in store.jobs.all(PLAYGROUND):
        names = {model.name for model in job.models}
        for run in runs:
            if run.dataset.id == job.spec["playground_dataset"] and run.spec.model.name in names:
                refs.append(run.dataset.ref)
    return list(dict.fromkeys(refs))


def require_ended(store: Store, jobs: Sequence[Job]) -> None:
    """Refuse a change to what one of these jobs, or a job that it is a part of, is working on."""
    parent_ids = {job.parent_id for job in jobs}
    parents = [job for job in store.jobs.unfinished() if job.id in parent_ids]
    for job in (*parents, *jobs):
        if job.live:
            raise EvalcoreError(
                f"Job {job.id} ({job.title}) is running on it. Wait for that job, or cancel it first."
            )


def gates_needing(
    store: Store, datasets: Sequence[Dataset], run_ids: Collection[str], unpinned: Collection[str]
) -> list[str]:
    """The titles of the saved gates with a stage on one of these datasets or baselines.

    `unpinned` are the names of the datasets whose pinned baseline is among the runs.
    """
    inputs = InputResolver(store, None)
    dataset_ids = {dataset.id for dataset in datasets}

    def needs_one(stage: Stage) -> bool:
        baselines = {node.value for node in stage.get("baseline", ())}
        if not baselines.isdisjoint(run_ids):
            return True
        if PINNED in baselines and any(
            values_naming(stage, name, ["dataset"]) for name in unpinned
        ):
            return True
        for node in stage.get("dataset", ()):
            with suppress(EvalcoreError):  # It names a file, or a dataset that is gone already.
                if inputs.stored_dataset(node.value).id in dataset_ids:
                    return True
        return False

    return gates_where(store, needs_one)


def suites_needing(store: Store, datasets: Sequence[Dataset]) -> list[str]:
    """The titles of the saved suites that could not run without these dataset versions."""
    inputs = InputResolver(store, None)
    dataset_ids = {dataset.id for dataset in datasets}
    remaining = {each.name for each in store.datasets.all() if each.id not in dataset_ids}

    def is_lost(reference: str) -> bool:
        with suppress(EvalcoreError):  # It names a dataset that is gone already.
            found = inputs.stored_dataset(reference)
            return found.id in dataset_ids and ("@" in reference or found.name not in remaining)
        return False

    return suites_where(store, ["dataset"], is_lost)


def suites_naming_rubric(store: Store, name: str) -> list[str]:
    """The titles of the saved suites that name a rubric, in any version."""
    return suites_where(store, ["rubric"], lambda reference: is_named(reference, name))


def rubric_name(inputs: InputResolver, name: str) -> str:
    """The exact name of a rubric of the workspace."""
    if "@" in name:
        raise EvalcoreError("All the versions of a rubric go together. Name it without “@”.")
    rubrics = inputs.rubrics()
    if found := find_name(name, rubrics):
        return found
    raise EvalcoreError(f"There is no rubric “{name}”. The rubrics are {listing(rubrics)}.")


def runs_graded_by(store: Store, versions: Sequence[Rubric]) -> list[Run]:
    """The runs that used one of a rubric's versions, oldest first."""
    wanted = {(rubric.name, rubric.fingerprint) for rubric in versions}
    graded = []
    for run in reversed(store.runs.all()):
        used = filter(None, (run.spec.scoring.rubric, *run.spec.scoring.case_rubrics.values()))
        if any((rubric.name, rubric.fingerprint) in wanted for rubric in used):
            graded.append(run)
    return graded


def datasets_naming_rubric(store: Store, name: str) -> list[str]:
    """The datasets whose latest version has a case that names a rubric in its `rubric` column."""
    latest = {dataset.name: dataset for dataset in reversed(store.datasets.all())}
    naming = []
    for dataset in latest.values():
        column = find_name("rubric", dataset.metadata)
        if column and any(
            is_named(cell, name) for cell in store.datasets.values_of(dataset, column)
        ):
            naming.append(dataset.name)
    return naming


def is_named(reference: str | None, name: str) -> bool:
    """Whether NAME or NAME@VERSION, as a user wrote it, means this name."""
    return reference is not None and find_name(name, [reference.partition("@")[0]]) is not None
