"""Finding what separates the cells of a text file, if anything does."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from evalcore.datasets.header_names import is_known
from evalcore.datasets.sheets.header_evidence import (
    has_header_word,
    is_figure,
    is_name,
    is_sentence,
    row_kind,
)
from evalcore.datasets.sheets.header_rows import SAMPLE_ROWS, first_full_row
from evalcore.datasets.table import RawRow, count_filled

SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_PUNCTUATION = ",;"
"""The separators that sentences hold too."""
_SENTENCE_ENDS = (".", "?", "!")


class _SeparatorFit(NamedTuple):
    """How well a separator fits a file. Fits are compared field by field, and the greater wins."""

    known_headers: int
    share_of_even_rows: float
    is_never_punctuation: bool
    columns: int


def find_separator(head: str, *, is_plain_text: bool) -> str | None:
    """Choose the separator that fits the start of a file best. A list of texts has none.

    In plain text, as opposed to a file that is named as a table, a comma is likelier to be prose.
    """
    fits = {}
    for separator in SEPARATOR_NAMES:
        sample = first_rows(head, separator)
        if not sample:  # The text holds nothing but this separator.
            return separator
        if _splits_cells(sample, separator, is_plain_text=is_plain_text):
            fits[separator] = _fit(sample, separator)
    return max(fits, key=lambda separator: fits[separator], default=None)


def first_rows(head: str, separator: str) -> list[RawRow]:
    """The first rows that are not empty, as far as they can be read with this separator."""
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=separator)
    rows = []
    with suppress(csv.Error):
        for cells in reader:
            if count_filled(cells):
                rows.append(RawRow(reader.line_num, cells))
            if len(rows) == SAMPLE_ROWS:
                break
    return rows


def _fit(sample: Sequence[RawRow], separator: str) -> _SeparatorFit:
    header = sample[first_full_row(sample)].cells
    even_rows = sum(len(row.cells) == len(header) for row in sample)
    return _SeparatorFit(
        known_headers=sum(map(is_known, header)),
        share_of_even_rows=even_rows / len(sample),
        is_never_punctuation=separator == "\t",
        columns=len(header),
    )


def _splits_cells(sample: Sequence[RawRow], separator: str, *, is_plain_text: bool) -> bool:
    """Whether a character stands between cells, and is not merely a part of the texts."""
    start = first_full_row(sample)
    if len(sample[0].cells) == 1 and is_known(sample[0].cells[0]):
        # A usual name alone heads a single column, unless it is a title above other names.
        cells = sample[start].cells
        are_names = len(cells) > 1 and all(map(is_name, cells)) and not _is_prose(cells)
        stands_out = are_names and row_kind(sample[start], sample[start + 1 :]) == "header"
        return stands_out or _is_row_of_names(cells)
    if is_plain_text and separator != "\t" and all(_is_one_sentence(row.cells) for row in sample):
        return False
    if _is_row_of_names(sample[0].cells) or _is_row_of_names(sample[start].cells):
        return True
    rows = [row.cells for row in sample[start:]]
    width, even_rows = Counter(map(len, rows)).most_common(1)[0]
    if width == 1 or len(rows[0]) == 1 or 2 * len(rows) < len(sample):
        return False
    if len(sample[0].cells) == 1 and len(rows) < 3 and is_sentence(sample[0].cells[0]):
        return False  # A few lines of a list hold the character by chance.
    if separator not in _PUNCTUATION:
        return True
    is_even = even_rows >= 0.9 * len(rows)
    # The first row counts twice, because a header shows the separator even above rows of prose.
    if not _is_prose(rows[0]) or 2 * sum(map(_is_prose, rows)) <= len(rows):
        return is_even or not is_plain_text
    whole_sentences = sum(cells[-1].endswith(_SENTENCE_ENDS) for cells in rows)
    return is_even and not is_plain_text and 2 * whole_sentences < len(rows)


def _is_one_sentence(cells: list[str]) -> bool:
    """Whether a row starts with several words, and ends a sentence only in its last cell."""
    ends = [cell.rstrip().endswith(_SENTENCE_ENDS) for cell in cells]
    return " " in cells[0] and ends[-1] and not any(ends[:-1])


def _is_row_of_names(cells: list[str]) -> bool:
    names = [cell.strip() for cell in cells]
    if len(names) < 2:
        return False
    if sum(map(is_known, names)) >= 2:
        return True
    if _is_prose(cells):
        return 2 * sum(map(has_header_word, names)) >= len(names) and all(
            is_name(name) and len(name.split()) <= 2 and not name.endswith(_SENTENCE_ENDS)
            for name in names
        )
    return all(map(is_name, names)) and any(map(has_header_word, names))


def _is_prose(cells: list[str]) -> bool:
    """Whether each cut in a row is at the punctuation of a sentence, or within a number."""
    for before, after in pairwise(cells):
        is_in_sentence = after.startswith(" ") and not before.endswith(("?", "!"))
        is_in_number = re.search(r"[ $€£]\d{1,3}$", before[-5:]) and re.match(r"\d{3}\b", after)
        if not is_in_sentence and not is_in_number:
            return False
    return not is_figure(cells[0])
