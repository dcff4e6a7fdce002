"""What a deletion removes, and what that affects."""

from collections.abc import Mapping, Sequence

from evalcore.records.deletions import Deletion, Dependents, QuotingRubrics
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.records.text import count, listing, with_and

REMOVED_DETAILS = "The details went when its run was deleted."
"""What a gate's outcome says in place of a sentence that quoted a deleted run."""


def describe_deletion(deletion: Deletion, all_runs: Sequence[Run]) -> Deletion:
    """The deletion with its `summary` and its `notes`. `all_runs` are those from before it."""
    runs = {run.id: run for run in all_runs}
    notes = tuple(_notes(deletion.dependents, runs))
    return deletion.replace(summary=_summary(deletion, runs), notes=notes)


def copies_text(copies: Sequence[str]) -> str:
    """Say that the workspace's own copies are outside a deletion."""
    return (
        "Evalcore keeps a copy of the workspace from before each upgrade and restore, and these "
        f"may hold the same text: {_all(copies)}."
    )


def _summary(deletion: Deletion, runs: Mapping[str, Run]) -> str:
    names = _all(deletion.names)
    if deletion.kind == "votes":
        return f"the {count(deletion.votes, 'vote')} from {names}"
    if deletion.kind == "suite":
        return f"the suite {names} with {count(deletion.versions, 'table')}, but none of its runs"
    if deletion.kind == "rubric":
        if deletion.is_built_in:
            saved = count(deletion.versions, "saved version")
            return f"{saved} of the rubric {names}, which goes back to its built-in version"
        return f"the rubric {names} with {count(deletion.versions, 'version')}"
    parts = []
    if deletion.kind == "run":
        subject = _runs(deletion.run_ids, runs)
    else:
        name, _, version = deletion.names[0].partition("@")
        subject = f"version {version} of “{name}”" if version else f"the dataset {names}"
        if deletion.versions > 1:
            parts.append(count(deletion.versions, "version"))
        if deletion.run_ids:
            parts.append(count(len(deletion.run_ids), "run"))
    if deletion.run_ids:
        parts.append(count(deletion.results, "result"))
    if deletion.votes:
        parts.append(count(deletion.votes, "vote"))
    if deletion.tags:
        parts.append(count(deletion.tags, "tag"))
    if deletion.case_notes:
        parts.append(f"{count(deletion.case_notes, 'note')} on cases or answers")
    if deletion.job_ids:
        parts.append("any run's notes and cached replies")
    if not parts:
        return subject
    if len(parts) > 1:
        parts[-1] = f"and {parts[-1]}"
    return f"{subject}, with {', '.join(parts)}"


def _notes(dependents: Dependents, runs: Mapping[str, Run]) -> list[str]:
    notes = [
        f"The gate “{title}” names it, and needs another in its place."
        for title in dependents.gates
    ]
    for title in dependents.suites:
        notes.append(f"The suite “{title}” names it, and cannot run until it is changed.")
    for title in dependents.suite_tables:
        notes.append(f"The suite “{title}” loses cells from its tables.")
    for name in dependents.baselines:
        notes.append(f"The dataset “{name}” loses its pinned baseline.")
    if dependents.is_default:
        notes.append("It is the default rubric. The built-in default takes its place.")
    if dependents.runs_with_copies:
        notes.append(
            f"A copy of the answers stays in {_runs(dependents.runs_with_copies, runs)}, through a "
            "rescoring or the cache."
        )
    if dependents.graded_runs:
        notes.append(
            f"A copy of the rubric stays in what it graded: {_runs(dependents.graded_runs, runs)}."
        )
    if dependents.overlapping_datasets:
        notes.append(
            f"Some of the same cases stay in {_all(dependents.overlapping_datasets)}, with any answers and "
            "other columns that they have there."
        )
    for job_id in dependents.overlapping_jobs:
        notes.append(
            f"Job {job_id} scanned or graded some of the same texts. They stay in its files and "
            "cached replies until it is deleted."
        )
    if dependents.playgrounds:
        notes.append(
            f"The playground of {_all(dependents.playgrounds)} may have some of the same answers. "
            "They stay until its trials are erased, or the dataset is deleted."
        )
    if dependents.naming_datasets:
        notes.append(f"Cases of {_all(dependents.naming_datasets)} name it as their rubric.")
    if dependents.vote_files:
        notes.append(f"The votes that were imported from {_all(dependents.vote_files)} stay.")
    if dependents.quoting_rubrics:
        notes += _example_notes(dependents.quoting_rubrics, runs)
    return notes


def _example_notes(rubrics: QuotingRubrics, runs: Mapping[str, Run]) -> list[str]:
    notes = [
        f"The rubric “{name}” loses the examples that quote it, and may then grade differently. Its "
        "guidelines stay: check that they quote nothing."
        for name in rubrics.losing
    ]
    for name in rubrics.keeping:
        notes.append(
            f"The rubric “{name}” keeps examples that quote it. To erase those, delete the rubric."
        )
    holders = [f"job {job_id}" for job_id in rubrics.jobs]
    if rubrics.runs:
        holders.insert(0, _runs(rubrics.runs, runs))
    if holders:
        notes.append(
            f"A copy of examples that quote it stays in {with_and(holders)}, until deleted."
        )
    return notes


def _runs(run_ids: Sequence[str], runs: Mapping[str, Run]) -> str:
    """List runs by their ids, and by their datasets if they are on several."""
    labels = dataset_labels([runs[run_id] for run_id in run_ids if run_id in runs])
    if not labels:
        return _numbers(run_ids)
    ids_by_dataset: dict[str, list[str]] = {}
    for run_id, label in labels.items():
        ids_by_dataset.setdefault(label, []).append(run_id)
    return with_and([f"{_numbers(ids)} on “{label}”" for label, ids in ids_by_dataset.items()])


def _numbers(run_ids: Sequence[str]) -> str:
    numbers = ", ".join(f"#{run_id}" for run_id in run_ids)
    return f"run {numbers}" if len(run_ids) == 1 else f"runs {numbers}"


def _all(names: Sequence[str]) -> str:
    return listing(names, limit=len(names))
