"""What the commands that ask a model about stored answers have in common."""

from collections.abc import Mapping
from contextlib import suppress

from evalcore.cli.output import ReportTarget, progress_bar, say, show_json
from evalcore.records.jobs import Job
from evalcore.records.text import printable
from evalcore.reports.sentences.jobs import job_cost_text, resumed_cost_text
from evalcore.workspace import Workspace


def show_estimate(
    text: str, as_json: Mapping[str, object], target: ReportTarget, *, dry_run: bool
) -> None:
    """Say what a model will cost. In a dry run, that is the command's result."""
    if not dry_run:
        say(text)
    elif target.format == "json":
        show_json({"dry_run": True, **as_json})
    else:
        print(printable(text))


def work_on(workspace: Workspace, job: Job) -> str | None:
    """Do a job here and say what it cost. Return why its work is incomplete, if it is."""
    earlier = workspace.jobs.calls(job)
    with suppress(KeyboardInterrupt), progress_bar() as on_progress:
        workspace.jobs.execute(job, on_progress=on_progress)
    job = workspace.jobs.get(job.id)
    if calls := workspace.jobs.calls(job):
        say(resumed_cost_text(job, earlier, calls) if earlier else job_cost_text(job, calls))
    if job.cut_short:
        return f"{job.reason} To go on, run this command again."
    if job.status == "incomplete":
        return f"{job.reason} To try only those again, run this command again."
    if job.reason:
        say(job.reason)
    return None
