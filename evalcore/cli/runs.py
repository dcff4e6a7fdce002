"""The commands that make runs."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.advice import (
    extend_advice,
    resume_advice,
    ways_forward,
    ways_to_a_verdict,
    ways_to_score,
)
from evalcore.cli.file_flags import with_file_flags
from evalcore.cli.output import INCOMPLETE, ReportTarget, progress_bar, say, show_json
from evalcore.cli.suite import names_suite, resume_suite
from evalcore.records.errors import StorageError
from evalcore.records.jobs import Job
from evalcore.records.options import ExtensionOptions, Function, ProviderOptions, RunOptions
from evalcore.records.run_names import reasons_of
from evalcore.records.text import printable
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.prompts import first_prompt_text
from evalcore.workspace import Workspace
from evalcore.workspace.jobs import Executor
from evalcore.workspace.runs import Plan


@with_file_flags
def run(
    command: typer.Context,
    datasets: Annotated[list[str], typer.Argument(metavar="FILE|DATASET", show_default=False)],
    models: options.Models = None,
    base_url: options.BaseUrl = None,
    prompt: options.Prompt = None,
    system: options.System = None,
    tools: options.Tools = None,
    scorers: options.Scorers = None,
    extract: options.Extract = None,
    threshold: options.Threshold = None,
    rubric: options.Rubric = None,
    judge: options.Judge = None,
    judge_sample: options.JudgeSample = None,
    judge_unscored: options.JudgeUnscored = False,
    judge_max_tokens: options.JudgeMaxTokens = None,
    repeats: options.Repeats = None,
    max_tokens: options.MaxTokens = None,
    temperature: options.Temperature = None,
    top_p: options.TopP = None,
    seed: options.Seed = None,
    effort: options.Effort = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    no_cache: options.NoCache = False,
    limit: options.Limit = None,
    dry_run: options.DryRun = False,
    stop_early: options.StopEarly = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    price: options.Price = None,
    judge_price: options.JudgePrice = None,
    tags: options.Tags = None,
    cluster: options.Cluster = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Score models or recorded outputs: one run for each --model and each --output.

    Several files are joined into one dataset.
    """
    chosen = options.parse(command, RunOptions)
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    target.protect(*datasets, chosen.outputs_file, chosen.tools_file, str(chosen.rubric or ""))
    _carry_out(workspace, workspace.runs.plan(datasets, chosen), dry_run, target, cluster)


def rescore(
    context: typer.Context,
    run_ids: options.RunIds,
    scorers: options.Scorers = None,
    extract: options.Extract = None,
    threshold: options.Threshold = None,
    rubric: options.Rubric = None,
    judge: options.Judge = None,
    judge_sample: options.JudgeSample = None,
    judge_unscored: options.JudgeUnscored = False,
    judge_max_tokens: options.JudgeMaxTokens = None,
    base_url: options.BaseUrl = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    no_cache: options.NoCache = False,
    limit: options.Limit = None,
    dry_run: options.DryRun = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    price: options.Price = None,
    cluster: options.Cluster = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Score the stored outputs of runs another way. Nothing is generated again."""
    chosen = options.parse(context, RunOptions)
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    target.protect(str(chosen.rubric or ""))
    _carry_out(workspace, workspace.runs.plan_rescore(run_ids, chosen), dry_run, target, cluster)


def resume(
    context: typer.Context,
    run_ids: options.RunIds,
    base_url: options.BaseUrl = None,
    price: options.Price = None,
    judge_price: options.JudgePrice = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    cluster: options.Cluster = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Finish what is missing, errored or unscored, on what is left of the budget or a new one.

    In place of runs, a suite's file or title finishes its last round.
    """
    changes = options.chosen(context, ProviderOptions)
    if len(run_ids) == 1 and names_suite(run_ids[0]):
        resume_suite(run_ids[0], changes, ReportTarget(format, out, title, of_board=True), cluster)
        return
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    say(*workspace.runs.resume_notes(run_ids, changes))
    with workspace.jobs.executor(cluster) as executor:
        _execute(workspace, workspace.runs.reopen(run_ids, changes), {}, run_ids, executor)
    _deliver_report(workspace, run_ids, target)


def extend(
    context: typer.Context,
    run_ids: options.RunIds,
    limit: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Extend to N cases, and not to all.")
    ] = None,
    base_url: options.BaseUrl = None,
    price: options.Price = None,
    judge_price: options.JudgePrice = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    requests_per_minute: options.Rpm = None,
    tokens_per_minute: options.Tpm = None,
    dry_run: options.DryRun = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    budget_calls: options.BudgetCalls = None,
    cluster: options.Cluster = None,
    format: options.Format = None,
    out: options.Out = None,
    title: options.Title = None,
) -> None:
    """Extend runs on a sample to the whole dataset. Only the new cases are paid for."""
    target = ReportTarget(format, out, title)
    workspace = Workspace()
    extension = workspace.runs.plan_extension(run_ids, **options.chosen(context, ExtensionOptions))
    say(*extension.notes)
    estimate = workspace.runs.estimate(extension)
    if dry_run:
        workspace.jobs.check_cluster(cluster)
    if dry_run and target.format == "json":
        show_json({"dry_run": True, "estimate": estimate, "notes": extension.notes})
    elif dry_run:
        print(estimate_text(estimate))
    else:
        if estimate.calls:
            say(estimate_text(estimate))
        with workspace.jobs.executor(cluster) as executor:
            _execute(workspace, workspace.runs.extend(extension), {}, run_ids, executor)
        _deliver_report(workspace, run_ids, target)


def _carry_out(
    workspace: Workspace, plan: Plan, dry_run: bool, target: ReportTarget, cluster: str | None
) -> None:
    """Say what a plan will cost, and unless that is all that was asked for, make its runs."""
    say(*plan.notes)
    estimate = workspace.runs.estimate(plan)
    prompts = plan.first_prompts()
    if dry_run:
        workspace.jobs.check_cluster(cluster, plan.functions)
        if target.format == "json":
            show_json(
                {
                    "dry_run": True,
                    "estimate": estimate,
                    "notes": plan.notes,
                    "first_prompts": prompts,
                }
            )
        else:
            for prompt in prompts:
                print(printable(first_prompt_text(prompt)))
            print(estimate_text(estimate))
        return
    say(*(first_prompt_text(prompt, briefly=True) for prompt in prompts))
    if estimate.calls:
        say(estimate_text(estimate))
    with workspace.jobs.executor(cluster, plan.functions) as executor:
        job = workspace.runs.create(plan)
        _execute(workspace, [job], plan.functions, job.run_ids, executor)
    _deliver_report(workspace, job.run_ids, target)
    if plan.specs[0].limit and not plan.functions and not plan.specs[0].stop_early_seed:
        say(extend_advice(job.run_ids))
    if plan.cannot_score:
        say(
            "Incomplete: nothing could score the answers.",
            *ways_to_a_verdict(job.run_ids, plan.dataset),
        )
        raise typer.Exit(INCOMPLETE)
    scoring = plan.specs[0].scoring
    if scoring.is_empty and scoring.retrieval_scores and not plan.dataset.without_text:
        say("To grade the answers too:", *ways_to_score(job.run_ids, plan.dataset))


def _execute(
    workspace: Workspace,
    jobs: Sequence[Job],
    functions: Mapping[str, Function],
    run_ids: Sequence[str],
    executor: Executor,
) -> None:
    # The statistics take a third of a second to load, which can pass while calls are in flight.
    preload = threading.Timer(1, lambda: workspace.reports)
    preload.start()
    try:
        with suppress(KeyboardInterrupt), progress_bar() as on_progress:
            workspace.jobs.execute(
                *jobs, functions=functions, on_progress=on_progress, executor=executor
            )
    except StorageError as error:
        say(f"Error: {error}", f"What was stored is kept. {resume_advice(run_ids)}")
        raise typer.Exit(INCOMPLETE) from None
    finally:
        preload.cancel()
        preload.join()


def _deliver_report(workspace: Workspace, run_ids: Sequence[str], target: ReportTarget) -> None:
    """Deliver the report of some runs. If they are incomplete, say why and what can be done."""
    report = workspace.reports.of_runs(run_ids, target.title, explains_in_json=False)
    target.deliver(report, default_format="summary")
    if target.format not in (None, "summary", "text") and report.metrics:
        from evalcore.reports.tables import usage_text

        say(usage_text(report.usage))
    if all(run.status == "completed" for run in report.runs):
        return
    runs = [workspace.runs.get(run_id) for run_id in run_ids]
    reasons = reasons_of(runs, default="Some cases have an error or no score.")
    say(*(f"Incomplete: {reason}" for reason in reasons), *ways_forward(runs))
    raise typer.Exit(INCOMPLETE)
