"""Bringing a JSON report into a workspace."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from pydantic import ValidationError

from evalcore.analysis.summaries import Summary, summarise
from evalcore.datasets.builder import describe
from evalcore.records.base import explain
from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.jobs import LIVE, RUNS, Job, JobCall
from evalcore.records.runs import Run
from evalcore.reports.documents import SCHEMA_VERSION, ReportDocument, RunDocument
from evalcore.reports.sentences.jobs import runs_title
from evalcore.store import Store
from evalcore.store.results import RunResult
from evalcore.store.sql import CHUNK

_START = re.compile(rb'\W{0,8}"schema_version"\s*:\s*(\d{1,9})')


def is_report(file: Upload) -> bool:
    """Whether a file is a report, and not a dataset."""
    return bool(_START.match(file.data[:100].translate(None, b" \r\n\t\0")))


def read_report(file: Upload) -> ReportDocument:
    """The report in a file, checked whole."""
    version = _START.match(file.data[:100].translate(None, b" \r\n\t\0"))
    if version and int(version[1]) > SCHEMA_VERSION:
        raise EvalcoreError(f"{file.name} is from a newer Evalcore. Upgrade to read it.")
    try:
        document = ReportDocument.model_validate_json(
            file.data.decode(json.detect_encoding(file.data), "replace")
        )
    except ValidationError as error:
        raise EvalcoreError(f"{file.name} is not an Evalcore report: {explain(error)}.") from None
    for run in document.runs:
        places = [(result.position, result.repeat) for result in run.results]
        positions = {case.position for case in (*run.results, *run.cases_without_result)}
        if (
            len(positions) != run.dataset.size
            or positions != set(range(len(positions)))
            or len(set(places)) < len(places)
        ):
            raise EvalcoreError(
                f"{file.name} has been changed: run {run.id} lacks cases or repeats some."
            )
    return document


def import_report(store: Store, document: ReportDocument) -> list[Run]:
    """Store the runs that the workspace lacks, and return all of the report's, in its order."""
    known = {run.uid: run for run in store.runs.all()}
    datasets: dict[str, Dataset] = {}
    wanted = [run.replace(uid=_uid(run, known)) for run in document.runs]
    for run in wanted:
        if run.uid not in known:
            mark = run.dataset.fingerprint
            if mark not in datasets:
                datasets[mark] = _dataset(
                    store, [r for r in document.runs if r.dataset.fingerprint == mark]
                )
            known[run.uid] = _add_run(store, run, datasets[mark])
    runs = [known[run.uid] for run in wanted]
    if document.gate:
        ids = {theirs.id: ours.id for theirs, ours in zip(document.runs, runs, strict=True)}
        stages = tuple(
            stage.replace(run_id=ids.get(stage.run_id, "")) for stage in document.gate.stages
        )
        store.gate_outcomes.put(document.gate.id, document.gate.replace(stages=stages))
    return runs


def _uid(theirs: RunDocument, known: Mapping[str, Run]) -> str:
    """A run that was resumed between two reports has two sets of figures, and is stored for each."""

    def progress(s: Summary) -> str:
        unscored = sum(scorer.unscored for scorer in s.scorer_breakdown.values())
        return f"{s.passed}-{s.failed}-{s.errors}-{s.unscored}-{unscored}"

    own, state = known.get(theirs.uid), progress(theirs.summary)
    return (
        theirs.uid if own is None or progress(summarise(own)) == state else f"{theirs.uid}-{state}"
    )


def _dataset(store: Store, runs: Sequence[RunDocument]) -> Dataset:
    theirs = runs[0].dataset
    for own in store.datasets.all():
        if (own.name, own.fingerprint) == (theirs.name, theirs.fingerprint):
            return own
    cases: dict[int, Case] = {
        c.position: c.case() for c in (*runs[0].results, *runs[0].cases_without_result)
    }
    blank = dict.fromkeys(theirs.metadata, "")
    ordered = [replace(cases[p], metadata=blank | cases[p].metadata) for p in range(theirs.size)]
    recorded: list[Recorded] = [{} for _ in ordered]
    by_model = {
        run.settings.model.name: run for run in runs if run.settings.model.source == "recorded"
    }
    for model, run in by_model.items():
        for result in run.results:
            sample = Sample(result.output, result.error, tuple(result.columns.items()))
            recorded[result.position].setdefault(model, []).append(sample)
    for at, attempts in enumerate(recorded):
        outputs, samples = outputs_and_samples(attempts)
        ordered[at] = replace(ordered[at], outputs=outputs, samples=samples)
    draft = describe(theirs.name, ordered, theirs.columns, ["From a report."], [], theirs.outputs)
    return store.datasets.add(draft.dataset, draft.cases)


def _add_run(store: Store, theirs: RunDocument, dataset: Dataset) -> Run:
    """Store a run with its results, under a job that holds the account of its calls."""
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
        policy=theirs.settings.calls,
        done=len(theirs.results),
        total=run.planned,
        budget_used=theirs.budget_used,
        lost_usd=theirs.lost_usd,
        imported=True,
    )
    job, (run,) = store.runs.add(job, [run])
    try:
        with store.jobs.hold(job):
            for start in range(0, len(theirs.results), CHUNK):
                results = [each.result() for each in theirs.results[start : start + CHUNK]]
                scoring = run.spec.scoring
                store.results.save([RunResult(run, scoring.with_sources(each)) for each in results])
            store.calls.add(job, [JobCall(call, run.id) for call in theirs.calls])
            status = "interrupted" if theirs.status in LIVE else theirs.status
            store.jobs.update(job.id, status=status, reason=theirs.reason)
    except BaseException:
        store.runs.delete(run.id)
        store.jobs.delete(job)
        raise
    return store.runs.get(run.id)
