"""The commands that bring data in and list it."""

from pathlib import Path
from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.file_flags import with_file_flags
from evalcore.cli.output import say, show_json, show_text
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.files import Upload, load
from evalcore.records.options import RunOptions
from evalcore.records.periods import parse_period
from evalcore.records.runs import Run
from evalcore.records.text import count
from evalcore.reports.sentences.column_roles import role_lines
from evalcore.reports.sentences.run_lists import filtered_text
from evalcore.workspace import Workspace


@with_file_flags
def import_file(
    command: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE", show_default=False)],
    name: Annotated[
        str | None, typer.Option(help="The dataset's name. By default, the file's.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Become the next version of an unrelated dataset.")
    ] = False,
    format: options.Plain = "text",
) -> None:
    """Store a dataset, or the runs of a JSON report. Several files are joined into one dataset."""
    chosen = options.chosen(command, RunOptions)
    workspace = Workspace()
    if report := _report_among(files, workspace):
        runs = workspace.reports.import_report(report)
        if runs.votes:
            say(runs.text)
        _show_runs(runs, format, votes=runs.votes, new_votes=runs.new_votes)
        return
    try:
        dataset = workspace.datasets.add(files, name, replace=replace, **chosen)
    except NameTakenError as error:
        raise NameTakenError(f"{error} Use --name NAME, or add --replace.") from None
    warnings = workspace.datasets.warnings(dataset)
    say(*warnings)
    if format == "json":
        document = dataset.model_dump(mode="json", exclude={"size"})
        show_json(document | {"id": dataset.ref, "cases": dataset.size, "warnings": warnings})
        return
    stored = f"Stored {dataset.ref}: {count(dataset.size, 'case')}."
    show_text([stored, *dataset.reading, *role_lines(dataset)])


def _report_among(files: list[Path], workspace: Workspace) -> Upload | None:
    """The JSON report that is to be imported, if that is what was given."""
    for file in files:
        if file.suffix.lower() == ".json" and workspace.reports.is_report(upload := load(file)):
            if len(files) > 1:
                raise EvalcoreError(f"{file.name} is a report of runs. Import it on its own.")
            return upload
    return None


def list_runs(
    search: Annotated[
        str, typer.Option(metavar="TEXT", help="In the model, dataset, tags or notes.")
    ] = "",
    since: Annotated[
        str | None,
        options.option(value="DATE", help="From this day on: 2026-03-31, yesterday, 7d."),
    ] = None,
    until: Annotated[
        str | None, options.option(value="DATE", help="Up to and including this day.")
    ] = None,
    dataset: Annotated[
        str | None, options.option(value="NAME", help="Only on this dataset, or NAME@VERSION.")
    ] = None,
    model: Annotated[str | None, options.option(value="NAME", help="Only of this model.")] = None,
    format: options.Plain = "text",
) -> None:
    """List the runs, newest first."""
    stored = Workspace().runs
    runs = stored.all(since=since, until=until, dataset=dataset, model=model, search=search)
    if not runs and format == "text" and (every_run := stored.all()):
        show_text([filtered_text(0, len(every_run), parse_period(since, until))])
    else:
        _show_runs(runs, format)


def _show_runs(runs: list[Run], format: str, **counts: int) -> None:
    from evalcore.reports.content import listing_of
    from evalcore.reports.tables import history_table

    if format == "json":
        show_json({"runs": [listing_of(run) for run in runs], **counts})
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
