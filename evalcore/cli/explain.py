"""The command that says why one model wins, or how one fails."""

from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli import judge_jobs, options
from evalcore.cli.advice import ways_to_choose
from evalcore.cli.output import ReportTarget, say, show_text
from evalcore.cli.results import exit_if_incomplete
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.analysis.comparison_records import Comparison
    from evalcore.workspace.reasons import ReasonsPlan


def explain(
    context: typer.Context,
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", show_default=False)],
    run_b: Annotated[str | None, typer.Argument(metavar="[RUN_B]", show_default=False)] = None,
    metric: options.Metric = None,
    rater: options.Rater = None,
    cluster_by: options.ClusterBy = None,
    judge: Annotated[
        str | None,
        options.option(
            value="PROVIDER:NAME", help="A model that finds reasons, or one run's kinds of failure."
        ),
    ] = None,
    judge_sample: Annotated[
        int | None, options.option(value="N", help="Have it label N held-out cases. 100.")
    ] = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    base_url: options.BaseUrl = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    no_cache: options.NoCache = False,
    dry_run: options.DryRun = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    price: options.Price = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Say who wins, where and why, or how one run fails. Only what held on other cases is shown."""
    chosen = options.parse(context, ProviderOptions)
    target = ReportTarget(format, out, title)
    if not judge and (dry_run or judge_sample is not None):
        raise EvalcoreError(
            f"--judge-sample and --dry-run are for a model that finds reasons. Name one ({Hint.JUDGE})."
        )
    if run_b is None and (metric or rater or cluster_by):
        raise EvalcoreError("--metric, --rater and --cluster-by are for comparing runs. Name two.")
    workspace = Workspace()
    runs = [workspace.runs.get(run_id) for run_id in (run_a, run_b) if run_id is not None]
    comparison = None
    if len(runs) == 2:  # If the runs cannot be compared, that must show before anything is paid.
        comparison = workspace.explanations.comparison(runs[0], runs[1], metric, cluster_by, rater)

    problem = None
    if judge:
        plan = workspace.reasons.plan(runs, judge, chosen, judge_sample, cluster_by=cluster_by)
        _show_estimate(workspace, plan, target, dry_run=dry_run)
        if dry_run:
            return
        if not plan.is_done:
            problem = judge_jobs.work_on(workspace, workspace.reasons.create(plan))
    if len(runs) == 1:
        _deliver_failure_kinds(workspace, runs[0], target)
    else:
        _deliver_explanation(workspace, runs, comparison, cluster_by, target)
    exit_if_incomplete(comparison, runs, problem)


def _show_estimate(
    workspace: Workspace, plan: "ReasonsPlan", target: ReportTarget, *, dry_run: bool
) -> None:
    say(*plan.notes)
    estimate = workspace.reasons.estimate(plan)
    text = workspace.reasons.estimate_text(plan, estimate)
    if plan.is_done:
        text += " To have it start afresh, add --no-cache."
    as_json = {"estimate": estimate, "notes": plan.notes}
    judge_jobs.show_estimate(text, as_json, target, dry_run=dry_run)


def _deliver_explanation(
    workspace: Workspace,
    runs: list[Run],
    comparison: "Comparison | None",
    cluster_by: str | None,
    target: ReportTarget,
) -> None:
    from evalcore.reports.explanation_section import explanation_section

    a, b = runs
    explanation = workspace.explanations.of(a, b, comparison, cluster_by)
    if target.out is None and target.format == "summary":
        show_text(explanation.summary)
    elif target.out is None and target.format in (None, "text"):
        section = explanation_section(explanation, comparison)
        lines = section.lines or explanation.reason_notes
        notes = ["", *lines] if lines else []
        show_text([*explanation.summary, *notes], section.tables)
    else:
        report = workspace.reports.of_runs(
            [a.id, b.id], target.title, comparison, explanation=explanation
        )
        target.deliver(report, default_format="text", as_json=explanation)
    if comparison is None and a.has_text and b.has_text:
        say(*ways_to_choose(a.id, b.id))


def _deliver_failure_kinds(workspace: Workspace, run: Run, target: ReportTarget) -> None:
    from evalcore.reports.tables.failure_kinds import failure_kinds_table

    explanation = workspace.reasons.failure_kinds(run)
    if target.out is None and target.format == "summary":
        show_text(explanation.summary)
    elif target.out is None and target.format in (None, "text"):
        notes = ["", *explanation.notes] if explanation.notes else []
        table = failure_kinds_table(run.model, explanation.reasons)
        show_text([*explanation.summary, *notes], [table])
    else:
        report = workspace.reports.of_runs([run.id], target.title)
        target.deliver(report, default_format="text", as_json=explanation)
