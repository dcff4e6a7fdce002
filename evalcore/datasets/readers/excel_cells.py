"""The text that a sheet shows for a cell."""

import re
from datetime import datetime, time, timedelta
from typing import Any

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.escape import unescape
from xlfmt import format_value

from evalcore.datasets.sheets.formatted_cells import formatted_cell

_FORMATS_OF_THE_READER = (BUILTIN_FORMATS[14], BUILTIN_FORMATS[22])
"""Excel shows these short dates in the order of the reader's country, which no file records."""
_ISO_DATE_AND_TIME = re.compile(r"yyyy\\?-mm\\?-dd\\? hh?:mm:ss", re.IGNORECASE)
"""The format that libraries give to any date, whether or not it has a time."""
_LITERALS = r'"[^"]*"|\[[^\]]*\]|\\.'


def cell_text(cell: Any) -> str:
    """Write a cell as Excel shows it. A number or a date also remembers the value that it holds."""
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, bool):
        return str(value).upper()
    number_format = cell.number_format or "General"
    if isinstance(value, int | float):
        return _number_text(value, number_format)
    return _moment_text(value, number_format)


def _number_text(value: float, number_format: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    if number_format in ("General", "@"):
        return plain
    if "%" in _codes(number_format):
        plain = f"{value * 100:.15g}%"
    return _formatted(value, number_format, plain)


def _moment_text(value: Any, number_format: str) -> str:
    """Write a date, a time of day or a duration."""
    # The library drops the dots of a format such as dd.mm.yyyy unless they are escaped.
    escaped_format = re.sub(
        rf"({_LITERALS})|\.(?!0)", lambda match: match[1] or r"\.", number_format
    )
    if isinstance(value, timedelta):
        hours, rest = divmod(round(value.total_seconds()), 3600)
        plain = f"{hours}:{rest // 60:02}:{rest % 60:02}"
        return _formatted(value / timedelta(days=1), escaped_format, plain)
    if not isinstance(value, datetime):
        return _formatted(value, escaped_format, plain=None) or str(value)
    iso_text = str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if number_format in _FORMATS_OF_THE_READER or _ISO_DATE_AND_TIME.fullmatch(number_format):
        return iso_text
    return (
        _formatted(value, escaped_format, _clear_date(value, number_format, iso_text)) or iso_text
    )


def _clear_date(value: datetime, number_format: str, iso_text: str) -> str | None:
    """Spell the parts of a date that its format shows so that they can be read in only one way."""
    codes = _codes(number_format)
    if "y" not in codes:
        return None
    if "d" in codes:
        return iso_text if "h" in codes else str(value.date())
    return _formatted(value, "mmmm yyyy", plain=None) if "m" in codes else None


def _codes(number_format: str) -> str:
    """A format without its quoted texts, colours and conditions."""
    return re.sub(_LITERALS, "", number_format).lower()


def _formatted(value: Any, number_format: str, plain: str | None) -> str:
    """Apply a format. If that fails or shows nothing, the plain value is used, so none is lost."""
    try:
        shown = " ".join(format_value(value, number_format).split())
    except (ArithmeticError, LookupError, TypeError, ValueError):
        shown = ""
    if not shown.strip("#"):
        return plain or ""
    return formatted_cell(shown, plain or shown)
