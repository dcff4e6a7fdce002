"""A leaderboard or a suite's table, laid out once for every format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalcore.records.base import Interval
from evalcore.records.scales import Scale
from evalcore.reports import sheets
from evalcore.reports.charts import Chart
from evalcore.reports.notation import Notation
from evalcore.reports.sections import Outline
from evalcore.reports.sheets import Cell, Column, Sheet


@dataclass(frozen=True, kw_only=True)
class BoardContent:
    """All that the writers need for a board.

    Attributes:
        outline: The verdict, the tables, the notes and the method, for a reader.
        charts: The charts of the HTML page, by the subject of their section.
        long_form: A row for each model and dataset, which is what the CSV file holds.
        sheets: The tables of the workbook. The long form is one of them.
        document: What the JSON file holds.
    """

    outline: Outline
    charts: Mapping[str, list[Chart]] = field(default_factory=dict)
    long_form: Sheet
    sheets: Sequence[Sheet]
    document: Mapping[str, object]


def interval_cells(
    name: str, interval: Interval | None, number_format: str = sheets.PERCENT
) -> dict[Column, Cell]:
    """Return the ends of an interval, each in a column of its own."""
    low, high = interval or (None, None)
    return {Column(f"{name}_low", number_format): low, Column(f"{name}_high", number_format): high}


def has_own_units(scale: Scale | None) -> bool:
    """Whether a metric is shown as something other than its fractions."""
    return scale is not None and (scale.unit in ("number", "percent") or scale.lower_is_better)


def unit_cells(scale: Scale, value: float | None, ci: Interval | None) -> dict[Column, Cell]:
    """Return a value and its interval in a file's own units, with the scale that they are on."""
    ends = sorted(map(scale.value_of, ci)) if ci else None
    return {
        Column("value_in_units", sheets.DECIMAL): None if value is None else scale.value_of(value),
        **interval_cells("ci_in_units", (ends[0], ends[1]) if ends else None, sheets.DECIMAL),
        Column("scale_low"): scale.low,
        Column("scale_high"): scale.high,
        Column("lower_is_better"): yes_or_no(scale.lower_is_better),
    }


def units_title(name: str, scale: Scale) -> str:
    """Return the heading of a column that is in a file's own units."""
    return name + (Notation(scale).basis or " in its own units")


def yes_or_no(is_true: bool) -> str:
    """Write a truth value in a cell."""
    return "yes" if is_true else "no"
