"""The registry of report formats.

To add one, write a module in `writers/` that defines a `ReportFormat`, and list it here.
"""

from pathlib import PurePath

from evalcore.records.errors import EvalcoreError
from evalcore.reports.writers import (
    csv_report,
    excel_report,
    html_report,
    json_report,
    junit_report,
    markdown_report,
    parquet_report,
    text_report,
)
from evalcore.reports.writers.report_format import ReportFormat

FORMATS: dict[str, ReportFormat] = {
    report_format.name: report_format
    for report_format in (
        json_report.JSON,
        html_report.HTML,
        excel_report.EXCEL,
        csv_report.CSV,
        parquet_report.PARQUET,
        markdown_report.MARKDOWN,
        text_report.TEXT,
        text_report.SUMMARY,
        junit_report.JUNIT,
    )
}
"""The formats by name, in the order that menus show. A shared suffix means the first that has it."""


def format_of(name: str | None, path: str | PurePath | None = None) -> ReportFormat:
    """Return the format that is named, or else the one that the file's ending suggests."""
    if name is None and path is not None:
        suffix = PurePath(path).suffix.lower()
        for report_format in FORMATS.values():
            if report_format.suffix == suffix:
                return report_format
        raise EvalcoreError(
            f"The ending of {path} names no format. Choose one of {', '.join(FORMATS)}."
        )
    if name is None or name.lower() not in FORMATS:
        raise EvalcoreError(f"There is no format “{name}”. The formats are {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def board_format_of(name: str | None, path: str | PurePath | None = None) -> ReportFormat:
    """Do as `format_of`, and refuse a format in which a leaderboard or a suite cannot be written."""
    report_format = format_of(name, path)
    if report_format.write_board is None:
        names = ", ".join(each.name for each in FORMATS.values() if each.write_board)
        raise EvalcoreError(
            f"A leaderboard or a suite cannot be written as {report_format.title}. "
            f"Choose one of {names}."
        )
    return report_format
