"""Printing. The result goes to standard output, and everything else to standard error."""

import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

from evalcore.cli.standard_output import printing
from evalcore.records.errors import EvalcoreError
from evalcore.records.jobs import OnProgress, Progress
from evalcore.records.text import printable
from evalcore.reports.sentences.costs import budget_text

if TYPE_CHECKING:
    from evalcore.reports.export import Export
    from evalcore.reports.tables import TextTable

GATE_FAILED, BAD_INPUT, INCOMPLETE = 1, 2, 3
_LOG_SECONDS = 10
_BINARY_FORMATS = {"xlsx": "An Excel workbook", "parquet": "A Parquet report"}
_MOST_ROWS = 50


def say(*messages: str) -> None:
    """Tell the user something, on standard error."""
    for message in messages:
        print(printable(message), file=sys.stderr)


def show_json(document: object) -> None:
    """Print one JSON document."""
    with printing():
        print(to_json(document, indent=1, inf_nan_mode="null").decode())


def show_text(lines: Iterable[str], tables: Iterable["TextTable"] = ()) -> None:
    """Print sentences and tables."""
    from evalcore.reports.text_layout import as_text

    with printing():
        print(as_text(lines, [table for table in tables if table.rows]), end="")


def show_first_rows(lines: Iterable[str], tables: Iterable["TextTable"]) -> None:
    """Print sentences, and tables of which only the first rows are shown if they are long."""
    shortened = []
    for table in tables:
        if len(table.rows) > _MOST_ROWS:
            title = f"{table.title}: the first {_MOST_ROWS}; --format json has all"
            table = table._replace(title=title, rows=table.rows[:_MOST_ROWS])
        shortened.append(table)
    show_text(lines, shortened)


class ReportTarget:
    """Where a command's report goes, and in which format."""

    def __init__(
        self, format: str | None, out: Path | None, title: str | None, *, of_board: bool = False
    ) -> None:
        """Refuse, before anything is paid for, a report that could not be delivered."""
        self.format = format
        self.out = out
        self.title = title
        if out is None:
            if format in _BINARY_FORMATS:
                raise EvalcoreError(
                    f"{_BINARY_FORMATS[format]} needs a file: add --out FILE.{format}."
                )
            return
        from evalcore.reports.formats import board_format_of, format_of

        if of_board:
            board_format_of(format, out)
        else:
            format_of(format, out)
        if out.is_dir():
            raise EvalcoreError(f"Cannot write {out}: it is a folder.")
        if not out.parent.is_dir():
            raise EvalcoreError(f"Cannot write {out}: there is no such folder.")

    def protect(self, *inputs: str | Path | None) -> None:
        """Refuse to write the report over one of the files that the command reads."""
        for name in inputs:
            with suppress(OSError, ValueError):  # A name need not be that of a file.
                if self.out and name and self.out.samefile(Path(name).expanduser()):
                    raise EvalcoreError(
                        f"The report would replace {self.out}, which this command reads. "
                        "Give --out another name."
                    )

    def deliver(self, report: "Export", default_format: str, as_json: object = None) -> None:
        """Print the report, or write it to the file and print its summary.

        Under `--format json`, `as_json` is printed in place of the whole report, if it is given.
        """
        printed = self.format or default_format
        if self.out:
            report.save(self.out, self.format)
            say(f"Wrote {self.out}.")
            if printed != "json":
                printed = "summary"
        if printed == "json" and as_json is not None:
            show_json(as_json)
        else:
            with printing():
                report.write(sys.stdout.buffer, printed)


def _spending_text(now: Progress) -> str:
    """Say how much of the budget is used, once the work has used any."""
    return budget_text(now.used, now.budget) if any(now.used) else ""


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar in a terminal, and elsewhere a line now and then. The spending is beside it."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(now: Progress) -> None:
            nonlocal last
            if time.monotonic() - last > _LOG_SECONDS:
                last = time.monotonic()
                say(f"{now.done:,} of {now.total:,} done. {_spending_text(now)}".rstrip())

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
            task, completed=now.done, total=now.total, description=_spending_text(now)
        )
