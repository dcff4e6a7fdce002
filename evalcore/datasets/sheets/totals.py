"""Leaving out the rows of totals and averages that close a spreadsheet."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets.sheets.header_evidence import is_sentence
from evalcore.datasets.table import Table
from evalcore.records.columns import Columns
from evalcore.records.text import clip

_MAX_CLOSING_ROWS = 12
_MAX_FOOTNOTES = 3
_MAX_LABEL_WORDS = 5
_LABEL = re.compile(
    r"\b(?:(?:sub|grand)?totals?|sum|averages?|avg|mean|median|overall|summary|count|min(?:imum)?"
    r"|max(?:imum)?|std|st ?dev|sd|standard deviation|accuracy|(?:pass|win|success) ?rate|passed"
    r"|failed|correct|score|summe|gesamt\w*|mittelwert|durchschnitt|moyenne|somme|promedio|média"
    r"|media|suma|totale|totaal|gemiddelde?|итого|среднее)\b|合计|合計|总计|平均|합계|평균",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[^\w]{0,3}\d[\d\W]*(?:(?:of|out of) \d+\W*|[^\W\d]{1,6}\W?)?|#[A-Z/0]+[!?]?")
"""A number with any signs or unit, "8 of 10", or the error of a formula such as "#DIV/0!"."""
_NUMBER = re.compile(r"[$€£]?(-?\d+)(?:[.,](\d+))? ?(%?)")


def without_totals(table: Table, columns: Columns) -> Table:
    """Leave out the closing rows that sum up the cases, with any footnotes to them, and say so."""
    end = len(table.rows)
    start = _start_of_totals(table, columns, end)
    while start is None and end > max(1, len(table.rows) - _MAX_FOOTNOTES):
        end -= 1
        if not _is_footnote(table.rows[end]):
            break
        start = _start_of_totals(table, columns, end)
    if start is None:
        return table
    warnings = list(table.warnings)
    for index, row in enumerate(table.rows[start:], start):
        kind = "a row of totals" if index < end else "a note under the totals"
        warnings.append(f"Left out {table.places([index])}, {kind}: “{_preview(row)}”.")
    return replace(table, rows=table.rows[:start], lines=table.lines[:start], warnings=warnings)


def _start_of_totals(table: Table, columns: Columns, end: int) -> int | None:
    """The index of the first row in a run of totals that reaches `end`, if there is one."""
    first = end
    earliest = max(1, end - _MAX_CLOSING_ROWS)
    while first > earliest and _has_only_figures_and_a_label(table.rows[first - 1]):
        first -= 1
    # Some of these rows can still be cases, so the longest run that passes the full test is taken.
    for start in range(first, end):
        if _CasesAbove(table, columns, end=start).are_summed_up_by(table.rows[start:end]):
            return start
    return None


def _is_footnote(row: list[str]) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(row) > 2 and len(filled) == 1 and not filled[0].endswith("?")


def _preview(row: list[str]) -> str:
    return clip(", ".join(cell.strip() for cell in row if cell.strip()), 60)


def _is_figure(cell: str) -> bool:
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell.strip()))


def _is_blank(cell: str) -> bool:
    return not cell.strip(" \t-–—")


def _is_label(cell: str) -> bool:
    is_short = len(cell) < 50 and len(cell.split()) <= _MAX_LABEL_WORDS
    return is_short and not cell.rstrip().endswith("?") and bool(_LABEL.search(cell))


def _has_only_figures_and_a_label(row: list[str]) -> bool:
    return all(_is_blank(cell) or _is_figure(cell) or _is_label(cell) for cell in row)


class _CasesAbove:
    """The rows above some closing rows, to which those are compared."""

    def __init__(self, table: Table, columns: Columns, *, end: int) -> None:
        self._rows = table.rows[:end]
        indexes = {name: index for index, name in enumerate(table.columns)}
        self._input = indexes.get(columns.input or "")
        self._expected = indexes.get(columns.expected or "")
        self._id = indexes.get(columns.id or "")
        self._outputs = [indexes[name] for name in columns.outputs or () if name in indexes]

    def are_summed_up_by(self, closing_rows: Sequence[list[str]]) -> bool:
        """Whether every row is one of totals. The first may be a heading, such as "Summary"."""
        first = closing_rows[0]
        is_heading = len(closing_rows) > 1 and sum(not _is_blank(cell) for cell in first) == 1
        if is_heading and any(map(_is_label, first)):
            closing_rows = closing_rows[1:]
        return all(map(self._is_total, closing_rows))

    def _is_total(self, row: list[str]) -> bool:
        figures = [index for index, cell in enumerate(row) if _is_figure(cell)]
        labels = [index for index, cell in enumerate(row) if _is_label(cell)]
        if self._input is not None and self._input in figures:
            return False
        if not labels:
            has_no_input = self._input is not None and _is_blank(row[self._input])
            return has_no_input and self._id not in figures and self._add_up(row, figures)
        if figures and figures[0] < labels[0]:
            # The row is numbered as the cases are, so only its figures can show that it is none.
            return self._add_up(row, [index for index in figures if index > labels[0]])
        if self._input not in labels:
            return self._input is not None or self._lacks_text(row) or self._add_up(row, figures)
        if not figures:
            return False
        if self._expected is not None and not _is_blank(row[self._expected]):
            return self._add_up(row, figures)
        return self._is_unlike_inputs(row) or self._lacks_text(row) or self._add_up(row, figures)

    def _is_unlike_inputs(self, row: list[str]) -> bool:
        """Whether a row's input is a bare word such as "Average", while the cases' are sentences."""
        if self._input is None or not _LABEL.fullmatch(row[self._input].strip(" :")):
            return False
        return all(is_sentence(case[self._input].strip()) for case in self._rows[-50:])

    def _lacks_text(self, row: list[str]) -> bool:
        """Whether a row lacks what the cases have: an id, an expected answer, or words in a cell."""
        sample = self._rows[-50:]
        for index, cell in enumerate(row):
            filled = [case[index] for case in sample if not _is_blank(case[index])]
            if len(filled) < 0.8 * len(sample):
                continue
            if _is_blank(cell) and index in (self._id, self._expected, *self._outputs):
                return True
            is_of_words = not any(map(_is_figure, filled))
            if is_of_words and _is_figure(cell) and index not in self._outputs:
                return True
        return False

    def _add_up(self, row: list[str], indexes: list[int]) -> bool:
        """Whether there are figures, and each is a sum, a mean or the like of the column above it."""
        if not indexes or len(self._rows) < 2:
            return False
        # With an expected answer the row is a complete case, which one of many figures could match
        # by chance.
        only_sums = self._expected in indexes
        return all(self._is_aggregate(row[index], index, only_sums=only_sums) for index in indexes)

    def _is_aggregate(self, cell: str, index: int, *, only_sums: bool) -> bool:
        parsed = _number(cell)
        numbers = [number[0] for case in self._rows if (number := _number(case[index]))]
        if parsed is None or not numbers:
            return False
        value, last_digit = parsed
        aggregates = [sum(numbers)]
        if not only_sums or last_digit < 1:
            aggregates.append(statistics.fmean(numbers))
        if not only_sums:
            aggregates += [statistics.median(numbers), min(numbers), max(numbers), len(numbers)]
        if not only_sums and len(numbers) > 1:
            aggregates += [statistics.stdev(numbers), statistics.pstdev(numbers)]
        return any(abs(value - figure) <= last_digit * 0.501 + 1e-9 for figure in aggregates)


def _number(cell: str) -> tuple[float, float] | None:
    """The number in a cell, and the value of a 1 in its last digit."""
    match = _NUMBER.fullmatch(cell.strip()) if len(cell) < 40 else None
    if match is None:
        return None
    whole, decimals, percent_sign = match.groups("")
    unit = 0.01 if percent_sign else 1
    return float(f"{whole}.{decimals}") * unit, 10.0 ** -len(decimals) * unit
