"""The commands that back up a workspace and restore it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from evalcore import workspace
from evalcore.cli import options
from evalcore.cli.output import show_json, show_text


def backup(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", show_default=False)] = None,
    format: options.Plain = "text",
) -> None:
    """Write the workspace to a zip file, without keys. The dashboard can stay open."""
    if file is None:
        file = Path(f"evalcore-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip")
    workspace.Workspace().backup(file)
    if format == "json":
        show_json({"backup": file})
    else:
        show_text([f"Wrote {file}. Keys and cached replies are not in it."])


def restore(file: options.File, format: options.Plain = "text") -> None:
    """Go back to a backup. What it replaces is backed up first, and keys stay as they are."""
    backup_of_previous = workspace.restore(file)
    if format == "json":
        show_json({"restored": file, "previous": backup_of_previous})
    else:
        show_text([f"Restored {file}. What it replaced is in {backup_of_previous}."])
