"""A report in Markdown, for a pull request."""

from collections.abc import Sequence
from typing import BinaryIO

from evalcore.records.text import markdown_text
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import explained_outline
from evalcore.reports.sections import Outline
from evalcore.reports.tables import TextTable, without_empty_columns
from evalcore.reports.writers.report_format import ReportFormat
from evalcore.reports.writers.short_votes import short_vote_lines

_EXAMPLES = 10
_VOTED_EXAMPLES = 3


def write_markdown(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, every figure, and a few cases."""
    _write(explained_outline(content, examples=_EXAMPLES, voted_examples=_VOTED_EXAMPLES), file)


def write_board_markdown(board: BoardContent, file: BinaryIO) -> None:
    """Write a board's verdict, tables, notes and method."""
    _write(board.outline, file)


def _write(report: Outline, file: BinaryIO) -> None:
    lines = [f"## {_escaped(report.title)}", "", f"**{_escaped(report.verdict)}**", ""]
    for sentence in report.where_and_why:
        lines += [_escaped(sentence), ""]
    lines += [f"- {_escaped(line)}" for line in report.lines]
    for section in report.sections:
        if section.title:
            lines += ["", f"### {_escaped(section.title)}"]
        if section.lines:
            lines += ["", *(f"- {_escaped(line)}" for line in section.lines)]
        for table in section.tables:
            lines += _table_lines(
                without_empty_columns(table), heading="####" if section.title else "###"
            )
    for cases in report.cases:
        lines += _table_lines(cases.table, heading="###")
        if items := list(short_vote_lines(cases)):
            lines += ["", *(f"{'  ' * item.depth}- {_escaped(item.text)}" for item in items)]
    if report.byline:
        lines += ["", _escaped(report.byline)]
    file.write(("\n".join(lines) + "\n").encode())


def _table_lines(table: TextTable, heading: str) -> list[str]:
    lines = ["", f"{heading} {_escaped(table.title)}"] if table.title else []
    lines += ["", _table_row(table, table.header), "|" + " --- |" * len(table.header)]
    lines += [_table_row(table, row) for row in table.rows]
    return [*lines, "", _escaped(table.caption)] if table.caption else lines


def _table_row(table: TextTable, row: Sequence[str]) -> str:
    cells = [_escaped(cell) for cell in table.clipped(row)]
    return f"| {' | '.join(cells)} |"


def _escaped(text: str) -> str:
    """Escape a text. A word joiner after "@" keeps a model's "@name" from notifying anyone."""
    return markdown_text(text).replace("@", "@\u2060")


MARKDOWN = ReportFormat(
    name="markdown",
    title="Markdown",
    suffix=".md",
    mime="text/markdown",
    write=write_markdown,
    write_board=write_board_markdown,
)
