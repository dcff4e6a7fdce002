"""Reports as plain text, for a terminal."""

from typing import BinaryIO

from evalcore.reports.content import ReportContent
from evalcore.reports.outline import Outline, outline
from evalcore.reports.text_layout import as_text
from evalcore.reports.writers.report_format import ReportFormat

_EXAMPLES = 10


def write_text(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, every figure, and a few cases."""
    _write(outline(content, detailed=True, examples=_EXAMPLES), file)


def write_summary(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict and the main table."""
    _write(outline(content, detailed=False), file)


def _write(report: Outline, file: BinaryIO) -> None:
    paragraphs = [report.title, "", report.verdict, *report.lines]
    file.write(as_text(paragraphs, report.figures + report.cases).encode())


TEXT = ReportFormat(name="text", title="Text", suffix=".txt", mime="text/plain", write=write_text)
SUMMARY = ReportFormat(
    name="summary", title="Short text", suffix=".txt", mime="text/plain", write=write_summary
)
