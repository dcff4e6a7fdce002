"""The command that brings in votes made elsewhere."""

from typing import Annotated

import typer

from evalcore.cli import options
from evalcore.cli.output import say, show_json, show_text
from evalcore.records.errors import NameTakenError
from evalcore.records.votes import VoteColumns
from evalcore.workspace import Workspace

Column = Annotated[str | None, typer.Option(metavar="COLUMN", show_default=False)]


def votes(
    context: typer.Context,
    file: options.File,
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
    rater: Annotated[
        str | None,
        typer.Option(
            "--rater-column", metavar="COLUMN", help="The rater of each row, if a row is one vote."
        ),
    ] = None,
    input: options.Input = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    name: Annotated[
        str | None, typer.Option(help="The name to store the votes under. By default, the file's.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop other votes that are stored under that name.")
    ] = False,
    format: options.Plain = "text",
) -> None:
    """Bring in votes made elsewhere (A, B, tie or 1, 2, 0): win rates, agreement and ratings.

    --model-a and --model-b are columns of model names; --output-a and --output-b, of outputs.
    Columns with the usual names, and Evalcore's own export of votes, need no option.
    """
    columns = options.parse(context, VoteColumns)
    from evalcore.reports import tables

    workspace = Workspace()
    table = workspace.datasets.read(file, encoding, sheet).as_written()
    try:
        figures = workspace.reviews.import_votes(table, columns, name, replace=replace)
    except NameTakenError as error:
        raise NameTakenError(f"{error} Keep both with --name NAME, or add --replace.") from None
    say(*table.warnings, *figures.notes)
    if format == "json":
        show_json(figures)
    else:
        show_text(
            [],
            [
                tables.votes_table(figures.pairs),
                tables.agreement_table(figures.agreement),
                tables.ratings_table(figures.leaderboard),
            ],
        )
