"""Deleting datasets, runs, rubrics, suites and vote files, with all that belongs to them."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from evalcore.analysis.file_votes import votes_of_dataset
from evalcore.datasets.dataset_votes import has_votes
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.rubric_trial.verdict_sheets import VerdictSheets
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import Deletion, Dependents
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import GateOutcome
from evalcore.records.jobs import GATE, SUITE, Job
from evalcore.records.rubrics import GradedExample
from evalcore.records.runs import Run
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.suites import SuiteRound
from evalcore.records.tags import AnnotationKind
from evalcore.records.text import find_name, listing
from evalcore.reports.sentences.deletions import REMOVED_DETAILS, describe_deletion
from evalcore.store import Store
from evalcore.store.backups import copies
from evalcore.suites.history import stored_rounds
from evalcore.workspace import dependents
from evalcore.workspace.quoted_examples import erase_examples, find_quotes
from evalcore.workspace.saved_gates import gates_naming


@dataclass(frozen=True)
class Removal:
    """The records that one deletion removes, and what it tells the user."""

    deletion: Deletion
    datasets: Sequence[Dataset] = ()
    runs: Sequence[Run] = ()
    jobs: Sequence[Job] = ()
    vote_ids: Sequence[int] = ()
    annotation_ids: Sequence[int] = ()
    rubric: str | None = None
    suite: str | None = None
    examples: Collection[GradedExample] = ()


def delete(store: Store, find: Callable[[], Removal], *, dry_run: bool) -> Deletion:
    """Delete what `find` gives, all or nothing. With `dry_run`, only say what that would be."""
    runs = store.runs.all()
    if dry_run:
        with store.database.locked():
            removal = find()
    else:
        with store.deleting():
            removal = find()
            _remove(store, removal)
    kept_copies = tuple(path.name for path in copies(store.home))
    return describe_deletion(removal.deletion.replace(copies=kept_copies), runs)


def of_dataset(store: Store, inputs: InputResolver, name: str) -> Removal:
    """Every version of NAME, or the one version NAME@VERSION, with its runs."""
    found = inputs.stored_dataset(name)
    everything = store.datasets.all()
    if "@" in name:
        datasets, title = [found], found.ref
    else:
        datasets, title = [each for each in everything if each.name == found.name], found.name
    ids = {dataset.id for dataset in datasets}
    runs = [run for run in reversed(store.runs.all()) if run.dataset.id in ids]
    deletion = Deletion(kind="dataset", names=(title,), versions=len(datasets))
    if "@" not in name and has_votes(found):
        in_file = votes_of_dataset(store, found)
        deletion = deletion.replace(votes=sum(vote.choice != "unreadable" for vote in in_file))
    return _with_runs(store, deletion, datasets, runs)


def of_runs(store: Store, run_ids: Sequence[str]) -> Removal:
    """Some runs. Their datasets stay."""
    if not run_ids:
        raise EvalcoreError("Name the runs to delete.")
    by_id = {run.id: run for run in map(store.runs.get, run_ids)}
    return _with_runs(store, Deletion(kind="run", names=tuple(by_id)), [], list(by_id.values()))


def of_rubric(store: Store, inputs: InputResolver, name: str) -> Removal:
    """Every saved version of a rubric. The runs that it graded stay, each with its own copy."""
    name = dependents.rubric_name(inputs, name)
    versions = inputs.saved_rubrics.versions(name)
    if not versions:
        raise EvalcoreError(f"The rubric “{name}” is built in, and has no saved version to delete.")
    jobs = [job for job in store.jobs.all() if job.spec.get("rubric") == name]
    dependents.require_ended(store, jobs)
    is_built_in = name in inputs.presets()
    deletion = Deletion(
        kind="rubric",
        names=(name,),
        versions=len(versions),
        is_built_in=is_built_in,
        job_ids=tuple(job.id for job in jobs),
        dependents=Dependents(
            gates=tuple(gates_naming(store, name, ["rubric"])),
            suites=tuple(dependents.suites_naming_rubric(store, name)),
            graded_runs=tuple(run.id for run in dependents.runs_graded_by(store, versions)),
            naming_datasets=tuple(dependents.datasets_naming_rubric(store, name)),
            is_default=dependents.is_named(store.documents.settings().rubric, name),
        ),
    )
    return Removal(deletion, jobs=jobs, rubric=name)


def of_suite(store: Store, title: str) -> Removal:
    """A suite with its rounds and their jobs. The runs that they made stay."""
    rounds = stored_rounds(store, title)
    job_ids = {each.job_id for each in rounds}
    jobs = [job for job in store.jobs.all(SUITE) if job.id in job_ids]
    dependents.require_ended(store, jobs)
    deletion = Deletion(
        kind="suite", names=(title,), versions=len(rounds), job_ids=tuple(job.id for job in jobs)
    )
    return Removal(deletion, jobs=jobs, suite=title)


def of_votes(store: Store, file_name: str) -> Removal:
    """The votes that were imported from one file."""
    sources = store.votes.sources()
    source = find_name(file_name, sources)
    if source is None:
        message = f"No votes were imported from “{file_name}”."
        if sources:
            message += f" The files are {listing(sources)}."
        raise EvalcoreError(message)
    ids = store.votes.ids_of_source(source)
    quotes = find_quotes(store, votes=store.votes.of_source(source))
    affected = Dependents(quoting_rubrics=quotes.rubrics)
    deletion = Deletion(kind="votes", names=(source,), votes=len(ids), dependents=affected)
    return Removal(deletion, vote_ids=ids, examples=quotes.erased)


def _with_runs(
    store: Store, deletion: Deletion, datasets: Sequence[Dataset], runs: Sequence[Run]
) -> Removal:
    run_ids = [run.id for run in runs]
    copying_ids = store.runs.sharing_answers(runs)
    copying_ids |= {run.id for run in store.runs.all() if run.spec.verdicts_from in run_ids}
    with_copies = [
        run
        for run in reversed(store.runs.all())
        if run.id not in run_ids and (run.spec.outputs_from in run_ids or run.id in copying_ids)
    ]
    rescorings = [run for run in with_copies if run.spec.outputs_from]
    concerned = dependents.jobs_on(store, datasets, runs)
    overlapping_job_ids = []
    for job_id, has_no_other_text in store.jobs.reading(datasets, runs).items():
        if job_id in {job.id for job in concerned}:
            continue
        if datasets and has_no_other_text:
            concerned.append(store.jobs.get(job_id))
        else:
            overlapping_job_ids.append(job_id)
    dependents.require_ended(store, concerned + dependents.jobs_on(store, [], rescorings))
    makers = {run.job_id for run in runs}
    # The job that made several runs goes with the last of them.
    jobs = [
        job
        for job in concerned
        if job.id not in makers or all(run.id in run_ids for run in store.runs.of_job(job))
    ]
    # A recorded model's answers stay in their dataset, where its votes apply to the next run.
    with_own_answers = [run for run in runs if datasets or run.spec.model.source != "recorded"]
    votes = store.votes.only_on(datasets, with_own_answers)
    vote_ids = [id_ for id_, source in votes if not source]
    annotations = _annotations_only_on(store, datasets, runs)
    baselines = store.documents.settings().baselines
    unpinned = [name for name, run_id in baselines.items() if run_id in run_ids]
    quotes = find_quotes(store, datasets=datasets, runs=runs, jobs=jobs)
    goes_whole = deletion.names if datasets else ()
    deletion = deletion.replace(
        run_ids=tuple(run_ids),
        results=sum(run.totals.results for run in runs),
        job_ids=tuple(job.id for job in jobs),
        votes=deletion.votes + len(vote_ids),
        tags=sum(kind == "tag" for _, kind in annotations),
        case_notes=sum(kind == "note" for _, kind in annotations),
        dependents=Dependents(
            gates=tuple(dependents.gates_needing(store, datasets, run_ids, unpinned)),
            suites=tuple(dependents.suites_needing(store, datasets)),
            suite_tables=tuple(dict.fromkeys(each.title for each in _rounds_with(store, run_ids))),
            baselines=tuple(name for name in unpinned if name not in goes_whole),
            runs_with_copies=tuple(run.id for run in with_copies),
            overlapping_jobs=tuple(overlapping_job_ids),
            playgrounds=() if datasets else tuple(dependents.playgrounds_sharing(store, runs)),
            overlapping_datasets=tuple(
                each.ref for each in store.datasets.sharing_inputs(datasets)
            ),
            vote_files=tuple(sorted({source for _, source in votes if source})),
            quoting_rubrics=quotes.rubrics,
        ),
    )
    return Removal(
        deletion,
        datasets=datasets,
        runs=runs,
        jobs=jobs,
        vote_ids=vote_ids,
        annotation_ids=[id_ for id_, _ in annotations],
        examples=quotes.erased,
    )


def _annotations_only_on(
    store: Store, datasets: Sequence[Dataset], runs: Sequence[Run]
) -> list[tuple[int, AnnotationKind]]:
    """The number and the kind of each tag and note that no remaining case or answer has."""
    dataset_ids, run_ids = {each.id for each in datasets}, {run.id for run in runs}
    remaining_datasets = [each for each in store.datasets.all() if each.id not in dataset_ids]
    remaining_runs = [run for run in store.runs.all() if run.id not in run_ids]
    found = []
    for name in {each.name for each in datasets} | {run.dataset.name for run in runs}:
        versions = [each for each in remaining_datasets if each.name == name]
        found += store.tags.without_owner(name, versions, remaining_runs)
    return found


def _remove(store: Store, removal: Removal) -> None:
    run_ids = [run.id for run in removal.runs]
    _remove_from_gate_outcomes(store, run_ids)
    _remove_from_suite_jobs(store, run_ids)
    if removal.suite:
        store.saved_suites.delete(removal.suite)
        for suite_round in stored_rounds(store, removal.suite):
            store.suite_rounds.delete(suite_round.id)
    for run_id in run_ids:
        store.runs.delete(run_id)
        store.themes.delete_on(run_id)
        VerdictSheets(store).delete_on(run_id)
    for dataset in removal.datasets:
        store.datasets.delete(dataset)
        store.playground.delete(dataset)
    dataset_ids = {dataset.id for dataset in store.datasets.all()}
    store.label_attempts.keep_only_on(dataset_ids)
    store.shown_labels.keep_only_on(dataset_ids)
    # A gate, or a link to a dataset that lives on, must not come to mean other cases.
    remaining_names = {dataset.name for dataset in store.datasets.all()}
    for dataset in removal.datasets:
        naming = removal.deletion.dependents
        if naming.gates or naming.suites or dataset.name in remaining_names:
            store.datasets.retire_version(dataset)
    store.votes.delete(removal.vote_ids)
    store.tags.delete(removal.annotation_ids)
    erase_examples(store, removal.examples)
    if removal.rubric:
        InputResolver(store, None).saved_rubrics.delete(removal.rubric)

    def without_deleted(settings: WorkspaceSettings) -> WorkspaceSettings:
        if removal.deletion.dependents.is_default:
            settings = settings.replace(rubric=None)
        kept = {name: id_ for name, id_ in settings.baselines.items() if id_ not in run_ids}
        return settings.replace(baselines=kept)

    store.documents.change_settings(without_deleted)
    for job in removal.jobs:  # These come last, because their files cannot be rolled back.
        store.jobs.delete(job)


def _remove_from_gate_outcomes(store: Store, run_ids: Sequence[str]) -> None:
    """A gate's outcome stays as the record of a decision, without what it quotes from these runs."""
    for outcome in store.gate_outcomes.all().values():
        if any(stage.run_id in run_ids for stage in outcome.stages):
            store.gate_outcomes.put(outcome.id, _without_quotes(outcome, run_ids))
    for job in store.jobs.all(GATE):
        if job.reason and not set(job.result.values()).isdisjoint(run_ids):
            store.jobs.update(job.id, reason=REMOVED_DETAILS)


def _rounds_with(store: Store, run_ids: Collection[str]) -> list[SuiteRound]:
    return [each for each in stored_rounds(store) if not set(each.run_ids).isdisjoint(run_ids)]


def _remove_from_suite_jobs(store: Store, run_ids: Sequence[str]) -> None:
    """The reason why a suite did not complete can quote a provider's error about one of its runs."""
    job_ids = {each.job_id for each in _rounds_with(store, run_ids)}
    for job in store.jobs.all(SUITE):
        if job.reason and job.id in job_ids:
            store.jobs.update(job.id, reason=REMOVED_DETAILS)


def _without_quotes(outcome: GateOutcome, run_ids: Sequence[str]) -> GateOutcome:
    """A scan's sentence lists case ids, and the reason for a stop can quote a provider's error."""
    stages = []
    for stage in outcome.stages:
        conditions = []
        for condition in stage.conditions:
            is_failed_scan = condition.name == "check_injection" and not condition.passed
            if is_failed_scan and stage.run_id in run_ids:
                conditions.append(condition.replace(text=REMOVED_DETAILS))
            else:
                conditions.append(condition)
        stages.append(stage.replace(conditions=tuple(conditions)))
    reason = REMOVED_DETAILS if outcome.reason else ""
    return outcome.replace(stages=tuple(stages), reason=reason, verdict="")
