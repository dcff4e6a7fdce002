"""Reports as plain text, for a terminal."""

from dataclasses import replace
from typing import BinaryIO

from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import outline, summary_outline
from evalcore.reports.sections import Outline
from evalcore.reports.text_layout import as_text
from evalcore.reports.writers.report_format import ReportFormat
from evalcore.reports.writers.short_votes import short_vote_lines

_EXAMPLES = 10
_VOTED_EXAMPLES = 3


def write_text(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, every figure, and a few cases."""
    _write(outline(content, examples=_EXAMPLES, voted_examples=_VOTED_EXAMPLES), file)


def write_summary(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict and the main table."""
    _write(summary_outline(content), file)


def write_board_text(board: BoardContent, file: BinaryIO) -> None:
    """Write a board's verdict, tables, notes and method."""
    _write(board.outline, file)


def write_board_summary(board: BoardContent, file: BinaryIO) -> None:
    """Write a board without its method, which is its last section."""
    _write(replace(board.outline, sections=board.outline.sections[:-1], byline=""), file)


def _write(report: Outline, file: BinaryIO) -> None:
    blocks = [as_text([report.title, "", report.verdict, *report.where_and_why, *report.lines])]
    for section in report.sections:
        heading = [section.title, "=" * len(section.title)] if section.title else []
        if section.lines or section.tables:
            blocks.append(as_text([*heading, *section.lines], section.tables))
    for cases in report.cases:
        blocks.append(as_text([], [cases.table]))
        if lines := [("  " * line.depth) + line.text for line in short_vote_lines(cases)]:
            blocks.append(as_text(lines))
    if report.byline:
        blocks.append(as_text([report.byline]))
    file.write("\n".join(blocks).encode())


TEXT = ReportFormat(
    name="text",
    title="Text",
    suffix=".txt",
    mime="text/plain",
    write=write_text,
    write_board=write_board_text,
)
SUMMARY = ReportFormat(
    name="summary",
    title="Short text",
    suffix=".txt",
    mime="text/plain",
    write=write_summary,
    write_board=write_board_summary,
)
