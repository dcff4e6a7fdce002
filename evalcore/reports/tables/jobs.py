"""The table of jobs."""

from collections.abc import Sequence

from evalcore.records.jobs import Job
from evalcore.reports.tables.table import TextTable, when


def jobs_table(jobs: Sequence[Job]) -> TextTable:
    """A row for each job."""
    rows = [
        [
            job.id,
            when(job.created_at),
            job.kind,
            job.title,
            job.status,
            f"{job.done:,} of {job.total:,}",
        ]
        for job in jobs
    ]
    return TextTable("Jobs", ["Job", "Started", "Kind", "Work", "Status", "Done"], rows)
