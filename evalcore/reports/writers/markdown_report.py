"""A report in Markdown, for a pull request."""

from collections.abc import Sequence
from typing import BinaryIO

from evalcore.records.text import markdown_text
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import outline
from evalcore.reports.tables import TextTable
from evalcore.reports.writers.report_format import ReportFormat

_EXAMPLES = 10


def write_markdown(content: ReportContent, file: BinaryIO) -> None:
    """Write the verdict, every figure, and a few cases."""
    report = outline(content, detailed=True, examples=_EXAMPLES)
    lines = [f"## {_escaped(report.title)}", "", f"**{_escaped(report.verdict)}**", ""]
    lines += [f"- {_escaped(line)}" for line in report.lines]
    for table in report.figures + report.cases:
        lines += ["", f"### {_escaped(table.title)}", ""]
        lines.append(_table_row(table, table.header))
        lines.append("|" + " --- |" * len(table.header))
        lines += [_table_row(table, row) for row in table.rows]
    file.write(("\n".join(lines) + "\n").encode())


def _table_row(table: TextTable, row: Sequence[str]) -> str:
    cells = [_escaped(cell) for cell in table.clipped(row)]
    return f"| {' | '.join(cells)} |"


def _escaped(text: str) -> str:
    """Escape a text. A word joiner after "@" keeps a model's "@name" from notifying anyone."""
    return markdown_text(text).replace("@", "@\u2060")


MARKDOWN = ReportFormat(
    name="markdown", title="Markdown", suffix=".md", mime="text/markdown", write=write_markdown
)
