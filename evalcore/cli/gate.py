"""The gate command."""

import typer

from evalcore.cli import options as o
from evalcore.cli.output import (
    GATE_FAILED,
    INCOMPLETE,
    check_target,
    deliver,
    progress_bar,
    say,
    show_json,
    show_text,
)
from evalcore.records.gates import Gate
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace import Workspace


def gate(
    file: o.File,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    dry_run: o.DryRun = False,
    format: o.Format = None,
    out: o.Out = None,
    title: o.Title = None,
) -> None:
    """Run the stages of a gate file. Exits 0 if it passes, and 1 if it fails."""
    budget = o.given(locals(), ("budget_usd", "budget_tokens"))
    check_target(format, out)
    workspace = Workspace()
    read = Gate.parse({**dict(workspace.gates.read(file)), **budget}, "An option")
    stages = workspace.gates.check(read, file.parent)
    say(*(f"{ready.stage.name}: {note}" for ready in stages for note in ready.plan.notes))
    estimates = {ready.stage.name: workspace.runs.estimate(ready.plan) for ready in stages}
    lines = {
        f"{name}: {estimate_text(estimate)}": estimate.calls for name, estimate in estimates.items()
    }
    if dry_run:
        if format == "json":
            show_json({"dry_run": True, "estimates": estimates})
        else:
            show_text(lines)
        return
    say(*(line for line, calls in lines.items() if calls))
    with progress_bar() as on_progress:
        outcome = workspace.gates.run(read, stages, on_progress)
    deliver(workspace.reports.of_gate(outcome, title), format, out, "summary", as_json=outcome)
    if not outcome.passed:
        if format not in (None, "summary", "text"):
            say(outcome.verdict)
        raise typer.Exit(GATE_FAILED if outcome.status == "decided" else INCOMPLETE)
