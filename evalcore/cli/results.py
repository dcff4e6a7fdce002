"""The commands that compare runs and report on them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli import judge_jobs, options
from evalcore.cli.advice import ways_forward, ways_to_choose, ways_to_score
from evalcore.cli.output import BAD_INPUT, INCOMPLETE, ReportTarget, say
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.hints import Hint
from evalcore.records.jobs import CUT_SHORT, LIVE
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.analysis.comparison_records import Comparison
    from evalcore.workspace.pairwise import PairwisePlan


def compare(
    context: typer.Context,
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", show_default=False)],
    run_b: Annotated[str, typer.Argument(metavar="RUN_B", show_default=False)],
    metric: options.Metric = None,
    rater: options.Rater = None,
    cluster_by: options.ClusterBy = None,
    judge: Annotated[
        str | None,
        options.option(value="PROVIDER:NAME", help="A model that chooses between the answers."),
    ] = None,
    criteria: Annotated[
        str | None, options.option(value="TEXT", help="What the judge goes by, in your own words.")
    ] = None,
    rubric: options.Rubric = None,
    stop_early: options.StopEarly = False,
    judge_sample: options.JudgeSample = None,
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
    """Say whether B is better than A, by how much, and how sure that is."""
    chosen = options.parse(context, ProviderOptions)
    target = ReportTarget(format, out, title)
    target.protect(rubric)
    workspace = Workspace()
    a, b = workspace.runs.get(run_a), workspace.runs.get(run_b)
    problem = None
    if judge:
        plan = workspace.pairwise.plan(
            a,
            b,
            judge,
            chosen,
            judge_sample,
            criteria=criteria,
            rubric=rubric,
            stop_early=stop_early,
        )
        workspace.pairwise.check_comparison(plan, metric, cluster_by, rater)
        _show_estimate(workspace, plan, target, dry_run=dry_run)
        if dry_run:
            return
        problem = judge_jobs.work_on(workspace, workspace.pairwise.create(plan))
        try:
            comparison = workspace.pairwise.comparison(plan, metric, cluster_by, rater)
        except NoVotesError as error:
            say(f"Incomplete: {error} {problem}")
            raise typer.Exit(INCOMPLETE) from None
    elif criteria or rubric or stop_early or dry_run:
        raise EvalcoreError(
            "--criteria, --rubric, --stop-early and --dry-run are for a pairwise judge. "
            f"Name one ({Hint.JUDGE})."
        )
    else:
        comparison = _stored_comparison(workspace, a, b, metric, cluster_by, rater)
    report = workspace.reports.of_runs([a.id, b.id], title, comparison)
    target.deliver(report, default_format="text", as_json=comparison)
    exit_if_incomplete(comparison, [a, b], problem)


def _show_estimate(
    workspace: Workspace, plan: "PairwisePlan", target: ReportTarget, *, dry_run: bool
) -> None:
    """Say what a judge will cost. In a dry run, that is the command's result."""
    say(*plan.notes)
    estimate = workspace.pairwise.estimate(plan)
    text = workspace.pairwise.estimate_text([plan], estimate)
    if not plan.queue.pending:
        text += " To have it vote afresh, add --no-cache."
    as_json = {"estimate": estimate, "notes": plan.notes, "rater": plan.rater}
    judge_jobs.show_estimate(text, as_json, target, dry_run=dry_run)


def _stored_comparison(
    workspace: Workspace,
    a: Run,
    b: Run,
    metric: str | None,
    cluster_by: str | None,
    rater: str | None,
) -> "Comparison":
    """Compare two runs on their scores or votes. If there are neither, name the ways forward."""
    try:
        return workspace.analysis.compare(a, b, metric, cluster_by, rater=rater)
    except NoVotesError:
        from evalcore.analysis.metrics import has_scores

        if not a.has_text or not b.has_text:
            raise
        say(f"Error: Nobody has chosen between the answers of runs {a.id} and {b.id} yet.")
        for job in workspace.pairwise.jobs(a, b):
            if job.cut_short:
                say(f"The judge {job.models[0].label} gave no vote. {job.reason}")
        say(*ways_to_choose(a.id, b.id))
        if unscored := [run.id for run in (a, b) if not has_scores(run)]:
            say(*ways_to_score(unscored, a.dataset))
        raise typer.Exit(BAD_INPUT) from None


def exit_if_incomplete(
    comparison: "Comparison | None", runs: Sequence[Run], problem: str | None = None
) -> None:
    """End the command as incomplete if a judge had a `problem`, or the verdict lacks some cases."""
    problems = [problem] if problem else []
    preference = comparison.preference if comparison else None
    if comparison and preference is None:
        unfinished = [run for run in runs if run.status != "completed"]
        if unfinished:
            problems.append("some cases have an error or no score.")
    else:
        # A verdict on preference needs every answer, and no score.
        unfinished = [run for run in runs if run.totals.errors or run.status in (*LIVE, *CUT_SHORT)]
        if unfinished:
            problems.append("some cases have no answer.")
        if preference and preference.failure and not problem:
            problems.append(
                f"the judge failed on {count(preference.unscored, 'pair')}. Asking it again tries "
                f"only those. {preference.failure}"
            )
    if problems:
        say(*(f"Incomplete: {each}" for each in problems))
        if unfinished:
            say(*ways_forward(runs))
        raise typer.Exit(INCOMPLETE)


def report(
    run_ids: options.RunIds,
    metric: options.Metric = None,
    rater: options.Rater = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Print or save a report of runs. Two runs are also compared, and more are ranked."""
    target = ReportTarget(format, out, title)
    report = Workspace().reports.of_runs(run_ids, title, metric=metric, rater=rater)
    target.deliver(report, default_format="text")
    if not report.complete:
        say(f"Incomplete: {report.judge_failure or 'some cases have an error or no score.'}")
        raise typer.Exit(INCOMPLETE)


def leaderboard(
    of: Annotated[list[str], typer.Argument(metavar="DATASET|RUN...", show_default=False)],
    metric: options.Metric = None,
    rater: options.Rater = None,
    format: options.BoardFormat = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Rank each model's latest run on a dataset, or else the runs that are named."""
    target = ReportTarget(format, out, title, of_board=True)
    workspace = Workspace()
    report = workspace.leaderboards.report(of, metric=metric, rater=rater, title=title)
    target.deliver(report, default_format="text")
    runs = [workspace.runs.get(standing.run_id) for standing in report.board.standings]
    if not report.board.rater and any(run.status != "completed" for run in runs):
        say("Incomplete: some cases have an error or no score.")
        raise typer.Exit(INCOMPLETE)
    exit_if_incomplete(None, runs)
