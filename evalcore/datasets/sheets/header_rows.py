"""Finding the header among a file's first rows: below any titles, in one row or two, or nowhere."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from evalcore.datasets.header_names import INPUT, first_match, is_known
from evalcore.datasets.sheets.header_evidence import has_header_word, is_figure, is_name, row_kind
from evalcore.datasets.table import RawRow, count_filled

SAMPLE_ROWS = 60
"""How many of a file's first rows are searched for its header."""
_UNIT = re.compile(
    r"[(\[]?(?:in )?(?:ms|s|secs?|(?:milli)?seconds|min|minutes|%|percent|[$€£]|usd|eur|gbp|tokens"
    r"|chars|words|points|pts|[01] ?(?:-|–|to) ?(?:1|5|10|100)|0/1|y/n|yes/no|pass/fail)[)\]]?"
    r"|\([^\W\d]{1,12}\)|\[[^\W\d]{1,12}\]",
    re.IGNORECASE,
)
_NO_UNIT = ("", "-", "–", "unit", "units", "text")


@dataclass(frozen=True, kw_only=True)
class Header:
    """What the first rows of a file are.

    Attributes:
        names: The columns' names, of which some may be blank. There are none without a header.
        line: The header's line, or 0 if there is none.
        titles: How many rows come before the header, or before the cases if there is none.
        height: How many rows the header takes, including a row of units.
        is_unclear: Whether the row that was taken for the header could as well be a case.
        notes: Sentences about anything unusual in the header.
    """

    names: tuple[str, ...] = ()
    line: int = 0
    titles: int = 0
    height: int = 0
    is_unclear: bool = False
    notes: tuple[str, ...] = ()


def find_header(sample: Sequence[RawRow]) -> Header:
    """Find the header among a file's first rows that are not empty."""
    index = first_full_row(sample)
    for upper in range(max(index - 2, 0), index + 1):
        if header := _header_in_two_rows(sample, upper):
            return _with_units(header, sample)
    kind = row_kind(sample[index], sample[index + 1 :])
    if kind != "header" and index > 0 and _is_header_with_blanks(sample, index - 1):
        return _with_units(_header_in_one_row(sample, index - 1), sample)
    if kind == "case":
        return Header(titles=_titles_above_cases(sample, index))
    header = replace(_header_in_one_row(sample, index), is_unclear=kind == "unclear")
    return _with_units(header, sample)


def header_at(sample: Sequence[RawRow], index: int) -> Header:
    """Read the header that the user chose. The row may be either half of a header in two rows."""
    header = _header_in_two_rows(sample, index)
    if header is None and index > 0:
        header = _header_in_two_rows(sample, index - 1)
    return _with_units(header or _header_in_one_row(sample, index), sample)


def data_width(sample: Sequence[RawRow]) -> int:
    """How many filled cells most rows have, once any titles are past."""
    later_widths = Counter(count_filled(row.cells) for row in sample[len(sample) // 2 :])
    return later_widths.most_common(1)[0][0]


def first_full_row(sample: Sequence[RawRow]) -> int:
    """Find the first row that is as wide as the data, or holds usual names. Titles are narrower."""
    width = data_width(sample)
    for index, row in enumerate(sample):
        if _is_full(row.cells, width) and not _is_detail_above_header(sample, index):
            return index
    return 0


def _is_full(cells: list[str], full_width: int) -> bool:
    width = count_filled(cells)
    if width >= full_width:
        return True
    known_names = sum(map(is_known, cells))
    has_no_repeats = len(set(cells) - {""}) >= width
    if known_names >= 2 and has_no_repeats:
        return True
    # One usual name is enough in a row that is nearly as wide, unless it is like "Model:,gpt".
    nearly_as_wide = width >= 2 and width >= full_width - 1
    return known_names > 0 and nearly_as_wide and not cells[0].rstrip().endswith(":")


def _is_detail_above_header(sample: Sequence[RawRow], index: int) -> bool:
    """Whether a row is like "Model,gpt-4", above a row of usual names.

    It must end its label with a colon, or an empty line must come before those names.
    """
    cells = sample[index].cells
    if count_filled(cells) > 2 or first_match(cells, INPUT) or not is_name(cells[0]):
        return False
    has_colon = cells[0].rstrip().endswith(":")
    for previous, row in pairwise(sample[index : index + 10]):
        follows_gap = row.line > previous.line + 1
        if sum(map(is_known, row.cells)) >= 2 and (has_colon or follows_gap):
            return True
    return False


def _is_header_with_blanks(sample: Sequence[RawRow], index: int) -> bool:
    """Whether a row that is narrower than the data is a header that leaves some columns unnamed."""
    cells = sample[index].cells
    if count_filled(cells) == 1:
        # A title is in the first cell. A lone name further on stands beside pandas' index.
        is_lone_name = data_width(sample) == 2 and (not cells[0] or is_known(cells[0]))
        if not is_lone_name:
            return False
    elif 2 * count_filled(cells) < data_width(sample):
        return False
    return row_kind(sample[index], sample[index + 1 :]) != "case"


def _titles_above_cases(sample: Sequence[RawRow], first_full: int) -> int:
    """Count the titles in a file with no header. Any other narrow row is a case with gaps."""
    for index, row in enumerate(sample[:first_full]):
        if count_filled(row.cells) > 1 or row_kind(row, sample[first_full:]) == "case":
            return index
    return first_full


def _header_in_one_row(sample: Sequence[RawRow], index: int) -> Header:
    row = sample[index]
    names = tuple(cell.strip() for cell in row.cells)
    return Header(names=names, line=row.line, titles=index, height=1)


def _header_in_two_rows(sample: Sequence[RawRow], index: int) -> Header | None:
    """Read a row and the next as one header, if the first has names that span several columns.

    "GPT" above "Answer" and "Score" gives "GPT Answer" and "GPT Score". A merged cell has its text
    in its first column, and is blank in the others.
    """
    if index + 2 >= len(sample):
        return None
    pairs = zip_longest(sample[index].cells, sample[index + 1].cells, fillvalue="")
    upper, lower = zip(*((_name(above), _name(below)) for above, below in pairs), strict=True)
    # A name that is merged over both rows stands in each of them.
    lower = tuple(
        "" if above == below else below for above, below in zip(upper, lower, strict=True)
    )
    lower_names = [name for name in lower if name]
    if count_filled(upper) < 2 or len(lower_names) < 2 or not all(map(is_name, lower_names)):
        return None
    if not all(map(is_name, upper)) or row_kind(sample[index + 1], sample[index + 2 :]) != "header":
        return None
    repeated = {name for name, times in Counter(lower_names).items() if times > 1}
    first_lower = lower.index(lower_names[0])
    is_merged_downwards = any(map(has_header_word, upper[:first_lower]))
    has_spanning_name = any(below and not above for above, below in zip(upper, lower, strict=True))
    if not repeated and not (is_merged_downwards and has_spanning_name):
        return None
    if repeated and not has_spanning_name and len(set(upper)) == len(upper):
        return None

    names = []
    group = ""
    for above, below in zip(upper, lower, strict=True):
        group = above or group
        if below and (below in repeated or is_merged_downwards):
            names.append(f"{group} {below}".strip())
        else:
            names.append(below or above)
    if len(set(names) - {""}) < count_filled(names):
        return None
    first_line, line = sample[index].line, sample[index + 1].line
    note = f"Rows {first_line} and {line} together name the columns."
    header = Header(names=tuple(names), line=line, titles=index, height=2, notes=(note,))
    return _with_index_names(header, sample[index + 2].cells)


def _with_index_names(header: Header, next_row: list[str]) -> Header:
    """Add the third row in which pandas names the index, if the next row is that."""
    names = list(header.names)
    for column, cell in enumerate(map(str.strip, next_row)):
        if not cell:
            continue
        if column >= len(names) or names[column] or not is_name(cell):
            return header
        names[column] = cell
    return replace(header, names=tuple(names), height=header.height + 1)


def _name(cell: str) -> str:
    """A cell of a header in two rows, without the filler that pandas writes in a blank one."""
    return "" if re.fullmatch(r"Unnamed: \d+_level_\d", cell) else cell.strip()


def _with_units(header: Header, sample: Sequence[RawRow]) -> Header:
    """Take a row such as ",,ms,USD" under the header as part of it, and add the units to the names."""
    index = header.titles + header.height
    if index + 1 >= len(sample):
        return header
    row, rows_below = sample[index], sample[index + 1 :]
    if len(row.cells) > 1 and not "".join(row.cells).strip(" -–—=:"):
        return replace(header, height=header.height + 1)  # The row only underlines the names.
    units = {}
    for column, cell in enumerate(map(str.strip, row.cells)):
        if cell.casefold() in _NO_UNIT:
            continue
        if column >= len(header.names) or not _UNIT.fullmatch(cell):
            return header
        below = [other.cells[column] for other in rows_below if column < len(other.cells)]
        if 2 * sum(map(is_figure, below)) > count_filled(below):
            units[column] = cell.strip("()[]")
    if not units:
        return header
    names = list(header.names)
    for column, unit in units.items():
        if not is_known(names[column]):
            names[column] = f"{names[column]} ({unit})".strip()
    note = f"Row {row.line} gives the columns' units, and is not a case."
    return replace(
        header, names=tuple(names), height=header.height + 1, notes=(*header.notes, note)
    )
