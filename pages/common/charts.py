"""Plotly charts. Each function turns records into a figure, and none of them uses Streamlit."""

import html
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import plotly.graph_objects as go

from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.trend_records import Point
from evalcore.analysis.trends import COST, LATENCY
from evalcore.records.base import Interval
from evalcore.records.text import clip
from evalcore.reports.colours import GREY
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.trends import value_text

Figure = Any
_CHARS_IN_A_TITLE_LINE = 64
CONFIG = {"displayModeBar": False}
"""The Plotly configuration with which every chart is shown."""


class IntervalRow(NamedTuple):
    """An estimate with its interval, as one line of a chart."""

    label: str
    value: float
    ci: Interval | None
    colour: str
    """Grey marks an estimate that is not clear, and draws its dot hollow."""
    detail: str
    """The text to show on hover."""


def intervals(rows: Sequence[IntervalRow], **xaxis: Any) -> Figure:
    """Draw a line for each row, from the top. A dot's `customdata` is the index of its row."""
    figure = _figure(
        75 + 30 * max(2, len(rows)),  # In a lower chart, the axis title runs into the ticks.
        xaxis={"fixedrange": True, "showgrid": True, **xaxis},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [_escaped(row.label) for row in rows],
            "range": [len(rows) - 0.4, -0.6],
            "fixedrange": True,
            "showgrid": False,
            "zeroline": False,
        },
    )
    # The whiskers of one trace have one colour, so there is a trace for each colour.
    for colour in dict.fromkeys(row.colour for row in rows):
        indexes = [index for index, row in enumerate(rows) if row.colour == colour]
        trace_rows = [rows[index] for index in indexes]
        figure.add_scatter(
            x=[row.value for row in trace_rows],
            y=indexes,
            customdata=indexes,
            mode="markers",
            marker={
                "size": 12,
                "color": colour,
                "symbol": "circle-open-dot" if colour == GREY else "circle",
            },
            error_x=_whiskers(trace_rows, colour),
            hovertext=[_escaped(row.detail, 150) for row in trace_rows],
            hoverinfo="text",
        )
    return figure


def value_axis(write: Notation) -> dict[str, Any]:
    """Return the settings of an axis for the numbers that `Notation.number` gives."""
    axis: dict[str, Any] = {"ticksuffix": "%"} if write.is_percentage else {}
    if write.basis:
        axis["title"] = {"text": f"Mean{write.basis}", "font": {"size": 12}}
    return axis


def gaps(rows: Sequence[IntervalRow], model_a: str, model_b: str, write: Notation) -> Figure:
    """Draw a forest plot of B − A, with zero in the middle. The rows hold fractions."""
    rows_in_units = []
    widest = abs(write.gap_number(0.01))
    for row in rows:
        value = write.gap_number(row.value)
        widest = max(widest, abs(value))
        ci = None
        if row.ci:
            low, high = sorted(write.gap_number(end) for end in row.ci)
            ci = (low, high)
            widest = max(widest, abs(ci[0]), abs(ci[1]))
        rows_in_units.append(row._replace(value=value, ci=ci))
    reach = 1.1 * widest
    left, right = (model_b, model_a) if write.lower_is_better else (model_a, model_b)
    unit = "points" if write.is_percentage else "B − A"
    title = _axis_title(f"← {left} better", unit, f"{right} better →")
    figure = intervals(
        rows_in_units, range=[-reach, reach], title={"text": title, "font": {"size": 12}}
    )
    return figure.add_vline(0, line={"color": GREY, "width": 1.5})


def win_rates(rows: Sequence[IntervalRow], model: str, rival: str) -> Figure:
    """Draw a forest plot of a model's win rates, with 50% in the middle. The rows hold fractions."""
    title = _axis_title(f"← {rival} preferred", f"win rate of {model} →")
    figure = intervals(
        rows,
        range=[-0.03, 1.03],
        tickformat=".0%",
        dtick=0.25,
        zeroline=False,
        title={"text": title, "font": {"size": 12}},
    )
    return figure.add_vline(0.5, line={"color": GREY, "width": 1.5})


def against_cost(rows: Sequence[IntervalRow], costs: Sequence[float], write: Notation) -> Figure:
    """Plot each row's quality against what a thousand of its answers cost."""
    figure = _figure(
        340,
        xaxis={"title": "Cost of 1,000 answers", "tickprefix": "$", "rangemode": "tozero"},
        yaxis=value_axis(write),
        showlegend=True,
    )
    for row, cost in zip(rows, costs, strict=True):
        figure.add_scatter(
            x=[cost],
            y=[row.value],
            name=_escaped(row.label),
            mode="markers",
            marker={"size": 13, "color": row.colour},
            error_y=_whiskers([row], row.colour),
        )
    return figure


def trend(
    points: Sequence[Point],
    metric: str,
    colours: Mapping[str, str],
    baseline: str | None,
    *,
    by_time: bool,
) -> Figure:
    """Draw a line for each model over its runs. A dot's `customdata` is the id of its run."""
    xaxis: dict[str, Any] = {"title": "When the answers were made"}
    if not by_time:
        run_ids = [point.run_id for point in points]
        xaxis = {
            "title": "Run, in the order in which the answers were made",
            "type": "category",
            "categoryarray": run_ids,
        }
    write = _shared_notation(points)
    hover_texts = {point.run_id: _hover_text(point, metric) for point in points}
    if metric not in (LATENCY, COST):
        points = [_point_in_units(point, write) for point in points]
    figure = _figure(
        420,
        showlegend=True,
        legend={"orientation": "h", "y": 1.1},
        xaxis=xaxis,
        yaxis={**_tick_format(metric, write), "fixedrange": True},
    )
    for model in dict.fromkeys(point.model for point in points):
        model_points = [point for point in points if point.model == model]
        colour = colours[model]
        legend = {"legendgroup": model, "name": _escaped(model)}
        line_x, line_y = _broken_line(model_points, by_time)
        figure.add_scatter(
            x=line_x,
            y=line_y,
            mode="lines",
            line={"color": colour},
            hoverinfo="skip",
            showlegend=False,
            **legend,
        )
        figure.add_scatter(
            x=[_x_of(point, by_time) for point in model_points],
            y=[point.value for point in model_points],
            customdata=[point.run_id for point in model_points],
            mode="markers",
            marker={
                "color": colour,
                "size": [_marker_size(point, baseline) for point in model_points],
                "symbol": [_marker_symbol(point, baseline) for point in model_points],
            },
            error_y=_whiskers(model_points, colour, thickness=1),
            hovertext=[hover_texts[point.run_id] for point in model_points],
            hoverinfo="text",
            **legend,
        )
    change_lines = []
    for index, point in enumerate(points):
        if point.changes:
            # On an axis of categories, a shape is placed by the category's index.
            change_lines.append(_dotted_line(_x_of(point, by_time) if by_time else index))
    figure.update_layout(shapes=change_lines)
    if metric == PREFERENCE_METRIC:
        figure.update_yaxes(title="Win rate against the baseline", range=[-3, 103])
        figure.add_hline(50, line={"color": GREY, "width": 1})
    return figure


def _axis_title(*parts: str) -> str:
    """Join the parts of a title. If they do not fit on one line, each gets its own."""
    fits = sum(map(len, parts)) <= _CHARS_IN_A_TITLE_LINE
    return (" · " if fits else "<br>").join(
        _escaped(part, _CHARS_IN_A_TITLE_LINE) for part in parts
    )


def _escaped(text: str, limit: int = 42) -> str:
    """Shorten a text, and escape it, because Plotly reads labels as HTML."""
    return html.escape(clip(text, limit), quote=False)


def _figure(height: int, **layout: Any) -> Figure:
    defaults = {
        "height": height,
        "margin": {"l": 8, "r": 10, "t": 10, "b": 10},
        "showlegend": False,
        "dragmode": False,
    }
    return go.Figure(layout=defaults | layout)


def _whiskers(
    estimates: Sequence[IntervalRow | Point], colour: str, thickness: int = 2
) -> dict[str, Any]:
    """Return the error bars that show the estimates' intervals."""
    above, below = [], []
    for estimate in estimates:
        low, high = estimate.ci or (estimate.value, estimate.value)
        above.append(max(0.0, high - estimate.value))
        below.append(max(0.0, estimate.value - low))
    return {
        "array": above,
        "arrayminus": below,
        "color": colour,
        "thickness": thickness,
        "width": 4,
    }


def _shared_notation(points: Sequence[Point]) -> Notation:
    """Return the units of a trend's axis. Points on different scales are drawn as shares of theirs."""
    notations = [Notation(point.scale) for point in points]
    ends = {(write.number(0), write.number(1)) for write in notations}
    return notations[0] if len(ends) == 1 else Notation()


def _point_in_units(point: Point, write: Notation) -> Point:
    return point.replace(value=write.number(point.value), ci=write.numbers(point.ci))


def _tick_format(metric: str, write: Notation) -> dict[str, Any]:
    if metric == LATENCY:
        return {"ticksuffix": " ms"}
    if metric == COST:
        return {"tickprefix": "$"}
    return value_axis(write)


def _x_of(point: Point, by_time: bool) -> datetime | str:
    return point.time.astimezone().replace(tzinfo=None) if by_time else point.run_id


def _broken_line(points: Sequence[Point], by_time: bool) -> tuple[list[object], list[object]]:
    """Return the x and y values that join each point to the one it continues. None lifts the pen."""
    by_id = {point.run_id: point for point in points}
    x: list[object] = []
    y: list[object] = []
    for point in points:
        if before := by_id.get(point.continues or ""):
            x += [_x_of(before, by_time), _x_of(point, by_time), None]
            y += [before.value, point.value, None]
    return x, y


def _marker_size(point: Point, baseline: str | None) -> int:
    return 15 if point.drop or point.run_id == baseline else 10


def _marker_symbol(point: Point, baseline: str | None) -> str:
    if point.run_id == baseline:
        shape = "star"
    elif point.drop:
        shape = "triangle-down"
    else:
        shape = "circle"
    return f"{shape}-open" if point.partial else shape


def _hover_text(point: Point, metric: str) -> str:
    value = f"{value_text(metric, point)} ({Notation(point.scale).values(point.ci)})"
    return _escaped(f"Run {point.run_id}: {value} {point.remarks}", 200)


def _dotted_line(x: object) -> dict[str, Any]:
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": GREY, "dash": "dot", "width": 1},
    }
