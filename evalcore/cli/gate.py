"""The gate command."""

import typer

from evalcore.cli import options
from evalcore.cli.advice import resume_job_advice
from evalcore.cli.output import (
    GATE_FAILED,
    INCOMPLETE,
    ReportTarget,
    progress_bar,
    say,
    show_json,
    show_text,
)
from evalcore.records.calls import CallOptions
from evalcore.records.gates import Gate
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace import Workspace


def gate(
    context: typer.Context,
    file: options.File,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    dry_run: options.DryRun = False,
    cluster: options.Cluster = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Run the stages of a gate file. Exits 0 if it passes, and 1 if it fails."""
    budget = options.chosen(context, CallOptions)
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    gate = Gate.parse({**dict(workspace.gates.read(file)), **budget}, "An option")
    target.protect(file)
    for stage in gate.stages:  # A report may well replace the baseline's.
        names = (*stage.datasets, stage.outputs_file, stage.tools_file, stage.rubric)
        target.protect(*(file.parent / name for name in names if isinstance(name, str)))
    plan = workspace.gates.plan(gate, file.parent)
    for ready in plan.stages:
        say(*(f"{ready.stage.name}: {note}" for note in ready.plan.notes))
    estimates = workspace.gates.estimates(plan)
    lines = {name: f"{name}: {estimate_text(estimate)}" for name, estimate in estimates.items()}
    if dry_run:
        workspace.jobs.check_cluster(cluster)
        if format == "json":
            show_json({"dry_run": True, "estimates": estimates})
        else:
            show_text(lines.values())
        return
    say(*(lines[name] for name, estimate in estimates.items() if estimate.calls))
    with workspace.jobs.executor(cluster) as executor, progress_bar() as on_progress:
        outcome = workspace.gates.run(plan, on_progress, executor)
    report = workspace.reports.of_gate(outcome, title)
    target.deliver(report, default_format="summary", as_json=outcome)
    if outcome.passed:
        return
    if format not in (None, "summary", "text"):
        say(outcome.verdict)
    if outcome.status == "decided":
        raise typer.Exit(GATE_FAILED)
    if job := workspace.gates.job_of(outcome):
        say(resume_job_advice(job))
    raise typer.Exit(INCOMPLETE)
