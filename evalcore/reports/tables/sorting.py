"""Sorting the cells of a table by what they say: figures by value, and blanks last."""

import math
import re
from collections.abc import Sequence

from evalcore.records.text import UNKNOWN

_FIGURE = re.compile(
    r"""(?P<under><)? (?P<sign>[-−+])? [$€£]?
    (?P<number> (?> (?P<grouped>[1-9]\d{0,2} (?:,\d{3})+ (?!\d) (?:\.\d+)?) | \d+ (?:[.,]\d+)? | \.\d+ )
        (?:[eE][-+]?\d+)? )
    (?: \ ?(?P<unit>ms|s)\b | (?!\w) )""",
    re.VERBOSE | re.ASCII,
)
"""The figure with which a cell begins, as in "85.0% (mean 4.2)", "−1.5 to +2.0" or "1.2 s"."""
_DIGITS = re.compile("([0-9]+)")
COMPARED_CHARS = 200


def sorted_indexes(cells: Sequence[str], *, descending: bool = False) -> list[int]:
    """Return the indexes of a column's cells in sorted order. Equal cells keep their order.

    Blanks come last in both directions. In a column that is mostly figures, words such as "free"
    come just before them. Any other column is sorted as text, with "case 2" before "case 10".
    """
    texts = [cell.strip()[:COMPARED_CHARS] for cell in cells]
    filled = [index for index, text in enumerate(texts) if text not in ("", UNKNOWN)]
    blanks = [index for index, text in enumerate(texts) if text in ("", UNKNOWN)]
    # Dates and ranges can begin with the same figure, so the text decides between those.
    filled.sort(key=lambda index: _text_key(texts[index]), reverse=descending)
    values = {index: value for index in filled if (value := _value(texts[index])) is not None}
    words = [index for index in filled if index not in values]
    if len({texts[index] for index in words}) > len(values):
        return filled + blanks
    return sorted(values, key=values.__getitem__, reverse=descending) + words + blanks


def _value(text: str) -> float | None:
    """The figure with which a text begins, or None. A duration is in milliseconds."""
    match = _FIGURE.match(text)
    if match is None:
        return None
    comma_means = "" if match["grouped"] else "."
    value = float(match["number"].replace(",", comma_means))
    if match["unit"] == "s":
        value *= 1000
    if match["sign"] in ("-", "−"):
        value = -value
    if match["under"]:
        value = math.nextafter(value, -math.inf)
    return value


def _text_key(text: str) -> list[str | int]:
    """Split a text so that its runs of digits compare as numbers. They have the odd indexes."""
    parts = _DIGITS.split(text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
