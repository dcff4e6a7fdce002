"""The commands that read results."""

from contextlib import suppress
from typing import Annotated

import typer

from evalcore.cli import options as o
from evalcore.cli.advice import ways_forward
from evalcore.cli.output import (
    INCOMPLETE,
    check_target,
    deliver,
    progress_bar,
    say,
    show_json,
    show_text,
)
from evalcore.records.options import ProviderOptions
from evalcore.records.votes import VoteColumns
from evalcore.reports.sentences.judges import self_judging_warning
from evalcore.workspace import Workspace

Column = Annotated[str | None, typer.Option(metavar="COLUMN", show_default=False)]


def compare(
    run_a: Annotated[str, typer.Argument(metavar="RUN_A", show_default=False)],
    run_b: Annotated[str, typer.Argument(metavar="RUN_B", show_default=False)],
    metric: Annotated[
        str, typer.Option(metavar="NAME", help="pass_rate, score, a scorer or a criterion.")
    ] = "pass_rate",
    cluster_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Cases with one value in it are related.")
    ] = None,
    judge: o.Judge = None,
    judge_sample: o.JudgeSample = None,
    judge_max_tokens: o.JudgeMaxTokens = None,
    base_url: o.BaseUrl = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    no_cache: o.NoCache = False,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    price: o.Price = None,
    format: o.Format = None,
    out: o.Out = None,
    title: o.Title = None,
) -> None:
    """Say whether B is better than A, by how much, and how sure that is."""
    options = ProviderOptions.parse(o.given(locals(), ProviderOptions.model_fields), "An option")
    check_target(format, out)
    workspace = Workspace()
    a, b = workspace.runs.get(run_a), workspace.runs.get(run_b)
    found = workspace.analysis.compare(a, b, metric, cluster_by)
    stopped = None
    if judge:
        model, stopped = workspace.reviews.judge(judge, options), "It was interrupted."
        say(*filter(None, [self_judging_warning(model, [a.spec.model, b.spec.model])]))
        with suppress(KeyboardInterrupt), progress_bar() as on_progress:
            batch = workspace.reviews.judge_pairs(a, b, judge, options, judge_sample, on_progress)
            stopped = batch.stopped and f"{batch.stopped} To go on, run this command again."
            say(batch.sentence)
        found = workspace.analysis.compare(a, b, metric, cluster_by, model.label)
        if found.pairwise and found.pairwise.unscored:
            stopped = (
                stopped
                or f"The judge gave no readable verdict on {found.pairwise.unscored:,} of the pairs."
            )
    report = workspace.reports.of_runs([a.id, b.id], title, found)
    deliver(report, format, out, "text", as_json=found)
    if stopped or not report.complete:
        say(
            f"Incomplete: {stopped or 'some cases have an error or no score.'}",
            *ways_forward([a, b]),
        )
        raise typer.Exit(INCOMPLETE)


def report(
    run_ids: o.RunIds, format: o.Format = None, out: o.Out = None, title: o.Title = None
) -> None:
    """Print or save a report of runs. Two runs are also compared."""
    check_target(format, out)
    made = Workspace().reports.of_runs(run_ids, title)
    deliver(made, format, out, "text")
    if not made.complete:
        say("Incomplete: some cases have an error or no score.")
        raise typer.Exit(INCOMPLETE)


def votes(
    file: o.File,
    model_a: Column = None,
    model_b: Column = None,
    output_a: Column = None,
    output_b: Column = None,
    humans: Annotated[
        list[str] | None,
        typer.Option("--human", metavar="COLUMN", help="A person's votes. Repeatable."),
    ] = None,
    judges: Annotated[
        list[str] | None,
        typer.Option("--judge-column", metavar="COLUMN", help="A judge's votes. Repeatable."),
    ] = None,
    input: o.Input = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    format: o.Plain = "text",
) -> None:
    """Bring in votes made elsewhere (A, B, tie or 1, 2, 0): win rates, agreement and ratings.

    --model-a and --model-b are columns of model names; --output-a and --output-b, of outputs.
    """
    columns = VoteColumns.parse(o.given(locals(), VoteColumns.model_fields), "An option")
    from evalcore.reports import tables

    workspace = Workspace()
    table = workspace.datasets.read(file, encoding, sheet)
    found = workspace.reviews.import_votes(table, columns)
    say(*table.warnings, *found.notes)
    if format == "json":
        show_json(found)
    else:
        show_text(
            [],
            [
                tables.votes_table(found.pairs),
                tables.agreement_table(found.agreement),
                tables.ratings_table(found.leaderboard),
            ],
        )
