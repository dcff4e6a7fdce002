"""Printing. The result goes to standard output, and everything else to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import OnProgress, Progress
from evalcore.records.text import printable
from evalcore.reports.sentences.costs import budget_text

if TYPE_CHECKING:
    from evalcore.reports.report import Report
    from evalcore.reports.tables import TextTable

GATE_FAILED, BAD_INPUT, INCOMPLETE = 1, 2, 3
_LOG_SECONDS = 10


def say(*messages: str) -> None:
    """Tell the user something."""
    for message in messages:
        print(printable(message), file=sys.stderr)


def show_json(document: object) -> None:
    """Print one JSON document."""
    print(to_json(document, indent=1, inf_nan_mode="null").decode())


def show_text(lines: Iterable[str], tables: Iterable["TextTable"] = ()) -> None:
    """Print sentences and tables."""
    from evalcore.reports.plain import as_text

    print(as_text(lines, [grid for grid in tables if grid.rows]), end="")


def check_target(format: str | None, out: Path | None) -> None:
    """Refuse, before anything is paid for, a report that could not be delivered."""
    if out is None:
        if format == "xlsx":
            raise EvalcoreError("An Excel workbook needs a file: add --out FILE.xlsx.")
        return
    from evalcore.reports.formats import format_of

    format_of(format, out)
    if out.is_dir() or not out.parent.is_dir():
        raise EvalcoreError(
            f"Cannot write {out}: {'it is a' if out.is_dir() else 'there is no such'} folder."
        )


def deliver(
    report: "Report", format: str | None, out: Path | None, default: str, as_json: object = None
) -> None:
    """Write the report to `out`, or print it. `as_json` is printed for it under --format json."""
    if out:
        report.save(out, format)
        say(f"Wrote {out}.")
        format = "json" if format == "json" else "summary"
    if format == "json" and as_json is not None:
        show_json(as_json)
    else:
        report.write(sys.stdout.buffer, format or default)
        sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar in a terminal, and elsewhere a line now and then. The budget is always beside it."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(now: Progress) -> None:
            nonlocal last
            if time.monotonic() - last > _LOG_SECONDS:
                last = time.monotonic()
                say(f"{now.done:,} of {now.total:,} done; {budget_text(now.used, now.budget)}")

        yield log
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(24),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        "{task.description}",
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda now: bar.update(
            task, completed=now.done, total=now.total, description=budget_text(now.used, now.budget)
        )
