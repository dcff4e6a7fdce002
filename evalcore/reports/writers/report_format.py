"""What a format of report must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent


@dataclass(frozen=True, kw_only=True)
class ReportFormat:
    """A format in which a report can be written."""

    name: str
    """The name that users give to choose it."""
    title: str
    """The label of its download button."""
    suffix: str
    mime: str
    write: Callable[[ReportContent, BinaryIO], None]
    write_board: Callable[[BoardContent, BinaryIO], None] | None = None
    """How it writes a leaderboard or a suite's table, if it can."""
    binary_kind: str | None = None
    """What to call the file in a message, such as "An Excel workbook", if it is not text."""
