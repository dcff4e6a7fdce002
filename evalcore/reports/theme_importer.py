"""Bringing in the themes that models found in a report's runs, with their labels."""

from collections.abc import Mapping

from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import REASONS
from evalcore.reports.documents import ReportDocument
from evalcore.store import Store


def check_themes(document: ReportDocument, file_name: str) -> None:
    """Refuse a report with a search for themes that is not on its own runs' cases."""
    sizes = {run.id: run.dataset.size for run in document.runs}
    for job in (each.job for each in document.reasons_jobs):
        is_of_its_runs = len(job.run_ids) in (1, 2) and set(job.run_ids) <= sizes.keys()
        if job.kind != REASONS or len(job.models) != 1 or not is_of_its_runs:
            raise EvalcoreError(f"{file_name} has been changed: job {job.id} is not of its runs.")
    for search in document.theme_searches:
        is_on_its_cases = set(search.run_ids) <= sizes.keys() and all(
            position < sizes[run_id]
            for positions in search.held_out
            for position, run_id in zip(positions, search.run_ids, strict=True)
        )
        if not is_on_its_cases:
            raise EvalcoreError(f"{file_name} has been changed: its themes are not of its runs.")


def import_themes(store: Store, document: ReportDocument, our_ids: Mapping[str, str]) -> None:
    """Store each search that the workspace lacks, or has only in an earlier state."""
    with store.database.locked():
        for theirs in document.theme_searches:
            run_ids = tuple(our_ids[run_id] for run_id in theirs.run_ids)
            ours = store.themes.get(run_ids, theirs.uid)
            if ours is None or len(ours.labels) < len(theirs.labels):
                store.themes.put(theirs.replace(run_ids=run_ids))
