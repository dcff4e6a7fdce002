"""Bringing a JSON report into a workspace."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from pydantic import ValidationError
from pydantic_core import from_json

from evalcore.analysis.summaries import Summary, summarise
from evalcore.records.addresses import report_without_addresses
from evalcore.records.base import explain
from evalcore.records.calls import Amount
from evalcore.records.corrections import in_effect
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.gates import GateOutcome
from evalcore.records.jobs import IMPORTING, LIVE, PAIRWISE, RUNS, Job, JobCall
from evalcore.records.json_size import MAX_VALUES, require_few_values
from evalcore.records.runs import Run
from evalcore.reports.dataset_importer import import_dataset, missing_graded_versions
from evalcore.reports.documents import (
    SCHEMA_VERSION,
    JobDocument,
    ReportDocument,
    RunDocument,
)
from evalcore.reports.sentences.jobs import runs_title
from evalcore.reports.sentences.reports import import_text
from evalcore.reports.tag_importer import check_tags, import_tags
from evalcore.reports.theme_importer import check_themes, import_themes
from evalcore.reports.vote_importer import check_votes, import_judges, import_votes
from evalcore.store import Store
from evalcore.store.chunks import in_chunks
from evalcore.store.result_rows import result_chars
from evalcore.store.results import RunResult

_LEAST_CHARS_PER_VALUE = 8
"""A report may be long, but with its keys it never has values this densely."""
_SCHEMA_VERSION = re.compile(rb'\W{0,8}"schema_version"\s*:\s*(\d{1,9})')


class ImportedRuns(list[Run]):
    """A report's runs as this workspace has them, with the count of the votes that came along.

    Attributes:
        votes: The number of votes in the report.
        new_votes: How many of them this workspace lacked, or had only in an older state.
        new_tags: The same count for the report's tags and notes on cases and answers.
    """

    votes = 0
    new_votes = 0
    new_tags = 0

    @property
    def text(self) -> str:
        """What the import brought, in words."""
        text = import_text(len(self), self.votes, self.new_votes)
        if self.new_tags:
            text += f" Tags and notes that are new here: {self.new_tags:,}."
        return text


def is_report(file: Upload) -> bool:
    """Whether a file is a report, and not a dataset."""
    return _schema_version(file) is not None


def _schema_version(file: Upload) -> int | None:
    """The version with which a report begins, whatever its encoding and its white space."""
    start = _SCHEMA_VERSION.match(file.data[:100].translate(None, b" \r\n\t\0"))
    return int(start[1]) if start else None


def read_report(file: Upload) -> ReportDocument:
    """The report in a file. It is checked whole, before any of it is stored."""
    if (_schema_version(file) or 0) > SCHEMA_VERSION:
        raise EvalcoreError(f"{file.name} is from a newer Evalcore. Upgrade to read it.")
    text = file.data.decode(json.detect_encoding(file.data), "replace")
    require_few_values(text, file.name, limit=max(MAX_VALUES, len(text) // _LEAST_CHARS_PER_VALUE))
    text = report_without_addresses(text)
    try:
        # Validated as JSON, each missing key would get its own copy of all that surrounds it.
        document = ReportDocument.model_validate(from_json(text))
    except ValidationError as error:
        raise EvalcoreError(f"{file.name} is not an Evalcore report: {explain(error)}.") from None
    except ValueError as error:
        raise EvalcoreError(
            f"{file.name} is not an Evalcore report: Invalid JSON: {error}."
        ) from None
    for run in document.runs:
        if not _has_each_case_once(run):
            raise EvalcoreError(
                f"{file.name} has been changed: run {run.id} lacks cases or repeats some."
            )
        tuned = run.settings.tuned_on
        if tuned and max(tuned.positions, default=0) >= run.dataset.size:
            raise EvalcoreError(
                f"{file.name} has been changed: run {run.id} was tuned on a case that it lacks."
            )
    run_ids = {run.id for run in document.runs}
    for job in (each.job for each in document.pairwise_jobs):
        is_of_two_runs = len(job.run_ids) == 2 and run_ids.issuperset(job.run_ids)
        if job.kind != PAIRWISE or len(job.models) != 1 or not is_of_two_runs:
            raise EvalcoreError(f"{file.name} has been changed: job {job.id} is not of its runs.")
    check_votes(document, file.name)
    check_tags(document, file.name)
    check_themes(document, file.name)
    return document


def _has_each_case_once(run: RunDocument) -> bool:
    places = [(result.position, result.repeat) for result in run.results]
    positions = {case.position for case in (*run.results, *run.cases_without_result)}
    if len(positions) != run.dataset.size or len(set(places)) < len(places):
        return False
    return positions == set(range(run.dataset.size))


def import_report(store: Store, document: ReportDocument) -> ImportedRuns:
    """Store the runs and votes that the workspace lacks, and return the report's runs in order."""
    store.eraser.remove_killed_imports()
    known = {run.uid: run for run in store.runs.all()}
    datasets: dict[str, Dataset] = {}
    wanted = [run.replace(uid=_uid(run, known)) for run in document.runs]
    new_runs = [run for run in wanted if run.uid not in known]
    graded_versions = missing_graded_versions(store, document) if new_runs else []
    # Versions keep their order, because the newest has the say on a file's grades and choices.
    for run in sorted(new_runs, key=lambda run: run.dataset.version):
        fingerprint = run.dataset.fingerprint
        if fingerprint not in datasets:
            on_dataset = [each for each in document.runs if each.dataset.fingerprint == fingerprint]
            datasets[fingerprint] = import_dataset(store, on_dataset)
    for dataset, cases in graded_versions:
        store.datasets.add(dataset, cases)
    for run in new_runs:
        if run.uid not in known:
            known[run.uid] = _add_run(store, run, datasets[run.dataset.fingerprint])
    runs = ImportedRuns(known[run.uid] for run in wanted)
    by_their_id = {theirs.id: ours for theirs, ours in zip(document.runs, runs, strict=True)}
    runs.votes = len(document.votes)
    judge_names = import_judges(store, document.judges)
    runs.new_votes = import_votes(store, document.votes, by_their_id, judge_names)
    new_ids = {run.id for run in new_runs}
    runs.new_votes += sum(vote.in_dataset and vote.run_a in new_ids for vote in document.votes)
    runs.new_tags = import_tags(store, document.tags, by_their_id)
    our_ids = {their_id: ours.id for their_id, ours in by_their_id.items()}
    import_themes(store, document, our_ids)
    for job in document.pairwise_jobs:
        _add_job(store, job, our_ids, judge_names)
    for job in document.reasons_jobs:
        _add_job(store, job, our_ids, judge_names={})
    if document.gate and not _has_newer_outcome(store, document.gate):
        stages = tuple(
            stage.replace(
                run_id=our_ids.get(stage.run_id, ""),
                rival_run_id=our_ids.get(stage.rival_run_id or ""),
            )
            for stage in document.gate.stages
        )
        store.gate_outcomes.put(document.gate.id, document.gate.replace(stages=stages))
    return runs


def _has_newer_outcome(store: Store, theirs: GateOutcome) -> bool:
    """Whether this workspace knows that gate's decision, or is where the gate runs."""
    ours = store.gate_outcomes.get(theirs.id)
    if ours is None:
        return False
    runs_here = any(job.spec.get("outcome_id") == ours.id for job in store.jobs.unfinished())
    return ours.status == "decided" or runs_here


def _add_job(
    store: Store, theirs: JobDocument, our_ids: Mapping[str, str], judge_names: Mapping[str, str]
) -> None:
    """Keep the account of a judge's calls, in place of one from an earlier report."""
    (judge,) = theirs.job.models
    job = theirs.job.replace(
        models=(judge.replace(label=judge_names.get(judge.label, judge.label)),),
        run_ids=tuple(our_ids[run_id] for run_id in theirs.job.run_ids),
        status="interrupted" if theirs.job.live else theirs.job.status,
        parent_id=None,
        imported=True,
    )
    with store.database.locked():
        for stored in store.jobs.all(job.kind):
            if (stored.uid, stored.run_ids) == (job.uid, job.run_ids):
                if not stored.imported or stored.updated_at >= job.updated_at:
                    return
                store.jobs.delete(stored)
        with store.database.write():
            store.calls.add(store.jobs.add(job), [JobCall(call) for call in theirs.calls])


def _uid(theirs: RunDocument, known: Mapping[str, Run]) -> str:
    """A run that was resumed between two reports has two sets of figures, and is stored for each."""
    # A correction can give a score where there was none, which must not look like a resumed run.
    decided = sum(
        original.score is None
        for each in theirs.results
        if each.corrections
        for _, original in in_effect(each.result(""))
    )
    state = _state(theirs.summary, decided)
    ours = known.get(theirs.uid)
    if ours is None or _state(summarise(ours.uncorrected)) == state:
        return theirs.uid
    return f"{theirs.uid}-{state}"


def _state(summary: Summary, decided: int = 0) -> str:
    """A text that changes when a run is resumed, and not when it is corrected."""
    rates = summary.uncorrected or summary
    unscored = decided + sum(scorer.unscored for scorer in summary.scorer_breakdown.values())
    return f"{rates.passed}-{rates.failed}-{summary.errors}-{rates.unscored}-{unscored}"


def _add_run(store: Store, theirs: RunDocument, dataset: Dataset) -> Run:
    """Store a run with its results, under a job that holds the account of its calls."""
    keys = [case.key for case in store.datasets.cases(dataset, outputs=False)]
    run = Run(
        uid=theirs.uid,
        created_at=theirs.created_at,
        updated_at=datetime.now(UTC),
        dataset=dataset,
        spec=theirs.settings,
        cases=theirs.summary.cases,
        planned_results=len(theirs.results) + theirs.summary.missing,
        tags=theirs.tags,
        notes=theirs.notes,
        imported=True,
    )
    job = Job(
        uid=theirs.uid,
        kind=RUNS,
        title=runs_title([run]),
        created_at=theirs.created_at,
        updated_at=run.updated_at,
        spec=IMPORTING,
        policy=theirs.settings.calls,
        done=len(theirs.results),
        total=run.planned,
        budget_used=Amount(*theirs.budget_used),
        lost_usd=theirs.lost_usd,
        imported=True,
    )
    job, (run,) = store.runs.add(job, [run])
    try:
        with store.locks.unfinished(f"report-{job.id}"), store.jobs.hold(job):
            store.jobs.update(job.id, status="running")
            results = (
                run.spec.scoring.with_sources(each.result(keys[each.position]))
                for each in theirs.results
            )
            for chunk in in_chunks(results, result_chars):
                store.results.save([RunResult(run, result) for result in chunk])
            store.calls.add(job, [JobCall(call, run.id) for call in theirs.calls])
            status = "interrupted" if theirs.status in LIVE else theirs.status
            store.jobs.update(job.id, status=status, reason=theirs.reason, spec={})
    except BaseException:
        store.runs.delete(run.id)
        store.jobs.delete(job)
        raise
    return store.runs.get(run.id)
