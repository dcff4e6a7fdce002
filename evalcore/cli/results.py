"""The commands that compare runs and report on them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.advice import ways_forward
from evalcore.cli.output import (
    INCOMPLETE,
    ReportTarget,
    progress_bar,
    say,
)
from evalcore.records.jobs import Job
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.jobs import job_cost_text
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.workspace import Workspace


def compare(
    context: typer.Context,
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", show_default=False)],
    run_b: Annotated[str, typer.Argument(metavar="RUN_B", show_default=False)],
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="pass_rate, score, preference, a scorer, a criterion or a file's score. By default, "
            "the pass rate, or else the file's first score, or else preference by its choices.",
        ),
    ] = None,
    cluster_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Cases with one value in it are related.")
    ] = None,
    judge: options.Judge = None,
    judge_sample: options.JudgeSample = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    base_url: options.BaseUrl = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    no_cache: options.NoCache = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    price: options.Price = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Say whether B is better than A, by how much, and how sure that is."""
    chosen = options.parse(context, ProviderOptions)
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    a, b = workspace.runs.get(run_a), workspace.runs.get(run_b)
    # Comparing comes first, so that no judge is paid for runs that cannot be compared.
    comparison = workspace.analysis.compare(a, b, metric, cluster_by)
    problem = None
    if judge:
        job = workspace.pairwise.create_job(a, b, judge, chosen, judge_sample)
        problem = _judge_pairs(workspace, job, [a, b])
        comparison = workspace.analysis.compare(a, b, metric, cluster_by, job.models[0].label)
    report = workspace.reports.of_runs([a.id, b.id], title, comparison)
    target.deliver(report, default_format="text", as_json=comparison)
    if problem or not report.complete:
        problem = problem or "some cases have an error or no score."
        say(f"Incomplete: {problem}", *ways_forward([a, b]))
        raise typer.Exit(INCOMPLETE)


def _judge_pairs(workspace: Workspace, job: Job, runs: Sequence[Run]) -> str | None:
    """Work on a pairwise job, and return why it is incomplete, if it is."""
    if warning := self_judging_warning(job.models[0], [run.spec.model for run in runs]):
        say(warning)
    with suppress(KeyboardInterrupt), progress_bar() as on_progress:
        workspace.jobs.execute(job, on_progress=on_progress)
    job = workspace.jobs.get(job.id)
    say(job_cost_text(job, workspace.jobs.calls(job)))
    if job.cut_short:
        return f"{job.reason} To go on, run this command again."
    return job.reason or None


def report(
    run_ids: options.RunIds,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Print or save a report of runs. Two runs are also compared."""
    target = ReportTarget(format, out, title)
    report = Workspace().reports.of_runs(run_ids, title)
    target.deliver(report, default_format="text")
    if not report.complete:
        say("Incomplete: some cases have an error or no score.")
        raise typer.Exit(INCOMPLETE)
