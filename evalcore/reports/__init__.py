"""Results on their way out of the workspace, and back in."""

from evalcore.reports.formats import FORMATS, format_of
from evalcore.reports.report import Report

__all__ = ["FORMATS", "Report", "format_of"]
