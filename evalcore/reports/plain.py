"""Reports for a terminal and for a pull request."""

import io
import shutil
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from evalcore.records.text import clip, markdown_text, printable
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import Outline, outline
from evalcore.reports.tables import TextTable

_EXAMPLES = 10
_CELL_CHARS = 160
_WHOLE_CHARS = 2000


def _clipped(grid: TextTable, row: Sequence[str]) -> list[str]:
    return [clip(cell, _WHOLE_CHARS if grid.whole else _CELL_CHARS) for cell in row]


def as_text(paragraphs: Iterable[str], tables: Iterable[TextTable] = ()) -> str:
    """Plain text with no escape code. Sentences stay on one line, so that they can be searched."""
    parts = ["\n".join(printable(line) for line in paragraphs)]
    for grid in tables:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in grid.header:
            table.add_column(Text(printable(name)), overflow="fold")
        for row in grid.rows:
            table.add_row(*(Text(printable(cell)) for cell in _clipped(grid, row)))
        page = io.StringIO()
        width = max(shutil.get_terminal_size((140, 0)).columns, 8 * len(grid.header))
        Console(file=page, width=width, color_system=None, force_jupyter=False).print(table)
        parts.append(
            "\n".join([printable(grid.title), *map(str.rstrip, page.getvalue().splitlines())])
        )
    return "\n\n".join(filter(None, parts)) + "\n"


def _write_text(found: Outline, file: BinaryIO) -> None:
    file.write(
        as_text(
            [found.title, "", found.verdict, *found.lines], [*found.figures, *found.cases]
        ).encode()
    )


def write_summary(content: ReportContent, file: BinaryIO) -> None:
    """The verdict and one table."""
    _write_text(outline(content, detailed=False), file)


def write_text(content: ReportContent, file: BinaryIO) -> None:
    """Every figure, and a few cases."""
    _write_text(outline(content, detailed=True, examples=_EXAMPLES), file)


def write_markdown(content: ReportContent, file: BinaryIO) -> None:
    """For a pull request."""
    found = outline(content, detailed=True, examples=_EXAMPLES)
    lines = [f"## {_markdown(found.title)}", "", f"**{_markdown(found.verdict)}**", ""]
    lines += [f"- {_markdown(line)}" for line in found.lines]
    for grid in (*found.figures, *found.cases):
        rows = [
            [_markdown(cell) for cell in _clipped(grid, row)] for row in (grid.header, *grid.rows)
        ]
        rows.insert(1, ["---"] * len(grid.header))
        lines += [
            "",
            f"### {_markdown(grid.title)}",
            "",
            *(f"| {' | '.join(row)} |" for row in rows),
        ]
    file.write("\n".join([*lines, ""]).encode())


def _markdown(text: str) -> str:
    """A word joiner keeps a model's "@name" from notifying anyone."""
    return markdown_text(text).replace("@", "@\u2060")
