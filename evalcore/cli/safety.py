"""The commands that find prompt injection."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evalcore.cli import options as o
from evalcore.cli.output import INCOMPLETE, progress_bar, say, show_json, show_text
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import RunOptions
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.reports.tables.safety import Table

_SHOWN = 50


def text_option(value: str, help: str) -> object:
    return typer.Option(metavar=value, help=help, show_default=False)


def show_tables(lines: list[str], *tables: "Table") -> None:
    from evalcore.reports.tables import TextTable

    more = f": the first {_SHOWN}; --format json has all"
    show_text(lines, [TextTable(t + more * (len(r) > _SHOWN), h, r[:_SHOWN]) for t, h, r in tables])


def scan(
    file: Annotated[str | None, typer.Argument(metavar="FILE|DATASET", show_default=False)] = None,
    input: o.Input = None,
    outputs: Annotated[
        list[str] | None,
        typer.Option("--output", metavar="COLUMN", help="Scan these outputs instead."),
    ] = None,
    text: Annotated[
        list[str] | None, text_option("TEXT", "Scan this, and no file. Repeatable.")
    ] = None,
    id: o.Id = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    rules: Annotated[
        Path | None, text_option("FILE", "Rules for this scan, in place of the saved.")
    ] = None,
    judge: Annotated[
        str | None, text_option("PROVIDER:NAME", "A second opinion on uncertain texts.")
    ] = None,
    judge_max_tokens: o.JudgeMaxTokens = None,
    base_url: o.BaseUrl = None,
    concurrency: o.Concurrency = None,
    timeout: o.Timeout = None,
    no_cache: o.NoCache = False,
    budget_usd: o.BudgetUsd = None,
    budget_tokens: o.BudgetTokens = None,
    price: o.Price = None,
    format: o.Plain = "text",
) -> None:
    """Look for prompt injection in a dataset's inputs or outputs. Finding some is not an error."""
    options = RunOptions.parse(o.given(locals(), RunOptions.model_fields), "An option")
    from evalcore.reports.tables.safety import scan_table

    if (file is None) == (not text):
        raise EvalcoreError("Give a file or a dataset to scan, or else --text.")
    safety = Workspace().safety
    own = safety.read_rules(rules) if rules else None
    texts = safety.texts_of(file, options) if file is not None else None
    with progress_bar() as on_progress:
        found = safety.scan(
            texts or text or [], rules=own, judge=judge, options=options, on_progress=on_progress
        )
    say(*found.notes)
    if format == "json":
        show_json(found)
    else:
        show_tables([found.verdict], scan_table(found.detected))
    if found.incomplete:
        say(f"Incomplete: {found.incomplete}")
        raise typer.Exit(INCOMPLETE)


def rules(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", show_default=False)] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the built-in rules.")] = False,
    format: o.Plain = "text",
) -> None:
    """List the injection rules. With a file, first save its rules as the workspace's."""
    from evalcore.reports.tables import TextTable
    from evalcore.reports.tables.safety import rules_table
    from evalcore.safety.injection.ruleset import RuleSet

    safety = Workspace().safety
    if file or reset:
        safety.save_rules(safety.read_rules(file) if file else RuleSet())
    if format == "json":
        show_json({"built_in": False, "rules": safety.rules_in_force()})
    else:
        show_text([], [TextTable(*rules_table(safety.rules_in_force()))])
