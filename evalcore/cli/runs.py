"""The commands that make runs."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import typer

from evalcore.cli import options as o
from evalcore.cli.advice import resume_advice, ways_forward
from evalcore.cli.output import INCOMPLETE, check_target, deliver, progress_bar, say, show_json
from evalcore.records.errors import StorageError
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.costs import estimate_text
from evalcore.workspace import Workspace
from evalcore.workspace.runs import Plan


def run(
    dataset: Annotated[str, typer.Argument(metavar="FILE|DATASET", show_default=False)],
    models: o.Models = None,
    base_url: o.BaseUrl = None,
    prompt: o.Prompt = None,
    system: o.System = None,
    outputs: o.Outputs = None,
    outputs_file: o.OutputsFile = None,
    input: o.Input = None,
    expected: o.Expected = None,
    id: o.Id = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    scorers: o.Scorers = None,
    extract: o.Extract = None,
    threshold: o.Threshold = None,
    rubric: o.Rubric = None,
    judge: o.Judge = None,
    judge_sample: o.JudgeSample = None,
    judge_unscored: o.JudgeUnscored = False,
    judge_max_tokens: o.JudgeMaxTokens = None,
    repeats: o.Repeats = None,
    max_tokens: o.MaxTokens = None,
    temperature: o.Temperature = None,
    top_p: o.TopP = None,
    seed: o.Seed = None,
    effort: o.Effort = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    requests_per_minute: o.Rpm = None,
    tokens_per_minute: o.Tpm = None,
    no_cache: o.NoCache = False,
    dry_run: o.DryRun = False,
    stop_early: o.StopEarly = False,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    price: o.Price = None,
    judge_price: o.JudgePrice = None,
    tags: o.Tags = None,
    format: o.Format = None,
    out: o.Out = None,
    title: o.Title = None,
) -> None:
    """Score models or recorded outputs: one run for each --model and each --output."""
    options = RunOptions.parse(o.given(locals(), RunOptions.model_fields), "An option")
    check_target(format, out)
    workspace = Workspace()
    _carry_out(workspace, workspace.runs.plan(dataset, options), dry_run, format, out, title)


def rescore(
    run_ids: o.RunIds,
    scorers: o.Scorers = None,
    extract: o.Extract = None,
    threshold: o.Threshold = None,
    rubric: o.Rubric = None,
    judge: o.Judge = None,
    judge_sample: o.JudgeSample = None,
    judge_unscored: o.JudgeUnscored = False,
    judge_max_tokens: o.JudgeMaxTokens = None,
    base_url: o.BaseUrl = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    no_cache: o.NoCache = False,
    dry_run: o.DryRun = False,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    price: o.Price = None,
    format: o.Format = None,
    out: o.Out = None,
    title: o.Title = None,
) -> None:
    """Score the stored outputs of runs another way. Nothing is generated again."""
    options = RunOptions.parse(o.given(locals(), RunOptions.model_fields), "An option")
    check_target(format, out)
    workspace = Workspace()
    _carry_out(
        workspace, workspace.runs.plan_rescore(run_ids, options), dry_run, format, out, title
    )


def resume(
    run_ids: o.RunIds,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    requests_per_minute: o.Rpm = None,
    tokens_per_minute: o.Tpm = None,
    judge_max_tokens: o.JudgeMaxTokens = None,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    format: o.Format = None,
    out: o.Out = None,
    title: o.Title = None,
) -> None:
    """Finish what is missing, errored or unscored, on what is left of the budget or a new one."""
    changes = o.given(locals(), ProviderOptions.model_fields)
    check_target(format, out)
    workspace = Workspace()
    _execute(workspace, workspace.runs.reopen(run_ids, changes), ())
    _finish(workspace, run_ids, format, out, title)


def work(kind: Literal["runs", "gate"], ids: list[str]) -> None:
    """Do the work that the dashboard has stored."""
    if hasattr(os, "nice"):
        os.nice(10)  # Pages come first when processors are few.
    workspace = Workspace(local_files=False)
    if kind == "gate":
        workspace.gates.work(ids[0])
    else:
        workspace.runs.execute([workspace.runs.get(run_id) for run_id in ids])


def _carry_out(
    workspace: Workspace,
    plan: Plan,
    dry_run: bool,
    format: str | None,
    out: Path | None,
    title: str | None,
) -> None:
    say(*plan.notes)
    estimate = workspace.runs.estimate(plan)
    if dry_run:
        if format == "json":
            show_json({"dry_run": True, "estimate": estimate, "notes": plan.notes})
        else:
            print(estimate_text(estimate))
        return
    if estimate.calls:
        say(estimate_text(estimate))
    runs = workspace.runs.create(plan)
    _execute(workspace, runs, plan.functions)
    _finish(workspace, [run.id for run in runs], format, out, title)


def _execute(
    workspace: Workspace, runs: list[Run], functions: Mapping[str, Function] | Sequence[Function]
) -> None:
    # The statistics take a third of a second to load, which can pass while calls are in flight.
    preload = threading.Timer(1, lambda: workspace.reports)
    preload.start()
    try:
        with suppress(KeyboardInterrupt), progress_bar() as on_progress:
            workspace.runs.execute(runs, functions, on_progress)
    except StorageError as error:
        say(f"Error: {error}", f"What was stored is kept. {resume_advice(runs)}")
        raise typer.Exit(INCOMPLETE) from None
    finally:
        preload.cancel()
        preload.join()


def _finish(
    workspace: Workspace,
    run_ids: list[str],
    format: str | None,
    out: Path | None,
    title: str | None,
) -> None:
    report = workspace.reports.of_runs(run_ids, title)
    deliver(report, format, out, "summary")
    if format and format not in ("summary", "text") and report.metrics:
        from evalcore.reports.tables import usage_text

        say(usage_text(report.usage))
    if not report.complete:
        unfinished = [run for run in report.runs if run.status != "completed"]
        reasons = dict.fromkeys(
            run.reason or "Some cases have an error or no score." for run in unfinished
        )
        runs = [workspace.runs.get(run_id) for run_id in run_ids]
        say(*(f"Incomplete: {reason}" for reason in reasons), *ways_forward(runs))
        raise typer.Exit(INCOMPLETE)
