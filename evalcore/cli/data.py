"""The commands that bring data in and list it."""

from typing import Annotated

import typer

from evalcore.cli import options as o
from evalcore.cli.output import say, show_json, show_text
from evalcore.records.files import load
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import count, listing
from evalcore.workspace import Workspace


def import_file(
    file: o.File,
    name: Annotated[
        str | None, typer.Option(help="The dataset's name. By default, the file's.")
    ] = None,
    input: o.Input = None,
    expected: o.Expected = None,
    id: o.Id = None,
    outputs: o.Outputs = None,
    outputs_file: o.OutputsFile = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    format: o.Plain = "text",
) -> None:
    """Store a dataset, or the runs of a JSON report."""
    options = o.given(locals(), RunOptions.model_fields)
    upload, workspace = load(file), Workspace()
    if file.suffix.lower() == ".json" and workspace.reports.is_report(upload):
        _show_runs(workspace.reports.import_report(upload), format)
        return
    dataset = workspace.datasets.add(upload, name, **options)
    warnings = workspace.datasets.warnings(dataset)
    say(*warnings)
    if format == "json":
        own = {"id": dataset.ref, "cases": dataset.size, "warnings": warnings}
        show_json(dataset.model_dump(mode="json", exclude={"size"}) | own)
        return
    roles = {
        "Id": [dataset.columns.id],
        "Input": [dataset.columns.input],
        "Expected": [dataset.columns.expected],
        "Recorded outputs": dataset.outputs,
        "Metadata": dataset.metadata,
    }
    columns = (f"{role}: {listing(filter(None, names)) or 'none'}" for role, names in roles.items())
    show_text([f"Stored {dataset.ref}: {count(dataset.size, 'case')}.", *dataset.reading, *columns])


def list_runs(
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="In the model, dataset, tags or notes.")
    ] = "",
    format: o.Plain = "text",
) -> None:
    """List the runs, newest first."""
    _show_runs([run for run in Workspace().runs.all() if run.matches(search)], format)


def _show_runs(runs: list[Run], format: str) -> None:
    from evalcore.reports.content import listing_of
    from evalcore.reports.tables import history_table

    if format == "json":
        show_json({"runs": [listing_of(run) for run in runs]})
    else:
        show_text(
            [] if runs else ["No runs yet. Try: evalcore run FILE --output COLUMN"],
            [history_table(runs)],
        )


def list_models(
    provider: Annotated[str, typer.Argument(metavar="PROVIDER", show_default=False)],
    base_url: o.BaseUrl = None,
    format: o.Plain = "text",
) -> None:
    """List the models that a provider or saved connection offers."""
    names = Workspace().models.on_offer(provider, base_url)
    if format == "json":
        show_json({"models": names})
    else:
        show_text(f"{provider}:{name}" for name in names)
