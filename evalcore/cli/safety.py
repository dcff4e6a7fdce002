"""The commands that find prompt injection."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli import options
from evalcore.cli.output import INCOMPLETE, progress_bar, say, show_first_rows, show_json, show_text
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.safety.injection.detection import Scan


def scan(
    context: typer.Context,
    file: Annotated[str | None, typer.Argument(metavar="FILE|DATASET", show_default=False)] = None,
    input: options.Input = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", metavar="COLUMN", help="Scan these outputs instead."),
    ] = None,
    text: Annotated[
        list[str] | None, options.option(value="TEXT", help="Scan this, and no file. Repeatable.")
    ] = None,
    id: options.Id = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    rules: Annotated[
        Path | None,
        options.option(value="FILE", help="Rules for this scan, in place of the saved."),
    ] = None,
    judge: Annotated[
        str | None,
        options.option(value="PROVIDER:NAME", help="A second opinion on uncertain texts."),
    ] = None,
    judge_max_tokens: options.JudgeMaxTokens = None,
    base_url: options.BaseUrl = None,
    concurrency: options.Concurrency = None,
    timeout: options.Timeout = None,
    no_cache: options.NoCache = False,
    budget_usd: options.BudgetUsd = None,
    budget_tokens: options.BudgetTokens = None,
    price: options.Price = None,
    format: options.Plain = "text",
) -> None:
    """Look for prompt injection in a dataset's inputs or outputs. Finding some is not an error."""
    chosen = options.parse(context, RunOptions)
    from evalcore.safety.injection.texts import Texts

    if (file is None) == (not text):
        raise EvalcoreError("Give a file or a dataset to scan, or else --text.")
    safety = Workspace().safety
    own_rules = safety.read_rules(rules) if rules else None
    texts = Texts.numbered(text or []) if file is None else safety.texts_of(file, chosen)
    with progress_bar() as on_progress:
        result = safety.scan(
            texts, rules=own_rules, judge=judge, options=chosen, on_progress=on_progress
        )
    deliver_scan(result, format)


def deliver_scan(result: "Scan", format: str) -> None:
    """Print a scan, and exit as incomplete if a second opinion is missing."""
    from evalcore.reports.tables.safety import scan_table

    say(*result.notes)
    if format == "json":
        show_json(result)
    else:
        show_first_rows([result.verdict], [scan_table(result.detected)])
    if result.incomplete:
        say(f"Incomplete: {result.incomplete}")
        raise typer.Exit(INCOMPLETE)


def rules(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", show_default=False)] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the built-in rules.")] = False,
    format: options.Plain = "text",
) -> None:
    """List the injection rules. With a file, first save its rules as the workspace's."""
    from evalcore.reports.tables.safety import rules_table
    from evalcore.safety.injection.ruleset import RuleSet

    safety = Workspace().safety
    if file or reset:
        safety.save_rules(safety.read_rules(file) if file else RuleSet())
    if format == "json":
        show_json({"built_in": False, "rules": safety.rules_in_force()})
    else:
        show_text([], [rules_table(safety.rules_in_force())])
