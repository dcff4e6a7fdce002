"""A report, as the workspace and Python users hold it."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from evalcore.analysis.usage import Operation, Usage
from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import write_whole
from evalcore.reports.content import ReportContent, listing_of
from evalcore.reports.documents import RunListing
from evalcore.reports.formats import FORMATS, format_of

if TYPE_CHECKING:
    import pandas as pd


class Report:
    """Runs, with their comparison or gate where they have one, ready for any format."""

    def __init__(self, content: ReportContent) -> None:
        self._content = content
        self.title = content.title
        self.comparison = content.comparison
        self.gate = content.gate

    @property
    def runs(self) -> list[RunListing]:
        """Each run with its summary, in the order asked for."""
        return [listing_of(run) for run in self._content.runs]

    @property
    def usage(self) -> Usage:
        """Tokens, cost and budget."""
        return self._content.head.usage

    @property
    def metrics(self) -> dict[str, Operation]:
        """Counts and latencies by operation."""
        return self._content.head.metrics

    @property
    def complete(self) -> bool:
        """Whether every run finished, with no error and nothing unscored."""
        return all(run.status == "completed" for run in self._content.runs)

    def write(self, file: BinaryIO, format: str) -> None:
        """Write to an open binary file."""
        FORMATS[format_of(format)].write(self._content, file)

    def to_bytes(self, format: str) -> bytes:
        """The whole report in memory."""
        file = io.BytesIO()
        self.write(file, format)
        return file.getvalue()

    def render(self, format: str = "summary") -> str:
        """The report as text."""
        if format_of(format) == "xlsx":
            raise EvalcoreError("An Excel workbook is not text. Save it to a file.")
        return self.to_bytes(format).decode("utf-8-sig")

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write a file, whole or not at all. Without `format`, its ending decides."""
        chosen = format_of(format, path)
        with write_whole(Path(path)) as file:
            self.write(file, chosen)

    def to_dataframe(self) -> "pd.DataFrame":
        """A row for each result."""
        import pandas as pd

        from evalcore.reports.sheets import ResultRows

        rows = ResultRows(self._content)
        short = [name.removeprefix(RESULT_PREFIX) for name in rows.header]
        names = [
            name if short.count(brief) > 1 else brief
            for name, brief in zip(rows.header, short, strict=True)
        ]
        return pd.DataFrame(list(rows), columns=names)

    def __str__(self) -> str:
        return self.render()
