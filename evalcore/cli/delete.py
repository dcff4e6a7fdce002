"""The command that deletes a dataset, runs, a rubric, a suite, a file's votes or kept copies."""

from functools import partial
from typing import Annotated, Literal

import typer

from evalcore.cli import options
from evalcore.cli.output import say, show_json, show_text
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import listing
from evalcore.reports.sentences.deletions import copies_text
from evalcore.workspace import Workspace

_NOT_CONFIRMED = "Nothing was deleted. It cannot be undone, so add --yes to go ahead."


def delete(
    kind: Annotated[
        Literal["dataset", "run", "rubric", "suite", "votes", "copies"],
        typer.Argument(case_sensitive=False, show_default=False),
    ],
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", show_default=False)] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Go ahead.")] = False,
    format: options.Plain = "text",
) -> None:
    """Delete something for good, and erase its text from the workspace's files.

    Without --yes, it only says what would go and what depends on it. NAME is a dataset's name or
    NAME@VERSION, one or more runs, a rubric, a suite, or a file of votes. "copies" takes no name:
    they are what Evalcore kept from before each upgrade and restore.
    """
    workspace = Workspace()
    if kind == "copies":
        if names:
            raise EvalcoreError("“delete copies” takes no name.")
        _delete_copies(workspace, yes=yes, as_json=format == "json")
        return
    if not names or (len(names) > 1 and kind != "run"):
        raise EvalcoreError(f"“delete {kind}” takes one name. Put quotes around one with spaces.")
    if kind == "run":
        run_ids = [workspace.runs.find_by_name(name).id for name in names]
        carry_out = partial(workspace.runs.delete, *run_ids)
    elif kind == "dataset":
        carry_out = partial(workspace.datasets.delete, names[0])
    elif kind == "rubric":
        carry_out = partial(workspace.rubrics.delete, names[0])
    elif kind == "suite":
        carry_out = partial(workspace.suites.delete, names[0])
    else:
        carry_out = partial(workspace.reviews.delete, names[0])
    deletion = carry_out(dry_run=not yes)
    if not yes:
        say(f"This would delete {deletion.summary}.", *_notes(deletion))
        raise EvalcoreError(_NOT_CONFIRMED)
    if format == "json":
        say(*_notes(deletion))
        show_json(deletion)
    else:
        show_text([f"Deleted {deletion.summary}.", *_notes(deletion)])


def _notes(deletion: Deletion) -> list[str]:
    notes = list(deletion.notes)
    if deletion.copies:
        advice = "Remove them with “evalcore delete copies --yes”."
        notes.append(f"{copies_text(deletion.copies)} {advice}")
    return notes


def _delete_copies(workspace: Workspace, *, yes: bool, as_json: bool) -> None:
    names = [path.name for path in workspace.copies()]
    if names and not yes:
        say(f"This would delete {listing(names, len(names))}.")
        raise EvalcoreError(_NOT_CONFIRMED)
    if names:
        workspace.delete_copies()
    if as_json:
        show_json({"kind": "copies", "names": names})
    elif names:
        show_text([f"Deleted {listing(names, len(names))}."])
    else:
        show_text(["The workspace has no copy from before an upgrade or a restore."])
