"""The formats of a report."""

from collections.abc import Callable
from importlib import import_module
from pathlib import PurePath
from typing import BinaryIO, NamedTuple

from evalcore.records.errors import EvalcoreError
from evalcore.reports.content import ReportContent


class Format(NamedTuple):
    """A format, and where its writer is. A writer's libraries load only when it is used."""

    title: str
    suffix: str
    mime: str
    module: str
    function: str

    @property
    def write(self) -> Callable[[ReportContent, BinaryIO], None]:
        """Its writer."""
        writer: Callable[[ReportContent, BinaryIO], None] = getattr(
            import_module(f"evalcore.reports.{self.module}"), self.function
        )
        return writer


_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMATS = {
    "json": Format("JSON, with every result", ".json", "application/json", "as_json", "write_json"),
    "html": Format("Web page to send", ".html", "text/html", "as_html", "write_html"),
    "xlsx": Format("Excel", ".xlsx", _XLSX, "sheets", "write_xlsx"),
    "csv": Format("CSV", ".csv", "text/csv", "sheets", "write_results_csv"),
    "markdown": Format("Markdown", ".md", "text/markdown", "plain", "write_markdown"),
    "text": Format("Text", ".txt", "text/plain", "plain", "write_text"),
    "summary": Format("Short text", ".txt", "text/plain", "plain", "write_summary"),
    "junit": Format("JUnit XML", ".xml", "application/xml", "junit", "write_junit"),
}


def format_of(name: str | None, path: str | PurePath | None = None) -> str:
    """The format named, or else the one that the file's ending suggests."""
    if name is None and path is not None:
        suffix = PurePath(path).suffix.lower()
        name = next((key for key, found in FORMATS.items() if found.suffix == suffix), None)
        if name is None:
            raise EvalcoreError(
                f"The ending of {path} names no format. Choose one of {', '.join(FORMATS)}."
            )
    if name is None or name.lower() not in FORMATS:
        raise EvalcoreError(f"There is no format “{name}”. The formats are {', '.join(FORMATS)}.")
    return name.lower()
