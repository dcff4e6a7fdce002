"""The plot of a comparison's gap over all cases and within groups, whose dots open their cases."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from evalcore.analysis.comparison_records import Comparison, Slice
from evalcore.analysis.metrics import metric_title
from evalcore.records.text import count, percent, percent_range
from evalcore.reports.colours import GREY
from evalcore.reports.notation import Notation
from evalcore.reports.win_rates import WinRates
from pages.common import charts
from pages.parts.cases.controls import show_only


class Group(NamedTuple):
    """One line of the plot."""

    label: str
    gap: Slice
    open_cases: Callable[[], None]


def show_plot(
    result: Comparison, groups: Sequence[Group], colours: Mapping[str, str], noun: str
) -> None:
    """Plot the gap over all cases, and below it that of each group. `noun` says what a group is."""
    overall_colour = colours[result.winner] if result.winner and not result.is_overruled else GREY
    rows = [_row("All cases", result, overall_colour, result)]
    for group in groups:
        leader = "b" if group.gap.difference > 0 else "a"
        colour = colours[leader] if group.gap.flagged and not result.is_overruled else GREY
        rows.append(_row(group.label, group.gap, colour, result))
    if result.preference:
        win_rates = WinRates.of(result)
        figure = charts.win_rates(rows, win_rates.model, win_rates.rival)
        subject = f"The win rate of {win_rates.model}"
    else:
        figure = charts.gaps(rows, result.a.model, result.b.model, Notation(result.units))
        subject = f"The gap in {metric_title(result.metric)}"
    st.plotly_chart(
        figure,
        key="forest",
        on_select=partial(_open_clicked_group, groups),
        selection_mode="points",
        config=charts.CONFIG,
        alt=f"{subject} with its interval, overall and by {noun}",
    )
    st.caption(
        "Lines are 95% intervals. A filled dot is a real difference, allowing for the number of "
        f"{noun}s tried. Click a dot for its cases."
    )


def _row(
    label: str, gap: Slice | Comparison, colour: str, result: Comparison
) -> charts.IntervalRow:
    """Return one line of the plot: a gap, or for preference a win rate."""
    assert gap.difference is not None
    if result.preference:
        value, ci = WinRates.of(result).of_gap(gap)
        detail = f"{percent(value)} ({percent_range(ci)}), {count(gap.paired_cases, 'pair')}"
    else:
        value, ci, write = gap.difference, gap.ci, Notation(gap.units)
        cases = count(gap.paired_cases, "case")
        detail = f"{write.gap(value)}{write.points} ({write.gaps(ci)}), {cases}"
    return charts.IntervalRow(label=label, value=value, ci=ci, colour=colour, detail=detail)


def _open_clicked_group(groups: Sequence[Group]) -> None:
    for point in st.session_state["forest"].selection.points:
        row = point["customdata"]
        if row == 0:
            show_only(show="all")
        else:
            # The first row is "All cases", so the groups start at row 1.
            groups[row - 1].open_cases()
