"""Laying out sentences and tables as plain text, for a terminal or a text file."""

import io
import shutil
from collections.abc import Iterable

from evalcore.records.text import printable
from evalcore.reports.tables.table import TextTable, without_empty_columns

_DEFAULT_WIDTH = 140
_MIN_COLUMN_WIDTH = 8


def as_text(paragraphs: Iterable[str], tables: Iterable[TextTable] = ()) -> str:
    """Return text with no escape codes. A sentence stays on one line, so that it can be searched."""
    blocks = []
    if prose := "\n".join(printable(line) for line in paragraphs):
        blocks.append(prose)
    blocks += [_table_text(without_empty_columns(table)) for table in tables]
    return "\n\n".join(blocks) + "\n"


def _table_text(table: TextTable) -> str:
    # Every report imports this module through the list of formats, but few need Rich.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    layout = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in table.header:
        layout.add_column(Text(printable(name)), overflow="fold")
    for row in table.rows:
        cells = [Text(printable(cell)) for cell in (row if table.stacked else table.clipped(row))]
        layout.add_row(*cells)
    terminal_width = shutil.get_terminal_size((_DEFAULT_WIDTH, 0)).columns
    width = max(terminal_width, _MIN_COLUMN_WIDTH * len(table.header))
    page = io.StringIO()
    Console(file=page, width=width, color_system=None, force_jupyter=False).print(layout)
    lines = [line.rstrip() for line in page.getvalue().splitlines()]
    if table.caption:
        lines.append(printable(table.caption))
    return "\n".join([printable(table.title), *lines] if table.title else lines)
