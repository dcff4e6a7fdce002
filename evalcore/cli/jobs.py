"""The commands that list jobs and act on one."""

import shlex
import time
from contextlib import suppress
from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.advice import resume_job_advice
from evalcore.cli.detectors import deliver_benchmark
from evalcore.cli.output import (
    GATE_FAILED,
    INCOMPLETE,
    ReportTarget,
    progress_bar,
    say,
    show_json,
    show_text,
)
from evalcore.cli.safety import deliver_scan
from evalcore.cli.suite import deliver_round
from evalcore.cli.tune import show_result
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import BENCHMARK, GATE, SCAN, SUITE, TUNING, Job
from evalcore.records.options import ProviderOptions
from evalcore.reports.sentences.jobs import job_cost_text, job_progress_text
from evalcore.reports.sentences.stopping import stopping_text
from evalcore.workspace import Workspace

_ACKNOWLEDGE_SECONDS = 3
"""How long `--cancel` gives the job's process to say what it is waiting for."""


def jobs(
    context: typer.Context,
    job_id: Annotated[str | None, typer.Argument(metavar="[JOB]", show_default=False)] = None,
    cancel: Annotated[
        bool,
        typer.Option(
            "--cancel",
            help="Stop it once its calls in flight are back, or the second time, at once.",
        ),
    ] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Finish it here.")] = False,
    delete: Annotated[
        bool, typer.Option("--delete", help="Remove it, with its files and cached replies.")
    ] = False,
    base_url: options.BaseUrl = None,
    price: options.Price = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    format: options.Plain = "text",
) -> None:
    """List the slow or paid work, newest first; or show, cancel, resume or delete one job."""
    changes = options.chosen(context, ProviderOptions)
    actions = sum([cancel, resume, delete])
    if actions > 1 or (actions and job_id is None):
        raise EvalcoreError("Give a job's id, and one of --cancel, --resume and --delete.")
    if changes and not resume:
        raise EvalcoreError("New limits apply only with --resume.")
    workspace = Workspace()
    if job_id is None:
        _list_jobs(workspace.jobs.all(), format)
    elif resume:
        say(*workspace.jobs.resume_notes(job_id, **changes))
        _resume(workspace, workspace.jobs.reopen(job_id, **changes), format)
    elif delete:
        workspace.jobs.delete(job_id)
        _confirm({"deleted": job_id}, f"Deleted job {job_id}.", format)
    elif cancel:
        _cancel(workspace, workspace.jobs.get(job_id), format)
    else:
        _show_job(workspace, workspace.jobs.get(job_id), format)


def work(job_ids: list[str]) -> None:
    """Do the jobs that the dashboard has stored."""
    Workspace(local_files=False).jobs.work_in_background(job_ids)


def _cancel(workspace: Workspace, job: Job, format: str) -> None:
    """Cancel a job, and say how many calls it waits for. The second time, abandon those."""
    abandon = workspace.jobs.is_cancelled(job)
    workspace.jobs.cancel(job.id, abandon=abandon)
    calls = 0
    if not job.live:
        message = f"Job {job.id} has already ended."
    elif abandon:
        message = f"Asked job {job.id} to abandon its calls in flight."
    else:
        message = f"Asked job {job.id} to stop."
        if calls := _calls_awaited(workspace, job):
            message += f" {stopping_text(calls)} To stop at once, cancel it again."
    _confirm(
        {"cancelled": job.live, "abandoned": abandon, "calls_in_flight": calls}, message, format
    )


def _calls_awaited(workspace: Workspace, job: Job) -> int:
    deadline = time.monotonic() + _ACKNOWLEDGE_SECONDS
    while job.live and not workspace.jobs.calls_awaited(job) and time.monotonic() < deadline:
        time.sleep(0.1)
        job = workspace.jobs.get(job.id)
    return workspace.jobs.calls_awaited(job)


def _confirm(document: dict[str, object], message: str, format: str) -> None:
    if format == "json":
        show_json(document)
    else:
        show_text([message])


def _list_jobs(listed: list[Job], format: str) -> None:
    from evalcore.reports.tables.jobs import jobs_table

    if format == "json":
        show_json({"jobs": listed})
    elif listed:
        show_text([], [jobs_table(listed)])
    else:
        show_text(
            ["No jobs yet. Runs, gates, suites, judges, second opinions and benchmarks show here."]
        )


def _show_job(workspace: Workspace, job: Job, format: str) -> None:
    tuning = workspace.tuning.result(job) if job.kind == TUNING else None
    if format == "json":
        show_json({**dict(job), "tuning": tuning} if tuning else job)
        return
    lines = [f"Job {job.id} is {job.status}. {job.reason}".strip(), job_progress_text(job)]
    if awaited := workspace.jobs.calls_awaited(job):
        lines.append(stopping_text(awaited))
    calls = workspace.jobs.calls(job)
    if calls or job.lost_usd:
        lines.append(job_cost_text(job, calls))
    if job.kind == SUITE:
        lines.append(f"Its suite's last table: evalcore suite {shlex.quote(job.title)} --show")
    if job.run_ids and not tuning:
        lines.append(f"Its report: evalcore report {' '.join(job.run_ids)}")
    show_text(lines)
    if tuning:
        show_result(tuning, format)


def _resume(workspace: Workspace, job: Job, format: str) -> None:
    """Finish a job. A kind that has a command of its own ends as that command would."""
    with suppress(KeyboardInterrupt), progress_bar() as on_progress:
        workspace.jobs.execute(job, on_progress=on_progress)
    job = workspace.jobs.get(job.id)
    if job.kind == SUITE:
        deliver_round(workspace, workspace.suites.round_of(job), ReportTarget(format, None, None))
        return
    if job.kind == SCAN and (scan := workspace.safety.take_scan_of(job)):
        deliver_scan(scan, format)
    elif job.kind == BENCHMARK and job.result:
        deliver_benchmark(workspace, workspace.detectors.get(job.result["benchmark"]), format)
    elif job.kind == TUNING:
        show_result(workspace.tuning.result(job), format)
    elif job.kind == GATE:
        outcome = workspace.gates.outcome_of(job)
        _confirm(outcome.model_dump(mode="json"), outcome.verdict, format)
        if outcome.status == "decided" and not outcome.passed:
            raise typer.Exit(GATE_FAILED)
    else:
        _show_job(workspace, job, format)
    if job.status != "completed":
        say(f"Incomplete: {job.reason or 'some items have an error or no score.'}")
        if workspace.jobs.can_resume(job):
            say(resume_job_advice(job))
        raise typer.Exit(INCOMPLETE)
