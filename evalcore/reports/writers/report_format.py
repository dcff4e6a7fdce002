"""What a format of report must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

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
    binary_kind: str | None = None
    """What to call the file in a message, such as "An Excel workbook", if it is not text."""
