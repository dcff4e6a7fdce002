"""The command that says why one model wins."""

from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.advice import ways_to_choose
from evalcore.cli.output import ReportTarget, say, show_text
from evalcore.cli.results import exit_if_incomplete
from evalcore.workspace import Workspace


def explain(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", show_default=False)],
    run_b: Annotated[str, typer.Argument(metavar="RUN_B", show_default=False)],
    metric: options.Metric = None,
    rater: options.Rater = None,
    cluster_by: options.ClusterBy = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Say who wins, where and why, with only what held on cases that it was not found on."""
    from evalcore.reports.explanation_section import explanation_section

    target = ReportTarget(format, out, title)
    workspace = Workspace()
    a, b = workspace.runs.get(run_a), workspace.runs.get(run_b)
    comparison = workspace.explanations.comparison(a, b, metric, cluster_by, rater)
    explanation = workspace.explanations.of(a, b, comparison, cluster_by)
    if out is None and format == "summary":
        show_text(explanation.summary)
    elif out is None and format in (None, "text"):
        section = explanation_section(explanation, comparison)
        notes = ["", *section.lines] if section.lines else []
        show_text([*explanation.summary, *notes], section.tables)
    else:
        report = workspace.reports.of_runs([a.id, b.id], title, comparison, explanation=explanation)
        target.deliver(report, default_format="text", as_json=explanation)
    if comparison is None and a.has_text and b.has_text:
        say(*ways_to_choose(a.id, b.id))
    exit_if_incomplete(comparison, [a, b])
