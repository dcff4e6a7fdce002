"""The commands that measure detectors against ground truth."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evalcore.cli import options as o
from evalcore.cli.output import INCOMPLETE, progress_bar, say, show_json
from evalcore.cli.safety import show_tables, text_option
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    from evalcore.safety.detectors.results import Benchmark


def detectors(
    truth: Annotated[Path, typer.Argument(metavar="FOLDER|ZIP|CSV", show_default=False)],
    findings: Annotated[
        list[Path] | None, text_option("FILE", "skill-scanner JSON or SARIF. Repeatable.")
    ] = None,
    yara: Annotated[list[Path] | None, text_option("FILE", "YARA rules. Repeatable.")] = None,
    model: Annotated[str | None, text_option("PROVIDER:NAME", "A model as an analyzer.")] = None,
    with_rules: Annotated[
        bool,
        typer.Option("--with-rules", help="Add our injection rules. Alone, they are the default."),
    ] = False,
    second_pass: Annotated[
        str | None,
        text_option("PROVIDER:NAME", "A model that drops false positives and duplicates."),
    ] = None,
    match: Annotated[
        Literal["severity", "category"],
        typer.Option(case_sensitive=False, help="On category and severity, or on category alone."),
    ] = "severity",
    alias: Annotated[
        list[str] | None, text_option("FROM=TO", "Count a category as another. Repeatable.")
    ] = None,
    save_aliases: Annotated[
        bool, typer.Option("--save-aliases", help="Keep them for later.")
    ] = False,
    input: o.Input = None,
    label: Annotated[
        str | None, text_option("COLUMN", "A table's labels. Guessed if left out.")
    ] = None,
    encoding: o.Encoding = None,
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
    """Measure a detector against ground truth: items with an _expected.json, or labelled texts."""
    from evalcore.safety.detectors.options import BenchmarkOptions

    chosen = o.given(locals(), BenchmarkOptions.model_fields)
    aliases = {old: new for old, _, new in (each.partition("=") for each in alias or ())}
    options = BenchmarkOptions.parse(chosen | {"aliases": aliases}, "An option")
    workspace = Workspace()
    with progress_bar() as on_progress:
        result = workspace.detectors.benchmark(truth, options, on_progress)
    if save_aliases:
        workspace.detectors.save_aliases(result.setup.aliases)
    _deliver(workspace, result, format)


def benchmarks(
    benchmark: Annotated[str | None, typer.Argument(metavar="[ID]", show_default=False)] = None,
    against: Annotated[
        str | None, text_option("ID", "Compare with this one, item by item.")
    ] = None,
    item: Annotated[str | None, text_option("PATH", "Show one item's findings.")] = None,
    accept: Annotated[
        list[int] | None,
        text_option("N", "Print the item's _expected.json with finding N added. Repeatable."),
    ] = None,
    format: o.Plain = "text",
) -> None:
    """List the stored benchmarks of detectors, or show one."""
    from evalcore.reports.tables import safety as tables

    workspace = Workspace()
    stored = workspace.detectors
    if (benchmark is None and (against or item)) or (accept and not item):
        raise EvalcoreError(
            "--against and --item need a benchmark's id, and --accept needs --item."
        )
    document: object
    if benchmark is None:
        listed = stored.all()
        document, lines = {"benchmarks": listed}, [f"{count(len(listed), 'benchmark')} stored."]
        shown = [tables.history_table(listed)]
    elif item and accept:
        print(stored.accept(stored.get(benchmark), item, accept), end="")
        return
    elif item:
        document = one = stored.get(benchmark).item(item)
        lines = [f"{one.path}: {tables.standing(one)}. {one.error or one.notes}"]
        shown = [
            tables.findings_table(one),
            tables.expected_table(one),
        ]
    elif against:
        document = changes = stored.compare(stored.get(against), stored.get(benchmark))
        lines, shown = [changes.verdict, *changes.notes], [tables.changes_table(changes)]
    else:
        _deliver(workspace, stored.get(benchmark), format)
        return
    if format == "json":
        show_json(document)
    else:
        show_tables(lines, *shown)


def _deliver(workspace: Workspace, result: "Benchmark", format: str) -> None:
    from evalcore.reports.tables import safety as tables

    say(*result.notes)
    if format == "json":
        show_json(result)
    else:
        lines = [
            f"Benchmark {result.id}: {result.setup.label} on {result.truth}",
            "",
            result.verdict,
        ]
        wrong = sorted((i for i in result.items if not i.correct), key=lambda i: not i.error)
        shown = [
            *tables.figure_tables(result),
            tables.items_table(wrong, "Items that are not right"),
        ]
        for first in (s for s in workspace.detectors.all() if s.id == result.first_pass_id):
            changes = workspace.detectors.compare(workspace.detectors.get(first.id), result)
            lines.append(f"The second pass: {changes.verdict}")
            shown.append(tables.changes_table(changes))
        show_tables(lines, *shown)
    if unexamined := [item for item in result.items if item.error]:
        say(
            f"Incomplete: the detector failed on or left out {count(len(unexamined), 'item')}, "
            f"such as “{unexamined[0].path}”. {unexamined[0].error}"
        )
        raise typer.Exit(INCOMPLETE)
