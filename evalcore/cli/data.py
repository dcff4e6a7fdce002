"""The commands that bring data in and list it."""

from collections.abc import Sequence
from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.output import say, show_json, show_text
from evalcore.records.errors import NameTakenError
from evalcore.records.files import load
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import count, listing
from evalcore.workspace import Workspace


def import_file(
    command: typer.Context,
    file: options.File,
    name: Annotated[
        str | None, typer.Option(help="The dataset's name. By default, the file's.")
    ] = None,
    input: options.Input = None,
    expected: options.Expected = None,
    id: options.Id = None,
    outputs: options.Outputs = None,
    outputs_file: options.OutputsFile = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    match: options.Match = None,
    model_column: options.ModelColumn = None,
    model_names: options.ModelNames = None,
    instruction: options.Instruction = None,
    system_column: options.SystemColumn = None,
    context: options.ContextColumns = None,
    option_columns: options.OptionColumns = None,
    scores: options.Scores = None,
    humans: options.Humans = None,
    other: options.Other = None,
    scale: options.Scale = None,
    pass_mark: options.PassMark = None,
    lower_is_better: options.LowerIsBetter = None,
    higher_is_better: options.HigherIsBetter = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Become the next version of an unrelated dataset.")
    ] = False,
    format: options.Plain = "text",
) -> None:
    """Store a dataset, or the runs of a JSON report."""
    chosen = options.chosen(command, RunOptions)
    upload, workspace = load(file), Workspace()
    if file.suffix.lower() == ".json" and workspace.reports.is_report(upload):
        _show_runs(workspace.reports.import_report(upload), format)
        return
    try:
        dataset = workspace.datasets.add(upload, name, replace=replace, **chosen)
    except NameTakenError as error:
        raise NameTakenError(f"{error} Use --name NAME, or add --replace.") from None
    warnings = workspace.datasets.warnings(dataset)
    say(*warnings)
    if format == "json":
        document = dataset.model_dump(mode="json", exclude={"size"})
        show_json(document | {"id": dataset.ref, "cases": dataset.size, "warnings": warnings})
        return
    lines = [f"Stored {dataset.ref}: {count(dataset.size, 'case')}.", *dataset.reading]
    roles: dict[str, Sequence[str | None]] = {
        "Id": [dataset.columns.id],
        "Input": [dataset.columns.input],
        "Expected": [dataset.columns.expected],
        "Recorded outputs": dataset.outputs,
        "Metadata": dataset.metadata,
    }
    for role, columns in roles.items():
        names = [column for column in columns if column]
        lines.append(f"{role}: {listing(names) or 'none'}")
    show_text(lines)


def list_runs(
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="In the model, dataset, tags or notes.")
    ] = "",
    format: options.Plain = "text",
) -> None:
    """List the runs, newest first."""
    _show_runs([run for run in Workspace().runs.all() if run.matches(search)], format)


def _show_runs(runs: list[Run], format: str) -> None:
    from evalcore.reports.content import listing_of
    from evalcore.reports.tables import history_table

    if format == "json":
        show_json({"runs": [listing_of(run) for run in runs]})
    elif runs:
        show_text([], [history_table(runs)])
    else:
        show_text(["No runs yet. Try: evalcore run FILE --output COLUMN"])


def list_models(
    provider: Annotated[str, typer.Argument(metavar="PROVIDER", show_default=False)],
    base_url: options.BaseUrl = None,
    format: options.Plain = "text",
) -> None:
    """List the models that a provider or saved connection offers."""
    names = Workspace().models.on_offer(provider, base_url)
    if format == "json":
        show_json({"models": names})
    else:
        show_text(f"{provider}:{name}" for name in names)
