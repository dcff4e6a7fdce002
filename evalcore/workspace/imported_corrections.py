"""Taking the corrections of an imported report to the runs that a workspace already has."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.jobs.runs.corrections import is_betting, refresh, spread
from evalcore.records.corrections import corrected
from evalcore.records.datasets import Case
from evalcore.records.results import Correction, Result
from evalcore.records.runs import Run
from evalcore.reports.documents import RunDocument
from evalcore.store import Store
from evalcore.store.result_rows import output_key


class _Corrected(NamedTuple):
    """An answer that the report has corrections for, and whether any of them was new to it."""

    case: Case
    output_key: str | None
    is_changed: bool


def merge_corrections(store: Store, documents: Sequence[RunDocument], runs: Sequence[Run]) -> None:
    """Add a report's corrections and withdrawals to its `runs` here. Of each score, the latest stands.

    They also reach the workspace's own runs with the same answers. Other imported runs stay as
    their reports have them.
    """
    if not any(result.corrections for document in documents for result in document.results):
        return
    with store.database.write():
        all_runs = store.runs.all()
        stored = {run.id: run for run in all_runs if not run.live}
        answers: list[_Corrected] = []
        changed_ids = set()
        for document, run in zip(documents, runs, strict=True):
            if run.id in stored:
                of_run = _merge_into(store, stored[run.id], document)
                answers += of_run
                if any(answer.is_changed for answer in of_run):
                    changed_ids.add(run.id)

        own = [run for run in all_runs if not run.imported and not is_betting(run)]
        reported = [stored[run.id] for run in runs if run.imported and run.id in stored]
        latest = store.corrections.latest().by_subject
        for answer in answers:
            targets = own + reported if answer.is_changed else own
            if targets:
                changed_ids |= spread(store, targets, answer.case, answer.output_key, latest)
        refresh(store, [run for run in all_runs if run.id in changed_ids])


def _merge_into(store: Store, run: Run, document: RunDocument) -> list[_Corrected]:
    theirs = {
        (result.position, result.repeat): result.corrections
        for result in document.results
        if result.corrections
    }
    answers = []
    positions = sorted({position for position, _ in theirs})
    for case, results in store.results.with_cases(run, positions):
        for result in results:
            if corrections := theirs.get((result.position, result.repeat)):
                merged = _merged(result, corrections)
                is_changed = len(merged) > len(result.corrections)
                if is_changed:
                    store.results.save_corrections(run, corrected(result, merged, run.spec.scoring))
                answers.append(_Corrected(case, output_key(run, result), is_changed))
    return answers


def _merged(result: Result, theirs: Sequence[Correction]) -> list[Correction]:
    """Return a result's corrections with those that it lacks, oldest first."""
    known = {(each.scorer, each.created_at.timestamp()) for each in result.corrections}
    new = [each for each in theirs if (each.scorer, each.created_at.timestamp()) not in known]
    return sorted([*result.corrections, *new], key=lambda each: each.created_at.timestamp())
